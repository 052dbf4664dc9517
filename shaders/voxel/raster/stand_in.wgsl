// Casts rays for a frame that faces cannot show: when there was no room for them all, or the eye is at a voxel.
// Writes `visibility` and `distance`.

#import "../camera.wgsl"
#import "../mesh/ledger.wgsl"
#import "../oit/march.wgsl"
#import "../visibility.wgsl"

// The cast is then of the opaque voxels alone.
var<uniform> is_stacked: u32;
var<storage, read_write> groups: vec3u;
var visibility: texture_storage_2d<r32uint, write>;
var distance: texture_storage_2d<r32float, write>;

@compute @workgroup_size(1)
fn decide() {
    // Twice the near plane's distance, which is further in the corners of the picture.
    const TOUCHING = 4e-3;
    var is_needed = is_missing(MISSING_SEEN);
    for (var corner = 0u; corner < 8; corner++) {
        let offset = select(vec3f(-TOUCHING), vec3f(TOUCHING), (vec3u(corner) & vec3u(1, 2, 4)) != vec3u(0));
        let material = sample_voxel(given.eye_cell + vec3i(floor(given.eye_fraction + offset))).material;
        is_needed |= material != 0 && (is_stacked == 0 || !is_clear(materials[material]));
    }
    ledger.eye_material = sample_voxel(given.eye_cell).material;
    groups = select(vec3u(0), vec3u((vec2u(given.resolution) + 7) / 8, 1), is_needed);
}

@compute @workgroup_size(8, 8)
fn stand_in(thread: Thread) {
    let pixel = place_of(thread);
    if !in_picture(pixel) {
        return;
    }
    let ray = pixel_ray(pixel);
    var border = Border(Hit(ray.cell, FACE_INSIDE, 0, 0), ledger.eye_material);
    while border.hit.face != FACE_NONE && (border.material == 0 || (is_stacked != 0 && is_clear(materials[border.material]))) {
        border = next_border(ray, border);
    }
    textureStore(visibility, pixel, vec4u(pack_visibility(border.hit)));
    textureStore(distance, pixel, vec4f(pack_distance(border.hit)));
}
