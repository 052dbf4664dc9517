// Meshes one face of a chunk in a workgroup. Reads the tree and `requests`, and writes `quads` and the chunk's meshes.
//
// A voxel has a face against air, and against a clear material other than its own. Each thread takes a slice, as 32
// rows of bits, and merges its opaque or its clear faces greedily, whatever their materials.

#import "../tree/nodes.wgsl"
#import "ledger.wgsl"
#import "requests.wgsl"

var<storage, read_write> quads: array<u32>;

// Its masks are in the axes of the face's quads.
struct Leaf {
    occupied: Mask,
    clear: Mask,
}

// For the material of a leaf's clear cells, if they have more than one.
const SEVERAL = 0xffffffffu;

// The chunk's blocks and leaves, with one more layer on the side that the face looks to.
var<workgroup> blocks: array<Cube, 12>;
var<workgroup> leaves: array<Leaf, 9 * 64>;
var<workgroup> clear_materials: array<u32, 9 * 64>;
// The quads of each thread, and the pages for the opaque and the clear ones.
var<workgroup> quad_counts: array<u32, 64>;
var<workgroup> pages: array<Taken, 2>;
var<workgroup> request: u32;

struct Job {
    corner: vec3i,
    grain: u32,
    face: u32,
    // 1 if the layer from outside comes first.
    backwards: u32,
}

fn to_face_axes(mask: Mask, face: u32) -> Mask {
    return select(select(mask, swap_xy(swap_yz(mask)), face % 3 == 1), swap_yz(swap_xy(mask)), face % 3 == 0);
}

// `place` counts leaves, and its z starts outside the chunk for a face that looks backwards.
fn load_leaf(job: Job, place: vec3u) {
    let from_block = place + vec3u(0, 0, 3 * job.backwards);
    let block = blocks[dot(from_block / 4, vec3u(1, 2, 4))];
    let leaf = child_cube(block, 1, cell_index(vec3u(from_face_axes(vec3i(from_block % 4), job.face))));
    let occupied = occupied_cells(leaf.geometry);
    var clear = NO_CELLS;
    var clear_material = only_material(leaf.materials);
    if (traits_of_cells(leaf.materials) & HAS_CLEAR) != 0 {
        clear = occupied;
        var rank = 0u;
        for (var rest = occupied; !is_empty(rest) && materials_address(leaf.materials) != 0; rest = without_first_cell(rest)) {
            let material = only_material(child_materials(leaf.materials, rank));
            clear_material = select(clear_material, 0, rank == 0);
            if is_clear(materials[material]) {
                clear_material = select(SEVERAL, material, clear_material == 0 || clear_material == material);
            } else {
                clear &= ~only_cell(first_cell(rest));
            }
            rank++;
        }
    }
    let index = dot(place, vec3u(1, 8, 64));
    leaves[index] = Leaf(to_face_axes(occupied, job.face), to_face_axes(clear, job.face));
    clear_materials[index] = clear_material;
}

fn layer_of(mask: Mask, layer: u32) -> u32 {
    return bits_from(mask, 16 * (layer & 3)) & 0xffff;
}

// Of some clear cells of a leaf's layer that have a clear cell beyond them: those whose material that is not of.
fn against_others(job: Job, first: vec3u, cells: u32) -> u32 {
    var differing = 0u;
    for (var rest = cells; rest != 0; rest &= rest - 1) {
        let cell = from_face_axes(vec3i(first + cell_position(firstTrailingBit(rest))), job.face);
        var difference = 0u;
        for (var side = 0; side < 2; side++) {
            difference ^= material_of(job.corner + (cell + side * face_normal(job.face)) * (1 << job.grain));
        }
        differing |= select(0, rest & (0 - rest), difference != 0);
    }
    return differing;
}

var<private> rows: array<u32, 32>;

// Fills `rows` with the faces of a slice, and returns which of them have any.
fn find_faces(job: Job, slice: u32, of_clear: bool) -> u32 {
    let layer = slice + 4 * job.backwards;
    let beyond = layer + 1 - 2 * job.backwards;
    var filled = 0u;
    for (var v = 0u; v < 8; v++) {
        var four = vec4u(0);
        for (var u = 0u; u < 8; u++) {
            let own = u + 8 * v + 64 * (layer / 4);
            let next = u + 8 * v + 64 * (beyond / 4);
            let clear = layer_of(leaves[own].clear, layer);
            let air_beyond = ~layer_of(leaves[next].occupied, beyond);
            let clear_beyond = layer_of(leaves[next].clear, beyond);
            var faces = select(layer_of(leaves[own].occupied, layer) & ~clear & (air_beyond | clear_beyond), clear & air_beyond, of_clear);
            let both_clear = select(0, clear & clear_beyond, of_clear);
            if both_clear != 0 {
                if max(clear_materials[own], clear_materials[next]) == SEVERAL {
                    faces |= against_others(job, vec3u(4 * u, 4 * v, slice), both_clear);
                } else if clear_materials[own] != clear_materials[next] {
                    faces |= both_clear;
                }
            }
            four |= ((vec4u(faces) >> vec4u(0, 4, 8, 12)) & vec4u(15)) << vec4u(4 * u);
        }
        rows[4 * v] = four.x;
        rows[4 * v + 1] = four.y;
        rows[4 * v + 2] = four.z;
        rows[4 * v + 3] = four.w;
        filled |= dot(vec4u(four != vec4u(0)), vec4u(1, 2, 4, 8)) << (4 * v);
    }
    return filled;
}

// Takes the first run of a row, and as many rows after it as have all of that. Returns how many quads that makes, and
// writes them from number `first` on as far as `taken` has pages.
fn merge(filled: u32, slice: u32, first: u32, taken: Taken) -> u32 {
    var left = rows;
    var count = 0u;
    var waiting = filled;
    var row = 0u;
    var v = 0u;
    while (waiting | row) != 0 {
        if row == 0 {
            v = firstTrailingBit(waiting);
            waiting &= waiting - 1;
            row = left[v];
        }
        if row != 0 {
            let run = row & ~(row + (row & (0 - row)));
            row ^= run;
            var end = v + 1;
            for (; end < 32 && (left[end & 31] & run) == run; end++) {
                left[end] ^= run;
            }
            let number = first + count;
            if number < taken.count * PAGE_QUADS {
                let quad = Quad(vec3u(firstTrailingBit(run), v, slice), vec2u(countOneBits(run), end - v));
                quads[taken_item(PAGES, taken, number / PAGE_QUADS) * PAGE_QUADS + number % PAGE_QUADS] = pack_quad(quad);
            }
            count++;
        }
    }
    return count;
}

// Takes the pages for so many quads, and links them.
fn new_mesh(count: u32, half: u32) -> Mesh {
    if count == 0 {
        pages[half] = Taken();
        return IS_MESHED;
    }
    let wanted = (count + PAGE_QUADS - 1) / PAGE_QUADS;
    let got = take(PAGES, wanted);
    var next = 0u;
    for (var left = got.count; left > 0; left--) {
        let page = taken_item(PAGES, got, left - 1);
        ledger.pages[page].next = next;
        ledger.pages[page].quads = min(count - (left - 1) * PAGE_QUADS, PAGE_QUADS);
        next = page;
    }
    pages[half] = got;
    tally(QUADS_MADE, count);
    return next | (got.count << 20) | IS_MESHED | select(0, IS_BROKEN, got.count < wanted);
}

@compute @workgroup_size(64)
fn build(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let face = group.x;
    if thread == 0 {
        let number = group.y + REQUESTS_A_LAYER * group.z;
        request = select(0, requests.items[number], number < atomicLoad(&requests.count));
    }
    let asked = workgroupUniformLoad(&request);
    if ((asked >> (24 + face)) & 1) == 0 {
        return;
    }
    let index = asked & 0xffffff;
    let job = Job(chunks[index].corner, chunks[index].grain, face, face / FACING_BACK);
    if thread < 12 {
        let block = from_face_axes(vec3i(vec3u(thread & 1, (thread >> 1) & 1, thread >> 2)) - vec3i(0, 0, i32(job.backwards)), face);
        blocks[thread] = node_at(job.corner + block * (16 << job.grain), job.grain / 2 + 1);
    }
    workgroupBarrier();
    for (var layer = 0u; layer < 9; layer++) {
        load_leaf(job, vec3u(thread & 7, thread >> 3, layer));
    }
    workgroupBarrier();

    // The first threads of each half have the slices that are nearest to an eye that sees the face.
    let half = thread / 32;
    let slice = select(31 - thread % 32, thread % 32, job.backwards == 1);
    var filled = 0u;
    if half == 0 || (chunks[index].traits & HAS_CLEAR) != 0 {
        filled = find_faces(job, slice, half == 1);
    }
    let count = merge(filled, slice, 0, Taken());
    quad_counts[thread] = count;
    workgroupBarrier();
    var first = 0u;
    for (var other = 32 * half; other < thread; other++) {
        first += quad_counts[other];
    }
    if thread % 32 == 31 {
        chunks[index].meshes[CLEAR_MESHES * half + face] = new_mesh(first + count, half);
    }
    workgroupBarrier();
    merge(filled, slice, first, pages[half]);
}
