// Writes `quad_indices`: two triangles for each four vertices.

var<storage, read_write> quad_indices: array<u32>;

@compute @workgroup_size(64)
fn number_corners(@builtin(global_invocation_id) id: vec3u) {
    const CORNERS = 0x320210u;
    quad_indices[id.x] = id.x / 6 * 4 + ((CORNERS >> (4 * (id.x % 6))) & 3);
}
