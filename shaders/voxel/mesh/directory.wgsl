// Keeps `chunks` in step with the tree. It goes down through the chunks that are split, a level at a time, looks again
// at those where the tree has changed, and then frees all that it has not come to, and the meshes that are dirty.

#import "../camera.wgsl"
#import "../trace/curve.wgsl"
#import "../tree/changed.wgsl"
#import "classify.wgsl"
#import "ledger.wgsl"

var<storage, read_write> groups: vec3u;

// What a slot holds if it is not the place of a chunk, plus 2.
const UNKNOWN = 0u;
const NOTHING = 1u;

// With a split chunk in `ledger.splits`: its slots are new, or the tree has changed near it.
const IS_FRESH = 1u << 31;
const IS_TOUCHED = 1u << 30;

// In a chunk's traits until the sweep: that it is split in this frame, and each face whose meshes are dirty.
const IS_SPLIT = 1u << 7;
const DIRTY_BITS = 8u;

@compute @workgroup_size(1)
fn begin() {
    ledger.frame++;
    for (var count = 0u; count < COUNTS; count++) {
        atomicStore(&ledger.counts[count], 0);
    }
    ledger.is_all_new = u32(ledger.frame == 1 || any(ledger.window_corner != roots.window.corner) || has_lost_track(ledger.changes_seen));
    ledger.window_corner = roots.window.corner;
    ledger.changes_from = ledger.changes_seen;
    ledger.changes_seen = changes.shown;
    ledger.missing_before = atomicExchange(&ledger.missing, 0);
    ledger.level_end = 0;
    atomicStore(&ledger.split_count, 0);
}

// A quad stays flat, so one that is long for its distance would leave the earth's curve.
fn is_too_long(corner: vec3i, width: i32) -> bool {
    let low = vec2f((corner - given.eye_cell).xz);
    let high = low + f32(width);
    let near = length(max(max(low, -high), vec2f(0)));
    return curved && length(max(high, -low)) > knot_distance(1) && f32(width) > max(near, knot_distance(1)) / 2 && near < farthest();
}

fn is_changed(low: vec3i, high: vec3i) -> bool {
    return ledger.is_all_new != 0 || has_changed(ledger.changes_from, low, high);
}

// The faces whose quads a change may have altered: all for one inside, and for one just outside the face that is there.
fn dirty_faces(corner: vec3i, width: i32) -> u32 {
    var dirty = select(0, ALL_FACES, is_changed(corner, corner + width));
    for (var face = 0u; face < 6 && dirty != ALL_FACES; face++) {
        dirty |= u32(is_changed(corner + face_normal(face), corner + width + face_normal(face))) << face;
    }
    return dirty;
}

// Returns what the slot is to hold.
fn visit(slot: u32, corner: vec3i, grain: u32, may_be_touched: bool) -> u32 {
    let width = chunk_width(grain);
    let is_touched = may_be_touched && is_changed(corner - width / 2, corner + width + width / 2);
    var index = slot - 2;
    let has_chunk = slot > NOTHING && all(chunks[index].corner == corner);
    if slot == UNKNOWN || is_touched {
        let traits = classify(corner, grain);
        if (traits & HAS_FACES) == 0 {
            return NOTHING;
        }
        var dirty = ALL_FACES;
        if has_chunk {
            dirty = dirty_faces(corner, width);
        } else {
            let taken = take(CHUNKS, 1);
            if taken.count == 0 {
                note_missing(MISSING_CHUNKS);
                return UNKNOWN;
            }
            index = taken_item(CHUNKS, taken, 0);
            chunks[index] = Chunk();
            chunks[index].is_taken = 1;
            chunks[index].corner = corner;
            chunks[index].grain = grain;
        }
        var lamp = Glow();
        if (traits & (HAS_GLOW | HAS_FINER)) == HAS_GLOW && grain <= 2 {
            lamp = lamp_of(corner, grain);
        }
        chunks[index].traits = traits | (dirty << DIRTY_BITS);
        chunks[index].lamp_power = lamp.light;
        chunks[index].lamp_cells = pack_cell(lamp.low) | (pack_cell(lamp.high) << 15);
    } else if slot == NOTHING {
        return NOTHING;
    }

    chunks[index].seen = ledger.frame;
    if grain > 0 && ((chunks[index].traits & HAS_FINER) != 0 || is_too_long(corner, width)) {
        let is_fresh = chunks[index].children == 0;
        if is_fresh {
            let taken = take(BLOCKS, 1);
            if taken.count == 0 {
                note_missing(MISSING_CHUNKS);
                chunks[index].seen = 0;
                return UNKNOWN;
            }
            chunks[index].children = taken_item(BLOCKS, taken, 0) + 1;
        }
        chunks[index].traits |= IS_SPLIT | (ALL_FACES << DIRTY_BITS);
        ledger.splits[atomicAdd(&ledger.split_count, 1)] = index | select(0, IS_FRESH, is_fresh) | select(0, IS_TOUCHED, is_touched);
    }
    return index + 2;
}

override is_top: bool = false;

// A thread for each top chunk, or a workgroup for each chunk of a level that is split.
@compute @workgroup_size(64)
fn descend(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) cell: u32) {
    var slot = 64 * group.x + cell;
    var grain = 2 * (max(roots.window.levels, 2) - 2);
    let first = roots.window.corner >> vec3u(5 + grain);
    var corner = (first + ((vec3i(vec3u(slot) >> vec3u(0, 4, 8)) - first) & vec3i(i32(TOP_SIDE) - 1))) << vec3u(5 + grain);
    var split = IS_TOUCHED;
    if !is_top {
        split = ledger.splits[ledger.level_start + group.x];
        let parent = split & (IS_TOUCHED - 1);
        slot = TOP_SLOTS + 64 * (chunks[parent].children - 1) + cell;
        grain = chunks[parent].grain - 2;
        corner = chunks[parent].corner + vec3i(cell_position(cell)) * chunk_width(grain);
    }
    let known = select(ledger.slots[slot], UNKNOWN, (split & IS_FRESH) != 0);
    ledger.slots[slot] = visit(known, corner, grain, (split & IS_TOUCHED) != 0);
}

@compute @workgroup_size(1)
fn next_level() {
    ledger.level_start = ledger.level_end;
    ledger.level_end = atomicLoad(&ledger.split_count);
    groups = vec3u(ledger.level_end - ledger.level_start, 1, 1);
    for (var stock = 0u; stock < 3; stock++) {
        settle(stock);
    }
}

fn free_mesh(mesh: Mesh) {
    var page = first_page(mesh);
    let start = give_back(PAGES, page_count(mesh));
    for (var index = 0u; index < page_count(mesh); index++) {
        ledger.pages[start + index].stacked = page;
        page = ledger.pages[page].next;
    }
}

@compute @workgroup_size(64)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= atomicLoad(&ledger.stocks[CHUNKS].used) || chunks[id.x].is_taken == 0 {
        return;
    }
    let chunk = &chunks[id.x];
    let is_gone = chunk.seen != ledger.frame;
    // When the pool has run out, it is kept for what was drawn last.
    let spare = ~select(0, chunk.faces_used, chunk.used + 1 == ledger.frame);
    let dirty = select(chunk.traits >> DIRTY_BITS, ALL_FACES, is_gone) | select(0, spare, (ledger.missing_before & ~MISSING_CHUNKS) != 0);
    for (var face = 0u; face < 6 && (dirty | ledger.missing_before) != 0; face++) {
        let is_broken = ((chunk.meshes[face] | chunk.meshes[CLEAR_MESHES + face]) & IS_BROKEN) != 0;
        if (((dirty >> face) & 1) != 0 || is_broken) && chunk.meshes[face] != NOT_MESHED {
            free_mesh(chunk.meshes[face]);
            free_mesh(chunk.meshes[CLEAR_MESHES + face]);
            chunk.meshes[face] = NOT_MESHED;
            chunk.meshes[CLEAR_MESHES + face] = NOT_MESHED;
        }
    }
    if chunk.children != 0 && (is_gone || (chunk.traits & IS_SPLIT) == 0) {
        ledger.free_blocks[give_back(BLOCKS, 1)] = chunk.children - 1;
        chunk.children = 0;
    }
    chunk.traits &= IS_SPLIT - 1;
    if is_gone {
        ledger.free_chunks[give_back(CHUNKS, 1)] = id.x;
        chunk.is_taken = 0;
    } else if chunk.children == 0 {
        tally(ALL_CHUNKS, 1);
    }
}
