// The staggered grid. A texel of `velocity` holds the flow through its cell's left face as x and through its top face
// as y, in cells a second. Places are in cells, with y down.

var velocity: texture_2d<f32>;
var bilinear: sampler;
var after: texture_storage_2d<rgba16float, write>;

const LEFT_FACE = vec2f(0, 0.5);
const TOP_FACE = vec2f(0.5, 0);
const RIGHT = vec2i(1, 0);
const DOWN = vec2i(0, 1);

fn grid_size() -> vec2f {
    return vec2f(textureDimensions(velocity));
}

fn in_tank(cell: vec2i) -> bool {
    return all(cell >= vec2i(0)) && all(vec2f(cell) < grid_size());
}

// Nothing flows through the right and bottom walls, whose faces have no texel.
fn faces(cell: vec2i) -> vec2f {
    if !in_tank(cell) {
        return vec2f(0);
    }
    return textureLoad(velocity, cell, 0).xy;
}

// Nor through the left and top ones.
fn store_faces(cell: vec2i, flow: vec2f) {
    if in_tank(cell) {
        textureStore(after, cell, vec4f(select(flow, vec2f(0), cell == vec2i(0)), 0, 0));
    }
}

fn velocity_at(place: vec2f) -> vec2f {
    let x = textureSampleLevel(velocity, bilinear, (place + 0.5 - LEFT_FACE) / grid_size(), 0).x;
    let y = textureSampleLevel(velocity, bilinear, (place + 0.5 - TOP_FACE) / grid_size(), 0).y;
    return vec2f(x, y);
}

// Where the fluid at `place` was so many seconds ago, by the midpoint rule.
fn trace_back(place: vec2f, seconds: f32) -> vec2f {
    return place - seconds * velocity_at(place - seconds / 2 * velocity_at(place));
}
