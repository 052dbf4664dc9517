// Makes candidates in `scratch`, and finds through `table` those that the pool has already. Nothing shared is written.

#import "../tree/read.wgsl"
#import "work.wgsl"

override sharing: bool = true;

var<storage> table: array<u32>;

// Room for a candidate, or 0 if there is none.
fn new_candidate(kind: Kind, length: u32) -> u32 {
    let candidate = atomicAdd(&state.batch.scratch_words, CANDIDATE_RECORD + length);
    if candidate + CANDIDATE_RECORD + length > arrayLength(&scratch) {
        fail(TOO_MUCH_WORK);
        return 0;
    }
    scratch[candidate + CANDIDATE_KIND] = kind;
    scratch[candidate + CANDIDATE_LENGTH] = length;
    return candidate;
}

fn put_mask(place: u32, mask: Mask) {
    scratch[place] = mask.x;
    scratch[place + 1] = mask.y;
}

// Hashes a finished candidate, and notes the address of an equal record if the pool has one. A record's first words
// give its length, so comparing as many as the candidate has is enough.
fn look_up(candidate: u32) {
    let kind = scratch[candidate + CANDIDATE_KIND];
    let length = scratch[candidate + CANDIDATE_LENGTH];
    let record = candidate + CANDIDATE_RECORD;
    var hash = kind;
    for (var index = 0u; index < length; index++) {
        hash = hash_word(hash, scratch[record + index]);
    }
    hash = finish_hash(hash);
    var address = select(0, table[bucket_of(hash, state.buckets)], sharing);
    while address != 0 {
        let link = word(address - 1);
        var same = 0u;
        while link_kind(link) == kind && same < length && word(address + same) == scratch[record + same] {
            same++;
        }
        if same == length {
            break;
        }
        address = link_next(link);
    }
    scratch[candidate + CANDIDATE_HASH] = hash;
    scratch[candidate + CANDIDATE_WINNER] = candidate;
    scratch[candidate + CANDIDATE_ADDRESS] = address;
}

// Whether a node is all empty or all solid, and so needs no record.
fn is_plain(occupied: Mask, mixed: Mask) -> bool {
    return is_empty(mixed) && (is_empty(occupied) || is_empty(~occupied));
}

fn plain_draft(occupied: Mask) -> Draft {
    return Draft(0, select(SOLID, EMPTY, is_empty(occupied)));
}
