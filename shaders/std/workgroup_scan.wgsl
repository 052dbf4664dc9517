// A prefix sum across the threads of one workgroup of SCAN_THREADS.

const SCAN_SIDE = 16u;
const SCAN_THREADS = SCAN_SIDE * SCAN_SIDE;

var<workgroup> scan_cells: array<u32, SCAN_THREADS>;
var<workgroup> scan_rows: array<u32, SCAN_SIDE>;

struct Scanned {
    // The sum of the values of the threads before this one.
    before: u32,
    total: u32,
}

// Every thread of the workgroup must call this. The values form a square: a thread sums along each row, and then one
// sums down the rows, which takes one addition a value and four barriers.
fn workgroup_scan(thread: u32, value: u32) -> Scanned {
    scan_cells[thread] = value;
    workgroupBarrier();
    if thread < SCAN_SIDE {
        for (var cell = thread * SCAN_SIDE + 1; cell < (thread + 1) * SCAN_SIDE; cell++) {
            scan_cells[cell] += scan_cells[cell - 1];
        }
    }
    workgroupBarrier();
    if thread == 0 {
        scan_rows[0] = 0;
        for (var row = 1u; row < SCAN_SIDE; row++) {
            scan_rows[row] = scan_rows[row - 1] + scan_cells[row * SCAN_SIDE - 1];
        }
    }
    workgroupBarrier();
    let before = scan_rows[thread / SCAN_SIDE] + scan_cells[thread] - value;
    let total = scan_rows[SCAN_SIDE - 1] + scan_cells[SCAN_THREADS - 1];
    // The next call overwrites what was just read.
    workgroupBarrier();
    return Scanned(before, total);
}
