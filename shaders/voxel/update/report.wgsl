// Tells the host how its edits fared and what the tree holds. Reads `state` and `roots`, and writes `report`.

#import "state.wgsl"

struct Params {
    // The words of the hash table, the marks and the list of holes.
    table_words: u32,
}

var<uniform> params: Params;
var<storage> roots: Roots;
var<storage, read_write> report: Status;

// Rays are cut to the box of what was placed, so they read only the cubes of the grid that it touches.
fn roots_in_use() -> u32 {
    let shift = vec3u(2 * roots.window.levels);
    let span = ((roots.window.high - 1) >> shift) - (roots.window.low >> shift) + 1;
    return select(0, u32(span.x * span.y * span.z), all(roots.window.low < roots.window.high));
}

@compute @workgroup_size(1)
fn write_report() {
    const WINDOW_BYTES = 48u;
    const CUBE_BYTES = 8u;
    let words = vec2u(atomicLoad(&state.tallies[0].words), atomicLoad(&state.tallies[1].words));
    let hidden = atomicLoad(&state.tallies[0].hidden_words) + atomicLoad(&state.tallies[1].hidden_words);
    report = Status(
        state.attempt,
        state.applied,
        atomicLoad(&state.faults),
        u32(state.collector.phase == IDLE && state.collector.dirty == 0),
        state.collector.collections,
        atomicLoad(&state.tallies[0].nodes),
        4 * words.x,
        atomicLoad(&state.tallies[1].nodes),
        4 * words.y,
        WINDOW_BYTES + CUBE_BYTES * roots_in_use(),
        4 * (params.table_words + hidden),
        4 * (state.capacity - words.x - words.y - hidden),
        4 * state.capacity,
    );
}
