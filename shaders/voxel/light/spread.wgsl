// Averages `samples` over the pixels around each that show about the same plane, and writes `ambient`. Its alpha of 1
// tells shading that there is such light.

#import "../seen.wgsl"

var samples: texture_2d<f32>;
var ambient: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    if !in_picture(id.xy) {
        return;
    }
    let own = textureLoad(visibility, id.xy, 0).x;
    // Far away a block of pixels covers several steps of a slope.
    let pixel_width = textureLoad(distance, id.xy, 0).x * 2 * given.inverse_projection[1].y / given.resolution.y;
    var sum = vec4f(0);
    for (var index = 0; index < 25 && face_of(own) != FACE_NONE; index++) {
        let offset = vec2i(index % 5, index / 5) - 2;
        let pixel = clamp(vec2i(id.xy) + offset, vec2i(0), vec2i(given.resolution) - 1);
        let other = textureLoad(visibility, pixel, 0).x;
        // The ends of five share one of the four places of the pattern.
        let share = select(vec2f(1), vec2f(0.5), abs(offset) == vec2i(2));
        if face_of(other) == face_of(own) && f32(planes_apart(own, other)) <= 6 * pixel_width {
            sum += textureLoad(samples, pixel, 0) * share.x * share.y;
        }
    }
    textureStore(ambient, id.xy, sum / max(sum.a, 1e-6));
}
