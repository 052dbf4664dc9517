// Bits that look random, and are the same on every adapter.

const HASH_STEPS = vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);

// Each `stream` is unlike the others.
fn hash_cell(cell: vec3i, stream: u32) -> u32 {
    let bits = dot(vec3u(cell), HASH_STEPS) + stream * 0x9e3779b1u;
    let once = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    let twice = (once ^ (once >> 13)) * 0x297a2d39u;
    return twice ^ (twice >> 15);
}
