// What passes between the host and `tree_update`. src/voxel/wire.rs is the other side.

const PLACE = 0u;
const ERASE = 1u;
const PAINT = 2u;
// Moves the window to start at `origin`. Like `ABORT`, it is the first of its batch.
const SCROLL = 3u;
// Takes back all since the last commit.
const ABORT = 4u;
// Does nothing and takes no number, but is out of order like any other if the tree has been reset.
const PROBE = 5u;

const BOX = 0u;
const SPHERE = 1u;
const BRICK = 2u;
// Replaces a cube of a streamed world. `chunk_of` reads such an edit.
const CHUNK = 3u;

struct Edit {
    // It touches nothing outside low..high.
    low: vec3i,
    // One more than that of the edit before. Number 1 is for an empty tree.
    number: u32,
    high: vec3i,
    // New each time that the host goes back. After a fault, the rest of an attempt is ignored.
    attempt: u32,
    // A sphere's centre, a brick's least corner, or the window's.
    origin: vec3i,
    // A sphere's radius squared, or the place of its first brick in `bricks`.
    detail: u32,
    action: u32,
    shape: u32,
    material: u32,
    // On the last of a batch: all so far is to be shown.
    commit: u32,
}

const BRICK_WIDTH = 16;

const BRICK_WORDS = 2048u;

struct Brick {
    // That of its edit.
    number: u32,
    // Two materials a word, x fastest. 0 leaves the voxel alone.
    voxels: array<u32, BRICK_WORDS>,
}

const CHUNK_SIDE = 32;

// A cube of `CHUNK_SIDE` voxels a side, each of them 1 << grain wide.
struct Chunk {
    corner: vec3i,
    grain: u32,
    // Bit x + 2 y + 4 z for each eighth that is to be replaced. The others hold finer chunks.
    octants: u32,
    // It starts as the terrain, and not as air.
    has_terrain: bool,
    // Its bricks hold what the host lays over that: for each column, x fastest, the word at which its runs start.
    has_runs: bool,
    ticket: u32,
}

fn chunk_of(edit: Edit) -> Chunk {
    return Chunk(edit.low, u32(edit.origin.x), u32(edit.origin.y), (edit.material & 1) != 0, (edit.material & 2) != 0, u32(edit.origin.z));
}

fn has_bricks(edit: Edit) -> bool {
    return edit.shape == BRICK || (edit.shape == CHUNK && chunk_of(edit).has_runs);
}

// The voxels of a column from the run before up to `end`. `PLACE` may be of air, and `KEEP` changes nothing.
struct Run {
    end: i32,
    action: u32,
    material: u32,
}

const KEEP = 3u;

fn unpack_run(run: u32) -> Run {
    return Run(i32(run >> 24), (run >> 16) & 3, run & 0xffff);
}

// What is in a chunk, from which the host decides where finer ones are needed.
struct Finding {
    ticket: u32,
    // Where each set starts: the octants that the terrain's surface may be in, those that are not all air, and the
    // faces that have air on them, as trace/ray.wgsl numbers them.
    bits: atomic<u32>,
}

const SURFACE_BITS = 0u;
const FILLED_BITS = 8u;
const OPEN_BITS = 16u;

// Why a batch changed nothing.
const OUT_OF_ORDER = 1u;
const TOO_MUCH_WORK = 2u;
const POOL_FULL = 4u;
// The tree holds another world, or its pool has been cut short. It takes nothing until it is reset.
const STALE = 8u;

struct Status {
    attempt: u32,
    applied: u32,
    faults: u32,
    // 1 when no garbage is left to collect.
    tidy: u32,
    // How many collections have ended.
    collections: u32,
    geometry_nodes: u32,
    geometry_bytes: u32,
    material_nodes: u32,
    material_bytes: u32,
    root_bytes: u32,
    table_bytes: u32,
    slack_bytes: u32,
    pool_bytes: u32,
}
