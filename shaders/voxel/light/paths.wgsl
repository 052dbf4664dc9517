// Rays that go on from a surface: through clear voxels, and to the sun.

#import "../material.wgsl"
#import "../sky/sky.wgsl"
#import "../trace/curve.wgsl"
#import "../trace/trace.wgsl"

// Past these a ray is taken to have been absorbed.
const MAX_CLEAR_STEPS = 400;
const MAX_PANES = 8;

// A ray that leaves the face of a hit, on the side that it was hit from.
fn ray_off(ray: Ray, hit: Hit, direction: vec3f) -> Ray {
    return ray_from(ray, hit.distance, hit.voxel + face_normal(hit.face), direction);
}

// The first voxel of another material, air included, on a ray that starts in `material`.
struct Border {
    hit: Hit,
    material: u32,
}

// Geometry does not tell glass from stone, so this asks for the material of each cube on the way.
fn cross_material(original: Ray, material: u32) -> Border {
    let ray = rising(original);
    var voxel = ray.cell;
    var sample = Sample(material, 1);
    for (var step = 0; step < MAX_CLEAR_STEPS && sample.material == material; step++) {
        let beyond = (voxel | vec3i(sample.width - 1)) + 1;
        voxel = voxel_beyond(ray, voxel, beyond, crossings(ray, beyond));
        sample = sample_voxel(voxel ^ ray.mirror);
    }
    return Border(hit_on(ray, voxel, 1, 0), sample.material);
}

// The part of the sun's light that reaches the face of a hit.
fn sun_reaching(towards_face: Ray, face_hit: Hit) -> vec3f {
    if dot(vec3f(face_normal(face_hit.face)), daylight.light_direction) <= 0 {
        return vec3f(0);
    }
    var ray = ray_off(towards_face, face_hit, daylight.light_direction);
    var part = vec3f(1);
    for (var pane = 0; pane < MAX_PANES; pane++) {
        let hit = trace(ray, 0, onward_reach());
        if hit.face == FACE_NONE {
            return part;
        }
        let material = material_of(hit.voxel);
        if !is_clear(materials[material]) {
            break;
        }
        ray = ray_from(ray, hit.distance, hit.voxel, ray.direction);
        let border = cross_material(ray, material).hit;
        part *= light_through(materials[material], border.distance);
        ray = ray_from(ray, border.distance, border.voxel, ray.direction);
    }
    return vec3f(0);
}

// The light of the sun, or at night of the moon, on the face of a hit that nothing shades.
fn sun_on(hit: Hit) -> vec3f {
    return direct_light(hit.voxel.y) * saturate(dot(vec3f(face_normal(hit.face)), daylight.light_direction));
}
