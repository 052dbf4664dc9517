// The first cast by rays. Reads the tree and `starts`, and writes `visibility` and `distance`.

#import "camera.wgsl"
#import "trace/sight.wgsl"
#import "visibility.wgsl"

// Compiled in, so that finding a pixel's tile takes no division.
override tile: u32 = 8;

var<uniform> tiles_across: u32;
// For each tile of pixels: how far ahead of the eye there is nothing.
var<storage> starts: array<f32>;
var visibility: texture_storage_2d<r32uint, write>;
var distance: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn rays(thread: Thread) {
    let pixel = place_of(thread);
    if !in_picture(pixel) {
        return;
    }
    let start = starts[pixel.x / tile + pixel.y / tile * tiles_across];
    var hit = miss(0);
    // Most tiles of sky need no ray at all.
    if start < FAR / 2 {
        hit = sight(pixel_ray(pixel), start * length(towards(vec2f(pixel) + 0.5)));
    }
    textureStore(visibility, pixel, vec4u(pack_visibility(hit)));
    textureStore(distance, pixel, vec4f(pack_distance(hit)));
}
