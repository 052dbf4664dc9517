// A set of the 64 cells of a node. Cell x + 4 y + 16 z is that bit, counted through `.x` and on through `.y`.

alias Mask = vec2u;

const NO_CELLS = Mask(0);
const ALL_CELLS = Mask(0xffffffffu);

fn cell_index(position: vec3u) -> u32 {
    return position.x | (position.y << 2) | (position.z << 4);
}

fn cell_position(cell: u32) -> vec3u {
    return (vec3u(cell) >> vec3u(0, 2, 4)) & vec3u(3);
}

// The word that has `cell`, shifted so that the cell is bit 0.
fn bits_from(mask: Mask, cell: u32) -> u32 {
    return select(mask.x, mask.y, cell >= 32) >> (cell & 31);
}

fn has_cell(mask: Mask, cell: u32) -> bool {
    return (bits_from(mask, cell) & 1) != 0;
}

fn only_cell(cell: u32) -> Mask {
    let bit = 1u << (cell & 31);
    return select(Mask(bit, 0), Mask(0, bit), cell >= 32);
}

fn is_empty(mask: Mask) -> bool {
    return (mask.x | mask.y) == 0;
}

fn cell_count(mask: Mask) -> u32 {
    return countOneBits(mask.x) + countOneBits(mask.y);
}

// How many of the set come before `cell`.
fn cell_rank(mask: Mask, cell: u32) -> u32 {
    let below = (1u << (cell & 31)) - 1;
    return cell_count(mask & select(Mask(below, 0), Mask(0xffffffffu, below), cell >= 32));
}

// The set must not be empty.
fn first_cell(mask: Mask) -> u32 {
    return firstTrailingBit(select(mask.x, mask.y, mask.x == 0)) + select(0u, 32u, mask.x == 0);
}

fn without_first_cell(mask: Mask) -> Mask {
    return mask & (mask - select(Mask(1, 0), Mask(0, 1), mask.x == 0));
}

// The cells from `low` to `high`, both included, on every axis.
fn cell_box(low: vec3u, high: vec3u) -> Mask {
    let row = (2u << high.x) - (1u << low.x);
    let layer = (row * 0x1111) & ((16u << (4 * high.y)) - (1u << (4 * low.y)));
    let layers = (vec4u(0, 1, 2, 3) >= vec4u(low.z)) & (vec4u(0, 1, 2, 3) <= vec4u(high.z));
    let chosen = select(vec4u(0), vec4u(layer), layers);
    return chosen.xz | (chosen.yw << vec2u(16));
}
