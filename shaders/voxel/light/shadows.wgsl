// A ray to the sun from each pixel. Reads the visibility buffer and the tree, and writes `sunlight`: the part of the
// sun that gets through, tinted by any glass on the way.

#import "../seen.wgsl"
#import "paths.wgsl"

var sunlight: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn shadows(thread: Thread) {
    let pixel = place_of(thread);
    if in_picture(pixel) {
        let ray = seen_ray(pixel);
        textureStore(sunlight, pixel, vec4f(sun_reaching(ray, seen_at(pixel, ray)), 1));
    }
}
