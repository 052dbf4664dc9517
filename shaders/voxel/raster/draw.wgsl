// The first cast by drawing quads, or a cube for each voxel. Writes `visibility` and `distance`.

#import "../visibility.wgsl"
#import "faces.wgsl"

// A voxel's chunk, and from bit 17 on its cell.
var<storage> cubes: array<u32>;

@vertex
fn cube_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Fragment {
    let chunk = cubes[instance] & 0x1ffff;
    let low = chunks[chunk].corner + vec3i(unpack_cell(cubes[instance] >> 17) << vec3u(chunks[chunk].grain));
    return face_vertex(Patch(low, low + (1 << chunks[chunk].grain), vertex / 4, chunk, true), vertex & 3);
}

struct Seen {
    @location(0) visibility: u32,
    @location(1) distance: f32,
}

@fragment
fn put_hit(fragment: Fragment) -> Seen {
    let hit = hit_at(fragment);
    if hit.face == FACE_NONE {
        discard;
    }
    return Seen(pack_visibility(hit), pack_distance(hit));
}

// Blended by adding, into `overdraw`.
@fragment
fn count_layer() -> @location(0) f32 {
    return 1;
}
