// Lays the clear voxels over `hdr`, front to back, and makes the nearest the pixel's hit in the visibility buffer.
//
// The borders come from the pixel's stack. If that has overflowed they are found in the tree instead, however many
// there are, which gives the same.

#import "../light/surface.wgsl"
#import "../mesh/ledger.wgsl"
#import "../seen.wgsl"
#import "../shadow/reaching.wgsl"
#import "../sky/heavens.wgsl"
#import "march.wgsl"
#import "stack.wgsl"

var<storage> stacks: array<u32>;
var hdr: texture_2d<f32>;
var blended: texture_storage_2d<rgba16float, write>;
var first_visibility: texture_storage_2d<r32uint, write>;
var first_distance: texture_storage_2d<r32float, write>;

// The first on a stack that is beyond a layer, which it becomes.
fn next_on_stack(ray: Ray, index: u32, last: ptr<function, u32>) -> Border {
    const NONE = 0xffffffffu;
    var next = NONE;
    for (var place = 0u; place < stacks[index]; place++) {
        let layer = stacks[index + 1 + place];
        next = select(next, min(next, layer), layer > *last);
    }
    *last = next;
    if next == NONE {
        return Border(miss(0), 0);
    }
    let distance = layer_distance(next);
    let bent = bent_ray(ray, stretch_at(distance * length(ray.direction.xz)));
    let axis = next & 3;
    let is_rising = bent.direction[axis] > 0;
    let point = bent.fraction + bent.direction * distance;
    let beyond = select(floor(point), round(point) - f32(!is_rising), vec3u(axis) == vec3u(0, 1, 2));
    let voxel = bent.cell + vec3i(beyond);
    return Border(Hit(voxel, axis + select(0, FACING_BACK, is_rising), distance, 0), sample_voxel(voxel).material);
}

// The light that the clear voxels on a ray add, the part of what is behind them that gets through, and the first hit.
struct Layered {
    light: vec3f,
    part: vec3f,
    first: Hit,
}

fn layers_before(opaque: Hit, ray: Ray, index: u32, marches: bool) -> Layered {
    // Less of what is behind than this cannot be told from none.
    const FAINT = 1e-5;
    let end = select(opaque.distance, farthest(), opaque.face == FACE_NONE);
    var first = opaque;
    var light = vec3f(0);
    var part = vec3f(1);
    // Where the ray came into what it is in, and the last border that it has got to.
    var medium = Border(Hit(ray.cell, FACE_INSIDE, 0, 0), ledger.eye_material);
    var last = medium;
    var last_layer = 0u;
    if medium.material != 0 {
        first = medium.hit;
    }
    var goes_on = true;
    while goes_on {
        if marches {
            last = next_border(ray, last);
        } else {
            last = next_on_stack(ray, index, &last_layer);
        }
        let is_opaque = last.material != 0 && !is_clear(materials[last.material]);
        goes_on = last.hit.face != FACE_NONE && last.hit.distance < end && !is_opaque;
        if goes_on && last.material == medium.material {
            continue;
        }
        if medium.material != 0 {
            part *= light_through(materials[medium.material], select(end, last.hit.distance, goes_on) - medium.hit.distance);
        }
        if goes_on && last.material != 0 {
            if first.face == FACE_NONE || last.hit.distance < first.distance {
                first = last.hit;
            }
            let bent = bent_ray(ray, stretch_at(last.hit.distance * length(ray.direction.xz)));
            let material = materials[last.material];
            let normal = vec3f(face_normal(last.hit.face));
            let sun = light_reaching(bent, last.hit, SUN) * sun_on(last.hit);
            let mirrored = mirrored_part(material, -dot(bent.direction, normal));
            let sky = heavens_towards(normalize(reflect(bent.direction, normal)), false) * mirrored * (1 - material.roughness);
            light += part * (surface_light(material, normal, bent.direction, sun, open_sky(normal)) + sky);
            part *= 1 - mirrored;
        }
        medium = last;
        goes_on &= largest(part) > FAINT;
    }
    return Layered(light, part, first);
}

@compute @workgroup_size(8, 8)
fn blend(thread: Thread) {
    let pixel = place_of(thread);
    if !in_picture(pixel) {
        return;
    }
    let index = stack_of(pixel);
    let has_overflowed = stacks[index] > given.layers;
    let marches = has_overflowed || is_missing(MISSING_SEEN);
    tally(STACKS_OVERFLOWED, u32(has_overflowed));
    var seen = Layered(vec3f(0), vec3f(1), seen_at(pixel, seen_ray(pixel)));
    if seen.first.face != FACE_INSIDE && (stacks[index] != 0 || marches || ledger.eye_material != 0) {
        seen = layers_before(seen.first, pixel_ray(pixel), index, marches);
    }
    textureStore(blended, pixel, vec4f(seen.light + seen.part * textureLoad(hdr, pixel, 0).rgb, 1));
    textureStore(first_visibility, pixel, vec4u(pack_visibility(seen.first)));
    textureStore(first_distance, pixel, vec4f(pack_distance(seen.first)));
}
