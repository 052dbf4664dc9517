// The views that shadow maps are drawn from: cascades for the sun or the moon, and then lamps, which have six sides.

#import "../given.wgsl"
#import "../mesh/chunk.wgsl"

// graphs/voxel/raster/shadow_maps.ron has these too.
const CASCADES = 6u;
const LAMPS = 4u;
const VIEWS = CASCADES + LAMPS;

// A map is redrawn in tiles, so many to a side.
const TILES = 32u;

// A cascade is this many times as deep as it is wide. What is nearer to the light still casts its shadow.
const DEPTH_OVER_WIDTH = 8.0;
const LAMP_NEAR = 0.05;

struct View {
    // A cascade's middle, or the least corner of a lamp's voxels.
    cell: vec3i,
    // Half of a cascade's width, or how far a lamp shines. 0 if it is not in use.
    reach: f32,
    // A cascade's right and up, and the way to its light.
    axes: mat3x3f,
    // A lamp's.
    size: vec3f,
    power: vec3f,
}

struct Views {
    // Whether the maps hold what they should. If not, shadows are traced.
    are_whole: u32,
    views: array<View, VIEWS>,
}

// For each view, a row of bits for each row of tiles.
struct Dirt {
    // To be redrawn in this frame, and to be when the world is at rest.
    now: array<u32, TILES>,
    later: array<u32, TILES>,
}

fn map_size(view: u32) -> u32 {
    return select(given.map_sizes.x, given.map_sizes.y, view >= CASCADES);
}

// From a view's cell to its clip space. Depth is greater nearer to the light.
fn to_map(view: View, is_lamp: bool, side: u32, offset: vec3f) -> vec4f {
    if is_lamp {
        let from_lamp = offset - view.size / 2;
        let seen = select(select(from_lamp, from_lamp.zxy, side % 3 == 1), from_lamp.yzx, side % 3 == 0);
        return vec4f(seen.xy, LAMP_NEAR, select(seen.z, -seen.z, side >= FACING_BACK));
    }
    let seen = offset * view.axes / view.reach;
    return vec4f(seen.xy, 0.5 + seen.z / (2 * DEPTH_OVER_WIDTH), 1);
}

// How many voxels lie between two depths, the first of which is nearer to the light.
fn voxels_between(view: View, is_lamp: bool, near: f32, far: f32) -> f32 {
    return select((near - far) * 2 * DEPTH_OVER_WIDTH * view.reach, LAMP_NEAR / far - LAMP_NEAR / near, is_lamp);
}

// The first and the last tile of a cascade that a box is in. The first is the greater if it is in none.
fn tiles_under(view: View, low: vec3i, high: vec3i) -> vec4i {
    let half = vec3f(high - low) / 2;
    let middle = to_map(view, false, 0, vec3f(low - view.cell) + half).xyz;
    let spread = half * mat3x3f(abs(view.axes[0]), abs(view.axes[1]), abs(view.axes[2])) / view.reach;
    let place = (vec2f(middle.x, -middle.y) + 1) / 2 * f32(TILES);
    let margin = spread.xy / 2 * f32(TILES) + 0.05;
    let is_beyond = middle.z + spread.z / (2 * DEPTH_OVER_WIDTH) < 0;
    let tiles = floor(vec4f(max(place - margin, vec2f(0)), min(place + margin, vec2f(f32(TILES) - 1))));
    return select(vec4i(clamp(tiles, vec4f(-1), vec4f(f32(TILES)))), vec4i(1, 1, 0, 0), is_beyond || tiles.x > tiles.z);
}

fn row_bits(tiles: vec4i) -> u32 {
    return (2u << u32(tiles.z)) - (1u << u32(tiles.x));
}

fn is_in_lamplight(lamp: View, low: vec3i, high: vec3i) -> bool {
    let middle = lamp.size / 2;
    return length(max(max(vec3f(low - lamp.cell) - middle, middle - vec3f(high - lamp.cell)), vec3f(0))) < lamp.reach;
}

// What clear voxels there are along one of each 2 x 2 texels is kept in three words: the depth at which the light
// first goes into one, the depth at which it last comes out, inverted, and the sum of `PANE` and the material for each
// that it goes into. One pane is so known whole. Behind more, the light is traced.
const PANE = 1u << 16;

fn panes_index(view: u32, side: u32, texel: vec2u) -> u32 {
    let areas = (given.map_sizes / 2) * (given.map_sizes / 2);
    let start = select(view * areas.x, CASCADES * areas.x + (6 * (view - CASCADES) + side) * areas.y, view >= CASCADES);
    return 3 * (start + texel.x / 2 + texel.y / 2 * (map_size(view) / 2));
}
