// Opens and closes a batch of edits. Until `commit` has run with no fault, the world is as it was.
//
// `draft` has all edits that were applied. `roots`, which rays read, follows it only at the end of an edit, so that
// one that takes several frames shows whole, or can be taken back.

#import "../tree/changes.wgsl"
#import "edits.wgsl"
#import "work.wgsl"

struct Params {
    levels: u32,
    edit_count: u32,
    brick_count: u32,
    // How many `grown` has room for.
    chunks: u32,
}

var<uniform> params: Params;
var<storage, read_write> draft: Roots;
var<storage, read_write> roots: Roots;
var<storage, read_write> changes: Changes;

fn join(low: ptr<function, vec3i>, high: ptr<function, vec3i>, edit: Edit) {
    if all(edit.low < edit.high) {
        let first = any(*low >= *high);
        *low = select(min(*low, edit.low), edit.low, first);
        *high = select(max(*high, edit.high), edit.high, first);
    }
}

// Reads `edits` and `draft`, starts `state.batch`, and adds to `changes`.
@compute @workgroup_size(1)
fn open() {
    let first = edits[0];
    let faults = atomicLoad(&state.faults);
    state.batch.live = 0;
    if faults != 0 && first.attempt == state.attempt {
        return;
    }
    state.attempt = first.attempt;
    atomicStore(&state.faults, faults & STALE);
    if first.number != state.applied + 1 {
        fail(select(OUT_OF_ORDER, STALE, first.number == 1));
    }

    var window = draft.window;
    if first.action == ABORT {
        window = roots.window;
    } else if first.action == SCROLL {
        window.corner = first.origin;
        window.levels = params.levels;
    }
    var touched_low = vec3i();
    var touched_high = vec3i();
    var low = window.low;
    var high = window.high;
    for (var index = 0u; index < params.edit_count; index++) {
        let edit = edits[index];
        if has_bricks(edit) && (edit.detail >= params.brick_count || bricks[edit.detail].number != edit.number) {
            fail(OUT_OF_ORDER);
        }
        if edit.shape == CHUNK && index >= params.chunks {
            fail(TOO_MUCH_WORK);
        }
        join(&touched_low, &touched_high, edit);
        if all(edit.low < edit.high) {
            changes.boxes[changes.drafted % KEPT_CHANGES] = Box(edit.low, edit.high);
            changes.drafted++;
        }
        if edit.action == PLACE {
            join(&low, &high, edit);
        }
    }
    window.low = max(low, window.corner);
    window.high = min(high, window.corner + i32(GRID << (2 * window.levels)));

    state.batch.live = u32(first.action != PROBE && atomicLoad(&state.faults) == 0);
    state.batch.low = touched_low;
    state.batch.high = touched_high;
    state.batch.window = window;
    state.batch.item_ends = array<u32, MAX_LEVELS + 1>();
    atomicStore(&state.batch.items, 0);
    atomicStore(&state.batch.grown_items, 0);
    // Word 0 would mean no candidate.
    atomicStore(&state.batch.scratch_words, 1);
    state.collector.dirty |= state.batch.live;
}

// Reads the new cubes of the grid from `slots`, and writes `draft` and `roots`.
@compute @workgroup_size(64)
fn commit(@builtin(global_invocation_id) id: vec3u) {
    if !batch_goes_on() {
        return;
    }
    let last = edits[params.edit_count - 1];
    draft.cubes[id.x] = slots[id.x];
    if last.commit != 0 {
        roots.cubes[id.x] = slots[id.x];
    }
    if id.x == 0 {
        state.applied = last.number;
        draft.window = state.batch.window;
        if last.commit != 0 {
            roots.window = state.batch.window;
            changes.shown = changes.drafted;
        }
    }
}
