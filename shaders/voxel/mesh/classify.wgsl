// Looks at a chunk's place in the tree: whether it can have faces, whether it must be split, and what glows in it.

#import "../tree/nodes.wgsl"
#import "chunk.wgsl"

// Beside the traits of materials: it may have faces.
const HAS_FACES = 8u;

fn block_at(corner: vec3i, grain: u32, block: vec3i) -> Cube {
    return node_at(corner + block * (16 << grain), grain / 2 + 1);
}

fn block_position(index: u32) -> vec3i {
    return vec3i((vec3u(index) >> vec3u(0, 1, 2)) & vec3u(1));
}

// Whether any cell of a block's leaves has both air and matter.
fn has_finer_shapes(block: Geometry) -> bool {
    let first = mixed_address(geometry_address(block)) + 2;
    let count = cell_count(stored_mixed(block));
    var found = false;
    for (var child = 0u; child < count && !found; child++) {
        found = !is_empty(stored_mixed(word(first + child)));
    }
    return found;
}

// What a solid block of one material shows no face against: anything opaque, or more of the same if it is clear.
fn filling_of(block: Cube) -> u32 {
    const VARIED = 0xffffffffu;
    if block.geometry != SOLID || !is_one_voxel(block) {
        return VARIED;
    }
    return select(0, block.materials, is_clear(materials[only_material(block.materials)]));
}

fn classify(corner: vec3i, grain: u32) -> u32 {
    var traits = 0u;
    var filled = 0u;
    var filling = 0u;
    // Each of its own blocks, and then the three beside each that is not empty.
    for (var index = 0u; index < 32 && (traits & HAS_FINER) == 0; index++) {
        let own = block_position(index);
        let is_own = index < 8;
        if is_own || ((filled >> (index & 7)) & 1) != 0 {
            let block = block_at(corner, grain, own + select(vec3i(0), 2 * own - 1, vec3u(1, 2, 3) == vec3u(index / 8)));
            filled |= select(0, 1u << index, is_own && block.geometry != EMPTY);
            filling = select(filling, filling_of(block), index == 0);
            traits |= select(0, HAS_FACES, filling_of(block) != filling || filling == 0xffffffffu);
            if is_own || grain > 0 {
                traits |= traits_two_down(block.materials) & select(HAS_FINER, 0xffu, is_own);
            }
            if grain > 0 && has_finer_shapes(block.geometry) {
                traits |= HAS_FINER;
            }
        }
    }
    return select(traits | select(0, HAS_FACES, (traits & HAS_FINER) != 0), 0, filled == 0);
}

struct Glow {
    light: vec3f,
    cells: u32,
    low: vec3u,
    high: vec3u,
}

// What glows in the leaves of a chunk from `low` to `high`, and the leaf that has the most.
fn glow_in(corner: vec3i, grain: u32, low: vec3u, high: vec3u, brightest: ptr<function, vec3u>) -> Glow {
    var all_of_it = Glow(vec3f(0), 0, vec3u(31), vec3u(0));
    var most = 0.0;
    for (var index = 0u; index < 8; index++) {
        let block = block_at(corner, grain, block_position(index));
        let has_glow = (traits_two_down(block.materials) & HAS_GLOW) != 0;
        for (var leaves = select(NO_CELLS, occupied_cells(block.geometry), has_glow); !is_empty(leaves); leaves = without_first_cell(leaves)) {
            let place = vec3u(block_position(index)) * 4 + cell_position(first_cell(leaves));
            let leaf = child_cube(block, 1, first_cell(leaves));
            let counts = all(place >= low) && all(place <= high) && (traits_of_cells(leaf.materials) & HAS_GLOW) != 0;
            var own = vec3f(0);
            var rank = 0u;
            for (var cells = select(NO_CELLS, occupied_cells(leaf.geometry), counts); !is_empty(cells); cells = without_first_cell(cells)) {
                let light = glow(materials[only_material(child_materials(leaf.materials, rank))]);
                let cell = 4 * place + cell_position(first_cell(cells));
                if largest(light) > 0 {
                    own += light;
                    all_of_it = Glow(all_of_it.light + light, all_of_it.cells + 1, min(all_of_it.low, cell), max(all_of_it.high, cell));
                }
                rank++;
            }
            *brightest = select(*brightest, place, largest(own) > most);
            most = max(most, largest(own));
        }
    }
    return all_of_it;
}

// A chunk's lamp is what glows within a leaf of its brightest leaf. Its `light` is times the area that it shows.
fn lamp_of(corner: vec3i, grain: u32) -> Glow {
    var brightest = vec3u();
    var lamp = Glow();
    for (var round = 0; round < 2; round++) {
        let around = brightest;
        lamp = glow_in(corner, grain, select(vec3u(0), max(around, vec3u(1)) - 1, round == 1), select(vec3u(7), around + 1, round == 1), &brightest);
    }
    lamp.light *= pow(f32(max(lamp.cells, 1)), -1.0 / 3) * f32(1 << grain) * f32(1 << grain);
    return lamp;
}
