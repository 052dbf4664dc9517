// Notes the clear faces in the dirty tiles of one shadow map in `panes`.

#import "../tree/read.wgsl"
#import "draw.wgsl"

var<storage, read_write> panes: array<atomic<u32>>;

@vertex
fn clear_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Fragment {
    return map_vertex(vertex, instance, 0);
}

@fragment
fn note_pane(fragment: Fragment) {
    let texel = vec2u(fragment.position.xy);
    if any((texel & vec2u(1)) != vec2u(0)) || !is_dirty(texel * TILES / map_size(map.view)) {
        return;
    }
    let first = panes_index(map.view, map.side, texel);
    let depth = bitcast<u32>(fragment.position.z);
    if fragment.faces_light == 0 {
        atomicMax(&panes[first + 1], ~depth);
        return;
    }
    let voxel = shadow_views.views[map.view].cell + clamp(vec3i(floor(fragment.point)), fragment.low, fragment.high - 1);
    atomicMax(&panes[first], depth);
    atomicAdd(&panes[first + 2], PANE + material_of(voxel));
}
