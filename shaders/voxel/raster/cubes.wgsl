// Lists the voxels of the chunks that are not culled in `cubes`, for a baseline that has no meshes. It leaves out only
// those that have a voxel on every side.

#import "../mesh/ledger.wgsl"
#import "../tree/nodes.wgsl"

struct Draw {
    indices: u32,
    instances: atomic<u32>,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

var<storage, read_write> cubes: array<u32>;
var<storage, read_write> draw: Draw;

// The cells of a leaf that have a voxel beyond a face, given the leaf there.
fn covered_cells(own: Mask, beside: Mask, face: u32) -> Mask {
    var covered = NO_CELLS;
    for (var rest = own; !is_empty(rest); rest = without_first_cell(rest)) {
        let next = vec3u(vec3i(cell_position(first_cell(rest))) + face_normal(face));
        covered |= select(NO_CELLS, only_cell(first_cell(rest)), has_cell(select(own, beside, any(next > vec3u(3))), cell_index(next & vec3u(3))));
    }
    return covered;
}

// A thread for each leaf.
@compute @workgroup_size(8, 8)
fn list_cubes(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let index = group.x + groups.x * group.y;
    if !is_drawable(index) || chunks[index].hidden == OUT_OF_VIEW || chunks[index].hidden == WALLED_OFF {
        return;
    }
    let grain = chunks[index].grain;
    for (var z = 0u; z < 8; z++) {
        let first = 4 * vec3u(local.xy, z);
        let corner = chunks[index].corner + vec3i(first << vec3u(grain));
        let own = occupied_cells(node_at(corner, grain / 2).geometry);
        var enclosed = own;
        for (var face = 0u; face < 6 && !is_empty(enclosed); face++) {
            let beside = node_at(corner + face_normal(face) * (4 << grain), grain / 2).geometry;
            if beside != SOLID || !is_empty(~own) {
                enclosed &= covered_cells(own, occupied_cells(beside), face);
            }
        }
        let listed = own & ~enclosed;
        if !is_empty(listed) && !is_missing(MISSING_SEEN) {
            var place = atomicAdd(&draw.instances, cell_count(listed));
            if place + cell_count(listed) > arrayLength(&cubes) {
                note_missing(MISSING_SEEN);
                return;
            }
            for (var rest = listed; !is_empty(rest); rest = without_first_cell(rest)) {
                cubes[place] = index | (pack_cell(first + cell_position(first_cell(rest))) << 17);
                place++;
            }
        }
    }
}

@compute @workgroup_size(1)
fn close_list() {
    draw.indices = 36;
    if is_missing(MISSING_SEEN) {
        atomicStore(&draw.instances, 0);
    }
    tally(CUBES_SEEN, atomicLoad(&draw.instances));
}
