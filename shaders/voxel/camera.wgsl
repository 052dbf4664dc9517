// The rays of the picture.

#import "trace/ray.wgsl"

struct Camera {
    inverse_view: mat3x3f,
    inverse_projection: mat4x4f,
    eye_cell: vec3i,
    eye_fraction: vec3f,
    // The size of the picture in pixels.
    resolution: vec2f,
}

var<uniform> camera: Camera;

// The way to a point of the picture, given in pixels, that goes one unit ahead.
fn towards(point: vec2f) -> vec3f {
    let slopes = vec2f(camera.inverse_projection[0].x, -camera.inverse_projection[1].y);
    return camera.inverse_view * vec3f((2 * point / camera.resolution - 1) * slopes, -1);
}

fn pixel_ray(pixel: vec2u) -> Ray {
    return Ray(camera.eye_cell, camera.eye_fraction, normalize(towards(vec2f(pixel) + 0.5)));
}

fn in_picture(pixel: vec2u) -> bool {
    return all(vec2f(pixel) < camera.resolution);
}
