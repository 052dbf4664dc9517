// `plant` writes a glider to `born`, `step` writes there the generation after `cells`, and `draw` shows `cells`.

const GLIDER = array(vec2u(1, 0), vec2u(2, 1), vec2u(0, 2), vec2u(1, 2), vec2u(2, 2));
const AROUND = array(
    vec2i(-1, -1), vec2i(0, -1), vec2i(1, -1), vec2i(-1, 0), vec2i(1, 0), vec2i(-1, 1), vec2i(0, 1), vec2i(1, 1),
);

var cells: texture_2d<u32>;
var born: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(16, 4)
fn plant(@builtin(global_invocation_id) thread: vec3u) {
    for (var part = 0; part < 5; part++) {
        if all(thread.xy == GLIDER[part]) {
            textureStore(born, thread.xy, vec4u(1));
        }
    }
}

@compute @workgroup_size(16, 4)
fn step(@builtin(global_invocation_id) thread: vec3u) {
    let board = textureDimensions(cells);
    var neighbours = 0u;
    for (var side = 0; side < 8; side++) {
        neighbours += textureLoad(cells, vec2u(vec2i(thread.xy + board) + AROUND[side]) % board, 0).x;
    }
    let survives = neighbours == 2 && textureLoad(cells, thread.xy, 0).x != 0;
    textureStore(born, thread.xy, vec4u(u32(survives || neighbours == 3)));
}

@fragment
fn draw(@location(0) uv: vec2f) -> @location(0) vec4f {
    let state = f32(textureLoad(cells, vec2i(vec2f(textureDimensions(cells)) * uv), 0).x);
    return vec4f(state, state, state, 1);
}
