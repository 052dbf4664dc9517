// Keeps `heights`, and in `tops` the greatest of each tile. Only tiles that have scrolled in, or in which the tree has
// changed, are measured.

#import "../trace/trace.wgsl"
#import "../tree/changed.wgsl"
#import "rings.wgsl"

struct Tile {
    place: vec2i,
    is_measured: u32,
    // The tree's changes up to this one are in it.
    changes_seen: u32,
}

var<storage, read_write> tiles: array<Tile>;
var<storage, read_write> tops: array<atomic<i32>>;
var<storage, read_write> heights: array<i32>;
var<storage, read_write> stale: array<u32>;
var<storage, read_write> groups: array<atomic<u32>, 3>;

fn ring_of(index: u32) -> u32 {
    return index / u32(rings.tiles_across * rings.tiles_across);
}

// Lists the tiles to measure in `stale`, and counts them in `groups`.
@compute @workgroup_size(64)
fn find_stale(@builtin(global_invocation_id) id: vec3u) {
    let ring = ring_of(id.x);
    if ring >= rings.rings {
        return;
    }
    let first = first_tile(ring);
    let slot = vec2i(vec2u(id.x, id.x / u32(rings.tiles_across)) % u32(rings.tiles_across));
    let place = first + vec2i(vec2u(slot - wrapped(first) + rings.tiles_across) % u32(rings.tiles_across));
    let before = tiles[id.x];
    let low = place << vec2u(ring + TILE_BITS);
    let high = low + (TILE << ring);
    let has_moved = before.is_measured == 0 || any(before.place != place);
    let is_stale = has_moved || has_changed(before.changes_seen, vec3i(low.x, -0x7fffffff, low.y), vec3i(high.x, 0x7fffffff, high.y));
    tiles[id.x] = Tile(place, 1, changes.shown);
    if is_stale {
        atomicStore(&tops[id.x], NO_HEIGHT);
        stale[atomicAdd(&groups[0], 1)] = id.x;
    }
}

// A workgroup for each stale tile, and a ray straight down for each of its cells.
@compute @workgroup_size(8, 8)
fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let index = stale[group.x];
    let ring = ring_of(index);
    var top = NO_HEIGHT;
    for (var part = 0; part < TILE * TILE / 64; part++) {
        let cell = tiles[index].place * TILE + vec2i(local.xy) + 8 * vec2i(part % (TILE / 8), part / (TILE / 8));
        let column = (cell << vec2u(ring)) + (1 << ring) / 2;
        let hit = trace(Ray(vec3i(column.x, roots.window.high.y, column.y), vec3f(0.5), vec3f(0, -1, 0)), 0, FAR);
        let height = select(hit.voxel.y + 1, NO_HEIGHT, hit.face == FACE_NONE);
        heights[height_index(i32(index), cell)] = height;
        top = max(top, height);
    }
    atomicMax(&tops[index], top);
}
