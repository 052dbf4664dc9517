// Finds which faces of each room are joined through it. Reads the tree, and writes the `rooms` that have scrolled in or
// changed. It fills leaves of 4 x 4 x 4 voxels, and takes each as open unless it is all opaque.

#import "../tree/changed.wgsl"
#import "../tree/nodes.wgsl"
#import "rooms.wgsl"

var<storage, read_write> rooms: array<Room>;

// A room's leaves: a layer of 8 x 8 bits for each z, with x fastest.
alias Layers = array<vec2u, 8>;

const ALL_LINKS = 0x7fffu;

fn open_leaves(block: Cube) -> Mask {
    if block.geometry == EMPTY || (traits_two_down(block.materials) & HAS_CLEAR) != 0 {
        return ALL_CELLS;
    }
    return ~solid_cells(block.geometry);
}

// Four rows of four bits, as four rows of eight.
fn spread_rows(bits: u32) -> u32 {
    return (bits & 15) | ((bits & 0xf0) << 4) | ((bits & 0xf00) << 8) | ((bits & 0xf000) << 12);
}

// The leaves of layer z that lie on a face.
fn on_face(face: u32, z: u32) -> vec2u {
    let along_x = vec2u(select(0x01010101u, 0x80808080u, face == 0));
    let along_y = select(vec2u(0xff, 0), vec2u(0, 0xff000000u), face == 1);
    let along_z = select(NO_CELLS, ALL_CELLS, z == select(0u, 7u, face == 2));
    return select(select(along_z, along_y, face % 3 == 1), along_x, face % 3 == 0);
}

fn grown_in_layer(layer: vec2u) -> vec2u {
    let sideways = ((layer << vec2u(1)) & vec2u(0xfefefefeu)) | ((layer >> vec2u(1)) & vec2u(0x7f7f7f7fu));
    return layer | sideways | (layer << vec2u(8)) | (layer >> vec2u(8)) | vec2u(layer.y << 24, layer.x >> 24);
}

fn links_of(corner: vec3i) -> u32 {
    var open = Layers();
    var everywhere = ALL_CELLS;
    var anywhere = NO_CELLS;
    for (var index = 0u; index < 8; index++) {
        let block = (vec3u(index) >> vec3u(0, 1, 2)) & vec3u(1);
        let leaves = open_leaves(node_at(corner + 16 * vec3i(block), 1));
        everywhere &= leaves;
        anywhere |= leaves;
        for (var z = 0u; z < 4; z++) {
            open[4 * block.z + z] |= select(vec2u(1, 0), vec2u(0, 1), block.y == 1) * (spread_rows(bits_from(leaves, 16 * z)) << (4 * block.x));
        }
    }
    if is_empty(anywhere) || is_empty(~everywhere) {
        return select(ALL_LINKS, 0, is_empty(anywhere));
    }
    var links = 0u;
    for (var face = 0u; face < 5; face++) {
        var reached = Layers();
        for (var grows = true; grows;) {
            grows = false;
            for (var z = 0u; z < 8; z++) {
                let more = open[z] & (grown_in_layer(reached[z]) | reached[max(z, 1) - 1] | reached[min(z + 1, 7)] | on_face(face, z));
                grows |= any(more != reached[z]);
                reached[z] = more;
            }
        }
        for (var pair = 8 * (face + 1); pair < 48; pair++) {
            links |= select(link_bit(face, pair / 8), 0, is_empty(reached[pair % 8] & on_face(pair / 8, pair % 8)));
        }
    }
    return links;
}

@compute @workgroup_size(64)
fn connect(@builtin(global_invocation_id) id: vec3u) {
    let first = eye_room() - ROOM_REACH;
    let place = first + ((vec3i(vec3u(id.x) >> vec3u(0, 5, 10)) - first) & vec3i(ROOMS_ACROSS - 1));
    let corner = place * ROOM_WIDTH;
    var room = rooms[id.x];
    let is_new = room.links == 0 || any(room.place != place);
    if is_new || room.changes_seen != changes.shown {
        if is_new || has_changed(room.changes_seen, corner, corner + ROOM_WIDTH) {
            room.links = links_of(corner) | IS_KNOWN;
        }
        rooms[id.x] = Room(place, room.links, changes.shown);
    }
}
