// `halve` reads `finer` and writes it to `result` at half the size. `widen` reads `finer` and `coarser`, and
// writes a mix of the two to `result`.

#import "color.wgsl"
#import "texels.wgsl"

struct Params {
    // How much of the result comes from `coarser`.
    share: f32,
}

var<uniform> params: Params;
var finer: texture_2d<f32>;
var coarser: texture_2d<f32>;
var bilinear: sampler;
var result: texture_storage_2d<rgba16float, write>;

// `offset` is in texels of `picture`.
fn tap(picture: texture_2d<f32>, uv: vec2f, offset: vec2f) -> vec3f {
    return finite(textureSampleLevel(picture, bilinear, uv + offset / vec2f(textureDimensions(picture)), 0).rgb);
}

// The sum of four taps: at `offset`, and at that turned by each right angle.
fn ring(picture: texture_2d<f32>, uv: vec2f, offset: vec2f) -> vec3f {
    let turned = vec2f(-offset.y, offset.x);
    return tap(picture, uv, offset) + tap(picture, uv, turned) + tap(picture, uv, -offset) + tap(picture, uv, -turned);
}

// Five overlapping boxes in 13 taps. One box alone would make the glow pulse as things move across its edges.
@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if any(id.xy >= size) {
        return;
    }
    let uv = uv_of(id.xy, size);
    let inner = tap(finer, uv, vec2f(0)) + ring(finer, uv, vec2f(1, 1));
    let color = inner / 8 + ring(finer, uv, vec2f(2, 0)) / 16 + ring(finer, uv, vec2f(2, 2)) / 32;
    textureStore(result, id.xy, vec4f(color, 1));
}

// Four bilinear taps half a texel out make a 3x3 tent.
@compute @workgroup_size(8, 8)
fn widen(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if any(id.xy >= size) {
        return;
    }
    let own = textureLoad(finer, texel_under(finer, id.xy, size), 0);
    let wide = ring(coarser, uv_of(id.xy, size), vec2f(0.5)) / 4;
    textureStore(result, id.xy, vec4f(mix(finite(own.rgb), wide, params.share), own.a));
}
