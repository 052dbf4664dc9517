// The rays of the picture.

#import "given.wgsl"
#import "trace/ray.wgsl"

// The way to a point of the picture, given in pixels, that goes one unit ahead.
fn towards(point: vec2f) -> vec3f {
    let slopes = vec2f(given.inverse_projection[0].x, -given.inverse_projection[1].y);
    return given.inverse_view * vec3f((2 * point / given.resolution - 1) * slopes, -1);
}

fn pixel_ray(pixel: vec2u) -> Ray {
    return Ray(given.eye_cell, given.eye_fraction, normalize(towards(vec2f(pixel) + 0.5)));
}

fn in_picture(pixel: vec2u) -> bool {
    return all(vec2f(pixel) < given.resolution);
}

// A thread of a pass that has 8 x 8 of them in a workgroup.
struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_id) local: vec3u,
}

// The thread's place in the picture. A software adapter gives each core one run of workgroups, which would leave one
// with all the sky and another with all the work. So rows are dealt out like cards: every eighth, and then the next.
fn place_of(thread: Thread) -> vec2u {
    const HANDS = 8u;
    let each = thread.groups.y / HANDS;
    let in_long_hands = thread.groups.y % HANDS * (each + 1);
    let is_long = thread.group.y < in_long_hands;
    let card = select(thread.group.y - in_long_hands, thread.group.y, is_long);
    let cards = each + u32(is_long);
    let row = card % cards * HANDS + card / cards + select(thread.groups.y % HANDS, 0, is_long);
    return vec2u(thread.group.x, row) * 8 + thread.local.xy;
}
