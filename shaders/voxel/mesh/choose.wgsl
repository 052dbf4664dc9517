// Writes `chosen`: the meshes of each chunk that the eye needs.

#import "../cull/sight_box.wgsl"
#import "../tree/nodes.wgsl"
#import "ledger.wgsl"

// The stack of `oit` needs the far sides of clear voxels too.
var<uniform> is_stacked: u32;
var<storage, read_write> chosen: array<u32>;

fn meshes_seen(index: u32) -> u32 {
    let box = sight_box(chunks[index].corner, chunk_width(chunks[index].grain));
    // Far away the curve tilts level faces away from the eye, by as much again as it lowers them.
    let tilted = box.high.y + 2.2 * box.drops.y;
    let facing = dot(vec3u(box.low + vec3f(0, box.drops.y, 0) < vec3f(0)), vec3u(1, 2, 4))
        | dot(vec3u(vec3f(box.high.x, tilted, box.high.z) > vec3f(0)), vec3u(8, 16, 32));
    let clear = select(facing, ALL_FACES, is_stacked != 0);
    return facing | select(0, clear << CLEAR_MESHES, (chunks[index].traits & HAS_CLEAR) != 0);
}

// Of those that were not hidden when last tested.
@compute @workgroup_size(64)
fn choose_shown(@builtin(global_invocation_id) id: vec3u) {
    if is_drawable(id.x) {
        chosen[id.x] = select(0, meshes_seen(id.x), chunks[id.x].hidden == SHOWN);
    }
}

@compute @workgroup_size(64)
fn choose_all(@builtin(global_invocation_id) id: vec3u) {
    chosen[id.x] = ALL_FACES | (ALL_FACES << CLEAR_MESHES);
}
