// For each pixel, a stack of the places at which its ray goes into or out of a clear voxel, in any order.

#import "../given.wgsl"

// Where a pixel's count is in `stacks`. That goes on past the stack's room, and the layers follow it.
fn stack_of(pixel: vec2u) -> u32 {
    return (pixel.x + given.width * pixel.y) * (1 + given.layers);
}

// The distance with the face's axis in its last two bits. They compare as the distances do.
fn pack_layer(distance: f32, axis: u32) -> u32 {
    return (bitcast<u32>(distance) & ~3u) | axis;
}

fn layer_distance(layer: u32) -> f32 {
    return bitcast<f32>(layer & ~3u);
}
