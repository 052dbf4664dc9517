// Direction masks: for each small cone of rising directions, the cells of a node that a ray can reach from cell 0.

#import "../tree/mask.wgsl"

// Directions are sorted by the shares that x and y have of x + y + z, in this many steps each.
const REACH_STEPS = 16u;

fn reach_index(direction: vec3f) -> u32 {
    let step = min(vec2u(direction.xy / dot(direction, vec3f(1)) * f32(REACH_STEPS)), vec2u(REACH_STEPS - 1));
    return step.x + REACH_STEPS * step.y;
}

// The same from any cell.
fn reach_from(reach: Mask, position: vec3u) -> Mask {
    let cell = cell_index(position);
    let low = reach << Mask(cell & 31);
    let moved = select(Mask(low.x, low.y | ((reach.x >> 1) >> (31 - (cell & 31)))), Mask(0, low.x), cell >= 32);
    return moved & cell_box(vec3u(position.xy, 0), vec3u(3));
}
