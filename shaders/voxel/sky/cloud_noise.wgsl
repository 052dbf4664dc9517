// Writes `cloud_noise`: octaves of gradient noise around 0.5 that repeat at the texture's edges.

#import "../hash.wgsl"

var cloud_noise: texture_storage_2d<rgba16float, write>;

fn slope_at(cell: vec2u, cells: u32, offset: vec2f) -> f32 {
    return dot(unpack2x16snorm(hash_cell(vec3i(vec3u(cell % cells, cells)), 0)), offset);
}

fn noise(uv: vec2f, cells: u32) -> f32 {
    let point = fract(uv) * f32(cells);
    let cell = vec2u(point);
    let within = fract(point);
    let eased = within * within * (3 - 2 * within);
    let near = mix(slope_at(cell, cells, within), slope_at(cell + vec2u(1, 0), cells, within - vec2f(1, 0)), eased.x);
    let far = mix(slope_at(cell + vec2u(0, 1), cells, within - vec2f(0, 1)), slope_at(cell + 1, cells, within - 1), eased.x);
    return mix(near, far, eased.y);
}

@compute @workgroup_size(8, 8)
fn make_clouds(@builtin(global_invocation_id) id: vec3u) {
    var uv = vec2f(id.xy) / vec2f(textureDimensions(cloud_noise));
    var sum = 0.5;
    var strength = 0.42;
    for (var cells = 6u; cells < 256; cells *= 2) {
        let octave = noise(uv, cells);
        // Each octave drags the finer ones along, which draws the shapes out into wisps.
        uv += vec2f(0.5, 0.2) * octave / f32(cells);
        sum += strength * octave;
        strength *= 0.6;
    }
    textureStore(cloud_noise, id.xy, vec4f(sum));
}
