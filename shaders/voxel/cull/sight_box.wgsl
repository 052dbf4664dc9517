// Cubes of the world as the eye sees them.

#import "../camera.wgsl"
#import "../trace/curve.wgsl"

// From the eye, and wide enough for all that the earth's curve lowers any of it by.
struct SightBox {
    low: vec3f,
    high: vec3f,
    drops: vec2f,
}

// The raster path's own near plane, which is nearer than rays can tell from a face.
const NEAR = 1e-3;

fn sight_box(corner: vec3i, width: i32) -> SightBox {
    let low = vec3f(corner - given.eye_cell) - given.eye_fraction;
    let high = low + f32(width);
    var drops = vec2f(0);
    if curved {
        drops = drops_between(length(max(max(low.xz, -high.xz), vec2f(0))), length(max(high.xz, -low.xz)));
    }
    return SightBox(low - vec3f(0, drops.y, 0), high - vec3f(0, drops.x, 0), drops);
}

// How far across and up the picture's edges are, at one unit ahead.
fn edge_slopes() -> vec2f {
    return vec2f(given.inverse_projection[0].x, given.inverse_projection[1].y);
}

// From the eye's place to clip space. Depth is reversed.
fn to_clip(offset: vec3f) -> vec4f {
    let seen = offset * given.inverse_view;
    return vec4f(seen.xy / edge_slopes(), NEAR, -seen.z);
}

fn is_in_frustum(box: SightBox) -> bool {
    let ahead = -given.inverse_view[2];
    let across = ahead * edge_slopes().x;
    let upwards = ahead * edge_slopes().y;
    let sides = mat4x3f(across + given.inverse_view[0], across - given.inverse_view[0], upwards + given.inverse_view[1], upwards - given.inverse_view[1]);
    let half = (box.high - box.low) / 2;
    let reach = (box.low + half) * sides + half * mat4x3f(abs(sides[0]), abs(sides[1]), abs(sides[2]), abs(sides[3]));
    return all(reach >= vec4f(0)) && length(max(max(box.low, -box.high), vec3f(0))) <= farthest();
}

// Where a box is in the picture, from 0 to 1 across and down, and how far ahead it starts.
struct Outline {
    first: vec2f,
    last: vec2f,
    nearest: f32,
}

// That of a box which reaches behind the eye is the whole picture.
fn outline_of(box: SightBox) -> Outline {
    var outline = Outline(vec2f(1), vec2f(0), FAR);
    for (var corner = 0u; corner < 8; corner++) {
        let clip = to_clip(select(box.low, box.high, (vec3u(corner) & vec3u(1, 2, 4)) != vec3u(0)));
        let place = saturate(vec2f(clip.x, -clip.y) / (2 * max(clip.w, NEAR)) + 0.5);
        outline = Outline(min(outline.first, place), max(outline.last, place), min(outline.nearest, clip.w));
    }
    let is_around = outline.nearest <= NEAR;
    return Outline(select(outline.first, vec2f(0), is_around), select(outline.last, vec2f(1), is_around), outline.nearest);
}
