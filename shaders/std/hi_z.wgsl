// Reads `finer`, and writes to each texel of `result` the farthest or the nearest depth that it overlaps.

#import "texels.wgsl"

var<uniform> keep: u32;
var finer: texture_2d<f32>;
var result: texture_storage_2d<r32float, write>;

const KEEP_NEAREST = 1u;

@compute @workgroup_size(8, 8)
fn reduce(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if any(id.xy >= size) {
        return;
    }
    let covered = footprint(finer, id.xy, size);
    var bound = textureLoad(finer, covered.first, 0).x;
    for (var y = covered.first.y; y < covered.end.y; y++) {
        for (var x = covered.first.x; x < covered.end.x; x++) {
            let depth = textureLoad(finer, vec2u(x, y), 0).x;
            // Depth is reversed, so nearer is greater.
            bound = select(min(bound, depth), max(bound, depth), keep == KEEP_NEAREST);
        }
    }
    textureStore(result, id.xy, vec4f(bound));
}
