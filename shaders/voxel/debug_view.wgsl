// Shows the visibility buffer as it is. Writes `output`.

#import "seen.wgsl"

struct Params {
    show: u32,
}

var<uniform> params: Params;
var overdraw: texture_2d<f32>;
var output: texture_storage_2d<rgba16float, write>;

const SHOW_STEPS = 1u;
const SHOW_NORMALS = 2u;
const SHOW_DISTANCE = 3u;
const SHOW_OVERDRAW = 7u;

// Black for no steps, and then blue, green, yellow, red and white for every sixteen more.
fn heat(steps: u32) -> vec3f {
    var colors = array(vec3f(0), vec3f(0.02, 0.1, 0.8), vec3f(0.02, 0.7, 0.1), vec3f(0.9, 0.8, 0.02), vec3f(0.9, 0.03, 0.02), vec3f(1));
    let stop = min(steps / 16, 4);
    return mix(colors[stop], colors[stop + 1], min(f32(steps - 16 * stop) / 16, 1));
}

// A colour of its own for each tag that the raster path leaves in a hit's `steps`, shaded by the face.
fn tag_color(hit: Hit) -> vec3f {
    let hue = 0.5 + 0.45 * cos(f32(hit.steps) * 1.2 + vec3f(0, 2.1, 4.2));
    return hue * hue * select(0.75 + dot(vec3f(face_normal(hit.face)), vec3f(0.1, 0.25, -0.12)), 0, hit.face == FACE_NONE);
}

@compute @workgroup_size(8, 8)
fn debug_view(@builtin(global_invocation_id) id: vec3u) {
    if !in_picture(id.xy) {
        return;
    }
    let hit = seen_at(id.xy, seen_ray(id.xy));
    var color = vec3f(select(200 / (200 + hit.distance), 0, hit.face == FACE_NONE));
    if params.show == SHOW_STEPS {
        color = heat(hit.steps);
    } else if params.show == SHOW_NORMALS {
        color = vec3f(face_normal(hit.face)) * 0.5 + 0.5;
    } else if params.show == SHOW_OVERDRAW {
        color = heat(u32(4 * textureLoad(overdraw, id.xy, 0).x));
    } else if params.show != SHOW_DISTANCE {
        color = tag_color(hit);
    }
    textureStore(output, id.xy, vec4f(color, 1));
}
