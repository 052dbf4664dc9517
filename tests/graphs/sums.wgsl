// `enumerate` writes each element's index to `totals`. `gather` writes there each of `terms` plus one before it.

struct Work { level: u32, threads: u32 }
var<uniform> work: Work;
var<storage> terms: array<u32>;
var<storage, read_write> totals: array<u32>;

@compute @workgroup_size(128)
fn enumerate(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < work.threads {
        totals[thread.x] = thread.x;
    }
}

// The first elements are left as `next` copied them.
@compute @workgroup_size(128)
fn gather(@builtin(global_invocation_id) thread: vec3u) {
    let gap = 1u << work.level;
    if thread.x >= gap && thread.x < work.threads {
        totals[thread.x] = terms[thread.x] + terms[thread.x - gap];
    }
}
