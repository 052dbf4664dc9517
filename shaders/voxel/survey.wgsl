// Reads the tree, and adds up its voxels, their positions and their neighbours in `totals`. src/voxel/survey.rs
// is the other side. A workgroup takes a node of level 2, and each thread one of its cells, 16 voxels wide.

#import "tree/read.wgsl"

// 64 bits, the low word first.
alias Sum = array<atomic<u32>, 2>;

struct Totals {
    // Voxels; pairs of them that share a face; and their x, y and z from `origin`.
    sums: array<Sum, 5>,
    // The box that holds them, from `origin`. The low corner is inverted, so that it too is a maximum.
    corners: array<atomic<u32>, 6>,
    origin: vec4i,
}

var<storage, read_write> totals: Totals;
var<storage, read_write> groups: vec3u;

fn origin() -> vec3i {
    return roots.window.low & vec3i(-64);
}

@compute @workgroup_size(1)
fn measure() {
    totals.origin = vec4i(origin(), 0);
    groups = vec3u(max(roots.window.high - origin() + 63, vec3i(0)) / 64);
}

fn add(sum: u32, amount: u32) {
    if atomicAdd(&totals.sums[sum][0], amount) > ~amount {
        atomicAdd(&totals.sums[sum][1], 1);
    }
}

// One cell of a node above level 0.
fn cell_geometry(geometry: Geometry, cell: u32) -> Geometry {
    return child_cube(Cube(geometry, 0), 1, cell).geometry;
}

// The node of level 1 that starts at `corner`.
fn block_at(corner: vec3i) -> Geometry {
    var geometry = root_at(corner).geometry;
    for (var level = roots.window.levels - 1; level > 1 && geometry_address(geometry) != 0; level--) {
        geometry = cell_geometry(geometry, cell_of(corner, level));
    }
    return geometry;
}

// The cells of a leaf that are at `place` along an axis.
fn slab(axis: u32, place: u32) -> Mask {
    let along = vec3u(0, 1, 2) == vec3u(axis);
    return cell_box(select(vec3u(0), vec3u(place), along), select(vec3u(3), vec3u(place), along));
}

// The cells at `place`, moved to place 0.
fn slab_at_start(mask: Mask, axis: u32, place: u32) -> Mask {
    let distance = place << (2 * axis);
    return (select(mask, Mask(mask.y, 0), distance >= 32) >> Mask(distance & 31)) & slab(axis, 0);
}

struct Count {
    voxels: u32,
    pairs: u32,
    sum: vec3u,
    low: vec3u,
    high: vec3u,
}

fn count_leaves(block: Geometry, next_blocks: vec3u) -> Count {
    var count = Count(0, 0, vec3u(0), vec3u(16), vec3u(0));
    for (var rest = occupied_cells(block); !is_empty(rest); rest = without_first_cell(rest)) {
        let position = cell_position(first_cell(rest));
        let leaf = occupied_cells(cell_geometry(block, first_cell(rest)));
        count.voxels += cell_count(leaf);
        for (var axis = 0u; axis < 3; axis++) {
            var beside = position;
            beside[axis] = (position[axis] + 1) & 3;
            let next_leaf = occupied_cells(cell_geometry(select(block, next_blocks[axis], beside[axis] == 0), cell_index(beside)));
            for (var place = 0u; place < 4; place++) {
                let here = slab_at_start(leaf, axis, place);
                let at = 4 * position[axis] + place;
                count.pairs += cell_count(here & slab_at_start(select(leaf, next_leaf, place == 3), axis, (place + 1) & 3));
                count.sum[axis] += cell_count(here) * at;
                count.low[axis] = select(min(count.low[axis], at), count.low[axis], is_empty(here));
                count.high[axis] = select(max(count.high[axis], at + 1), count.high[axis], is_empty(here));
            }
        }
    }
    return count;
}

@compute @workgroup_size(4, 4, 4)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let corner = origin() + vec3i(id * 16);
    let block = block_at(corner);
    if block == EMPTY {
        return;
    }
    let next_blocks = vec3u(block_at(corner + vec3i(16, 0, 0)), block_at(corner + vec3i(0, 16, 0)), block_at(corner + vec3i(0, 0, 16)));
    var count = Count(4096, 3 * 15 * 256 + 256 * dot(next_blocks, vec3u(1)), vec3u(256 * 120), vec3u(0), vec3u(16));
    if block != SOLID || any(next_blocks > vec3u(SOLID)) {
        count = count_leaves(block, next_blocks);
    }
    add(0, count.voxels);
    add(1, count.pairs);
    for (var axis = 0u; axis < 3; axis++) {
        add(2 + axis, count.sum[axis] + count.voxels * 16 * id[axis]);
        atomicMax(&totals.corners[axis], ~(16 * id[axis] + count.low[axis]));
        atomicMax(&totals.corners[3 + axis], 16 * id[axis] + count.high[axis]);
    }
}
