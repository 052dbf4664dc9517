// For each tile of pixels, finds how far ahead of the eye its rays can start. Reads the tree, and writes `starts`.
//
// The idea is from Laine and Karras, "Efficient Sparse Voxel Octrees" (2010), who trace the tile's corners. That can
// miss what pokes between them, so this searches the tree with the tile's whole frustum, and changes no hit.

#import "camera.wgsl"
#import "trace/curve.wgsl"
#import "tree/read.wgsl"

struct Params {
    tile: u32,
    threads: vec2u,
    // A cell that is narrower than so many times the beam is not looked into.
    coarseness: f32,
}

var<uniform> params: Params;
var<storage, read_write> starts: array<f32>;

// Mirrored like a `Rising` ray. Distances along it are depths ahead of the eye.
struct Beam {
    centre: Rising,
    // At depth t it lies in the box from t * slowest to t * fastest. `slowest` may be negative, but is not 0.
    slowest: vec3f,
    fastest: vec3f,
    // The normals of its sides, pointing in.
    sides: mat4x3f,
    // Its width at depth 1.
    spread: f32,
}

fn tile_beam(tile: vec2u) -> Beam {
    // Through the outermost pixels' centres, and a little more against rounding.
    const INSET = 0.48;
    let low = vec2f(tile * params.tile) + INSET;
    let high = vec2f((tile + 1) * params.tile) - INSET;
    let centre = rising(Ray(given.eye_cell, given.eye_fraction, towards((low + high) / 2)));
    let flip = vec3f(centre.mirror | vec3i(1));
    let a = towards(low);
    let b = towards(vec2f(high.x, low.y));
    let c = towards(high);
    let d = towards(vec2f(low.x, high.y));
    let right = given.inverse_view[0];
    let up = given.inverse_view[1];
    let sides = mat4x3f(cross(a, right) * flip, cross(up, b) * flip, cross(right, c) * flip, cross(d, up) * flip);
    let slowest = min(min(a * flip, b * flip), min(c * flip, d * flip));
    let fastest = max(max(a * flip, b * flip), max(c * flip, d * flip));
    return Beam(centre, select(slowest, vec3f(-1e-9), abs(slowest) < vec3f(1e-9)), max(fastest, vec3f(1e-9)), sides, length(a - b));
}

// From the eye.
fn offset_of(beam: Beam, corner: vec3i) -> vec3f {
    return vec3f(corner - beam.centre.cell) - beam.centre.fraction;
}

// The least and the most that the earth's curve moves any of a box along y.
fn sinking(beam: Beam, low: vec3f, high: vec3f) -> vec2f {
    if !curved {
        return vec2f(0);
    }
    let drops = drops_between(length(max(max(low.xz, -high.xz), vec2f(0))), length(max(high.xz, -low.xz)));
    return select(-drops.yx, drops, beam.centre.mirror.y != 0);
}

// The depths between which the beam may be in a box. The first is the greater if it never is.
fn depths_in(beam: Beam, flat_low: vec3f, flat_high: vec3f, sunk: vec2f) -> vec2f {
    let low = flat_low + vec3f(0, sunk.x, 0);
    let high = flat_high + vec3f(0, sunk.y, 0);
    let leaving = high / beam.slowest;
    let spreads_back = beam.slowest < vec3f(0);
    let near = max(largest(max(low / beam.fastest, select(vec3f(0), leaving, spreads_back))), 0);
    let half = (high - low) / 2;
    let reach = (low + half) * beam.sides + half * mat4x3f(abs(beam.sides[0]), abs(beam.sides[1]), abs(beam.sides[2]), abs(beam.sides[3]));
    return vec2f(near, select(smallest(select(leaving, vec3f(FAR), spreads_back)), -1, any(reach < vec4f(0))));
}

// The cells of a node that the beam may be in between two depths.
fn cells_between(beam: Beam, low: vec3f, cell_width: f32, depths: vec2f, sunk: vec2f) -> Mask {
    const PIECES = 2;
    const SLACK = 1e-3;
    var cells = NO_CELLS;
    let step = (depths.y - depths.x) / PIECES;
    for (var piece = 0; piece < PIECES; piece++) {
        let near = depths.x + step * f32(piece);
        let first = (min(near * beam.slowest, (near + step) * beam.slowest) - low - vec3f(0, sunk.y, 0)) / cell_width - SLACK;
        let last = ((near + step) * beam.fastest - low - vec3f(0, sunk.x, 0)) / cell_width + SLACK;
        cells |= cell_box(vec3u(clamp(first, vec3f(0), vec3f(3))), vec3u(clamp(last, vec3f(0), vec3f(3))));
    }
    return cells;
}

// A node that is being searched. Up to three levels above the grid are taken as full.
struct Search {
    corner: vec3i,
    geometry: Geometry,
    cells: Mask,
}

const MAX_DEPTH = 12u;

fn nearest_depth(beam: Beam) -> f32 {
    let back = beam.centre.mirror != vec3i(0);
    let low = select(roots.window.low, -roots.window.high, back);
    let high = select(roots.window.high, -roots.window.low, back);
    let all_sunk = sinking(beam, offset_of(beam, low), offset_of(beam, high));
    let world = depths_in(beam, offset_of(beam, low), offset_of(beam, high), all_sunk);
    let levels = roots.window.levels;
    let corner = (low >> vec3u(2 * levels)) << vec3u(2 * levels);
    let extent = vec3u(high - 1 - corner);
    let top = max(levels + 1, (bits_for(extent.x | extent.y | extent.z) + 1) / 2) - 1;
    // No part of the world is deeper than this.
    var nearest = min(min(world.y, farthest()), length(max(abs(offset_of(beam, low)), abs(offset_of(beam, high)))) + length(all_sunk));
    if any(low >= high) || world.x > nearest {
        return FAR;
    }
    let mirrors = u32(dot(-beam.centre.mirror, vec3i(1, 2, 4)));
    var found = false;
    var stack: array<Search, MAX_DEPTH>;
    var level = top;
    var node = Search(corner, SOLID, cells_between(beam, offset_of(beam, corner), f32(1 << (2 * top)), vec2f(world.x, nearest), all_sunk));
    loop {
        while is_empty(node.cells) && level < top {
            level++;
            node = stack[level];
        }
        if is_empty(node.cells) {
            break;
        }
        let cell = first_cell(node.cells);
        node.cells = without_first_cell(node.cells);
        let width = f32(1 << (2 * level));
        let cell_corner = node.corner + (vec3i(cell_position(cell)) << vec3u(2 * level));
        let offset = offset_of(beam, cell_corner);
        let sunk = sinking(beam, offset, offset + width);
        var depths = depths_in(beam, offset, offset + width, sunk);
        depths = vec2f(max(depths.x, world.x), min(depths.y, nearest));
        if depths.x >= depths.y || any(cell_corner >= high) {
            continue;
        }
        var child = SOLID;
        if level == levels {
            child = roots.cubes[root_index((cell_corner ^ beam.centre.mirror) >> vec3u(2 * levels))].geometry;
            child = select(child, geometry_at(geometry_address(child), compose(mirrors, geometry_transform(child))), child > SOLID);
        } else if level < levels && level > 0 && width > params.coarseness * beam.spread * depths.x {
            child = child_geometry(node.geometry, cell);
        }
        if child == SOLID && level <= levels {
            nearest = depths.x;
            found = true;
        } else {
            stack[level] = node;
            level--;
            node = Search(cell_corner, child, occupied_cells(child) & cells_between(beam, offset, width / 4, depths, sunk));
        }
    }
    return select(FAR, nearest, found);
}

@compute @workgroup_size(8, 8)
fn beam(thread: Thread) {
    let tile = place_of(thread);
    // Short of what was found by more than rounding can make up.
    const SHORTER = 0.9999;
    if all(tile < params.threads) {
        starts[tile.x + tile.y * params.threads.x] = max(nearest_depth(tile_beam(tile)) * SHORTER - 0.01, 0);
    }
}
