// Light from the sky, and from whatever hides it. Reads the visibility buffer and the tree, and writes `samples`.
//
// Each pixel of a 4 x 4 block traces its own few of one even set of directions, and `spread` averages the block. So
// one frame has no noise, and nothing has to build up (Keller and Heidrich, "Interleaved Sampling", 2001).

#import "../seen.wgsl"
#import "paths.wgsl"

struct Params {
    rays: u32,
    fill: f32,
}

var<uniform> params: Params;
var samples: texture_storage_2d<rgba16float, write>;

// A lamp that few rays find would show as spots at its full strength.
const BRIGHTEST = 3.0;

// Direction `number` of `count` around a face's normal, denser where the cosine is greater.
fn direction_from(face: u32, number: u32, count: u32) -> vec3f {
    const GOLDEN_ANGLE = 2.39996323;
    let out = (f32(number) + 0.5) / f32(count);
    let angle = f32(number) * GOLDEN_ANGLE;
    let normal = vec3f(face_normal(face));
    return normal * sqrt(1 - out) + (normal.yzx * cos(angle) + normal.zxy * sin(angle)) * sqrt(out);
}

fn radiance_along(ray: Ray) -> vec3f {
    let hit = trace(ray, 0, onward_reach());
    if hit.face == FACE_NONE {
        return sky_radiance(ray.direction);
    }
    let material = materials[material_of(hit.voxel)];
    if is_clear(material) {
        return sky_radiance(ray.direction) * light_through(material, 4) + glow(material);
    }
    let normal = vec3f(face_normal(hit.face));
    return min(glow(material), vec3f(BRIGHTEST)) + material.color * (sun_on(hit) * sun_reaching(ray, hit) + params.fill * open_sky(normal));
}

@compute @workgroup_size(8, 8)
fn gather(thread: Thread) {
    let pixel = place_of(thread);
    // Neighbours get directions that are far apart.
    const ORDER = vec2u(0x6e4ca280u, 0x5d7f91b3u);
    if !in_picture(pixel) {
        return;
    }
    let ray = seen_ray(pixel);
    let hit = seen_at(pixel, ray);
    let place = (pixel.x & 3) + 4 * (pixel.y & 3);
    let first = (ORDER[place / 8] >> (4 * (place & 7))) & 15;
    var sum = vec3f(0);
    for (var index = 0u; index < params.rays && hit.face < FACE_INSIDE; index++) {
        sum += radiance_along(ray_off(ray, hit, direction_from(hit.face, first + 16 * index, 16 * params.rays)));
    }
    textureStore(samples, pixel, vec4f(sum / f32(params.rays), 1));
}
