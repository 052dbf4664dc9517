// Reads the tree a node at a time. A pass that imports this needs `materials` too.

#import "../material.wgsl"
#import "read.wgsl"

// The node of a level that has a voxel. One cell of it is 4^level wide.
fn node_at(voxel: vec3i, node_level: u32) -> Cube {
    var cube = root_at(voxel);
    for (var level = roots.window.levels - 1; level > node_level && !is_one_voxel(cube); level--) {
        cube = child_cube(cube, level, cell_of(voxel, level));
    }
    return cube;
}

// The cells of a node above level 0 that have both air and matter, as they are stored.
fn stored_mixed(geometry: Geometry) -> Mask {
    return select(mask_at(mixed_address(geometry_address(geometry))), NO_CELLS, geometry_address(geometry) == 0);
}

// The cells of a node above level 0 that have no air.
fn solid_cells(geometry: Geometry) -> Mask {
    return occupied_cells(geometry) & ~seen_through(stored_mixed(geometry), geometry_transform(geometry));
}

// One material counts as a palette of itself.
fn entry_count(of_cube: Materials) -> u32 {
    return select(unpack_palette(word(materials_address(of_cube))).entries, 1, materials_address(of_cube) == 0);
}

fn palette_entry(of_cube: Materials, entry: u32) -> Materials {
    let address = materials_address(of_cube);
    if address == 0 {
        return of_cube;
    }
    let palette = unpack_palette(word(address));
    return bits_at(address, entry_offset(palette, entry), palette.entry_bits);
}

// What a node's materials have among them.
const HAS_CLEAR = 1u;
const HAS_GLOW = 2u;
// Some cell of it has more than one.
const HAS_FINER = 4u;

fn traits_of_cells(of_cube: Materials) -> u32 {
    var traits = 0u;
    let count = entry_count(of_cube);
    for (var index = 0u; index < count; index++) {
        let entry = palette_entry(of_cube, index);
        let material = &materials[select(only_material(entry), 0, materials_address(entry) != 0)];
        let own = select(0, HAS_CLEAR, material.opacity < 1) | select(0, HAS_GLOW, material.emission > 0);
        traits |= select(select(own, 0, entry == 0), HAS_FINER, materials_address(entry) != 0);
    }
    return traits;
}

// The same of the cells of its cells.
fn traits_two_down(of_cube: Materials) -> u32 {
    var traits = 0u;
    let count = entry_count(of_cube);
    for (var index = 0u; index < count; index++) {
        traits |= traits_of_cells(palette_entry(of_cube, index));
    }
    return traits;
}
