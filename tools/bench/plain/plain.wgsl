// Primary rays through a plain 64-tree: 12-byte nodes, an ancestor stack, the skip of empty 2 x 2 x 2 groups, and
// nothing else. Reads `nodes`, and writes `distance` and `visibility` as the renderer's first cast does.

struct Node {
    // Its children stand together from here, in the order of their cells. Leaves have none.
    first_child: u32,
    low_cells: u32,
    high_cells: u32,
}

struct Params {
    inverse_view: mat3x3f,
    inverse_projection: mat4x4f,
    eye_cell: vec3i,
    eye_fraction: vec3f,
    resolution: vec2f,
    levels: u32,
}

var<uniform> params: Params;
// The root is the first.
var<storage> nodes: array<Node>;
var visibility: texture_storage_2d<r32uint, write>;
var distance: texture_storage_2d<r32float, write>;

fn cell_at(voxel: vec3i, shift: u32) -> u32 {
    let position = (vec3u(voxel) >> vec3u(shift)) & vec3u(3);
    return position.x | (position.y << 2) | (position.z << 4);
}

fn cells_from(node: Node, cell: u32) -> u32 {
    return select(node.low_cells, node.high_cells, cell >= 32) >> (cell & 31);
}

fn child_index(node: Node, cell: u32) -> u32 {
    let below = (1u << (cell & 31)) - 1;
    let before = select(vec2u(node.low_cells & below, 0), vec2u(node.low_cells, node.high_cells & below), cell >= 32);
    return node.first_child + countOneBits(before.x) + countOneBits(before.y);
}

fn crossings(planes: vec3i, inverse: vec3f) -> vec3f {
    return (vec3f(planes - params.eye_cell) - params.eye_fraction) * inverse;
}

fn voxel_on(direction: vec3f, along: f32) -> vec3i {
    return params.eye_cell + vec3i(floor(params.eye_fraction + direction * along));
}

// The first voxel, and whether there is one in `w`.
fn trace(direction: vec3f, inverse: vec3f) -> vec4i {
    let width = 1 << (2 * params.levels);
    let ahead = direction >= vec3f(0);
    let near = crossings(select(vec3i(width), vec3i(0), ahead), inverse);
    let far = crossings(select(vec3i(0), vec3i(width), ahead), inverse);
    let entry = max(max(near.x, near.y), max(near.z, 0));
    if entry >= min(far.x, min(far.y, far.z)) {
        return vec4i();
    }
    var voxel = clamp(voxel_on(direction, entry), vec3i(0), vec3i(width - 1));
    var ancestors: array<u32, 11>;
    var shift = 2 * params.levels - 2;
    var index = 0u;
    var node = nodes[0];
    loop {
        var cell = cell_at(voxel, shift);
        while shift > 0 && (cells_from(node, cell) & 1) != 0 {
            ancestors[shift / 2] = index;
            index = child_index(node, cell);
            node = nodes[index];
            shift -= 2;
            cell = cell_at(voxel, shift);
        }
        if (cells_from(node, cell) & 1) != 0 {
            return vec4i(voxel, 1);
        }
        let size = 1 << (shift + u32((cells_from(node, cell & 42) & 0x00330033) == 0));
        let low = voxel & vec3i(-size);
        let exits = crossings(select(low, low + size, ahead), inverse);
        let exit = min(exits.x, min(exits.y, exits.z));
        let inside = clamp(voxel_on(direction, exit), select(low, voxel, ahead), select(voxel, low + size - 1, ahead));
        let next = select(inside, select(low - 1, low + size, ahead), exits == vec3f(exit));
        let changed = vec3u(next ^ voxel);
        let highest = firstLeadingBit(changed.x | changed.y | changed.z) & ~1u;
        voxel = next;
        if highest > shift {
            if highest >= 2 * params.levels {
                break;
            }
            shift = highest;
            index = ancestors[shift / 2];
            node = nodes[index];
        }
    }
    return vec4i();
}

@compute @workgroup_size(8, 8)
fn cast_rays(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= params.resolution) {
        return;
    }
    let slopes = vec2f(params.inverse_projection[0].x, -params.inverse_projection[1].y);
    let direction = normalize(params.inverse_view * vec3f((2 * (vec2f(id.xy) + 0.5) / params.resolution - 1) * slopes, -1));
    let ahead = direction >= vec3f(0);
    let inverse = select(vec3f(-1), vec3f(1), ahead) / max(abs(direction), vec3f(1e-20));
    let hit = trace(direction, inverse);

    let entries = crossings(hit.xyz + vec3i(!ahead), inverse);
    let entry = max(entries.x, max(entries.y, entries.z));
    let axis = select(select(2u, 1u, entries.y == entry), 0u, entries.x == entry);
    let low_bits = vec3u(hit.xyz & vec3i(31)) << vec3u(0, 5, 10);
    let face = select(7, axis + 3 * u32(ahead[axis]), hit.w != 0);
    textureStore(visibility, id.xy, vec4u(low_bits.x | low_bits.y | low_bits.z | (face << 15)));
    textureStore(distance, id.xy, vec4f(select(0, entry, hit.w != 0)));
}
