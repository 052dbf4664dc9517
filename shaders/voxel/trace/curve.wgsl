// The earth's curve. The tree is flat, and what is d away over the ground is seen d^2 / 2R lower than it stands there.
// So in the tree a line of sight rises by that. The rise is taken as straight between knots, which are so close that
// no direction is off by more than 1/4000, and is none up to the first.

#import "../given.wgsl"
#import "ray.wgsl"

override curved: bool = false;

// Knot n is n^2 times this part of the radius away.
const FIRST_KNOT = 1.0 / 2048;

fn farthest() -> f32 {
    return given.earth.y;
}

// How far a ray from a surface goes. It runs straight, so further on it would meet land that the curve has taken away.
fn onward_reach() -> f32 {
    const MOUNTAIN = 4000.0;
    return select(FAR, sqrt(2 * given.earth.x * MOUNTAIN), curved);
}

// The number of the last knot before a distance over the ground.
fn stretch_at(distance: f32) -> f32 {
    return select(0, floor(sqrt(distance / (given.earth.x * FIRST_KNOT))), curved);
}

fn knot_distance(knot: f32) -> f32 {
    return knot * knot * given.earth.x * FIRST_KNOT;
}

// The line that the drop follows from a knot to the next: its height at the eye, and its slope.
fn drop_line(stretch: f32) -> vec2f {
    let ends = vec2f(knot_distance(stretch), knot_distance(stretch + 1));
    let drops = select(ends * ends / (2 * given.earth.x), vec2f(0), stretch + vec2f(0, 1) < vec2f(1.5));
    let slope = (drops.y - drops.x) / (ends.y - ends.x);
    return vec2f(drops.x - slope * ends.x, slope);
}

fn drop_at(distance: f32) -> f32 {
    return select(0, dot(drop_line(stretch_at(distance)), vec2f(1, distance)), curved);
}

// Bounds on the drop between two distances, which are quicker to find than it is.
fn drops_between(near: f32, far: f32) -> vec2f {
    const MOST_OFF = 0.6 * FIRST_KNOT;
    let ends = vec2f(near, far);
    return select(max(ends * (ends / (2 * given.earth.x) + vec2f(-MOST_OFF, MOST_OFF)), vec2f(0)), vec2f(0), far < knot_distance(1));
}

// The straight ray that is where a line of sight is, at the same distances, along one stretch.
fn bent_ray(ray: Ray, stretch: f32) -> Ray {
    if !curved {
        return ray;
    }
    let line = drop_line(stretch);
    let height = ray.fraction.y + line.x;
    return Ray(
        ray.cell + vec3i(0, i32(floor(height)), 0),
        vec3f(ray.fraction.x, fract(height), ray.fraction.z),
        ray.direction + vec3f(0, line.y * length(ray.direction.xz), 0),
    );
}
