// Rays inside clear voxels.

#import "../tree/read.wgsl"
#import "ray.wgsl"

// The first voxel of another material, air included, on a ray that starts in one.
struct Border {
    hit: Hit,
    material: u32,
}

// Geometry does not tell glass from stone, so this asks for the material of each cube on the way. After so many it
// stops where it is, still in the material.
fn cross_material(original: Ray, first: vec3i, material: u32) -> Border {
    const MAX_STEPS = 400;
    let ray = rising(original);
    var voxel = first ^ ray.mirror;
    var sample = Sample(material, 1);
    for (var step = 0; step < MAX_STEPS && sample.material == material; step++) {
        let beyond = (voxel | vec3i(sample.width - 1)) + 1;
        voxel = voxel_beyond(ray, voxel, beyond, crossings(ray, beyond));
        sample = sample_voxel(voxel ^ ray.mirror);
    }
    return Border(hit_on(ray, voxel, 1, 0), sample.material);
}
