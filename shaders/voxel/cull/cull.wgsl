// Decides which chunks the eye may see, by the frustum and by a flood through the faces of rooms. Reads `rooms`, and
// writes each chunk's `hidden`.
//
// A line of sight only ever goes away from the eye along each axis, so the flood does too, in the order of Manhattan
// distance. Each room narrows the part of the picture that it is seen in. What is outside the rooms is seen only where
// the flood gets out of them.

#import "../mesh/ledger.wgsl"
#import "rooms.wgsl"
#import "sight_box.wgsl"

struct Tests {
    frustum: u32,
    portals: u32,
}

// A part of the picture, in 255ths: its first corner, inverted, and its last. So the greater of two on each side holds
// both, the lesser is what they share, and all zeros is none.
alias Gap = vec4u;

fn gap_of(box: SightBox) -> Gap {
    let outline = outline_of(box);
    return Gap(ceil(255 * vec4f(1 - outline.first, outline.last) + 0.01));
}

fn is_open(gap: Gap) -> bool {
    return all(gap.xy + gap.zw >= vec2u(255));
}

// The faces that sight may leave a room by, and where in the picture it is then, as four bytes.
struct Reached {
    exits: u32,
    gap: u32,
}

struct Flood {
    // Where it gets out of the rooms.
    way_out: array<atomic<u32>, 4>,
    rooms: array<Reached, ROOMS_ACROSS * ROOMS_ACROSS * ROOMS_ACROSS>,
}

const BYTES = vec4u(0, 8, 16, 24);

var<uniform> tests: Tests;
var<storage> rooms: array<Room>;
var<storage, read_write> flood: Flood;

fn flood_room(offset: vec3i) {
    let place = eye_room() + offset;
    var entries = 0u;
    var gap = Gap();
    for (var axis = 0u; axis < 3; axis++) {
        let outwards = axis + select(0, FACING_BACK, offset[axis] < 0);
        let nearer = flood.rooms[room_index(place - face_normal(outwards))];
        if offset[axis] != 0 && ((nearer.exits >> outwards) & 1) != 0 {
            entries |= 1u << ((outwards + FACING_BACK) % 6);
            gap = max(gap, (Gap(nearer.gap) >> BYTES) & Gap(255));
        }
    }
    let box = sight_box(place * ROOM_WIDTH, ROOM_WIDTH);
    if entries != 0 && is_in_frustum(box) {
        gap = min(gap, gap_of(box));
        let links = rooms[room_index(place)].links;
        var exits = 0u;
        for (var rest = select(0, entries, is_open(gap)); rest != 0; rest &= rest - 1) {
            for (var face = 0u; face < 6; face++) {
                exits |= u32(face != firstTrailingBit(rest) && (links & link_bit(face, firstTrailingBit(rest))) != 0) << face;
            }
        }
        flood.rooms[room_index(place)] = Reached(exits, select(0, dot(gap << BYTES, Gap(1)), is_open(gap)));
        let outer = dot(vec3u(offset == vec3i(ROOM_REACH)), vec3u(1, 2, 4)) | dot(vec3u(offset == vec3i(-ROOM_REACH)), vec3u(8, 16, 32));
        for (var side = 0; side < 4 && (exits & outer) != 0; side++) {
            atomicMax(&flood.way_out[side], gap[side]);
        }
    }
}

// One workgroup, so that each step can wait for the last.
@compute @workgroup_size(256)
fn spread(@builtin(local_invocation_index) thread: u32) {
    const SIDE = 2 * ROOM_REACH + 1;
    if thread == 0 {
        flood.rooms[room_index(eye_room())] = Reached(ALL_FACES, 0xffffffffu);
    }
    for (var step = 1; step <= 3 * ROOM_REACH; step++) {
        storageBarrier();
        for (var index = i32(thread); index < 2 * SIDE * SIDE; index += 256) {
            let across = vec2i(index % SIDE, index / SIDE % SIDE) - ROOM_REACH;
            let deep = step - abs(across.x) - abs(across.y);
            let is_behind = index >= SIDE * SIDE;
            if deep >= i32(is_behind) && deep <= ROOM_REACH {
                flood_room(vec3i(across, select(deep, -deep, is_behind)));
            }
        }
    }
}

fn is_reached(corner: vec3i, width: i32) -> bool {
    // Looking through more rooms than this would take longer than drawing the chunk.
    const MOST_ACROSS = 16;
    let low = (corner >> vec3u(ROOM_BITS)) - eye_room();
    let high = low + width / ROOM_WIDTH - 1;
    let first = max(low, vec3i(-ROOM_REACH));
    let span = max(min(high, vec3i(ROOM_REACH)) - first + 1, vec3i(0));
    let count = span.x * span.y * span.z;
    let way_out = Gap(atomicLoad(&flood.way_out[0]), atomicLoad(&flood.way_out[1]), atomicLoad(&flood.way_out[2]), atomicLoad(&flood.way_out[3]));
    var reached = (any(span != high - low + 1) && is_open(min(way_out, gap_of(sight_box(corner, width))))) || (count > 0 && width > MOST_ACROSS * ROOM_WIDTH);
    for (var index = 0; index < count && !reached; index++) {
        reached = flood.rooms[room_index(eye_room() + first + vec3i(index % span.x, index / span.x % span.y, index / (span.x * span.y)))].gap != 0;
    }
    return reached;
}

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0 {
        ledger.culled = ledger.frame;
    }
    if !is_drawable(id.x) {
        return;
    }
    let chunk = &chunks[id.x];
    let width = chunk_width(chunk.grain);
    // On a very small earth, sight bends within the rooms.
    let has_portals = tests.portals != 0 && !(curved && knot_distance(1) < f32(ROOMS_ACROSS * ROOM_WIDTH));
    if tests.frustum != 0 && !is_in_frustum(sight_box(chunk.corner, width)) {
        chunk.hidden = OUT_OF_VIEW;
    } else if has_portals && !is_reached(chunk.corner, width) {
        chunk.hidden = WALLED_OFF;
    } else if chunk.hidden != OCCLUDED {
        chunk.hidden = SHOWN;
    }
}
