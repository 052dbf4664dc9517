// Reads `source`, `motion` and the last frame's history as `past`, and writes their mix to `history` and `output`.

#import "color.wgsl"
#import "texels.wgsl"

var<uniform> frames: f32;
var source: texture_2d<f32>;
var motion: texture_2d<f32>;
var past: texture_2d<f32>;
var bilinear: sampler;
var history: texture_storage_2d<rgba16float, write>;
var output: texture_storage_2d<rgba16float, write>;

fn to_ycocg(color: vec3f) -> vec3f {
    return color * mat3x3f(0.25, 0.5, 0.25, 0.5, 0, -0.5, -0.25, 0.5, -0.25);
}

fn from_ycocg(color: vec3f) -> vec3f {
    return color * mat3x3f(1, 1, -1, 1, 0, 1, 1, -1, -1);
}

// A Catmull-Rom filter, since a bilinear one would blur a moving picture more in each frame. Of its four weights a
// side the middle two are positive, so one bilinear tap serves for both.
fn resample_past(uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(past));
    let centre = floor(uv * size - 0.5) + 0.5;
    let t = uv * size - centre;
    let before = -0.5 * t * (1 - t) * (1 - t);
    let after = -0.5 * t * t * (1 - t);
    let weights = array(before, 1 - before - after, after);
    let places = array(centre - 1, centre + t * (0.5 + t * (2 - 1.5 * t)) / weights[1], centre + 2);
    var sum = vec4f(0);
    for (var y = 0; y < 3; y++) {
        for (var x = 0; x < 3; x++) {
            let tap = textureSampleLevel(past, bilinear, vec2f(places[x].x, places[y].y) / size, 0);
            sum += weights[x].x * weights[y].y * tap;
        }
    }
    return sum;
}

// History that is unlike all the colours around a pixel belongs to something else, and would show as a ghost.
fn clamp_to_neighbours(color: vec3f, centre: vec2i) -> vec3f {
    var low = to_ycocg(finite(load_clamped(source, centre).rgb));
    var high = low;
    for (var i = 0; i < 9; i++) {
        let neighbour = to_ycocg(finite(load_clamped(source, centre + vec2i(i % 3, i / 3) - 1).rgb));
        low = min(low, neighbour);
        high = max(high, neighbour);
    }
    return finite(from_ycocg(clamp(to_ycocg(color), low, high)));
}

@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(output);
    if any(id.xy >= size) {
        return;
    }
    let centre = texel_under(source, id.xy, size);
    let current = textureLoad(source, centre, 0);
    var color = finite(current.rgb);
    var count = 1.0;
    let then = uv_of(id.xy, size) + textureLoad(motion, texel_under(motion, id.xy, size), 0).xy;
    if all(then >= vec2f(0)) && all(then <= vec2f(1)) {
        let before = resample_past(then);
        count = clamp(before.a + 1, 1, frames);
        color = mix(clamp_to_neighbours(before.rgb, centre), color, 1 / count);
    }
    textureStore(history, id.xy, vec4f(color, count));
    textureStore(output, id.xy, vec4f(color, current.a));
}
