// Places the views of the shadow maps, and marks the tiles that must be redrawn.

#import "../camera.wgsl"
#import "../mesh/ledger.wgsl"
#import "../sky/air.wgsl"
#import "../tree/changed.wgsl"
#import "../tree/read.wgsl"
#import "lamps.wgsl"

struct Params {
    first_reach: f32,
    previous_eye_cell: vec3i,
}

var<uniform> params: Params;
var<uniform> daylight: Daylight;
var<storage, read_write> dirt: array<Dirt, VIEWS>;
// The frame in which the maps were last drawn.
var<storage, read_write> last_drawn: u32;
var<storage, read_write> panes: array<u32>;

// Each cascade is four times as wide as the last, until one holds the whole world. It stays where it is until the eye
// has gone a fifth of its reach or the light has turned, and then moves by whole voxels. Returns whether it has.
fn place_cascade(cascade: u32) -> bool {
    let size = vec3f(roots.window.high - roots.window.low);
    let whole = 0.53 * length(size) + 4;
    let reach = params.first_reach * f32(1 << (2 * cascade));
    var view = View(clamp(given.eye_cell, roots.window.low, roots.window.high), reach, mat3x3f(), vec3f(), vec3f());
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
    return any(given.eye_cell != params.previous_eye_cell);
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
