// Reads `source`, and writes it to `result` blurred along one axis.

#import "texels.wgsl"

struct Params {
    axis: vec2i,
    sigma: f32,
}

var<uniform> params: Params;
var source: texture_2d<f32>;
var result: texture_storage_2d<rgba16float, write>;

// In standard deviations. Less than 0.3% of the weight lies farther out.
const REACH = 3.0;

@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if any(id.xy >= size) {
        return;
    }
    let centre = texel_under(source, id.xy, size);
    var sum = load_clamped(source, centre);
    var weights = 1.0;
    for (var offset = 1; offset <= i32(ceil(REACH * params.sigma)); offset++) {
        let deviations = f32(offset) / params.sigma;
        let weight = exp(-deviations * deviations / 2);
        let along = offset * params.axis;
        sum += weight * (load_clamped(source, centre - along) + load_clamped(source, centre + along));
        weights += 2 * weight;
    }
    textureStore(result, id.xy, sum / weights);
}
