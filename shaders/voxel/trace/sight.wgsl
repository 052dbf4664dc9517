// Lines of sight, which follow the earth's curve and end at the view distance.

#import "curve.wgsl"
#import "trace.wgsl"

// The first voxel that is seen along a direction of length 1, from `start` on.
fn sight(ray: Ray, start: f32) -> Hit {
    if !curved {
        return trace(ray, start, farthest());
    }
    let level = max(length(ray.direction.xz), 1e-9);
    var hit = miss(0);
    var near = start;
    for (var stretch = stretch_at(start * level); hit.face == FACE_NONE && near < farthest(); stretch += 1) {
        let far = min(knot_distance(stretch + 1) / level, farthest());
        let steps = hit.steps;
        hit = trace(bent_ray(ray, stretch), near, far);
        hit.steps += steps;
        near = far;
    }
    return hit;
}
