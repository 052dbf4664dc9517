// A ray to the sun from each pixel. Reads the visibility buffer and the tree, and writes `sunlight`: the part of the
// sun that gets through, tinted by any glass on the way.

#import "../seen.wgsl"
#import "paths.wgsl"

var sunlight: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn shadows(@builtin(global_invocation_id) id: vec3u) {
    if in_picture(id.xy) {
        let ray = pixel_ray(id.xy);
        textureStore(sunlight, id.xy, vec4f(sun_reaching(ray, seen_at(id.xy, ray)), 1));
    }
}
