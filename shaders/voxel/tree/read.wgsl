// Reads the voxel tree. A pass that imports this needs the resources `roots`, `pool` and `pool_overflow`.

#import "layout.wgsl"

var<storage> roots: Roots;
var<storage> pool: array<u32>;
// What does not fit in one binding.
var<storage> pool_overflow: array<u32>;

// Whether `pool_overflow` is in use. Until it is, no read has to ask.
override overflows: bool = true;

fn word(address: u32) -> u32 {
    if overflows && address >= arrayLength(&pool) {
        return pool_overflow[address - arrayLength(&pool)];
    }
    return pool[address];
}

fn mask_at(address: u32) -> Mask {
    return Mask(word(address), word(address + 1));
}

// The reference that a branch holds for one of its `mixed` cells.
fn child_at(address: u32, mixed: Mask, cell: u32) -> Geometry {
    return word(mixed_address(address) + 2 + cell_rank(mixed, cell));
}

// `count` bits of a record, at most 31.
fn bits_at(address: u32, offset: u32, count: u32) -> u32 {
    return bits_across(vec2u(word(address + offset / 32), word(address + (offset + count - 1) / 32)), offset, count);
}

// The cells of a node that have something in them, as the world sees them.
fn occupied_cells(geometry: Geometry) -> Mask {
    if geometry_address(geometry) == 0 {
        return select(NO_CELLS, ALL_CELLS, geometry == SOLID);
    }
    return seen_through(mask_at(geometry_address(geometry)), geometry_transform(geometry));
}

// What is in an occupied cell of a node above level 0.
fn child_geometry(geometry: Geometry, cell: u32) -> Geometry {
    let address = geometry_address(geometry);
    if address == 0 {
        return geometry;
    }
    let frame = frame_of(geometry_transform(geometry));
    let mixed = mask_at(mixed_address(address));
    if !has_cell(mixed, map_cell(frame, cell)) {
        return SOLID;
    }
    let child = child_at(address, mixed, map_cell(frame, cell));
    return geometry_at(geometry_address(child), transform_of(then(frame, geometry_transform(child))));
}

// The materials of the occupied cell that has so many others before it.
fn child_materials(materials: Materials, rank: u32) -> Materials {
    let address = materials_address(materials);
    if address == 0 {
        return materials;
    }
    let palette = unpack_palette(word(address));
    let entry = bits_at(address, index_offset(palette, rank), bits_for(palette.entries - 1));
    return bits_at(address, entry_offset(palette, entry), palette.entry_bits);
}

// One cell of a cube that is a node of `level`.
fn child_cube(cube: Cube, level: u32, cell: u32) -> Cube {
    let occupied = occupied_cells(cube.geometry);
    if !has_cell(occupied, cell) {
        return Cube(EMPTY, 0);
    }
    var child = Cube(SOLID, child_materials(cube.materials, cell_rank(occupied, cell)));
    if level > 0 {
        child.geometry = child_geometry(cube.geometry, cell);
    }
    return child;
}

fn cell_of(voxel: vec3i, level: u32) -> u32 {
    return cell_index((vec3u(voxel) >> vec3u(2 * level)) & vec3u(3));
}

// The cube of the grid that has a voxel.
fn root_at(voxel: vec3i) -> Cube {
    if any(vec3u(voxel - roots.window.corner) >= vec3u(GRID << (2 * roots.window.levels))) {
        return Cube(EMPTY, 0);
    }
    return roots.cubes[root_index(voxel >> vec3u(2 * roots.window.levels))];
}

// Whether it is all air, or all of one material.
fn is_one_voxel(cube: Cube) -> bool {
    return (geometry_address(cube.geometry) | materials_address(cube.materials)) == 0;
}

// A voxel's material, 0 for air, and the width of an aligned cube around it that is all of that.
struct Sample {
    material: u32,
    width: i32,
}

fn sample_voxel(voxel: vec3i) -> Sample {
    var cube = root_at(voxel);
    var level = roots.window.levels;
    while level > 0 && !is_one_voxel(cube) {
        level--;
        cube = child_cube(cube, level, cell_of(voxel, level));
    }
    return Sample(only_material(cube.materials), 1 << (2 * level));
}

// The material of a voxel that a cast has hit. It stops as soon as all below is of one. For air, which the y-buffer hits
// under an overhang, it is that of something near, and above if it can be.
fn material_of(voxel: vec3i) -> u32 {
    var cube = root_at(voxel);
    for (var level = roots.window.levels; level > 0 && materials_address(cube.materials) != 0; level--) {
        let occupied = occupied_cells(cube.geometry);
        let cell = cell_of(voxel, level - 1);
        let from_here_up = occupied & (select(Mask(1, 0), Mask(0, 1), cell >= 32) * ((0x1111u >> (cell & 12)) << (cell & 31)));
        let nearest = first_cell(select(from_here_up, occupied, is_empty(from_here_up)));
        cube.materials = child_materials(cube.materials, cell_rank(occupied, nearest));
        if level > 1 {
            cube.geometry = child_geometry(cube.geometry, nearest);
        }
    }
    return only_material(cube.materials);
}
