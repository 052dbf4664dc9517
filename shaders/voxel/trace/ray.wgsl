// Rays and what they hit.

// It starts at `cell + fraction`. The cell is subtracted in integers, so precision does not depend on where that is.
struct Ray {
    cell: vec3i,
    fraction: vec3f,
    direction: vec3f,
}

// A face is its axis, plus `FACING_BACK` if its normal points down that axis.
const FACING_BACK = 3u;
// The ray started inside the voxel.
const FACE_INSIDE = 6u;
const FACE_NONE = 7u;

struct Hit {
    voxel: vec3i,
    face: u32,
    // In lengths of the ray's direction.
    distance: f32,
    // What it cost: the cells that the ray went into or across.
    steps: u32,
}

const FAR = 1e30;

fn face_normal(face: u32) -> vec3i {
    return vec3i(vec3u(face) == vec3u(0, 1, 2)) - vec3i(vec3u(face) == vec3u(3, 4, 5));
}

fn smallest(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn largest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

// A ray from where another one is at `distance`, held inside `cell` so that it starts on the right side of a face.
fn ray_from(ray: Ray, distance: f32, cell: vec3i, direction: vec3f) -> Ray {
    const MARGIN = 1e-4;
    let point = vec3f(ray.cell - cell) + ray.fraction + ray.direction * distance;
    return Ray(cell, clamp(point, vec3f(MARGIN), vec3f(1 - MARGIN)), direction);
}

// A ray mirrored so that it goes up every axis. Voxel v is then `v ^ mirror`.
struct Rising {
    mirror: vec3i,
    cell: vec3i,
    fraction: vec3f,
    direction: vec3f,
    inverse: vec3f,
}

fn rising(ray: Ray) -> Rising {
    let back = ray.direction < vec3f(0);
    let mirror = -vec3i(back);
    // An axis that the ray runs square to is as one that it never gets across.
    let direction = max(abs(ray.direction), vec3f(1e-20));
    return Rising(mirror, ray.cell ^ mirror, select(ray.fraction, 1 - ray.fraction, back), direction, 1 / direction);
}

// The distances at which it crosses three planes.
fn crossings(ray: Rising, planes: vec3i) -> vec3f {
    return (vec3f(planes - ray.cell) - ray.fraction) * ray.inverse;
}

fn voxel_on(ray: Rising, distance: f32) -> vec3i {
    return ray.cell + vec3i(floor(ray.fraction + ray.direction * distance));
}

// The voxel in which it comes out of the box that `voxel` is in and that ends at `end`. It is clamped into place
// rather than nudged there, so no rounding can make it skip a voxel or go back.
fn voxel_beyond(ray: Rising, voxel: vec3i, end: vec3i, distances: vec3f) -> vec3i {
    let distance = smallest(distances);
    return select(clamp(voxel_on(ray, distance), voxel, end - 1), end, distances == vec3f(distance));
}

// The hit on an aligned cube that the ray is known to come into at `voxel`. The face is that of the cube: far away,
// rounding moves a ray by a good part of one voxel.
fn hit_on(ray: Rising, voxel: vec3i, width: i32, steps: u32) -> Hit {
    let distances = crossings(ray, voxel & vec3i(-width));
    let distance = largest(distances);
    let axis = select(select(2u, 1u, distances.y == distance), 0u, distances.x == distance);
    let face = axis + select(0, FACING_BACK, ray.mirror[axis] == 0);
    return Hit(voxel ^ ray.mirror, select(face, FACE_INSIDE, distance < 0), max(distance, 0), steps);
}

fn miss(steps: u32) -> Hit {
    return Hit(vec3i(), FACE_NONE, FAR, steps);
}
