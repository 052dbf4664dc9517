// The grid that portals are in: cubes of 32 voxels around the eye, which wrap around.

#import "../camera.wgsl"

const ROOM_BITS = 5u;
const ROOM_WIDTH = 1i << ROOM_BITS;
const ROOMS_ACROSS = 32i;
// How many there are to each side of the eye's own.
const ROOM_REACH = 15i;

struct Room {
    place: vec3i,
    // A bit for each of the 15 pairs of faces between which sight may pass, and `IS_KNOWN`.
    links: u32,
    // The tree's changes up to this one are in it.
    changes_seen: u32,
}

const IS_KNOWN = 1u << 15;

// Two different faces.
fn link_bit(a: u32, b: u32) -> u32 {
    return 1u << (max(a, b) * (max(a, b) - 1) / 2 + min(a, b));
}

fn eye_room() -> vec3i {
    return given.eye_cell >> vec3u(ROOM_BITS);
}

fn room_index(place: vec3i) -> i32 {
    return dot(place & vec3i(ROOMS_ACROSS - 1), vec3i(1, ROOMS_ACROSS, ROOMS_ACROSS * ROOMS_ACROSS));
}
