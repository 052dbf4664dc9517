// Finding texels, also in a texture of another size than the one being written.

// The texel at `point`, or the nearest one at the edge.
fn load_clamped(picture: texture_2d<f32>, point: vec2i) -> vec4f {
    return textureLoad(picture, clamp(point, vec2i(0), vec2i(textureDimensions(picture)) - 1), 0);
}

fn uv_of(texel: vec2u, size: vec2u) -> vec2f {
    return (vec2f(texel) + 0.5) / vec2f(size);
}

// The texel of `picture` under the centre of `texel`, which is in a texture of `size`.
fn texel_under(picture: texture_2d<f32>, texel: vec2u, size: vec2u) -> vec2i {
    return vec2i((2 * texel + 1) * textureDimensions(picture) / (2 * size));
}

struct Footprint {
    first: vec2u,
    // One past the last.
    end: vec2u,
}

// All texels of `picture` that `texel` overlaps. Halving an odd side gives three, not two.
fn footprint(picture: texture_2d<f32>, texel: vec2u, size: vec2u) -> Footprint {
    let finer = textureDimensions(picture);
    return Footprint(texel * finer / size, ((texel + 1) * finer + size - 1) / size);
}
