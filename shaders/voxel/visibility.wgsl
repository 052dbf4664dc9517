// The visibility buffer, which any first cast writes and all that follows reads. It is two textures:
//
//   distance     from the eye to the first voxel through the pixel's centre, and 0 for sky
//   visibility   bits 0-14: the low five bits of that voxel's x, y and z; 15-17: the face; 18-31: the cast's steps
//
// The distance puts the voxel within one of its place, and the low bits make that exact.

#import "trace/ray.wgsl"

const MAX_STEPS_SHOWN = 0x3fffu;

fn pack_visibility(hit: Hit) -> u32 {
    let low_bits = vec3u(hit.voxel & vec3i(31)) << vec3u(0, 5, 10);
    return low_bits.x | low_bits.y | low_bits.z | (hit.face << 15) | (min(hit.steps, MAX_STEPS_SHOWN) << 18);
}

// An eye inside a voxel sees it at a distance just above that of the sky.
fn pack_distance(hit: Hit) -> f32 {
    return select(max(hit.distance, 1e-6), 0, hit.face == FACE_NONE);
}

fn face_of(visibility: u32) -> u32 {
    return (visibility >> 15) & 7;
}

// How far apart two faces that look the same way are, up to 16.
fn planes_apart(a: u32, b: u32) -> u32 {
    let shift = 5 * (face_of(a) % 3);
    let apart = ((a >> shift) - (b >> shift)) & 31;
    return min(apart, 32 - apart);
}

fn unpack_hit(ray: Ray, visibility: u32, distance: f32) -> Hit {
    let near = ray.cell + vec3i(floor(ray.fraction + ray.direction * distance));
    let low_bits = vec3i(vec3u(visibility) >> vec3u(0, 5, 10));
    let voxel = near + ((low_bits - near + 16) & vec3i(31)) - 16;
    // Going by the distance, a cast that is switched off leaves sky.
    return Hit(voxel, select(face_of(visibility), FACE_NONE, distance == 0), distance, visibility >> 18);
}
