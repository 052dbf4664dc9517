// The chunks that have faces to be meshed in this frame.

struct Requests {
    count: atomic<u32>,
    // A chunk's place in `chunks`, with its set of faces from bit 24 on.
    items: array<u32>,
}

var<storage, read_write> requests: Requests;

// They are dispatched in layers of so many.
const REQUESTS_A_LAYER = 32768u;
