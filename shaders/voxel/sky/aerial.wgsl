// Aerial perspective. Reads `hdr`, `distance` and the tables of the view, and writes the picture to `veiled` as it
// looks through the air.

#import "../camera.wgsl"
#import "veil.wgsl"

var hdr: texture_2d<f32>;
var distance: texture_2d<f32>;
var veiled: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn aerial(@builtin(global_invocation_id) id: vec3u) {
    if in_picture(id.xy) {
        let between = air_along(pixel_ray(id.xy).direction, textureLoad(distance, id.xy, 0).x);
        textureStore(veiled, id.xy, vec4f(textureLoad(hdr, id.xy, 0).rgb * between.clearness + between.light, 1));
    }
}
