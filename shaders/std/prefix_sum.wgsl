// Each workgroup has a span of the array. `reduce` reads its values and writes their sum to `span_sums`. `scan` reads
// the sums of the spans before its own, rewrites its `values`, and writes `total`.

#import "workgroup_scan.wgsl"

struct Params {
    count: u32,
    inclusive: u32,
}

var<uniform> params: Params;
// The same buffer as `values`, for the pass that only reads it.
var<storage> unchanged: array<u32>;
var<storage, read_write> values: array<u32>;
var<storage, read_write> span_sums: array<u32>;
var<storage, read_write> total: u32;

const PER_THREAD = 4u;
const TILE = SCAN_THREADS * PER_THREAD;

struct Span {
    first: u32,
    // One past the last.
    end: u32,
}

fn span_of(group: u32, groups: u32) -> Span {
    let tiles = (params.count + TILE - 1) / TILE;
    let each = (tiles + groups - 1) / groups * TILE;
    return Span(group * each, min((group + 1) * each, params.count));
}

@compute @workgroup_size(SCAN_THREADS)
fn reduce(
    @builtin(local_invocation_index) thread: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let span = span_of(group.x, groups.x);
    var sum = 0u;
    for (var index = span.first + thread; index < span.end; index += SCAN_THREADS) {
        sum += unchanged[index];
    }
    let scanned = workgroup_scan(thread, sum);
    if thread == 0 {
        span_sums[group.x] = scanned.total;
    }
}

// There are never more spans than a tile has values, so summing them again in each workgroup costs less than a tile.
fn sum_of_spans_before(group: u32, thread: u32) -> u32 {
    var sum = 0u;
    for (var earlier = thread; earlier < group; earlier += SCAN_THREADS) {
        sum += span_sums[earlier];
    }
    return workgroup_scan(thread, sum).total;
}

// Scans the tile that starts at `first`, counting on from `carry`, and returns the carry for the next.
fn scan_tile(first: u32, thread: u32, carry: u32) -> u32 {
    let start = first + thread * PER_THREAD;
    let end = min(start + PER_THREAD, params.count);
    var own: array<u32, PER_THREAD>;
    var sum = 0u;
    for (var index = start; index < end; index++) {
        own[index - start] = values[index];
        sum += own[index - start];
    }
    let scanned = workgroup_scan(thread, sum);
    var running = carry + scanned.before;
    for (var index = start; index < end; index++) {
        values[index] = running + params.inclusive * own[index - start];
        running += own[index - start];
    }
    return carry + scanned.total;
}

@compute @workgroup_size(SCAN_THREADS)
fn scan(
    @builtin(local_invocation_index) thread: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let span = span_of(group.x, groups.x);
    var carry = sum_of_spans_before(group.x, thread);
    for (var first = span.first; first < span.end; first += TILE) {
        carry = scan_tile(first, thread, carry);
    }
    if thread == 0 && group.x == groups.x - 1 {
        total = carry;
    }
}
