// Reads the visibility buffer: `visibility` and `distance`.

#import "camera.wgsl"
#import "trace/curve.wgsl"
#import "visibility.wgsl"

var visibility: texture_2d<u32>;
var distance: texture_2d<f32>;

// A pixel's ray as it runs through the tree where it ends.
fn seen_ray(pixel: vec2u) -> Ray {
    let ray = pixel_ray(pixel);
    return bent_ray(ray, stretch_at(textureLoad(distance, pixel, 0).x * length(ray.direction.xz)));
}

// What the first cast found along that ray.
fn seen_at(pixel: vec2u, ray: Ray) -> Hit {
    return unpack_hit(ray, textureLoad(visibility, pixel, 0).x, textureLoad(distance, pixel, 0).x);
}
