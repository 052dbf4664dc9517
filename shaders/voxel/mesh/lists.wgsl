// Turns the meshes that are `chosen` for some views into lists of pages, with the arguments to draw them by. Each view
// has a list of opaque pages and then one of clear pages. On the way it asks for the meshes that are not there.

#import "ledger.wgsl"
#import "requests.wgsl"

struct Params {
    views: u32,
    // `MISSING_SEEN` or `MISSING_SHADOWS`.
    whose: u32,
}

var<uniform> params: Params;
// For each chunk, for each view, a set of its meshes.
var<storage> chosen: array<u32>;
var<storage, read_write> groups: array<atomic<u32>, 3>;
// For each list: how many pages it has, and then where the next goes.
var<storage, read_write> counts: array<atomic<u32>>;
// For each list: where it starts in `entries`, and its length.
var<storage, read_write> ranges: array<vec2u>;
var<storage, read_write> draws: array<array<u32, 5>>;
var<storage, read_write> entries: array<vec2u>;

// Writes `requests` and `groups`.
@compute @workgroup_size(64)
fn ask(@builtin(global_invocation_id) id: vec3u) {
    var meshes = 0u;
    for (var view = 0u; view < params.views && is_drawable(id.x); view++) {
        meshes |= chosen[id.x * params.views + view];
    }
    // With chunks missing, rays stand in whatever is meshed.
    if meshes == 0 || is_missing(MISSING_CHUNKS) {
        return;
    }
    var faces = (meshes | (meshes >> CLEAR_MESHES)) & ALL_FACES;
    chunks[id.x].faces_used = faces | select(0, chunks[id.x].faces_used, chunks[id.x].used == ledger.frame);
    chunks[id.x].used = ledger.frame;
    for (var face = 0u; face < 6; face++) {
        faces &= ~(u32(chunks[id.x].meshes[face] != NOT_MESHED) << face);
    }
    if faces != 0 {
        let number = atomicAdd(&requests.count, 1);
        requests.items[number] = id.x | (faces << 24);
        atomicMax(&groups[1], min(number + 1, REQUESTS_A_LAYER));
        atomicMax(&groups[2], number / REQUESTS_A_LAYER + 1);
        tally(CHUNKS_REMESHED, 1);
        tally(FACES_REMESHED, countOneBits(faces));
    }
}

// The meshes of a chunk that go in a list, as faces.
fn faces_in(index: u32, list: u32) -> u32 {
    return (chosen[index * params.views + list / 2] >> (CLEAR_MESHES * (list & 1))) & ALL_FACES;
}

fn mesh_in(index: u32, list: u32, faces: u32) -> Mesh {
    return chunks[index].meshes[CLEAR_MESHES * (list & 1) + firstTrailingBit(faces)];
}

@compute @workgroup_size(64)
fn count(@builtin(global_invocation_id) id: vec3u) {
    for (var list = 0u; list < 2 * params.views && is_drawable(id.x) && chunks[id.x].used == ledger.frame; list++) {
        for (var faces = faces_in(id.x, list); faces != 0; faces &= faces - 1) {
            let mesh = mesh_in(id.x, list, faces);
            if (mesh & (IS_MESHED | IS_BROKEN)) != IS_MESHED {
                note_missing(params.whose);
            } else if page_count(mesh) > 0 {
                atomicAdd(&counts[list], page_count(mesh));
            }
        }
    }
}

// Where anything is missing nothing is drawn, since rays will do it all.
@compute @workgroup_size(1)
fn place() {
    var total = 0u;
    for (var list = 0u; list < 2 * params.views; list++) {
        total += atomicLoad(&counts[list]);
    }
    if total > arrayLength(&entries) {
        note_missing(params.whose);
    }
    var start = 0u;
    for (var list = 0u; list < 2 * params.views; list++) {
        let length = select(atomicExchange(&counts[list], start), 0, is_missing(params.whose));
        ranges[list] = vec2u(start, length);
        draws[list] = array(6 * PAGE_QUADS * INSTANCE_PAGES, (length + INSTANCE_PAGES - 1) / INSTANCE_PAGES, 0, 0, 0);
        start += length;
    }
}

@compute @workgroup_size(64)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    if !is_drawable(id.x) || chunks[id.x].used != ledger.frame || is_missing(params.whose) {
        return;
    }
    var quads = 0u;
    for (var list = 0u; list < 2 * params.views; list++) {
        for (var faces = faces_in(id.x, list); faces != 0; faces &= faces - 1) {
            let mesh = mesh_in(id.x, list, faces);
            let start = atomicAdd(&counts[list], page_count(mesh));
            var page = first_page(mesh);
            for (var index = 0u; index < page_count(mesh); index++) {
                entries[start + index] = pack_entry(Entry(page, ledger.pages[page].quads, id.x, firstTrailingBit(faces)));
                quads += ledger.pages[page].quads;
                page = ledger.pages[page].next;
            }
        }
    }
    tally(select(QUADS_IN_SHADOW_MAPS, QUADS_SEEN, params.whose == MISSING_SEEN), quads);
}
