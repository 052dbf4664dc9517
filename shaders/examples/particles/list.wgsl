// `mark` reads `sparks` and writes to `places` which are lit. Once those are summed, `gather` writes the indices of
// the lit ones to `list`, and their number to the draw's `arguments`.

#import "spark.wgsl"

struct DrawArguments {
    vertices: u32,
    instances: u32,
    first_vertex: u32,
    first_instance: u32,
}

var<storage> sparks: array<Spark>;
var<storage> total: u32;
var<storage, read_write> places: array<u32>;
var<storage, read_write> list: array<u32>;
var<storage, read_write> arguments: DrawArguments;

@compute @workgroup_size(64)
fn mark(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&sparks) {
        places[id.x] = u32(is_lit(sparks[id.x]));
    }
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&sparks) && is_lit(sparks[id.x]) {
        list[places[id.x]] = id.x;
    }
    // One long instance, since GPUs fill their waves badly with many tiny ones.
    if id.x == 0 {
        arguments = DrawArguments(total * VERTICES_PER_SPARK, 1, 0, 0);
    }
}
