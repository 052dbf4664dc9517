// Places the views of the shadow maps, marks the tiles that must be redrawn, and chooses the meshes to draw in them.

#import "../camera.wgsl"
#import "../hash.wgsl"
#import "../mesh/ledger.wgsl"
#import "../sky/air.wgsl"
#import "../tree/changed.wgsl"
#import "../tree/nodes.wgsl"
#import "views.wgsl"

struct Params {
    first_reach: f32,
    lamps: u32,
    previous_eye_cell: vec3i,
}

var<uniform> params: Params;
var<uniform> daylight: Daylight;
var<storage, read_write> shadow_views: Views;
var<storage, read_write> dirt: array<Dirt, VIEWS>;
// The frame in which the maps were last drawn.
var<storage, read_write> last_drawn: u32;
// For each lamp: how bright it looks, over its chunk's place in `chunks`.
var<storage, read_write> brightest: array<atomic<u32>, LAMPS>;
var<storage, read_write> chosen: array<u32>;
var<storage, read_write> panes: array<u32>;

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
    let offset = vec3f(lamp.cell - camera.eye_cell);
    let looks = largest(lamp.power) / (dot(offset, offset) + 256);
    // A chunk's place differs from run to run, so a tie is broken by where the lamp is.
    let luck = f32(hash_cell(lamp.cell, 0) >> 24) / 1024;
    var entry = ((bitcast<u32>(looks * (1 + luck)) << 1) & 0xfffe0000u) | id.x;
    for (var place = 0u; place < params.lamps; place++) {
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
        for (var view = CASCADES; view < CASCADES + params.lamps && entry != 0; view++) {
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

// Each cascade is four times as wide as the last, until one holds the whole world. It stays where it is until the eye
// has gone a fifth of its reach or the light has turned, and then moves by whole voxels. Returns whether it has.
fn place_cascade(cascade: u32) -> bool {
    let size = vec3f(roots.window.high - roots.window.low);
    let whole = 0.53 * length(size) + 4;
    let reach = params.first_reach * f32(1 << (2 * cascade));
    var view = View(clamp(camera.eye_cell, roots.window.low, roots.window.high), reach, mat3x3f(), vec3f(), vec3f());
    if reach >= whole {
        view.cell = roots.window.low + vec3i(size / 2);
        view.reach = select(whole, 0, cascade > 0 && reach / 4 >= whole);
    }
    let light = daylight.light_direction;
    let right = normalize(cross(select(vec3f(0, 1, 0), vec3f(0, 0, 1), abs(light.y) > 0.99), light));
    view.axes = mat3x3f(right, cross(light, right), light);

    let before = shadow_views.views[cascade];
    let turn = length(light - before.axes[2]);
    // A light that creeps is followed by one cascade a frame.
    let has_turned = turn > 0.02 || (turn > 5e-4 && ledger.frame % CASCADES == cascade);
    let has_moved = length(vec3f(view.cell - before.cell)) > select(reach / 5, 0, reach >= whole) || view.reach != before.reach;
    if has_turned || has_moved {
        shadow_views.views[cascade] = view;
    }
    return has_turned || has_moved;
}

fn camera_has_moved() -> bool {
    return any(camera.eye_cell != params.previous_eye_cell);
}

fn mark_changes(index: u32) {
    let view = shadow_views.views[index];
    for (var change = ledger.changes_from; change != ledger.changes_seen; change++) {
        let box = changes.boxes[change % KEPT_CHANGES];
        var tiles = select(vec4i(1, 1, 0, 0), vec4i(0, 0, vec2i(i32(TILES) - 1)), is_in_lamplight(view, box.low - 1, box.high + 1));
        var is_slight = false;
        if index < CASCADES {
            tiles = tiles_under(view, box.low - 1, box.high + 1);
            // Detail that streams in around the eye would have a wide cascade redraw all of it in every frame.
            let is_inner = index > 0 && length(vec3f(box.low - view.cell)) < view.reach / 5;
            is_slight = is_inner && largest(vec3f(box.high - box.low)) < view.reach / 64 && camera_has_moved();
        }
        for (var row = tiles.y; row <= tiles.w; row++) {
            dirt[index].later[row] |= select(0, row_bits(tiles), is_slight);
            dirt[index].now[row] |= select(row_bits(tiles), 0, is_slight);
        }
    }
}

var<workgroup> new_lamps: u32;

// A thread for each view.
@compute @workgroup_size(VIEWS)
fn plan(@builtin(local_invocation_index) index: u32) {
    let is_all_new = ledger.is_all_new != 0 || last_drawn + 1 != ledger.frame || shadow_views.are_whole == 0;
    if index == 0 {
        new_lamps = place_lamps();
    }
    workgroupBarrier();
    storageBarrier();
    var is_new = is_all_new || ((new_lamps >> index) & 1) != 0;
    if index < CASCADES {
        is_new |= place_cascade(index);
    }
    for (var row = 0u; row < TILES; row++) {
        let later = dirt[index].later[row];
        dirt[index].now[row] = select(select(later, 0, camera_has_moved()), 0xffffffffu, is_new);
        dirt[index].later[row] = select(0, later, camera_has_moved() && !is_new);
    }
    let is_used = shadow_views.views[index].reach > 0;
    if is_used && !is_new {
        mark_changes(index);
    }
    for (var row = 0u; row < TILES; row++) {
        dirt[index].now[row] &= select(0, 0xffffffffu, is_used);
        tally(TILES_REDRAWN, countOneBits(dirt[index].now[row]));
    }
}

// Light shows the faces that look at it, and both sides of what is clear. A lamp is inside its own voxels, and so
// inside any wall that those are in, whose far side must stop it.
@compute @workgroup_size(64)
fn choose(@builtin(global_invocation_id) id: vec3u) {
    if !is_drawable(id.x) {
        return;
    }
    let low = chunks[id.x].corner;
    let high = low + chunk_width(chunks[id.x].grain);
    let clear = select(0, ALL_FACES << CLEAR_MESHES, (chunks[id.x].traits & HAS_CLEAR) != 0);
    let is_still = atomicLoad(&ledger.counts[TILES_REDRAWN]) == 0;
    for (var index = 0u; index < VIEWS; index++) {
        var meshes = 0u;
        if !is_still && shadow_views.views[index].reach > 0 {
            let view = shadow_views.views[index];
            if index < CASCADES {
                let tiles = tiles_under(view, low, high);
                let facing = dot(vec3u(view.axes[2] > vec3f(0)), vec3u(1, 2, 4)) | dot(vec3u(view.axes[2] < vec3f(0)), vec3u(8, 16, 32));
                for (var row = tiles.y; row <= tiles.w && meshes == 0; row++) {
                    meshes = select(0, facing | clear, (dirt[index].now[row] & row_bits(tiles)) != 0);
                }
            } else if dirt[index].now[0] != 0 && is_in_lamplight(view, low, high) {
                meshes = ALL_FACES | clear;
            }
        }
        chosen[id.x * VIEWS + index] = meshes;
    }
}

// Once the lists are made. Empties `panes` in a row of tiles of a view, and notes whether the maps will be whole.
@compute @workgroup_size(64)
fn wipe_panes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let view = group.y;
    let across = map_size(view) / 2;
    let per_tile = across / TILES;
    let tiles = dirt[view].now[group.x];
    for (var index = thread; tiles != 0 && index < across * per_tile * select(1u, 6u, view >= CASCADES); index += 64) {
        let texel = vec2u(index % across, group.x * per_tile + index / across % per_tile);
        if ((tiles >> (texel.x / per_tile)) & 1) != 0 {
            let first = panes_index(view, index / (across * per_tile), 2 * texel);
            panes[first] = 0;
            panes[first + 1] = 0;
            panes[first + 2] = 0;
        }
    }
    if thread == 0 && all(group.xy == vec2u(0)) {
        shadow_views.are_whole = u32(!is_missing(MISSING_SHADOWS));
        last_drawn = ledger.frame;
    }
}
