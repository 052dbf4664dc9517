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
    // A sphere's radius squared, or a brick's place in `bricks`.
    detail: u32,
    action: u32,
    shape: u32,
    material: u32,
    // On the last of a batch: all so far is to be shown.
    commit: u32,
}

const BRICK_WIDTH = 16;

struct Brick {
    // That of its edit.
    number: u32,
    // Two materials a word, x fastest. 0 leaves the voxel alone.
    voxels: array<u32, 2048>,
}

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
    geometry_nodes: u32,
    geometry_bytes: u32,
    material_nodes: u32,
    material_bytes: u32,
    root_bytes: u32,
    table_bytes: u32,
    slack_bytes: u32,
    pool_bytes: u32,
}
