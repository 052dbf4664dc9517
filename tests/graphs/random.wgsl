// The passes of random graphs. Each reads `words` or `texels`, scrambles what it finds, and writes every
// `stride`th element of `out_words`, of `out_texels` or of its target.

struct Mix { stride: u32, salt: u32, knob: u32 }
var<uniform> mix: Mix;
var<storage> words: array<u32>;
var texels: texture_2d<u32>;
var<storage, read_write> out_words: array<u32>;
var out_texels: texture_storage_2d<r32uint, write>;

fn scramble(found: u32, index: u32) -> u32 {
    return found * 31 + index + mix.salt * 7 + mix.knob * 1000;
}

fn from_words(index: u32) -> u32 {
    return scramble(words[(index + mix.salt) % arrayLength(&words)], index);
}

fn from_texels(index: u32) -> u32 {
    let level = mix.salt % textureNumLevels(texels);
    let side = textureDimensions(texels, level).x;
    let at = (index + mix.salt) % (side * side);
    return scramble(textureLoad(texels, vec2u(at % side, at / side), level).x, index);
}

fn store_word(index: u32, value: u32) {
    if index % mix.stride == 0 {
        out_words[index] = value;
    }
}

fn store_texel(texel: vec2u, index: u32, value: u32) {
    if index % mix.stride == 0 {
        textureStore(out_texels, texel, vec4u(value));
    }
}

@compute @workgroup_size(1)
fn words_to_words(@builtin(global_invocation_id) id: vec3u) {
    store_word(id.x, from_words(id.x));
}

@compute @workgroup_size(1)
fn texels_to_words(@builtin(global_invocation_id) id: vec3u) {
    store_word(id.x, from_texels(id.x));
}

@compute @workgroup_size(1)
fn in_place(@builtin(global_invocation_id) id: vec3u) {
    store_word(id.x, scramble(out_words[id.x], id.x));
}

@compute @workgroup_size(1)
fn words_to_texels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let index = id.y * size.x + id.x;
    store_texel(id.xy, index, from_words(index));
}

@compute @workgroup_size(1)
fn texels_to_texels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let index = id.y * size.x + id.x;
    store_texel(id.xy, index, from_texels(index));
}

var<uniform> resolution: vec2u;

fn index_of(pixel: vec4f) -> u32 {
    return u32(pixel.y) * resolution.x + u32(pixel.x);
}

@fragment
fn words_to_target(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    return from_words(index_of(pixel));
}

@fragment
fn texels_to_target(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    return from_texels(index_of(pixel));
}

@fragment
fn words_to_some(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    if index_of(pixel) % mix.stride != 0 {
        discard;
    }
    return from_words(index_of(pixel));
}

@fragment
fn texels_to_some(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    if index_of(pixel) % mix.stride != 0 {
        discard;
    }
    return from_texels(index_of(pixel));
}
