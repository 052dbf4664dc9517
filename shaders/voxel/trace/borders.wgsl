// Rays inside clear voxels.

#import "../tree/read.wgsl"
#import "ray.wgsl"

// The first voxel of another material, air included, on a ray that starts in one.
struct Border {
    hit: Hit,
    material: u32,
}

// Geometry does not tell glass from stone, so this asks for the material of each cube on the way. Past `reach`, or
// after so many cubes, it stops where it is, still in the material.
fn cross_material(original: Ray, first: vec3i, material: u32, reach: f32) -> Border {
    const MAX_STEPS = 4000;
    let ray = rising(original);
    var voxel = first ^ ray.mirror;
    // The cube that has the voxel, which is 4^level wide, and the last two around it. A round goes down or across.
    var cube = Cube(SOLID, all_of(material));
    var level = 0u;
    var parent = cube;
    var grandparent = cube;
    var ancestors = 0u;
    var goes_on = true;
    for (var step = 0; step < MAX_STEPS && goes_on; step++) {
        if is_one_voxel(cube) {
            let beyond = (voxel | vec3i((1 << (2 * level)) - 1)) + 1;
            let distances = crossings(ray, beyond);
            let next = voxel_beyond(ray, voxel, beyond, distances);
            let changed = vec3u(next ^ voxel) >> vec3u(2 * level);
            let moved = changed.x | changed.y | changed.z;
            let up = select(select(3u, 2u, moved < 16), 1u, moved < 4);
            voxel = next;
            if up <= ancestors {
                cube = Cube(select(grandparent.geometry, parent.geometry, up == 1), select(grandparent.materials, parent.materials, up == 1));
                parent = grandparent;
                level += up;
                ancestors -= up;
            } else {
                cube = root_at(voxel ^ ray.mirror);
                level = roots.window.levels;
                ancestors = 0;
            }
            if smallest(distances) > reach {
                return Border(hit_on(ray, voxel, 1, 0), material);
            }
        }
        if !is_one_voxel(cube) {
            grandparent = parent;
            parent = cube;
            ancestors = min(ancestors + 1, 2);
            level--;
            cube = child_cube(cube, level, cell_of(voxel ^ ray.mirror, level));
        }
        goes_on = !is_one_voxel(cube) || cube.materials == all_of(material);
    }
    return Border(hit_on(ray, voxel, 1, 0), select(material, only_material(cube.materials), !goes_on));
}
