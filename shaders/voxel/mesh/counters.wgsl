// Reads `ledger`, and writes `counters`, which the debugger shows by their names.

#import "ledger.wgsl"

struct Counters {
    chunks: u32,
    culled_by_frustum: u32,
    culled_by_portals: u32,
    culled_by_hi_z: u32,
    quads_drawn: u32,
    cubes_drawn: u32,
    chunks_remeshed: u32,
    directions_remeshed: u32,
    quads_made: u32,
    pool_used_kib: u32,
    pool_used_percent: f32,
    shadow_tiles_redrawn: u32,
    shadow_quads_drawn: u32,
    lamps: u32,
    stacks_overflowed: u32,
    // 1 if there was no room for all that was to be drawn.
    chunks_ran_out: u32,
    cast_fell_back_to_rays: u32,
    shadows_fell_back_to_rays: u32,
}

var<storage, read_write> counters: Counters;

fn counted(count: u32) -> u32 {
    return atomicLoad(&ledger.counts[count]);
}

@compute @workgroup_size(1)
fn sum_up() {
    settle(PAGES);
    let pages = atomicLoad(&ledger.stocks[PAGES].used) - u32(atomicLoad(&ledger.stocks[PAGES].free));
    counters = Counters(
        counted(ALL_CHUNKS),
        counted(OUT_OF_VIEW),
        counted(WALLED_OFF),
        counted(OCCLUDED),
        counted(QUADS_SEEN),
        counted(CUBES_SEEN),
        counted(CHUNKS_REMESHED),
        counted(FACES_REMESHED),
        counted(QUADS_MADE),
        pages * PAGE_QUADS * 4 / 1024,
        100 * f32(pages) / f32(capacity(PAGES)),
        counted(TILES_REDRAWN),
        counted(QUADS_IN_SHADOW_MAPS),
        counted(LAMPS_LIT),
        counted(STACKS_OVERFLOWED),
        u32(is_missing(MISSING_CHUNKS)),
        u32(is_missing(MISSING_SEEN)),
        u32(is_missing(MISSING_SHADOWS)),
    );
}
