// Reads `hdr` and the renderer's `distance` as `reach`, and writes the picture to `inked`, darker where the surface is
// not flat.

#import "@/shaders/std/screen.wgsl"
#import "@/shaders/std/texels.wgsl"

struct Params {
    inverse_projection: mat4x4f,
    ink: f32,
}

var<uniform> params: Params;
var hdr: texture_2d<f32>;
var reach: texture_2d<f32>;
var inked: texture_storage_2d<rgba16float, write>;

// One over the depth, and 0 for the sky. Across a plane this changes at an even rate, as the distance does not.
fn nearness(pixel: vec2u) -> f32 {
    let ray = (params.inverse_projection * vec4f(ndc_of(uv_of(pixel, textureDimensions(reach))), 0, 1)).xyz;
    let along = textureLoad(reach, pixel, 0).x;
    return select(0, length(ray) / along, along > 0);
}

// How sharply the surface bends across a pixel: about 0.5 at a right angle, and far more at an outline.
fn bend(pixel: vec2u, axis: vec2u) -> f32 {
    let size = textureDimensions(reach);
    if any(pixel < axis) || any(pixel + axis >= size) {
        return 0;
    }
    let around = vec3f(nearness(pixel - axis), nearness(pixel), nearness(pixel + axis));
    let pixel_angle = 2 * params.inverse_projection[1].y / f32(size.y);
    let sum = max(dot(around, vec3f(1)), 1e-20);
    // Where voxels are only a few pixels wide, inking each one's edges would leave nothing but ink.
    let pixels_a_voxel = sum / 3 / pixel_angle;
    let emphasis = mix(0.1, 1.0, smoothstep(3.0, 8.0, pixels_a_voxel));
    return emphasis * abs(dot(around, vec3f(1, -2, 1))) / (sum * pixel_angle);
}

@compute @workgroup_size(8, 8)
fn outline(@builtin(global_invocation_id) id: vec3u) {
    const FAINTEST = 0.1;
    const DARKEST = 0.8;
    if any(id.xy >= textureDimensions(inked)) {
        return;
    }
    let line = smoothstep(FAINTEST, DARKEST, max(bend(id.xy, vec2u(1, 0)), bend(id.xy, vec2u(0, 1))));
    let color = textureLoad(hdr, id.xy, 0);
    textureStore(inked, id.xy, vec4f(color.rgb * (1 - params.ink * line), color.a));
}
