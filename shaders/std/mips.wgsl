// Reads `finer`, and writes its area-weighted mean at a smaller size: to `result`, or to the pass's target.

#import "texels.wgsl"

var<uniform> resolution: vec2u;
var finer: texture_2d<f32>;
var result: texture_storage_2d<rgba16float, write>;

fn mean_under(texel: vec2u) -> vec4f {
    // Counted in parts of which both sizes have a whole number, the overlaps are exact.
    let parts = textureDimensions(finer);
    let covered = footprint(finer, texel, resolution);
    var mean = vec4f(0);
    for (var y = covered.first.y; y < covered.end.y; y++) {
        for (var x = covered.first.x; x < covered.end.x; x++) {
            let other = vec2u(x, y);
            let overlap = min((other + 1) * resolution, (texel + 1) * parts) - max(other * resolution, texel * parts);
            let weight = vec2f(overlap) / vec2f(parts);
            mean += weight.x * weight.y * textureLoad(finer, other, 0);
        }
    }
    return mean;
}

@compute @workgroup_size(8, 8)
fn store_mean(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < resolution) {
        textureStore(result, id.xy, mean_under(id.xy));
    }
}

@fragment
fn draw_mean(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return mean_under(vec2u(position.xy));
}
