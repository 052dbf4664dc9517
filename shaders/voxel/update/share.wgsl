// Puts the candidates of one level into the pool, each distinct one once, and hands the results up to the next.
//
// No thread reads what another writes in the same dispatch: candidates were finished by the one before, they meet
// only in the atomics of `claims`, and the table is not searched while records are added to it.

#import "pool.wgsl"
#import "work.wgsl"

override sharing: bool = true;

// An open hash table of the candidates that have won, with at least twice the room that there are items.
var<storage, read_write> claims: array<atomic<u32>>;

fn are_equal(a: u32, b: u32) -> bool {
    var equal = true;
    for (var index = 0u; index <= CANDIDATE_HASH; index++) {
        equal &= scratch[a + index] == scratch[b + index];
    }
    for (var index = 0u; equal && index < scratch[a + CANDIDATE_LENGTH]; index++) {
        equal = scratch[a + CANDIDATE_RECORD + index] == scratch[b + CANDIDATE_RECORD + index];
    }
    return equal;
}

// The first to come of all candidates that are equal to this one.
fn winner_for(candidate: u32) -> u32 {
    var place = scratch[candidate + CANDIDATE_HASH] % arrayLength(&claims);
    loop {
        let claim = atomicCompareExchangeWeak(&claims[place], 0, candidate);
        if claim.exchanged {
            return candidate;
        }
        if claim.old_value != 0 {
            if are_equal(candidate, claim.old_value) {
                return claim.old_value;
            }
            place = (place + 1) % arrayLength(&claims);
        }
    }
    return 0;
}

// The hole that has the free word of this number.
fn hole_at(offset: u32) -> u32 {
    var low = 0u;
    var high = state.hole_count;
    while high - low > 1 {
        let middle = (low + high) / 2;
        if state.holes[middle].offset <= offset { low = middle; } else { high = middle; }
    }
    return low;
}

// The first of so many free words, or 0. The holes count as one run, from which threads take by adding. One whose
// words lie across the end of a hole tries again, and leaves those to the next collection.
fn allocate(words: u32) -> u32 {
    while atomicLoad(&state.hole_words_taken) < state.hole_words {
        let offset = atomicAdd(&state.hole_words_taken, words);
        let hole = hole_at(offset);
        var end = state.hole_words;
        if hole + 1 < state.hole_count {
            end = state.holes[hole + 1].offset;
        }
        if offset + words <= end {
            return state.holes[hole].address + offset - state.holes[hole].offset;
        }
    }
    let start = RESERVED_WORDS + atomicAdd(&state.top, words);
    return select(0, start, start + words <= state.capacity);
}

fn publish(candidate: u32) {
    let kind = scratch[candidate + CANDIDATE_KIND];
    let length = scratch[candidate + CANDIDATE_LENGTH];
    // A branch takes a word more, so that its address can be odd or even as its kind needs.
    let spare = u32(is_branch(kind));
    let room = allocate(words_before(kind) + length + spare);
    if room == 0 {
        fail(POOL_FULL);
        return;
    }
    let start = room + (((room + words_before(kind)) ^ (kind / WITHOUT_SOLIDS)) & spare);
    let address = start + words_before(kind);
    for (var index = 0u; index + 1 < words_before(kind); index++) {
        set_word(start + index, scratch[candidate + CANDIDATE_SYMMETRIES + index]);
    }
    for (var index = 0u; index < length; index++) {
        set_word(address + index, scratch[candidate + CANDIDATE_RECORD + index]);
    }
    // Without sharing the table only lists the records, for the collector, and equal ones must not crowd one bucket.
    let hash = select(hash_word(0, address), scratch[candidate + CANDIDATE_HASH], sharing);
    set_word(address - 1, pack_link(kind, atomicExchange(&table[bucket_of(hash, state.buckets)], address)));
    scratch[candidate + CANDIDATE_ADDRESS] = address;
    mark_words(kind, address, length);
    count_record(kind, length, 1);
}

// Reads `items`. Writes the pool, and each candidate's winner and address in `scratch`.
@compute @workgroup_size(ITEM_GROUP)
fn claim(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id.x);
    for (var tree = 0; tree < 2 && index != NO_ITEM; tree++) {
        let candidate = items[index].drafts[tree].candidate;
        if candidate == 0 {
            continue;
        }
        // One that was found may have been garbage. All below it was found too, or is part of the world.
        let found = scratch[candidate + CANDIDATE_ADDRESS];
        if found != 0 {
            mark(found);
            continue;
        }
        var winner = candidate;
        if sharing {
            winner = winner_for(candidate);
        }
        scratch[candidate + CANDIDATE_WINNER] = winner;
        if winner == candidate {
            publish(candidate);
        }
    }
}

fn address_of(draft: Draft) -> u32 {
    if draft.candidate == 0 {
        return 0;
    }
    return scratch[scratch[draft.candidate + CANDIDATE_WINNER] + CANDIDATE_ADDRESS];
}

// Writes each item's new cube to its place in `slots`.
@compute @workgroup_size(ITEM_GROUP)
fn hand_up(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id.x);
    if index != NO_ITEM {
        let drafts = items[index].drafts;
        let geometry = geometry_at(address_of(drafts[0]), drafts[0].reference);
        slots[items[index].slot] = Cube(geometry, drafts[1].reference | (materials_at(address_of(drafts[1])) & ~materials_at(0)));
    }
}
