// Rays that go on from a surface: through clear voxels, and to the sun.

#import "../material.wgsl"
#import "../sky/sky.wgsl"
#import "../trace/borders.wgsl"
#import "../trace/curve.wgsl"
#import "../trace/trace.wgsl"

// A ray that leaves the face of a hit, on the side that it was hit from.
fn ray_off(ray: Ray, hit: Hit, direction: vec3f) -> Ray {
    return ray_from(ray, hit.distance, hit.voxel + face_normal(hit.face), direction);
}

// The part of a light that gets along a ray, through any clear voxels, from `reach` away.
fn light_along(start: Ray, reach: f32) -> vec3f {
    // Less than this is taken for none.
    const FAINT = 1e-3;
    var ray = start;
    var left = reach;
    var part = vec3f(1);
    while largest(part) > FAINT {
        let hit = trace(ray, 0, left);
        if hit.face == FACE_NONE {
            return part;
        }
        let material = material_of(hit.voxel);
        if !is_clear(materials[material]) {
            break;
        }
        ray = ray_from(ray, hit.distance, hit.voxel, ray.direction);
        let border = cross_material(ray, ray.cell, material, length_leaving(materials[material], FAINT)).hit;
        part *= light_through(materials[material], border.distance);
        left -= hit.distance + border.distance;
        ray = ray_from(ray, border.distance, border.voxel, ray.direction);
    }
    return vec3f(0);
}

// The part of the sun's light that reaches the face of a hit.
fn sun_reaching(ray: Ray, hit: Hit) -> vec3f {
    if dot(vec3f(face_normal(hit.face)), daylight.light_direction) <= 0 {
        return vec3f(0);
    }
    return light_along(ray_off(ray, hit, daylight.light_direction), onward_reach());
}

// The light of the sun, or at night of the moon, on the face of a hit that nothing shades.
fn sun_on(hit: Hit) -> vec3f {
    return direct_light(hit.voxel.y) * saturate(dot(vec3f(face_normal(hit.face)), daylight.light_direction));
}
