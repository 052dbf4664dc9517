// Picks the emitters that look brightest, and gives each a view.

#import "../camera.wgsl"
#import "../hash.wgsl"
#import "../mesh/ledger.wgsl"
#import "../sky/air.wgsl"
#import "views.wgsl"

var<storage, read_write> shadow_views: Views;
// For each lamp: how bright it looks, over its chunk's place in `chunks`.
var<storage, read_write> brightest: array<atomic<u32>, LAMPS>;

fn lamp_view(index: u32) -> View {
    // The light at which a lamp ends, and the furthest that may be.
    const FAINT = 0.004;
    const FARTHEST = 96.0;
    let chunk = &chunks[index];
    let low = unpack_cell(chunk.lamp_cells);
    let size = vec3f((unpack_cell(chunk.lamp_cells >> 15) + 1 - low) << vec3u(chunk.grain));
    let reach = min(sqrt(largest(chunk.lamp_power) / (PI * FAINT)), FARTHEST);
    return View(chunk.corner + vec3i(low << vec3u(chunk.grain)), reach, mat3x3f(), size, chunk.lamp_power);
}

// Keeps the greatest few in order: each that is pushed out goes on to the next place.
@compute @workgroup_size(64)
fn find_lamps(@builtin(global_invocation_id) id: vec3u) {
    if !is_drawable(id.x) || largest(chunks[id.x].lamp_power) <= 0 {
        return;
    }
    let lamp = lamp_view(id.x);
    let offset = vec3f(lamp.cell - given.eye_cell);
    let looks = largest(lamp.power) / (dot(offset, offset) + 256);
    // A chunk's place differs from run to run, so a tie is broken by where the lamp is.
    let luck = f32(hash_cell(lamp.cell, 0) >> 24) / 1024;
    var entry = ((bitcast<u32>(looks * (1 + luck)) << 1) & 0xfffe0000u) | id.x;
    for (var place = 0u; place < given.lamps; place++) {
        entry = min(entry, atomicMax(&brightest[place], entry));
    }
}

fn is_same_lamp(a: View, b: View) -> bool {
    return all(a.cell == b.cell) && all(a.size == b.size) && all(a.power == b.power);
}

// A lamp that is still among the brightest keeps its view, and so its maps. Returns the views that have changed.
fn place_lamps() -> u32 {
    var kept = 0u;
    var newcomers = 0u;
    for (var place = 0u; place < LAMPS; place++) {
        let entry = atomicLoad(&brightest[place]);
        var same = 0u;
        for (var view = CASCADES; view < CASCADES + given.lamps && entry != 0; view++) {
            same |= u32(is_same_lamp(lamp_view(entry & 0x1ffff), shadow_views.views[view])) << view;
        }
        kept |= same;
        newcomers |= u32(entry != 0 && same == 0) << place;
        tally(LAMPS_LIT, u32(entry != 0));
    }
    for (var view = CASCADES; view < VIEWS; view++) {
        if ((kept >> view) & 1) == 0 {
            shadow_views.views[view] = View();
            if newcomers != 0 {
                shadow_views.views[view] = lamp_view(atomicLoad(&brightest[firstTrailingBit(newcomers)]) & 0x1ffff);
                newcomers &= newcomers - 1;
            }
        }
    }
    return (~kept >> CASCADES) << CASCADES;
}
