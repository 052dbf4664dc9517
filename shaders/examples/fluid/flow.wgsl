// `advect` and `push` read `velocity` and write its next state to `after`. Between them `measure_curl` writes the
// `curl` that `push` reads.

#import "grid.wgsl"
#import "sources.wgsl"

var<uniform> confinement: f32;
var curl: texture_2d<f32>;
var measured: texture_storage_2d<r32float, write>;

// The fluid carries its own velocity along.
@compute @workgroup_size(8, 8)
fn advect(@builtin(global_invocation_id) id: vec3u) {
    const FRICTION = 0.15;
    let x = velocity_at(trace_back(vec2f(id.xy) + LEFT_FACE, time_step())).x;
    let y = velocity_at(trace_back(vec2f(id.xy) + TOP_FACE, time_step())).y;
    store_faces(vec2i(id.xy), vec2f(x, y) * exp(-FRICTION * time_step()));
}

// At the top left corner of each cell, where four faces meet. The walls are slippery, so along them there is none.
@compute @workgroup_size(8, 8)
fn measure_curl(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if in_tank(cell) {
        let turning = (faces(cell).y - faces(cell - RIGHT).y) - (faces(cell).x - faces(cell - DOWN).x);
        textureStore(measured, cell, vec4f(select(0, turning, all(cell > vec2i(0)))));
    }
}

fn curl_at(cell: vec2i) -> f32 {
    return textureLoad(curl, clamp(cell, vec2i(0), vec2i(grid_size()) - 1), 0).x;
}

// Advection smears eddies out. This force around each one's core puts back what that took.
fn confine(cell: vec2i) -> vec2f {
    let ahead = abs(vec2f(curl_at(cell + RIGHT), curl_at(cell + DOWN)));
    let behind = abs(vec2f(curl_at(cell - RIGHT), curl_at(cell - DOWN)));
    let to_core = (ahead - behind) / (distance(ahead, behind) + 1e-3);
    return confinement * curl_at(cell) * vec2f(to_core.y, -to_core.x);
}

@compute @workgroup_size(8, 8)
fn push(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    // A face lies between two corners.
    let force = (confine(cell) + vec2f(confine(cell + DOWN).x, confine(cell + RIGHT).y)) / 2;
    let source = strongest_source((vec2f(cell) + 0.5) / grid_size(), grid_size());
    store_faces(cell, mix(faces(cell) + force * time_step(), source.flow * grid_size().y, source.share));
}
