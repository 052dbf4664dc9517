// Both passes read `ink` and write `result`: `carry` the ink moved along by `velocity`, and `show` a picture of it.

#import "@/shaders/std/color.wgsl"
#import "@/shaders/std/texels.wgsl"
#import "grid.wgsl"
#import "sources.wgsl"

var<uniform> fade: f32;
var ink: texture_2d<f32>;
var result: texture_storage_2d<rgba16float, write>;

fn ink_at(uv: vec2f) -> vec3f {
    return textureSampleLevel(ink, bilinear, uv, 0).rgb;
}

@compute @workgroup_size(8, 8)
fn carry(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if any(id.xy >= size) {
        return;
    }
    let uv = uv_of(id.xy, size);
    let carried = ink_at(trace_back(uv * grid_size(), time_step()) / grid_size()) * exp(-fade * time_step());
    let source = strongest_source(uv, grid_size());
    textureStore(result, id.xy, vec4f(mix(carried, source.ink, source.share), 1));
}

fn thickness(uv: vec2f) -> f32 {
    return sqrt(luminance(ink_at(uv)));
}

// Lights the ink as if it were heaped up, which brings out its folds.
@compute @workgroup_size(8, 8)
fn show(@builtin(global_invocation_id) id: vec3u) {
    const WATER = vec3f(0.002, 0.003, 0.008);
    const LIGHT = vec3f(-0.48, -0.6, 0.64);
    const RELIEF = 6.0;
    let size = textureDimensions(result);
    if any(id.xy >= size) {
        return;
    }
    let uv = uv_of(id.xy, size);
    let texel = vec3f(1 / vec2f(textureDimensions(ink)), 0);
    let ahead = vec2f(thickness(uv + texel.xz), thickness(uv + texel.zy));
    let slope = ahead - vec2f(thickness(uv - texel.xz), thickness(uv - texel.zy));
    let lit = 0.3 + saturate(dot(normalize(vec3f(-RELIEF * slope, 1)), LIGHT));
    textureStore(result, id.xy, vec4f(WATER + ink_at(uv) * thickness(uv) * lit, 1));
}
