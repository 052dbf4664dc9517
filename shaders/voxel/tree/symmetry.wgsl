// The 48 turns and mirrors of a cube, as maps from cells to cells. Sharing nodes across them follows Villanueva,
// Marton and Gobbetti, "SSVDAGs: Symmetry-aware Sparse Voxel DAGs" (2016).
//
// A transform is 6 bits. Bits 3 to 5 say where the axes go, and then bits 0 to 2 mirror x, y and z.

#import "mask.wgsl"

alias Transform = u32;

const IDENTITY: Transform = 0;

// The axes 0 1 2 0 1 0 2 1 0, two bits each. Every order of the three stands in it, starting at 0, 1, 2, 4, 5 or 6,
// and that place is the order's number.
const AXIS_ORDERS = 0x06124u;

// The number of the order that starts with the axes a and b, at four bits times (3 a + b).
const ORDER_NUMBERS = 0x62104500u;

// Where a transform sends each of `axes`. Axes are doubled here, which makes each the shift of its bits in a cell.
fn moved_axes(transform: Transform, axes: vec3u) -> vec3u {
    return (vec3u((AXIS_ORDERS << 1) >> ((transform >> 3) << 1)) >> axes) & vec3u(6);
}

const PLAIN_AXES = vec3u(0, 2, 4);

// The bits that a transform's mirrors turn over in a cell.
fn mirror_bits(transform: Transform) -> u32 {
    return (((transform & 1) | ((transform & 2) << 1) | ((transform & 4) << 2)) * 3);
}

// A transform unpacked for use on many cells: where each axis goes, and where cell 0 does.
struct Frame {
    axes: vec3u,
    corner: u32,
}

fn frame_of(transform: Transform) -> Frame {
    return Frame(moved_axes(transform, PLAIN_AXES), mirror_bits(transform));
}

fn map_position(frame: Frame, position: vec3u) -> u32 {
    let parts = position << frame.axes;
    return (parts.x | parts.y | parts.z) ^ frame.corner;
}

fn map_cell(frame: Frame, cell: u32) -> u32 {
    return map_position(frame, cell_position(cell));
}

// `frame` first, and then `transform`.
fn then(frame: Frame, transform: Transform) -> Frame {
    return Frame(moved_axes(transform, frame.axes), map_cell(frame_of(transform), frame.corner));
}

fn transform_of(frame: Frame) -> Transform {
    let order = (ORDER_NUMBERS >> (frame.axes.x * 6 + frame.axes.y * 2)) & 7;
    return (order << 3) | (frame.corner & 1) | ((frame.corner >> 1) & 2) | ((frame.corner >> 2) & 4);
}

// `first`, and then `second`.
fn compose(first: Transform, second: Transform) -> Transform {
    return transform_of(then(frame_of(first), second));
}

fn invert(transform: Transform) -> Transform {
    let there = frame_of(transform);
    // The axis that went to x, to y and to z.
    let back = select(select(vec3u(4), vec3u(2), PLAIN_AXES == vec3u(there.axes.y)), vec3u(0), PLAIN_AXES == vec3u(there.axes.x));
    return transform_of(Frame(back, map_cell(Frame(back, 0), there.corner)));
}

// Exchanges the bits under `low` with those `distance` above them.
fn exchange(mask: Mask, low: u32, distance: u32) -> Mask {
    let differ = (mask ^ (mask >> Mask(distance))) & Mask(low);
    return mask ^ differ ^ (differ << Mask(distance));
}

fn swap_xy(mask: Mask) -> Mask {
    return exchange(exchange(mask, 0x0a0a0a0a, 3), 0x00cc00cc, 6);
}

fn swap_yz(mask: Mask) -> Mask {
    let half = exchange(mask, 0x0000f0f0, 12);
    let differ = ((half.x >> 8) ^ half.y) & 0x00ff00ff;
    return half ^ Mask(differ << 8, differ);
}

fn mirrored(mask: Mask, transform: Transform) -> Mask {
    var result = select(mask, exchange(exchange(mask, 0x55555555, 1), 0x33333333, 2), (transform & 1) != 0);
    result = select(result, exchange(exchange(result, 0x0f0f0f0f, 4), 0x00ff00ff, 8), (transform & 2) != 0);
    return select(result, (result.yx << Mask(16)) | (result.yx >> Mask(16)), (transform & 4) != 0);
}

// A mask as seen through a transform: cell c of the result is the cell of `mask` that the transform maps c to.
fn seen_through(mask: Mask, transform: Transform) -> Mask {
    // Each order of the axes is some of three swaps. These have a bit for each order that takes the swap.
    let swaps = ((vec3u(0x52, 0x66, 0x44) >> vec3u(transform >> 3)) & vec3u(1)) == vec3u(1);
    var result = mirrored(mask, transform);
    result = select(result, swap_xy(result), swaps.x);
    result = select(result, swap_yz(result), swaps.y);
    return select(result, swap_xy(result), swaps.z);
}
