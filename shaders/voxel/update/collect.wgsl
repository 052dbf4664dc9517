// Collects garbage a slice a frame, while edits go on.
//
// It clears the marks; marks what the roots hold; goes through the hash table once for each level, marking the
// children of what is marked; takes the rest out of the table; and lists the unmarked stretches of the pool as holes.
// Records never move or change, and each that an edit makes or finds is marked then, so none that is needed is missed.

#import "pool.wgsl"

struct Params {
    levels: u32,
    // Buckets a frame.
    slice: u32,
}

var<uniform> params: Params;
var<storage> roots: Roots;
var<storage> draft: Roots;
// Workgroups for `sweep`, `find_holes` and `split`.
var<storage, read_write> groups: array<array<u32, 4>, 3>;

override sharing: bool = true;

const GROUP = 64u;

// How many buckets, words of marks, cubes or pages there are to do in a phase.
fn phase_length(phase: u32) -> u32 {
    switch phase {
        case CLEARING: { return min(arrayLength(&marks), (RESERVED_WORDS + atomicLoad(&state.top)) / 32 + 1); }
        case MARKING_ROOTS: { return GRID * GRID * GRID; }
        case MARKING, UNLINKING: { return state.buckets; }
        case FINDING_HOLES: { return (state.collector.limit + PAGE_WORDS - 1) / PAGE_WORDS; }
        default: { return 0; }
    }
}

fn start_next_phase() {
    let collector = &state.collector;
    collector.end = 0;
    switch collector.phase {
        case IDLE: {
            collector.phase = select(IDLE, CLEARING, collector.dirty != 0);
            collector.dirty = 0;
        }
        case MARKING_ROOTS, MARKING: {
            collector.level = select(collector.level, params.levels, collector.phase == MARKING_ROOTS) - 1;
            collector.phase = select(UNLINKING, MARKING, collector.level > 0);
        }
        case UNLINKING: {
            collector.phase = FINDING_HOLES;
            collector.limit = RESERVED_WORDS + atomicLoad(&state.top);
            state.hole_count = 0;
            state.hole_words = 0;
            atomicStore(&state.hole_words_taken, 0);
        }
        case FINDING_HOLES: {
            collector.phase = IDLE;
            collector.collections++;
        }
        default: { collector.phase++; }
    }
}

// Takes note of the pool's size, and decides this frame's work. Writes `state` and `groups`.
@compute @workgroup_size(1)
fn plan() {
    // An overflow of one word is only there because no buffer can be empty.
    let capacity = arrayLength(&pool) + select(0, arrayLength(&pool_overflow), arrayLength(&pool_overflow) > 1);
    groups = array<array<u32, 4>, 3>();
    if capacity < state.capacity {
        fail(STALE);
        return;
    }
    // Threads that found no room have counted on past the end.
    atomicMin(&state.top, max(state.capacity, RESERVED_WORDS) - RESERVED_WORDS);
    atomicMin(&state.hole_words_taken, state.hole_words);
    state.capacity = capacity;

    // A bucket is split at most once in a frame, and one that is being split is not swept.
    let buckets = select(state.buckets, arrayLength(&table), state.buckets == 0);
    let round_end = 2u << firstLeadingBit(buckets);
    state.new_buckets = min(min(arrayLength(&table), round_end) - buckets, params.slice);
    state.buckets = buckets + state.new_buckets;
    groups[2] = array((state.new_buckets + GROUP - 1) / GROUP, 1, 1, 0);

    let collector = &state.collector;
    if collector.end >= phase_length(collector.phase) {
        start_next_phase();
    }
    let slice = select(params.slice, max(params.slice / 64, 1), collector.phase == FINDING_HOLES);
    collector.start = collector.end;
    collector.end = min(collector.start + select(slice, max(slice, GRID * GRID * GRID), collector.phase == MARKING_ROOTS), phase_length(collector.phase));
    if collector.phase == FINDING_HOLES {
        groups[1] = array(1, 1, 1, 0);
    } else {
        groups[0] = array((collector.end - collector.start + GROUP - 1) / GROUP, 1, 1, 0);
    }
}

fn record_length(kind: Kind, address: u32) -> u32 {
    if (kind & OF_MATERIALS) != 0 {
        return palette_words(unpack_palette(word(address)));
    }
    if kind == 0 {
        return LEAF_WORDS;
    }
    let mixed = mixed_address(address);
    return mixed + 2 - address + cell_count(Mask(word(mixed), word(mixed + 1)));
}

// Moves the records that belong in a new bucket there from its parent. Writes `table` and the links.
@compute @workgroup_size(GROUP)
fn split(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= state.new_buckets {
        return;
    }
    let bucket = state.buckets - 1 - id.x;
    var address = atomicExchange(&table[parent_bucket(bucket)], 0);
    while address != 0 {
        let link = word(address - 1);
        var hash = hash_word(0, address);
        if sharing {
            hash = link_kind(link);
            let length = record_length(link_kind(link), address);
            for (var index = 0u; index < length; index++) {
                hash = hash_word(hash, word(address + index));
            }
            hash = finish_hash(hash);
        }
        set_word(address - 1, pack_link(link_kind(link), atomicExchange(&table[bucket_of(hash, state.buckets)], address)));
        address = link_next(link);
    }
}

fn mark_cube(cube: Cube) {
    mark(geometry_address(cube.geometry));
    mark(materials_address(cube.materials));
}

fn mark_children(kind: Kind, address: u32) {
    if is_branch(kind) {
        let end = address + record_length(kind, address);
        for (var child = mixed_address(address) + 2; child < end; child++) {
            mark(geometry_address(word(child)));
        }
        return;
    }
    let palette = unpack_palette(word(address));
    for (var entry = 0u; entry < palette.entries; entry++) {
        let offset = entry_offset(palette, entry);
        let words = vec2u(word(address + offset / 32), word(address + (offset + palette.entry_bits - 1) / 32));
        mark(materials_address(bits_across(words, offset, palette.entry_bits)));
    }
}

fn mark_below(bucket: u32) {
    for (var address = atomicLoad(&table[bucket]); address != 0; address = link_next(word(address - 1))) {
        let kind = link_kind(word(address - 1));
        if (kind & KIND_LEVEL) == state.collector.level && is_marked(address) {
            mark_children(kind, address);
        }
    }
}

fn unlink_garbage(bucket: u32) {
    var address = atomicLoad(&table[bucket]);
    var kept = 0u;
    while address != 0 {
        let link = word(address - 1);
        let length = record_length(link_kind(link), address);
        if is_marked(address) {
            mark_words(link_kind(link), address, length);
            set_word(address - 1, pack_link(link_kind(link), kept));
            kept = address;
        } else {
            count_record(link_kind(link), length, -1);
        }
        address = link_next(link);
    }
    atomicStore(&table[bucket], kept);
}

// A slice of any phase but the last. Writes `marks`, and in unlinking `table` and the links.
@compute @workgroup_size(GROUP)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    let index = state.collector.start + id.x;
    if index >= state.collector.end {
        return;
    }
    switch state.collector.phase {
        case CLEARING: { atomicStore(&marks[index], 0); }
        case MARKING_ROOTS: {
            mark_cube(roots.cubes[index]);
            mark_cube(draft.cubes[index]);
        }
        case MARKING: { mark_below(index); }
        default: { unlink_garbage(index); }
    }
}
