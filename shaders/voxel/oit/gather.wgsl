// Draws both sides of the clear faces that are before the opaque ones, and pushes each on its pixel's stack.

#import "../raster/faces.wgsl"
#import "stack.wgsl"

var distance: texture_2d<f32>;
var<storage, read_write> stacks: array<atomic<u32>>;

@fragment
fn push_layer(fragment: Fragment) {
    let hit = hit_at(fragment);
    let pixel = vec2u(fragment.position.xy);
    let opaque = textureLoad(distance, pixel, 0).x;
    if hit.face != FACE_NONE && (opaque == 0 || hit.distance < opaque) {
        let count = atomicAdd(&stacks[stack_of(pixel)], 1);
        if count < given.layers {
            atomicStore(&stacks[stack_of(pixel) + 1 + count], pack_layer(hit.distance, hit.face % 3));
        }
    }
}
