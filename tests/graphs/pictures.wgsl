// `ramps` draws from its coordinates alone. `invert` reads `positive` and draws its negative.

struct Tint { blue: f32 }
@group(2) @binding(7) var<uniform> tint: Tint;
var positive: texture_2d<f32>;

@fragment
fn ramps(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(uv.x, uv.y, tint.blue, 1);
}

@fragment
fn invert(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = textureLoad(positive, vec2i(pixel.xy), 0);
    return vec4f(vec3f(1) - color.rgb, color.a);
}
