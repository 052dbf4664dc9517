// `ssao` reads the G-buffer and writes to `result` how open each pixel is to the sky, from 0 to 1, with noise.
// `denoise` reads that as `noisy_openness` and writes it smooth. Taps lie on a spiral on the screen, as in McGuire,
// Mara and Luebke, "Scalable Ambient Obscurance" (2012).

#import "surface.wgsl"

struct Params {
    projection: mat4x4f,
    occlusion_radius: f32,
    frame: u32,
}

var<uniform> params: Params;
var noisy_openness: texture_2d<f32>;
var result: texture_storage_2d<r32float, write>;

const TAPS = 12;
// The spiral differs from pixel to pixel in a tile of this side, which is just what `denoise` averages over.
const TILE = 4;

// From 0 to 1: how much `other` hides of the sky above `point`.
fn obscurance(point: vec3f, normal: vec3f, other: vec3f) -> f32 {
    // The facets of a smooth shape must not shade each other.
    const LOWEST_SINE = 0.1;
    let away = max(distance(other, point), 1e-4);
    let sine = dot(other - point, normal) / away;
    return saturate(sine - LOWEST_SINE) * (1 - smoothstep(0.5, 1.5, away / params.occlusion_radius));
}

fn openness_at(pixel: vec2i, size: vec2i) -> f32 {
    const GOLDEN_RATIO = 0.618034;
    const STRENGTH = 5.0;
    let point = point_at(pixel);
    let normal = normal_at(pixel);
    let pixels_a_unit = params.projection[1].y * f32(size.y) / 2 / (camera.view_projection * vec4f(point, 1)).w;
    let variant = f32(pixel.x % TILE + pixel.y % TILE * TILE);
    var hidden = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let out = (f32(tap) + (variant + 0.5) / (TILE * TILE)) / TAPS;
        let angle = 2 * PI * GOLDEN_RATIO * (f32(tap) + 7 * variant + f32(params.frame % 16));
        let offset = (1 + out * params.occlusion_radius * pixels_a_unit) * vec2f(cos(angle), sin(angle));
        let other = clamp(pixel + vec2i(round(offset)), vec2i(0), size - 1);
        hidden += obscurance(point, normal, point_at(other));
    }
    return exp(-STRENGTH * hidden / TAPS);
}

@compute @workgroup_size(8, 8)
fn ssao(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    let size = vec2i(textureDimensions(result));
    if any(pixel >= size) {
        return;
    }
    var openness = 1.0;
    if !is_sky(pixel) {
        openness = openness_at(pixel, size);
    }
    textureStore(result, pixel, vec4f(openness));
}

// Averages only the neighbours that lie in the pixel's own plane, so that shade does not leak over outlines.
@compute @workgroup_size(8, 8)
fn denoise(@builtin(global_invocation_id) id: vec3u) {
    const PLANE_THICKNESS = 0.03;
    if any(id.xy >= textureDimensions(result)) {
        return;
    }
    let pixel = vec2i(id.xy);
    let point = point_at(pixel);
    let normal = normal_at(pixel);
    var sum = vec2f(0);
    for (var i = 0; i < TILE * TILE; i++) {
        let other = pixel + vec2i(i % TILE, i / TILE) - TILE / 2;
        let weight = max(1 - abs(dot(point_at(other) - point, normal)) / PLANE_THICKNESS, 1e-4);
        sum += weight * vec2f(load_clamped(noisy_openness, other).x, 1);
    }
    textureStore(result, pixel, vec4f(sum.x / sum.y));
}
