// How the voxel tree is stored. Saving this file resets the tree, and the host sends the world again.
//
// A node has 4 x 4 x 4 cells. Those of a node of level 0 are voxels, and those of level n are 4^n voxels wide.
// Occupancy and materials are two trees of one shape, so that equal shapes are shared whatever their colours.
// Both are records of words in one pool, and a record never changes once it is written.

#import "symmetry.wgsl"

// Geometry: 26 bits of address over 6 of transform, which maps the cells of the viewer to those of the record.
//
//   level 0   occupied (2 words)
//   above     occupied (2 words), mixed (2 words), a reference for each cell of `mixed`
//
// A cell that is occupied and not mixed is solid: one large voxel, with no record under it. A branch that has no solid
// cell stands at an odd address, and its one mask is both.
alias Geometry = u32;

const EMPTY: Geometry = 0;
const SOLID: Geometry = 1;
const LEAF_WORDS = 2u;

// Where a branch's `mixed` is, and its references after it.
fn mixed_address(address: u32) -> u32 {
    return address + 2 * (~address & 1);
}

fn geometry_at(address: u32, transform: Transform) -> Geometry {
    return (address << 6) | transform;
}

// 0 for `EMPTY` and `SOLID`.
fn geometry_address(geometry: Geometry) -> u32 {
    return geometry >> 6;
}

fn geometry_transform(geometry: Geometry) -> Transform {
    return geometry & 63;
}

// Materials: one material for all that is below, or the address of a record. The lowest bit says which.
//
// A record is a stream of bits, and is never turned or mirrored: a header, a palette of these references, and an
// index into that for each occupied cell.
alias Materials = u32;

fn all_of(material: u32) -> Materials {
    return material << 1;
}

fn materials_at(address: u32) -> Materials {
    return (address << 1) | 1;
}

// 0 if it is one material.
fn materials_address(materials: Materials) -> u32 {
    return select(0, materials >> 1, (materials & 1) != 0);
}

// For a reference that has no address.
fn only_material(materials: Materials) -> u32 {
    return materials >> 1;
}

struct Palette {
    entries: u32,
    cells: u32,
    entry_bits: u32,
}

const PALETTE_HEADER_BITS = 17u;

fn pack_palette(palette: Palette) -> u32 {
    return (palette.entries - 1) | ((palette.cells - 1) << 6) | (palette.entry_bits << 12);
}

fn unpack_palette(header: u32) -> Palette {
    return Palette((header & 63) + 1, ((header >> 6) & 63) + 1, (header >> 12) & 31);
}

fn bits_for(largest: u32) -> u32 {
    return 32 - countLeadingZeros(largest);
}

// Where an entry starts, in bits. The indices start where one more would.
fn entry_offset(palette: Palette, entry: u32) -> u32 {
    return PALETTE_HEADER_BITS + entry * palette.entry_bits;
}

fn index_offset(palette: Palette, rank: u32) -> u32 {
    return entry_offset(palette, palette.entries) + rank * bits_for(palette.entries - 1);
}

fn palette_words(palette: Palette) -> u32 {
    return (index_offset(palette, palette.cells) + 31) / 32;
}

// `count` bits, at most 31, from the word that has bit `offset` and the one after it.
fn bits_across(words: vec2u, offset: u32, count: u32) -> u32 {
    let start = offset & 31;
    return ((words.x >> start) | ((words.y << 1) << (31 - start))) & ((1u << count) - 1);
}

// A cube of the world. An empty one has materials 0.
struct Cube {
    geometry: Geometry,
    materials: Materials,
}

// The top of the tree is flat: a grid of cubes that wraps around, so that it scrolls without moving any.
const GRID = 32u;

struct Window {
    // The least corner of the space that the grid holds.
    corner: vec3i,
    // The levels of nodes under each cube of the grid.
    levels: u32,
    // A box around all that was ever placed, from `low` up to but not including `high`.
    low: vec3i,
    high: vec3i,
}

struct Roots {
    window: Window,
    cubes: array<Cube>,
}

// `position` counts cubes of the grid.
fn root_index(position: vec3i) -> u32 {
    let wrapped = vec3u(position) & vec3u(GRID - 1);
    return wrapped.x + GRID * (wrapped.y + GRID * wrapped.z);
}

// Rays never read what stands before a record's address: a link, and before that for geometry above level 0 the set
// of transforms that leave it as it is, in two words. A link is the next record of its hash bucket, under this
// record's own kind: its level, whether it is of materials, and whether it is a branch with one mask.
alias Kind = u32;

const KIND_LEVEL: Kind = 15;
const OF_MATERIALS: Kind = 16;
const WITHOUT_SOLIDS: Kind = 32;

fn pack_link(kind: Kind, next: u32) -> u32 {
    return (kind << 26) | next;
}

fn link_kind(link: u32) -> Kind {
    return link >> 26;
}

fn link_next(link: u32) -> u32 {
    return link & 0x3ffffff;
}

fn is_branch(kind: Kind) -> bool {
    return kind > 0 && (kind & OF_MATERIALS) == 0;
}

fn words_before(kind: Kind) -> u32 {
    return select(1u, 3u, is_branch(kind));
}
