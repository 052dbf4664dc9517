// Reads the visibility buffer, `sunlight`, `lamplight` and `ambient`, and writes `hdr`. From metal and glass it follows further
// rays, and lights what they meet more simply: by the sun and the open sky.

#import "../seen.wgsl"
#import "../sky/heavens.wgsl"
#import "../sky/veil.wgsl"
#import "paths.wgsl"
#import "surface.wgsl"

struct Params {
    bounces: u32,
}

// Only a streamed world is wide enough for the air to show.
override streamed: bool = false;
// The hits are all opaque, and `oit` is to add what is clear. No ray is traced then, and metal mirrors the sky alone.
override is_stacked: bool = false;

var<uniform> params: Params;
var sunlight: texture_2d<f32>;
var lamplight: texture_2d<f32>;
var ambient: texture_2d<f32>;
var hdr: texture_storage_2d<rgba16float, write>;

// A ray, and the part of its light that reaches the pixel.
struct Path {
    ray: Ray,
    part: vec3f,
}

// A path that carries less than this is dropped.
const FAINT = 0.02;

// Bends a direction at a surface, or mirrors it where it cannot get through.
fn bent(direction: vec3f, normal: vec3f, ratio: f32) -> vec3f {
    let through = refract(direction, normal, ratio);
    return select(through, reflect(direction, normal), dot(through, through) == 0);
}

// Takes a path through the clear voxel that it has hit, and all of that material behind it. If another material
// follows at once, that is `next`, since no trace can start between two voxels.
fn go_through(path: Path, hit: Hit, id: u32, next: ptr<function, Hit>) -> Path {
    let material = materials[id];
    let entering = hit.face != FACE_INSIDE;
    let inwards = select(path.ray.direction, bent(path.ray.direction, vec3f(face_normal(hit.face)), 1 / material.ior), entering);
    let inside = ray_from(path.ray, hit.distance, hit.voxel, inwards);
    let border = cross_material(inside, inside.cell, id, length_leaving(material, FAINT));
    // It fades out before it is dropped, or deep water would show an edge there.
    let left = path.part * light_through(material, border.hit.distance);
    let part = left * smoothstep(FAINT, 2 * FAINT, largest(left));
    if border.material != 0 {
        *next = border.hit;
        return Path(inside, part);
    }
    let normal = vec3f(face_normal(border.hit.face));
    let outwards = bent(inwards, normal, material.ior);
    if dot(outwards, normal) > 0 {
        return Path(ray_off(inside, border.hit, outwards), part);
    }
    return Path(ray_from(inside, border.hit.distance, border.hit.voxel, outwards), part);
}

fn pixel_light(pixel: vec2u) -> vec3f {
    var path = Path(seen_ray(pixel), vec3f(1));
    var hit = seen_at(pixel, path.ray);
    // The first surface's mirror image waits while what is behind it is followed.
    var waiting = Path(path.ray, vec3f(0));
    var light = vec3f(0);
    var is_in_air = true;
    for (var bounce = 0u; ; bounce++) {
        var onward = Path(path.ray, vec3f(0));
        var known = miss(0);
        if hit.face == FACE_NONE {
            light += path.part * heavens_towards(normalize(path.ray.direction), bounce == 0);
        } else {
            let id = material_of(hit.voxel);
            let material = materials[id];
            let normal = vec3f(face_normal(hit.face));
            var sun = textureLoad(sunlight, pixel, 0).rgb;
            var around = textureLoad(ambient, pixel, 0);
            if !is_stacked && bounce > 0 {
                sun = sun_reaching(path.ray, hit);
            }
            // The air before the first surface is left to `aerial`. A ray that is still inside a clear one has none.
            if streamed && bounce > 0 && is_in_air {
                let between = air_along(normalize(path.ray.direction), hit.distance);
                light += path.part * between.light;
                path.part *= between.clearness;
            }
            if bounce > 0 || around.a == 0 {
                around = vec4f(open_sky(normal), 1);
            }
            around += select(vec4f(0), textureLoad(lamplight, pixel, 0), bounce == 0);
            let outside = f32(hit.face != FACE_INSIDE);
            light += path.part * outside * surface_light(material, normal, path.ray.direction, sun * sun_on(hit), around.rgb);

            let mirrored = mirrored_part(material, -dot(path.ray.direction, normal)) * outside;
            onward = Path(ray_off(path.ray, hit, reflect(path.ray.direction, normal)), path.part * mirrored * (1 - material.roughness));
            if !is_stacked && is_clear(material) {
                if bounce == 0 {
                    waiting = onward;
                } else {
                    light += onward.part * sky_radiance(onward.ray.direction);
                }
                onward = go_through(Path(path.ray, path.part * (1 - mirrored)), hit, id, &known);
            }
        }
        if is_stacked {
            return light + onward.part * sky_radiance(onward.ray.direction);
        }
        if largest(onward.part) < FAINT / 8 || bounce >= params.bounces {
            light += onward.part * open_sky(onward.ray.direction);
            onward = waiting;
            waiting.part = vec3f(0);
            known = miss(0);
            if largest(onward.part) == 0 {
                break;
            }
        }
        path = onward;
        hit = known;
        is_in_air = hit.face == FACE_NONE;
        if is_in_air {
            hit = trace(path.ray, 0, onward_reach());
        }
    }
    return light;
}

@compute @workgroup_size(8, 8)
fn shade(thread: Thread) {
    let pixel = place_of(thread);
    if in_picture(pixel) {
        textureStore(hdr, pixel, vec4f(pixel_light(pixel), 1));
    }
}
