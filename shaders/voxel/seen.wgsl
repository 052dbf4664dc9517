// Reads the visibility buffer: `visibility` and `distance`.

#import "camera.wgsl"
#import "visibility.wgsl"

var visibility: texture_2d<u32>;
var distance: texture_2d<f32>;

// What the first cast found along a pixel's ray.
fn seen_at(pixel: vec2u, ray: Ray) -> Hit {
    return unpack_hit(ray, textureLoad(visibility, pixel, 0).x, textureLoad(distance, pixel, 0).x);
}
