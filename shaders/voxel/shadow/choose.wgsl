// Writes `chosen`: for each chunk, the meshes that are in the dirty tiles of each view.

#import "../mesh/ledger.wgsl"
#import "../tree/nodes.wgsl"
#import "views.wgsl"

var<uniform> shadow_views: Views;
var<storage> dirt: array<Dirt, VIEWS>;
var<storage, read_write> chosen: array<u32>;

// Light shows the faces that look at it, and both sides of what is clear. A lamp is inside its own voxels, and so
// inside any wall that those are in, whose far side must stop it.
@compute @workgroup_size(64)
fn choose(@builtin(global_invocation_id) id: vec3u) {
    if !is_drawable(id.x) {
        return;
    }
    let low = chunks[id.x].corner;
    let high = low + chunk_width(chunks[id.x].grain);
    let clear = select(0, ALL_FACES << CLEAR_MESHES, (chunks[id.x].traits & HAS_CLEAR) != 0);
    let is_still = atomicLoad(&ledger.counts[TILES_REDRAWN]) == 0;
    for (var index = 0u; index < VIEWS; index++) {
        var meshes = 0u;
        if !is_still && shadow_views.views[index].reach > 0 {
            let view = shadow_views.views[index];
            if index < CASCADES {
                let tiles = tiles_under(view, low, high);
                let facing = dot(vec3u(view.axes[2] > vec3f(0)), vec3u(1, 2, 4)) | dot(vec3u(view.axes[2] < vec3f(0)), vec3u(8, 16, 32));
                for (var row = tiles.y; row <= tiles.w && meshes == 0; row++) {
                    meshes = select(0, facing | clear, (dirt[index].now[row] & row_bits(tiles)) != 0);
                }
            } else if dirt[index].now[0] != 0 && is_in_lamplight(view, low, high) {
                meshes = ALL_FACES | clear;
            }
        }
        chosen[id.x * VIEWS + index] = meshes;
    }
}
