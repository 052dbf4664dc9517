// The first cast by y-buffer. Reads `heights` and `tops`, and writes `visibility` and `distance`.
//
// A thread has one line of the picture. It walks the columns along that bearing from front to back, and keeps the
// lowest pixel that it has not written. A column gets the pixels from there up to its top, and one that does not reach
// that far costs a comparison. So each pixel is written once.

#import "../trace/curve.wgsl"
#import "../visibility.wgsl"
#import "fan.wgsl"
#import "rings.wgsl"

var<storage> heights: array<i32>;
var<storage> tops: array<i32>;
var visibility: texture_storage_2d<r32uint, write>;
var distance: texture_storage_2d<r32float, write>;

// The lowest pixel of the line that has not been written.
struct Front {
    row: i32,
    pixel: vec2u,
    ray: Ray,
    // How much its ray rises for each voxel over the ground.
    slope: f32,
}

fn front_from(line: Line, first_row: i32) -> Front {
    var row = first_row;
    var pixel = pixel_on(line, row);
    while row < line.rows && pixel.x == NO_PIXEL.x {
        row++;
        pixel = pixel_on(line, row);
    }
    let ray = pixel_ray(pixel);
    return Front(row, pixel, ray, ray.direction.y / max(length(ray.direction.xz), 1e-9));
}

fn put_hit(pixel: vec2u, hit: Hit) {
    textureStore(visibility, pixel, vec4u(pack_visibility(hit)));
    textureStore(distance, pixel, vec4f(pack_distance(hit)));
}

fn height_at(ring: u32, column: vec2i) -> i32 {
    return heights[height_index(tile_index(ring, column >> vec2u(ring + TILE_BITS)), column >> vec2u(ring))];
}

// Where a pixel's own ray meets the face of a column that its line has found. The two are up to half a pixel apart, so
// that may be on the next column, if the face goes on there.
fn hit_of(ray: Ray, ring: u32, column: vec3i, axis: u32, mirror: vec3i, steps: u32) -> Hit {
    let is_top = axis == 1;
    let plane = column[axis] + select(-mirror[axis], 1, is_top);
    let along = max((f32(plane - ray.cell[axis]) - ray.fraction[axis]) / ray.direction[axis], 0);
    var voxel = ray.cell + vec3i(floor(ray.fraction + ray.direction * along));
    voxel[axis] = column[axis];
    let height = height_at(ring, voxel.xz);
    let is_on_face = select(voxel.y < height, voxel.y + 1 == height, is_top);
    let low = column & vec3i(-1 << ring);
    let held = clamp(voxel, vec3i(low.x, NO_HEIGHT, low.z), vec3i(low.x | ((1 << ring) - 1), column.y, low.z | ((1 << ring) - 1)));
    let face = axis + select(0, FACING_BACK, !is_top && mirror[axis] == 0);
    if voxel.y < roots.window.low.y || along > farthest() {
        return miss(steps);
    }
    return Hit(select(held, voxel, is_on_face), face, along, steps);
}

// A line's way over the ground. It is a mirrored ray that stays level.
struct Walk {
    ray: Rising,
    voxel: vec3i,
    // The axis that it came into the column by, and how far it is there.
    axis: u32,
    near: f32,
    end: f32,
    // The finest ring that it is in, and the distance at which it leaves that.
    ring: u32,
    ring_end: f32,
}

fn mirrored_box(ray: Rising, low: vec2i, high: vec2i) -> array<vec3i, 2> {
    let back = ray.mirror.xz != vec2i(0);
    let first = select(low, -high, back);
    let last = select(high, -low, back);
    return array(vec3i(first.x, ray.cell.y, first.y), vec3i(last.x, ray.cell.y + 1, last.y));
}

fn start_walk(line: Line) -> Walk {
    let way = towards(turned(line, line.end)).xz;
    let ray = rising(Ray(given.eye_cell, vec3f(given.eye_fraction.x, 0.5, given.eye_fraction.z), normalize(vec3f(way.x, 0, way.y))));
    let box = mirrored_box(ray, roots.window.low.xz, roots.window.high.xz);
    let entries = crossings(ray, box[0]);
    let near = max(largest(entries), 0);
    let end = select(min(smallest(crossings(ray, box[1])), farthest()), -1, any(roots.window.low >= roots.window.high));
    let axis = select(select(2u, 0u, entries.x == near), 1u, near == 0);
    return Walk(ray, clamp(voxel_on(ray, near), box[0], box[1] - 1), axis, near, end, 0, -1);
}

fn enter_ring(walk: ptr<function, Walk>) {
    let column = (walk.voxel ^ walk.ray.mirror).xz;
    var first = vec2i();
    var is_inside = false;
    for (var ring = walk.ring; ring < rings.rings && !is_inside; ring++) {
        first = first_tile(ring);
        let tile = (column >> vec2u(ring + TILE_BITS)) - first;
        is_inside = all(tile >= vec2i(0)) && all(tile < vec2i(rings.tiles_across));
        walk.ring = ring;
    }
    let shift = vec2u(walk.ring + TILE_BITS);
    walk.ring_end = smallest(crossings(walk.ray, mirrored_box(walk.ray, first << shift, (first + rings.tiles_across) << shift)[1]));
    walk.end = select(-1, walk.end, is_inside);
}

@compute @workgroup_size(64)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    let line = line_of(id.y, id.x);
    if line.rows == 0 {
        return;
    }
    var front = front_from(line, 0);
    var walk = start_walk(line);
    // The tile that it is in, once that is known to reach the front, and the distance at which it leaves that.
    var tile = 0;
    var tile_end = -1.0;
    var steps = 0u;
    while front.row < line.rows {
        if walk.near >= walk.ring_end && walk.near < walk.end {
            enter_ring(&walk);
        }
        var hit = miss(steps);
        if walk.near < walk.end {
            let column = walk.voxel ^ walk.ray.mirror;
            let is_new_tile = walk.near >= tile_end;
            var height = 0;
            if is_new_tile {
                tile = tile_index(walk.ring, column.xz >> vec2u(walk.ring + TILE_BITS));
                height = tops[tile];
            } else {
                height = heights[height_index(tile, column.xz >> vec2u(walk.ring))];
            }
            let beyond = (walk.voxel | vec3i((1 << (walk.ring + select(0, TILE_BITS, is_new_tile))) - 1)) + 1;
            let distances = crossings(walk.ray, beyond);
            let far = smallest(distances);
            // How far the front's ray is above the top, at both ends. Over a tile it may be lowest in between.
            let over_eye = f32(height) - f32(given.eye_cell.y);
            let top = select(f32(height - given.eye_cell.y), over_eye, abs(over_eye) > 1e9) - given.eye_fraction.y;
            let drops = vec2f(drop_at(walk.near), drop_at(select(far, walk.near, is_new_tile)));
            let clear = front.slope * vec2f(walk.near, far) + drops - top;
            let misses = min(clear.x, clear.y) >= 0 || (clear.x < 0 && walk.axis == 1 && !is_new_tile);
            if misses {
                walk.voxel = voxel_beyond(walk.ray, walk.voxel, beyond, distances);
                walk.axis = select(2u, 0u, distances.x == far);
                walk.near = far;
            }
            tile_end = select(tile_end, far, is_new_tile && !misses);
            steps++;
            if misses || is_new_tile {
                continue;
            }
            let ray = bent_ray(front.ray, stretch_at(walk.near));
            hit = hit_of(ray, walk.ring, vec3i(column.x, height - 1, column.z), select(1, walk.axis, clear.x < 0), walk.ray.mirror, steps);
        }
        put_hit(front.pixel, hit);
        front = front_from(line, front.row + 1);
        steps = 0;
    }
}
