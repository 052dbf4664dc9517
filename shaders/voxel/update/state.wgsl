// What the passes of `tree_update` keep between them and from frame to frame.

#import "../tree/layout.wgsl"
#import "wire.wgsl"

const MAX_LEVELS = 10u;

// So that no record has address 0, which means none. They stay zero, and so read as an empty node.
const RESERVED_WORDS = 4u;

// The edits of this frame.
struct Batch {
    // False if they are being ignored.
    live: u32,
    // The box that they touch.
    low: vec3i,
    high: vec3i,
    // The window as it will be after them.
    window: Window,
    items: atomic<u32>,
    // Those that come whole from a chunk, whatever their level. They stand at the far end of the list.
    grown_items: atomic<u32>,
    scratch_words: atomic<u32>,
    // The items of level n run from `item_ends[n + 1]` up to `item_ends[n]`.
    item_ends: array<u32, MAX_LEVELS + 1>,
}

// A hole lies within one page of the pool.
const PAGE_WORDS = 1024u;

// Free words between records. `offset` counts those of all the holes before it.
struct Hole {
    address: u32,
    offset: u32,
}

// The records of one of the two trees.
struct Tally {
    nodes: atomic<u32>,
    words: atomic<u32>,
    // Those before their addresses.
    hidden_words: atomic<u32>,
}

const IDLE = 0u;
const CLEARING = 1u;
const MARKING_ROOTS = 2u;
const MARKING = 3u;
const UNLINKING = 4u;
const FINDING_HOLES = 5u;

// How far the collector is. In this frame it does `start` up to `end` of its phase.
struct Collector {
    phase: u32,
    // While marking: the level whose children are being marked.
    level: u32,
    start: u32,
    end: u32,
    // The end of the part of the pool in which holes are looked for.
    limit: u32,
    // Something may have become garbage since the last collection started.
    dirty: u32,
    collections: u32,
}

struct State {
    attempt: u32,
    applied: u32,
    faults: atomic<u32>,
    // The words of the pool as of the last frame, and how many of them have ever been given out.
    capacity: u32,
    top: atomic<u32>,
    // The buckets of the table that are in use, and how many more are being split off in this frame.
    buckets: u32,
    new_buckets: u32,
    hole_count: u32,
    hole_words: u32,
    hole_words_taken: atomic<u32>,
    // Of geometry, and of materials.
    tallies: array<Tally, 2>,
    batch: Batch,
    collector: Collector,
    holes: array<Hole>,
}

var<storage, read_write> state: State;

fn fail(fault: u32) {
    atomicOr(&state.faults, fault);
}

fn batch_goes_on() -> bool {
    return state.batch.live != 0 && atomicLoad(&state.faults) == 0;
}

// `sign` is 1 for a new record and -1 for one that is gone.
fn count_record(kind: Kind, words: u32, sign: i32) {
    let tally = &state.tallies[(kind / OF_MATERIALS) & 1];
    atomicAdd(&tally.nodes, u32(sign));
    atomicAdd(&tally.words, words * u32(sign));
    atomicAdd(&tally.hidden_words, words_before(kind) * u32(sign));
}

// The hash table grows a bucket at a time, by Litwin's linear hashing (1980), so it is never rebuilt in one frame.
fn bucket_of(hash: u32, buckets: u32) -> u32 {
    let bucket = hash & ((1u << bits_for(buckets - 1)) - 1);
    return select(bucket, parent_bucket(bucket), bucket >= buckets);
}

// The bucket that held this one's records before it was split off.
fn parent_bucket(bucket: u32) -> u32 {
    return bucket ^ (1u << firstLeadingBit(bucket));
}

// The bits of a hash that count. With none every record collides, which must change nothing but the speed.
override hash_bits: u32 = 32;

// A record's hash starts as its kind, takes in each word, and is then finished.
fn hash_word(hash: u32, next: u32) -> u32 {
    let mixed = (hash ^ next) * 0x9e3779b1u;
    return mixed ^ (mixed >> 15);
}

fn finish_hash(hash: u32) -> u32 {
    return extractBits(hash_word(hash, 0), 0, hash_bits);
}
