// The scratch memory of a batch of edits.

#import "state.wgsl"

// A new record on its way into the pool, or one that is there already.
struct Draft {
    // Where its candidate starts in `scratch`, or 0 if `reference` is complete.
    candidate: u32,
    // A `Geometry` or a `Materials`. With a candidate it lacks only the address.
    reference: u32,
}

// A node that the edits change in part, and that must be built anew.
struct Item {
    corner: vec3i,
    // Where in `slots` the result goes.
    slot: u32,
    // What it is before `first_edit`.
    before: Cube,
    first_edit: u32,
    last_edit: u32,
    // Its geometry and its materials.
    drafts: array<Draft, 2>,
}

var<storage, read_write> items: array<Item>;
// The cubes of the grid, and then the 64 cells of each item above level 0.
var<storage, read_write> slots: array<Cube>;
// Candidates: these words, and then the record.
var<storage, read_write> scratch: array<u32>;

const CANDIDATE_KIND = 0u;
const CANDIDATE_LENGTH = 1u;
const CANDIDATE_HASH = 2u;
// The candidate that is written for all that are equal to this one. It may be this one.
const CANDIDATE_WINNER = 3u;
// Where that is in the pool.
const CANDIDATE_ADDRESS = 4u;
// Two words, as they will stand before the link.
const CANDIDATE_SYMMETRIES = 5u;
const CANDIDATE_RECORD = 7u;

const ROOT_COUNT = GRID * GRID * GRID;

fn first_slot(item: u32) -> u32 {
    return ROOT_COUNT + 64 * item;
}

// Items are done in workgroups of this many, and their cells in one workgroup each.
const ITEM_GROUP = 64u;

struct Level {
    level: u32,
}

var<uniform> at: Level;

const NO_ITEM = 0xffffffffu;

// Stands for a level in the passes that work on the grown items.
const GROWN = MAX_LEVELS;

// The item of this pass's level that a thread is for.
fn item_of(thread: u32) -> u32 {
    if at.level == GROWN {
        return select(NO_ITEM, arrayLength(&items) - 1 - thread, thread < atomicLoad(&state.batch.grown_items) && batch_goes_on());
    }
    let item = state.batch.item_ends[at.level + 1] + thread;
    return select(NO_ITEM, item, item < state.batch.item_ends[at.level] && batch_goes_on());
}
