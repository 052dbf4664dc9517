// The chunks that the raster path cuts the tree into, and their quads.
//
// A chunk is 32 x 32 x 32 cells, each a voxel that is 1 << grain wide. The grain is even, so a chunk is 2 x 2 x 2 nodes
// of the tree, its blocks, and those have 4 x 4 x 4 leaves. Where the tree has anything finer, in the chunk or in a
// block beside it, the chunk is split into 4 x 4 x 4 others.

#import "../trace/ray.wgsl"
#import "../tree/mask.wgsl"

const CHUNK_CELLS = 32i;

// Why a chunk is not drawn.
const SHOWN = 0u;
const OUT_OF_VIEW = 1u;
const WALLED_OFF = 2u;
const OCCLUDED = 3u;

struct Chunk {
    corner: vec3i,
    grain: u32,
    // The light that its brightest spot gives off, in all, and the first and the last cell of that, as `pack_cell` has them.
    lamp_power: vec3f,
    lamp_cells: u32,
    // `HAS_CLEAR` and the like.
    traits: u32,
    // If it is split: its block of slots, plus 1.
    children: u32,
    is_taken: u32,
    // The last frames in which it was part of the world, and in which it was to be drawn.
    seen: u32,
    used: u32,
    // Those that were to be drawn then.
    faces_used: u32,
    hidden: u32,
    // For each face the opaque quads, and then for each the clear ones.
    meshes: array<Mesh, 12>,
}

fn chunk_width(grain: u32) -> i32 {
    return CHUNK_CELLS << grain;
}

fn pack_cell(cell: vec3u) -> u32 {
    return cell.x | (cell.y << 5) | (cell.z << 10);
}

fn unpack_cell(bits: u32) -> vec3u {
    return (vec3u(bits) >> vec3u(0, 5, 10)) & vec3u(31);
}

// A set of a chunk's meshes has bit `face` for the opaque one, and this many on for the clear one.
const CLEAR_MESHES = 6u;
const ALL_FACES = 63u;

// A list of pages, front to back: the first in bits 0-19, and how many there are in bits 20-29.
alias Mesh = u32;

const NOT_MESHED: Mesh = 0;
const IS_MESHED = 1u << 30;
// The pool had too few pages. It holds those that it got, until they are taken back.
const IS_BROKEN = 1u << 31;

fn first_page(mesh: Mesh) -> u32 {
    return mesh & 0xfffff;
}

fn page_count(mesh: Mesh) -> u32 {
    return (mesh >> 20) & 1023;
}

const PAGE_QUADS = 32u;

// Faces that look one way, in a rectangle. The axes are those after the face's own in turn, and then that one.
struct Quad {
    cell: vec3u,
    size: vec2u,
}

// It has no material, which is looked up for each pixel. Seven of its 32 bits are spare.
fn pack_quad(quad: Quad) -> u32 {
    return pack_cell(quad.cell) | (pack_cell(vec3u(quad.size - 1, 0)) << 15);
}

fn unpack_quad(bits: u32) -> Quad {
    return Quad(unpack_cell(bits), unpack_cell(bits >> 15).xy + 1);
}

// From the axes of a face's quads to the world's.
fn from_face_axes(along: vec3i, face: u32) -> vec3i {
    return select(select(along, along.yzx, face % 3 == 1), along.zxy, face % 3 == 0);
}

// One page to draw.
struct Entry {
    page: u32,
    quads: u32,
    chunk: u32,
    face: u32,
}

fn pack_entry(entry: Entry) -> vec2u {
    return vec2u(entry.page | (entry.quads << 20), entry.chunk | (entry.face << 20));
}

fn unpack_entry(bits: vec2u) -> Entry {
    return Entry(bits.x & 0xfffff, bits.x >> 20, bits.y & 0xfffff, bits.y >> 20);
}

// An instance draws so many pages.
const INSTANCE_PAGES = 16u;
