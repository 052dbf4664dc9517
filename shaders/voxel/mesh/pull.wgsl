// For vertex shaders: the quad of a vertex, from a list of pages. They are drawn with `quad_indices`.

#import "../given.wgsl"
#import "chunk.wgsl"

var<storage> ranges: array<vec2u>;
var<storage> entries: array<vec2u>;
var<storage> chunks: array<Chunk>;
var<storage> quads: array<u32>;

// A face in the world.
struct Patch {
    // The voxels that it is of, from `low` up to but not including `high`.
    low: vec3i,
    high: vec3i,
    face: u32,
    chunk: u32,
    // False past the end of a page or of the list.
    is_there: bool,
}

fn patch_in(chunk: u32, face: u32, quad: Quad) -> Patch {
    let low = chunks[chunk].corner + (from_face_axes(vec3i(quad.cell), face) << vec3u(chunks[chunk].grain));
    let size = from_face_axes(vec3i(vec3u(quad.size, 1)), face) << vec3u(chunks[chunk].grain);
    return Patch(low, low + size, face, chunk, true);
}

fn patch_of(vertex: u32, instance: u32) -> Patch {
    let number = instance * INSTANCE_PAGES + vertex / (4 * PAGE_QUADS);
    let entry = unpack_entry(entries[ranges[given.list].x + number]);
    let quad = vertex / 4 % PAGE_QUADS;
    var found = patch_in(entry.chunk, entry.face, unpack_quad(quads[entry.page * PAGE_QUADS + quad]));
    found.is_there = number < ranges[given.list].y && quad < entry.quads;
    return found;
}

// Which way each axis goes from a face's middle to one of its corners, which run anticlockwise as seen from outside.
fn corner_of(face: u32, corner: u32) -> vec3i {
    let round = vec2i(i32((corner ^ (corner >> 1)) & 1), i32((corner >> 1) & 1)) * 2 - 1;
    return from_face_axes(select(vec3i(round, 1), vec3i(round.yx, -1), face >= FACING_BACK), face);
}

// Outside the picture, for all of a quad's vertices.
const NOWHERE = vec4f(2, 2, 2, 1);
