// The G-buffer: its layout, and how to get from a pixel back to a point of the world.
//
//   albedo   rgb: colour                    a: roughness
//   normals  rgb: world normal / 2 + 0.5    a: the material's kind / 3

#import "@/shaders/std/screen.wgsl"
#import "@/shaders/std/texels.wgsl"
#import "scene.wgsl"

struct Camera {
    view_projection: mat4x4f,
    inverse_view_projection: mat4x4f,
    eye: vec3f,
    jitter: vec2f,
}

var<uniform> camera: Camera;
var albedo: texture_2d<f32>;
var normals: texture_2d<f32>;
var depth: texture_2d<f32>;

struct Packed {
    @location(0) albedo: vec4f,
    @location(1) normals: vec4f,
}

fn pack(material: Material, normal: vec3f) -> Packed {
    return Packed(vec4f(material.color, material.roughness), vec4f(normal / 2 + 0.5, f32(material.kind) / 3));
}

fn material_at(pixel: vec2i) -> Material {
    let texel = load_clamped(albedo, pixel);
    return Material(texel.rgb, texel.a, u32(round(load_clamped(normals, pixel).a * 3)));
}

fn normal_at(pixel: vec2i) -> vec3f {
    return normalize(load_clamped(normals, pixel).xyz * 2 - 1);
}

fn is_sky(pixel: vec2i) -> bool {
    return load_clamped(depth, pixel).x == 0;
}

// The sky, which is infinitely far, counts as very far.
fn point_at(pixel: vec2i) -> vec3f {
    const SKY_DEPTH = 1e-5;
    let uv = (vec2f(pixel) + 0.5 + camera.jitter) / vec2f(textureDimensions(depth));
    let point = camera.inverse_view_projection * vec4f(ndc_of(uv), max(load_clamped(depth, pixel).x, SKY_DEPTH), 1);
    return point.xyz / point.w;
}
