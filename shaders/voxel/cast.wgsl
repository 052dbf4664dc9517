// The first cast by rays. Reads the tree and `starts`, and writes `visibility` and `distance`.

#import "camera.wgsl"
#import "trace/trace.wgsl"
#import "visibility.wgsl"

struct Params {
    tile: u32,
}

var<uniform> params: Params;
// For each tile of pixels: how far ahead of the eye there is nothing.
var<storage> starts: array<f32>;
var visibility: texture_storage_2d<r32uint, write>;
var distance: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn rays(@builtin(global_invocation_id) id: vec3u) {
    if !in_picture(id.xy) {
        return;
    }
    let tile = id.xy / params.tile;
    let start = starts[tile.x + tile.y * ((u32(camera.resolution.x) + params.tile - 1) / params.tile)];
    let hit = trace(pixel_ray(id.xy), start * length(towards(vec2f(id.xy) + 0.5)), FAR);
    textureStore(visibility, id.xy, vec4u(pack_visibility(hit)));
    textureStore(distance, id.xy, vec4f(pack_distance(hit)));
}
