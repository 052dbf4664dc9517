// `sum` reads `samples` and adds them into `total`. `brighten` reads `sky` and draws it, scaled by `gain`.

var<storage> samples: array<u32>;
var<storage, read_write> total: atomic<u32>;
var<uniform> gain: f32;
var sky: texture_2d<f32>;

@compute @workgroup_size(64)
fn sum(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&samples) {
        atomicAdd(&total, samples[id.x]);
    }
}

@fragment
fn brighten(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(sky, vec2u(pixel.xy), 0).rgb * gain, 1);
}
