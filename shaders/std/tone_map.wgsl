// Reads `source`, in which white in sunlight is about 1, and writes `output`, from 0 to 1.

#import "color.wgsl"
#import "texels.wgsl"

struct Params {
    exposure: f32,
    curve: u32,
}

var<uniform> params: Params;
var source: texture_2d<f32>;
var output: texture_storage_2d<rgba16float, write>;

const CURVE_NEUTRAL = 0u;
const CURVE_FILMIC = 1u;

// Leaves colours below the knee as they are. Above it the brightest channel approaches 1, and the others follow it
// towards white.
fn neutral(color: vec3f) -> vec3f {
    const KNEE = 0.6;
    const BLEACH = 0.2;
    let peak = max(color.r, max(color.g, color.b));
    if peak <= KNEE {
        return color;
    }
    let over = (peak - KNEE) / (1 - KNEE);
    let shown = KNEE + (1 - KNEE) * over / (1 + over);
    let lost = (peak - shown) * BLEACH;
    return mix(color * (shown / peak), vec3f(shown), lost / (1 + lost));
}

// Narkowicz's fit of the ACES curve (2016).
fn filmic(color: vec3f) -> vec3f {
    return saturate(color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14));
}

@compute @workgroup_size(8, 8)
fn tone_map(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(output);
    if any(id.xy >= size) {
        return;
    }
    let texel = textureLoad(source, texel_under(source, id.xy, size), 0);
    var color = finite(texel.rgb * exp2(params.exposure));
    switch params.curve {
        case CURVE_NEUTRAL: { color = neutral(color); }
        case CURVE_FILMIC: { color = filmic(color); }
        default: { color = saturate(color); }
    }
    textureStore(output, id.xy, vec4f(color, 1));
}
