// What a column can know of the land around it. `land_at` is run first, once for each place, and kept in `lands`.

#import "../update/wire.wgsl"
#import "land.wgsl"

var<storage, read_write> lands: array<Land>;

// The heights between which a column needs finer voxels when it is near, whatever those would show.
struct Span {
    // Below this all is buried, and is refined only once something opens it up.
    low: i32,
    // From here up there is only air and water.
    high: i32,
    // The water's surface, or anything under `low` for none.
    water: i32,
}

// A column's land, and what the four beside it tell.
struct Ground {
    land: Land,
    // The least of the five heights.
    lowest: i32,
    // In 256ths.
    slope: i32,
}

// A chunk's columns, with one more all round.
const APRON_SIDE = CHUNK_SIDE + 2;
const APRON_COUNT = APRON_SIDE * APRON_SIDE;

// Sites are where trees and the like may stand: one in each square of this many voxels a side. Chunks of wider voxels
// than that have none.
const SITE_BITS = 4u;
const SITE_SPACING = 1i << SITE_BITS;

// Where this thread's chunk has its sites in `lands`, and the first of their squares.
var<private> sites: vec3i;

fn site_place(square: vec2i) -> vec2i {
    return square * SITE_SPACING + vec2i((vec2u(hash(square.xyy, 0x517e)) >> vec2u(8, 16)) % u32(SITE_SPACING));
}

// For `column_at`: the land at the site of the column's own square, or of one of the eight around that.
fn site_land(square: vec2i) -> Land {
    return lands[sites.z + dot(square - sites.xy, vec2i(1, APRON_SIDE))];
}

fn ground_at(index: i32, grain: u32) -> Ground {
    let beside = vec4i(lands[index - 1].height, lands[index - APRON_SIDE].height, lands[index + 1].height, lands[index + APRON_SIDE].height);
    let rise = abs(beside.xy - beside.zw);
    let lower = min(beside.xy, beside.zw);
    // The longer leg and three eighths of the shorter are about a triangle's third side.
    let slope = ((8 * max(rise.x, rise.y) + 3 * min(rise.x, rise.y)) * 16) >> grain;
    return Ground(lands[index], min(lands[index].height, min(lower.x, lower.y)), slope);
}
