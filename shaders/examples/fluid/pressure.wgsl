// Makes as much flow out of each cell as flows in. `measure_divergence` reads `velocity` and writes the excess, `relax`
// improves `pressure` in place, and `project` writes the velocity less the pressure's gradient to `after`.

#import "grid.wgsl"

var<uniform> half_sweep: u32;
var measured: texture_storage_2d<r32float, write>;
var divergence: texture_2d<f32>;
var pressure: texture_storage_2d<r32float, read_write>;

@compute @workgroup_size(8, 8)
fn measure_divergence(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if in_tank(cell) {
        let outflow = vec2f(faces(cell + RIGHT).x, faces(cell + DOWN).y) - faces(cell);
        textureStore(measured, cell, vec4f(outflow.x + outflow.y));
    }
}

// Inside a wall it is that of the cell beside it, so that nothing is pushed through.
fn pressure_at(cell: vec2i) -> f32 {
    return textureLoad(pressure, clamp(cell, vec2i(0), vec2i(grid_size()) - 1)).x;
}

// Successive over-relaxation, on the red and the black cells of a chequerboard in turn. A cell's neighbours all have
// the other colour, so it can be updated in place.
@compute @workgroup_size(8, 8)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    const OVERSHOOT = 1.8;
    let cell = vec2i(vec2u(2 * id.x + (id.y + half_sweep) % 2, id.y));
    if !in_tank(cell) {
        return;
    }
    let beside = pressure_at(cell - RIGHT) + pressure_at(cell + RIGHT);
    let above_and_below = pressure_at(cell - DOWN) + pressure_at(cell + DOWN);
    let balanced = (beside + above_and_below - textureLoad(divergence, cell, 0).x) / 4;
    textureStore(pressure, cell, vec4f(mix(pressure_at(cell), balanced, OVERSHOOT)));
}

@compute @workgroup_size(8, 8)
fn project(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    let gradient = pressure_at(cell) - vec2f(pressure_at(cell - RIGHT), pressure_at(cell - DOWN));
    store_faces(cell, faces(cell) - gradient);
}
