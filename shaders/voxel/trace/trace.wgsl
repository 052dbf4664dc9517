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

// The node that a ray is in.
struct Visit {
    address: u32,
    frame: Frame,
    occupied: Mask,
    mixed: Mask,
}

fn pick(a: Visit, b: Visit, take_b: bool) -> Visit {
    let frame = Frame(select(a.frame.axes, b.frame.axes, take_b), select(a.frame.corner, b.frame.corner, take_b));
    return Visit(select(a.address, b.address, take_b), frame, select(a.occupied, b.occupied, take_b), select(a.mixed, b.mixed, take_b));
}

// The first voxel between two distances.
fn trace(original: Ray, start: f32, end: f32) -> Hit {
    const GROUP_CELLS = 0x00330033u;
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

    // The cells of `node` are 1 << shift wide. Those of the grid are `top`, and it counts as a node that is all mixed.
    let top = 2 * roots.window.levels;
    let grid = Visit(0, Frame(PLAIN_AXES, cell_index(vec3u(ray.mirror & vec3i(3)))), ALL_CELLS, ALL_CELLS);
    var shift = top;
    var node = grid;
    // Its ancestors of levels 1 to 3. A ray that leaves them all, which is rare, starts again from the grid.
    var level_1 = grid;
    var level_2 = grid;
    var level_3 = grid;
    var cell = 0u;
    var reachable = NO_CELLS;
    var reach = NO_CELLS;
    if direction_masks {
        reach = reaches[reach_index(ray.direction)];
    }
    var steps = 0u;
    loop {
        steps++;
        if has_cell(node.occupied, cell) {
            if !has_cell(node.mixed, cell) {
                break;
            }
            var child: Geometry;
            if shift == top {
                child = roots.cubes[root_index((voxel ^ ray.mirror) >> vec3u(top))].geometry;
            } else {
                child = child_at(node.address, node.mixed, cell);
            }
            if child == SOLID {
                break;
            }
            level_1 = pick(level_1, node, shift == 2);
            level_2 = pick(level_2, node, shift == 4);
            level_3 = pick(level_3, node, shift == 6);
            shift -= 2;
            node = Visit(geometry_address(child), then(node.frame, geometry_transform(child)), NO_CELLS, NO_CELLS);
            node.occupied = mask_at(node.address);
            node.mixed = select(NO_CELLS, node.occupied, shift > 0);
            if shift > 0 && mixed_address(node.address) != node.address {
                node.mixed = mask_at(mixed_address(node.address));
            }
            cell = map_position(node.frame, (vec3u(voxel) >> vec3u(shift)) & vec3u(3));
            reachable = ALL_CELLS;
        }
        if has_cell(node.occupied, cell) {
            continue;
        }

        // An empty cube of the grid is the node at address 0, which is all zeros.
        var jump = shift;
        if skip_groups {
            jump += u32((bits_from(node.occupied, cell & 42) & GROUP_CELLS) == 0);
        }
        if direction_masks {
            reachable &= reach_from(reach, (vec3u(voxel) >> vec3u(shift)) & vec3u(3));
            jump = select(jump, shift + 2, is_empty(reachable & seen_through(node.occupied, transform_of(node.frame))));
        }
        jump = select(jump, top, node.address == 0);
        let beyond = (voxel | vec3i((1 << jump) - 1)) + 1;
        let distances = crossings(ray, beyond);
        if smallest(distances) >= exit {
            return miss(steps);
        }
        let next = voxel_beyond(ray, voxel, beyond, distances);
        let changed = vec3u(next ^ voxel);
        let moved = changed.x | changed.y | changed.z;
        voxel = next;

        let leaves = (moved >> shift) >= 4;
        let up = select(select(select(top, min(6, top), moved < 256), min(4, top), moved < 64), 2, moved < 16);
        shift = select(shift, up, leaves);
        let ancestor = pick(pick(pick(level_1, level_2, up == 4), level_3, up == 6), grid, up == top);
        node = pick(node, ancestor, leaves);
        reachable = select(reachable, ALL_CELLS, leaves);
        cell = map_position(node.frame, (vec3u(voxel) >> vec3u(shift)) & vec3u(3));
    }
    return hit_on(ray, voxel, steps);
}
