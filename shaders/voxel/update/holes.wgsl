// The last phase of a collection: lists the stretches of the pool that nothing has marked.

#import "pool.wgsl"

// Smaller holes are left until they grow together.
const SMALLEST_HOLE = 12u;

// The first word from `start` up to `end` whose mark is `marked`, or `end`.
fn next_word(start: u32, end: u32, marked: bool) -> u32 {
    var address = start;
    while address < end {
        let all_marks = atomicLoad(&marks[address / 32]);
        let wanted = select(~all_marks, all_marks, marked) >> (address & 31);
        if wanted != 0 {
            return min(address + firstTrailingBit(wanted), end);
        }
        address = (address | 31) + 1;
    }
    return end;
}

// Goes through the holes of some pages, adding each to a count of holes and of words, and listing it if asked to.
fn walk_holes(first_page: u32, end_page: u32, before: vec2u, list: bool) -> vec2u {
    var total = before;
    for (var page = first_page; page < end_page; page++) {
        let end = min((page + 1) * PAGE_WORDS, state.collector.limit);
        var start = next_word(max(page * PAGE_WORDS, RESERVED_WORDS), end, false);
        while start < end {
            let stop = next_word(start, end, true);
            if stop - start >= SMALLEST_HOLE {
                if list {
                    state.holes[total.x] = Hole(start, total.y);
                }
                total += vec2u(1, stop - start);
            }
            start = next_word(stop, end, false);
        }
    }
    return total;
}

const HOLE_THREADS = 256u;

var<workgroup> found: array<vec2u, HOLE_THREADS>;

// Reads `marks`, and adds to the holes in `state`. It is one workgroup, so that they stay in order.
@compute @workgroup_size(HOLE_THREADS)
fn find_holes(@builtin(local_invocation_index) thread: u32) {
    let each = (state.collector.end - state.collector.start + HOLE_THREADS - 1) / HOLE_THREADS;
    let first_page = min(state.collector.start + thread * each, state.collector.end);
    let end_page = min(first_page + each, state.collector.end);
    var before = vec2u(state.hole_count, state.hole_words);
    found[thread] = walk_holes(first_page, end_page, vec2u(), false);
    workgroupBarrier();
    storageBarrier();
    for (var other = 0u; other < thread; other++) {
        before += found[other];
    }
    let total = walk_holes(first_page, end_page, before, true);
    if thread == HOLE_THREADS - 1 {
        state.hole_count = total.x;
        state.hole_words = total.y;
    }
}
