// Between clip space, which has y up, and uv, which runs from (0, 0) at the top left to (1, 1).

fn ndc_of(uv: vec2f) -> vec2f {
    return (uv - 0.5) * vec2f(2, -2);
}

fn uv_of_clip(clip: vec4f) -> vec2f {
    return clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5;
}

// Shifts a vertex so that each pixel samples the scene `jitter` pixels to the right of and below its centre.
fn jittered(clip: vec4f, jitter: vec2f, resolution: vec2f) -> vec4f {
    return vec4f(clip.xy - jitter / resolution * vec2f(2, -2) * clip.w, clip.zw);
}
