// What the raster path has given out, of chunks, blocks of slots and pages, and what it did in this frame.
//
// Things are taken from a stock in some passes and given back in others, never both in one.

#import "chunk.wgsl"

// graphs/voxel/meshes.ron has the first too.
const MAX_CHUNKS = 131072u;
const MAX_BLOCKS = 16384u;
// The tree's window is this many chunks wide at their coarsest.
const TOP_SIDE = 16u;
const TOP_SLOTS = TOP_SIDE * TOP_SIDE * TOP_SIDE;

struct Stock {
    // How many have been given back and are on its stack, and how many have ever been taken.
    free: atomic<i32>,
    used: atomic<u32>,
}

const CHUNKS = 0u;
const BLOCKS = 1u;
const PAGES = 2u;

struct Page {
    next: u32,
    quads: u32,
    // Not of this page: a place in the stack of free ones.
    stacked: u32,
}

// What there was no room for. Rays stand in for it.
const MISSING_CHUNKS = 1u;
const MISSING_SEEN = 2u;
const MISSING_SHADOWS = 4u;

// What is counted in each frame. The first four count chunks by why they are hidden, if they are.
const ALL_CHUNKS = 4u;
const QUADS_SEEN = 5u;
const QUADS_IN_SHADOW_MAPS = 6u;
const CUBES_SEEN = 7u;
const CHUNKS_REMESHED = 8u;
const FACES_REMESHED = 9u;
const QUADS_MADE = 10u;
const TILES_REDRAWN = 11u;
const LAMPS_LIT = 12u;
const STACKS_OVERFLOWED = 13u;
const COUNTS = 14u;

struct Ledger {
    frame: u32,
    // This frame is for the tree's changes from `changes_from` up to `changes_seen`, or for all of it.
    changes_from: u32,
    changes_seen: u32,
    is_all_new: u32,
    window_corner: vec3i,
    missing: atomic<u32>,
    missing_before: u32,
    // The frame in which `portal_cull` last ran.
    culled: u32,
    eye_material: u32,
    counts: array<atomic<u32>, COUNTS>,
    stocks: array<Stock, 3>,
    // The chunks that are split, as they are found, and where those of the level that is being gone through are.
    split_count: atomic<u32>,
    level_start: u32,
    level_end: u32,
    splits: array<u32, MAX_BLOCKS>,
    free_chunks: array<u32, MAX_CHUNKS>,
    free_blocks: array<u32, MAX_BLOCKS>,
    // The top chunks, which wrap around, and then the blocks.
    slots: array<u32, TOP_SLOTS + 64 * MAX_BLOCKS>,
    pages: array<Page>,
}

var<storage, read_write> ledger: Ledger;
var<storage, read_write> chunks: array<Chunk>;

fn capacity(stock: u32) -> u32 {
    return select(select(arrayLength(&ledger.pages), MAX_BLOCKS, stock == BLOCKS), MAX_CHUNKS, stock == CHUNKS);
}

// Some of a stock: from its stack, and then ones that were never used.
struct Taken {
    stack_start: u32,
    from_stack: u32,
    first_new: u32,
    // Fewer than were asked for, if it has run out.
    count: u32,
}

fn take(stock: u32, wanted: u32) -> Taken {
    let free = u32(max(atomicSub(&ledger.stocks[stock].free, i32(wanted)), 0));
    let from_stack = min(free, wanted);
    let first_new = min(atomicAdd(&ledger.stocks[stock].used, wanted - from_stack), capacity(stock));
    return Taken(free - from_stack, from_stack, first_new, min(wanted, from_stack + capacity(stock) - first_new));
}

fn taken_item(stock: u32, taken: Taken, index: u32) -> u32 {
    let place = taken.stack_start + index;
    if index >= taken.from_stack {
        return taken.first_new + index - taken.from_stack;
    } else if stock == PAGES {
        return ledger.pages[place].stacked;
    } else if stock == BLOCKS {
        return ledger.free_blocks[place];
    }
    return ledger.free_chunks[place];
}

// After taking, and before giving back: those who found nothing have counted on past the ends.
fn settle(stock: u32) {
    atomicMax(&ledger.stocks[stock].free, 0);
    atomicMin(&ledger.stocks[stock].used, capacity(stock));
}

// Where on the stack to put so many.
fn give_back(stock: u32, count: u32) -> u32 {
    return u32(atomicAdd(&ledger.stocks[stock].free, i32(count)));
}

fn tally(count: u32, amount: u32) {
    if amount != 0 {
        atomicAdd(&ledger.counts[count], amount);
    }
}

fn note_missing(what: u32) {
    atomicOr(&ledger.missing, what);
}

fn is_missing(what: u32) -> bool {
    return (atomicLoad(&ledger.missing) & (what | MISSING_CHUNKS)) != 0;
}

// Whether a place in `chunks` holds one that may have faces of its own.
fn is_drawable(index: u32) -> bool {
    return index < atomicLoad(&ledger.stocks[CHUNKS].used) && chunks[index].is_taken != 0 && chunks[index].children == 0;
}
