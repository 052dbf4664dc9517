// The tree as seen from above: the height of the top of each column, in square rings around the eye. The cells of ring
// n are 1 << n voxels wide. Each ring wraps around, so that it scrolls a tile at a time.

#import "../camera.wgsl"
#import "../tree/read.wgsl"

struct Rings {
    rings: u32,
    // Along a side of each.
    tiles_across: i32,
}

var<uniform> rings: Rings;

const TILE_BITS = 5u;
const TILE = 1i << TILE_BITS;

// The height of a column that has nothing in it.
const NO_HEIGHT = -0x7fffffff;

// A ring has the eye in its middle, unless that would waste some of it outside the world.
fn first_tile(ring: u32) -> vec2i {
    let shift = vec2u(ring + TILE_BITS);
    let low = roots.window.low.xz >> shift;
    let high = ((roots.window.high.xz - 1) >> shift) + 1;
    return clamp((given.eye_cell.xz >> shift) - rings.tiles_across / 2, low, max(low, high - rings.tiles_across));
}

fn wrapped(tile: vec2i) -> vec2i {
    // The remainder of a negative number differs between drivers, and no tile is this far out.
    return vec2i(vec2u(tile + (1 << 27)) % u32(rings.tiles_across));
}

fn tile_index(ring: u32, tile: vec2i) -> i32 {
    return (i32(ring) * rings.tiles_across + wrapped(tile).y) * rings.tiles_across + wrapped(tile).x;
}

fn height_index(tile_index: i32, cell: vec2i) -> i32 {
    return (tile_index * TILE + (cell.y & (TILE - 1))) * TILE + (cell.x & (TILE - 1));
}
