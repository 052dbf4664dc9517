// Walks down from the grid to the nodes that a batch changes in part, and lists them in `items`, level by level.
// Every other cell on the way gets its final cube in `slots` at once, so the work follows the surface of an edit,
// and neither its volume nor the size of the world.

#import "../tree/read.wgsl"
#import "edits.wgsl"
#import "grown.wgsl"
#import "work.wgsl"

struct Params {
    edit_count: u32,
}

var<uniform> params: Params;
var<storage> draft: Roots;
// Workgroups: one for each item, and one for each `ITEM_GROUP` of them.
var<storage, read_write> groups: array<array<array<u32, 4>, 2>, GROWN + 1>;

// Whether the world has chunks. Without them `grown` is never read.
override streamed: bool = false;

// Runs the edits from `first` to `last` over a cube, for as long as that needs no look inside it.
fn visit(slot: u32, corner: vec3i, width: i32, before: Cube, first: u32, last: u32) {
    var item = Item(corner, slot, before, 0, 0, array<Draft, 2>());
    var inside = false;
    var grown_edit = NO_ITEM;
    for (var index = first; index <= last; index++) {
        let edit = edits[index];
        let covered = coverage(edit, corner, width);
        if streamed && edit.shape == CHUNK {
            let part = part_of_chunk(index, chunk_of(edit), covered, corner, width);
            if part.covered == COVERS {
                item.before = Cube(select(SOLID, EMPTY, part.material == 0), all_of(part.material));
                inside = false;
            } else if part.covered == TOUCHES {
                item.first_edit = select(index, item.first_edit, inside && !part.is_node);
                item.last_edit = index;
                inside = true;
                grown_edit = select(grown_edit, index, part.is_node);
            }
            continue;
        }
        let materials = all_of(edit.material);
        let to_nothing = item.before.geometry == EMPTY && edit.action != PLACE;
        let filled = edit.action == PAINT || item.before.geometry == SOLID;
        let to_the_same = filled && edit.action != ERASE && edit.shape != BRICK && item.before.materials == materials;
        if covered == MISSES || (!inside && (to_nothing || to_the_same)) {
            continue;
        }
        if covered == COVERS && edit.action != PAINT {
            item.before = Cube(select(EMPTY, SOLID, edit.action == PLACE), select(0, materials, edit.action == PLACE));
            inside = false;
        } else if covered == COVERS && !inside {
            item.before.materials = materials;
        } else {
            item.first_edit = select(index, item.first_edit, inside);
            item.last_edit = index;
            inside = true;
        }
    }
    slots[slot] = item.before;
    if inside && item.first_edit == grown_edit && item.last_edit == grown_edit {
        let index = atomicAdd(&state.batch.grown_items, 1);
        if index < arrayLength(&items) {
            items[arrayLength(&items) - 1 - index] = item;
        }
    } else if inside {
        let index = atomicAdd(&state.batch.items, 1);
        if index < arrayLength(&items) {
            items[index] = item;
        }
    }
}

// The cube of space that a place in the grid stands for, in a window.
fn root_corner(index: u32, window: Window) -> vec3i {
    let shift = vec3u(2 * window.levels);
    let first = window.corner >> shift;
    let place = vec3i(vec3u(index, index / GRID, index / (GRID * GRID)));
    return (first + ((place - first) & vec3i(i32(GRID) - 1))) << shift;
}

@compute @workgroup_size(64)
fn visit_roots(@builtin(global_invocation_id) id: vec3u) {
    if !batch_goes_on() {
        return;
    }
    let corner = root_corner(id.x, state.batch.window);
    let width = 1 << (2 * state.batch.window.levels);
    var before = draft.cubes[id.x];
    if edits[0].action == ABORT {
        before = roots.cubes[id.x];
    } else if any(corner != root_corner(id.x, draft.window)) {
        before = Cube(EMPTY, 0);
    }
    slots[id.x] = before;
    if all(corner < state.batch.high) && all(corner + width > state.batch.low) {
        visit(id.x, corner, width, before, 0, params.edit_count - 1);
    }
}

// Closes the list of a level's items, and sizes the passes that work on them.
@compute @workgroup_size(1)
fn count_items() {
    let end = atomicLoad(&state.batch.items);
    let grown_items = atomicLoad(&state.batch.grown_items);
    if batch_goes_on() && (end + grown_items > arrayLength(&items) || (at.level > 0 && first_slot(end) > arrayLength(&slots))) {
        fail(TOO_MUCH_WORK);
    }
    state.batch.item_ends[at.level] = end;
    let count = select(0, end - state.batch.item_ends[at.level + 1], batch_goes_on());
    groups[at.level] = array(array(select(0, count, at.level > 0), 1, 1, 0), array((count + ITEM_GROUP - 1) / ITEM_GROUP, 1, 1, 0));
    groups[GROWN][1] = array(select(0, (grown_items + ITEM_GROUP - 1) / ITEM_GROUP, batch_goes_on()), 1, 1, 0);
}

@compute @workgroup_size(64)
fn visit_cells(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) cell: u32) {
    let index = item_of(group.x);
    if index == NO_ITEM {
        return;
    }
    let item = items[index];
    let width = 1 << (2 * at.level);
    let corner = item.corner + vec3i(cell_position(cell)) * width;
    visit(first_slot(index) + cell, corner, width, child_cube(item.before, at.level, cell), item.first_edit, item.last_edit);
}
