// Reads `depth` and writes `motion`.

#import "screen.wgsl"
#import "texels.wgsl"

struct Cameras {
    inverse_projection: mat4x4f,
    inverse_view: mat3x3f,
    previous_view: mat3x3f,
    previous_projection: mat4x4f,
    moved: vec3f,
}

var<uniform> cameras: Cameras;
var depth: texture_2d<f32>;
var motion: texture_storage_2d<rg32float, write>;

// The motion of what was behind the eye: enough to lead out of the picture from anywhere in it.
const UNSEEN = vec2f(2);

// A pixel on an outline holds some of the nearer thing's colour, and so must move with that.
fn nearest_around(centre: vec2i) -> f32 {
    var nearest = 0.0;
    for (var i = 0; i < 9; i++) {
        nearest = max(nearest, load_clamped(depth, centre + vec2i(i % 3, i / 3) - 1).x);
    }
    return nearest;
}

@compute @workgroup_size(8, 8)
fn reproject(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(motion);
    if any(id.xy >= size) {
        return;
    }
    let uv = uv_of(id.xy, size);
    // The point stays homogeneous, since the sky has w = 0.
    let point = cameras.inverse_projection * vec4f(ndc_of(uv), nearest_around(texel_under(depth, id.xy, size)), 1);
    let from_last_eye = cameras.inverse_view * point.xyz + cameras.moved * point.w;
    let clip = cameras.previous_projection * vec4f(cameras.previous_view * from_last_eye, point.w);
    textureStore(motion, id.xy, vec4f(select(UNSEEN, uv_of_clip(clip) - uv, clip.w > 0), 0, 0));
}
