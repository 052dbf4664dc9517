// Finds the first voxel on a ray. A pass that imports this needs the tree's resources and `reaches`.
//
// The ray is never turned to suit a node. The node's transform is kept as a `Frame`, which the ray's own mirroring is
// folded into, and only the index of each cell goes through it.

#import "../tree/read.wgsl"
#import "ray.wgsl"
#import "reach.wgsl"

var<storage> reaches: array<Mask>;

// Cross an empty 2 x 2 x 2 of cells in one step.
override skip_groups: bool = true;
// Leave a node as soon as all that the ray can still reach in it is empty.
override direction_masks: bool = false;

// A node that a ray is in. It is kept small, since four of them stay in registers.
struct Visit {
    address: u32,
    frame: u32,
    occupied: Mask,
}

fn pack_frame(frame: Frame) -> u32 {
    return frame.corner | (frame.axes.x << 6) | (frame.axes.y << 9) | (frame.axes.z << 12);
}

fn unpack_frame(frame: u32) -> Frame {
    return Frame((vec3u(frame) >> vec3u(6, 9, 12)) & vec3u(7), frame & 63);
}

fn pick(a: Visit, b: Visit, take_b: bool) -> Visit {
    return Visit(select(a.address, b.address, take_b), select(a.frame, b.frame, take_b), select(a.occupied, b.occupied, take_b));
}

// An empty cube is the node at address 0, which is all zeros.
fn enter(parent: Visit, child: Geometry) -> Visit {
    let frame = then(unpack_frame(parent.frame), geometry_transform(child));
    return Visit(geometry_address(child), pack_frame(frame), mask_at(geometry_address(child)));
}

// Where a voxel is among cells that are 1 << shift wide.
fn position_of(voxel: vec3i, shift: u32) -> vec3u {
    return (vec3u(voxel) >> vec3u(shift)) & vec3u(3);
}

// What is in an occupied cell of a branch.
fn child_of(node: Visit, cell: u32) -> Geometry {
    var mixed = node.occupied;
    if mixed_address(node.address) != node.address {
        mixed = mask_at(mixed_address(node.address));
    }
    if !has_cell(mixed, cell) {
        return SOLID;
    }
    return child_at(node.address, mixed, cell);
}

fn group_is_empty(occupied: Mask, cell: u32) -> bool {
    const FIRST_OF_GROUP = 42u;
    const GROUP_CELLS = 0x00330033u;
    return (bits_from(occupied, cell & FIRST_OF_GROUP) & GROUP_CELLS) == 0;
}

// The level modulo 3 of a node whose cells are 1 << shift wide.
fn ancestor_place(shift: u32) -> u32 {
    return (0x924924u >> shift) & 3;
}

// The first voxel between two distances. Each round of the loop goes down one level, across one empty cell, or both:
// threads that run in step then wait less for each other than with a loop for each.
fn trace(original: Ray, start: f32, end: f32) -> Hit {
    let ray = rising(original);
    let back = ray.mirror != vec3i(0);
    let low = select(roots.window.low, -roots.window.high, back);
    let high = select(roots.window.high, -roots.window.low, back);
    let entry = max(largest(crossings(ray, low)), start);
    let exit = min(smallest(crossings(ray, high)), end);
    if !(entry < exit) {
        return miss(0);
    }
    var voxel = clamp(voxel_on(ray, entry), low, high - 1);

    // The cells of `node` are 1 << shift wide. The grid counts as a node whose cells are all occupied.
    let top = 2 * roots.window.levels;
    let grid = Visit(0, pack_frame(Frame(PLAIN_AXES, cell_index(vec3u(ray.mirror & vec3i(3))))), ALL_CELLS);
    var shift = top;
    var node = grid;
    var cell = 0u;
    // Three of its ancestors, up to the one whose cells are 1 << kept wide. A ray that leaves them all, which is rare,
    // starts again from the grid.
    var ancestor_0 = grid;
    var ancestor_1 = grid;
    var ancestor_2 = grid;
    var kept = 0u;
    var reachable = NO_CELLS;
    var reach = NO_CELLS;
    if direction_masks {
        reach = ~reaches[reach_index(ray.direction)];
    }
    var steps = 0u;
    loop {
        steps++;
        if has_cell(node.occupied, cell) {
            var child = SOLID;
            if shift == top {
                child = roots.cubes[root_index((voxel ^ ray.mirror) >> vec3u(top))].geometry;
            } else if shift > 0 {
                child = child_of(node, cell);
            }
            if child == SOLID {
                break;
            }
            ancestor_0 = pick(ancestor_0, node, ancestor_place(shift) == 0);
            ancestor_1 = pick(ancestor_1, node, ancestor_place(shift) == 1);
            ancestor_2 = pick(ancestor_2, node, ancestor_place(shift) == 2);
            kept = select(min(kept, shift + 4), top - 2, shift == top);
            shift -= 2;
            node = enter(node, child);
            cell = map_position(unpack_frame(node.frame), position_of(voxel, shift));
            reachable = ALL_CELLS;
        }
        if has_cell(node.occupied, cell) {
            continue;
        }

        var jump = shift + u32(skip_groups && group_is_empty(node.occupied, cell));
        if direction_masks {
            reachable &= reach_from(reach, position_of(voxel, shift));
            let ahead = reachable & seen_through(node.occupied, transform_of(unpack_frame(node.frame)));
            jump = select(jump, shift + 2, is_empty(ahead));
        }
        let beyond = (voxel | vec3i((1 << select(jump, top, node.address == 0)) - 1)) + 1;
        let distances = crossings(ray, beyond);
        if smallest(distances) >= exit {
            return miss(steps);
        }
        let next = voxel_beyond(ray, voxel, beyond, distances);
        let changed = vec3u(next ^ voxel);
        voxel = next;

        // The highest bit that changed says which ancestor the ray is still in.
        let moved = changed.x | changed.y | changed.z;
        let leaves = (moved >> shift) >= 4;
        let within = shift + 2 + select(0u, 2u, (moved >> shift) >= 16) + select(0u, 2u, (moved >> shift) >= 64);
        let up = select(top, within, within <= kept && (moved >> within) < 4);
        let ancestor = pick(pick(ancestor_0, ancestor_1, ancestor_place(up) == 1), ancestor_2, ancestor_place(up) == 2);
        shift = select(shift, up, leaves);
        node = pick(node, pick(ancestor, grid, up == top), leaves);
        reachable = select(reachable, ALL_CELLS, leaves);
        cell = map_position(unpack_frame(node.frame), position_of(voxel, shift));
    }
    return hit_on(ray, voxel, 1 << shift, steps);
}
