// For each pixel, a stack of the places at which its ray goes into or out of a clear voxel, in any order.

struct Stacks {
    // How many each has room for.
    layers: u32,
    width: u32,
}

var<uniform> stacks: Stacks;

// A pixel's count, which goes on past its room, is in `layer_counts` at this place.
fn pixel_index(pixel: vec2u) -> u32 {
    return pixel.x + stacks.width * pixel.y;
}

// The distance with the face's axis in its last two bits. They compare as the distances do.
fn pack_layer(distance: f32, axis: u32) -> u32 {
    return (bitcast<u32>(distance) & ~3u) | axis;
}

fn layer_distance(layer: u32) -> f32 {
    return bitcast<f32>(layer & ~3u);
}
