// Writes `reaches`, the table of direction masks. They are stored inverted, so a table of zeros rules nothing out.

#import "ray.wgsl"
#import "reach.wgsl"

var<storage, read_write> reaches: array<Mask>;

@compute @workgroup_size(64)
fn reach_table(@builtin(global_invocation_id) id: vec3u) {
    const SLACK = 1e-3;
    let low = vec2f(vec2u(id.x % REACH_STEPS, id.x / REACH_STEPS)) / f32(REACH_STEPS);
    let high = low + 1 / f32(REACH_STEPS);
    let slowest = max(vec3f(low, 1 - high.x - high.y) - SLACK, vec3f(1e-9));
    let fastest = max(vec3f(high, 1 - low.x - low.y), vec3f(0)) + SLACK;
    var reach = NO_CELLS;
    for (var cell = 0u; cell < 64; cell++) {
        // From anywhere in cell 0 to anywhere in this one is its position, give or take 1.
        let position = vec3f(cell_position(cell));
        reach |= select(NO_CELLS, only_cell(cell), largest((position - 1) / fastest) <= smallest((position + 1) / slowest));
    }
    reaches[id.x] = ~reach;
}
