// The endless world. Save this file, or one that it imports, and the world grows again around your edits.
// Four voxels are a metre, and the sea is at y = 0. Everything else here is yours to change, as long as there are:
//
//   struct Land { height: i32, ... }     fn land_at(place: vec2i, width: i32) -> Land                     in land.wgsl
//   struct Column { span: Span, ... }    fn column_at(place: vec2i, width: i32, ground: Ground) -> Column
//   fn voxel_at(voxel: vec3i, width: i32, column: Column) -> u32                          0 for air, or 1 to 255
//   fn terrain_material(id: u32) -> Material                                              in palette.wgsl
//
// A place or a voxel is the middle of one that is `width` wide.

#import "ground.wgsl"
#import "palette.wgsl"
#import "things.wgsl"

struct Column {
    span: Span,
    ground: i32,
    // What the ground is covered with down to `bedrock`, and what is under that.
    cover: u32,
    bedrock: i32,
    stone: u32,
    // How far crags stand out from the ground, and how wide caves are.
    crags: i32,
    caves: Fixed,
    // A flower or a tuft on top, or 0.
    plant: u32,
    thing: Thing,
}

const SEA = 0;
const CAVE_DEPTH = 160;
// Wider voxels than these show no caves, and no crags.
const CAVE_WIDTH = 8;
const CRAG_WIDTH = 16;

fn cover_of(land: Land, slope: i32) -> u32 {
    let steepness = slope * (ONE / 256) / 2 + land.mottle / 4;
    let cold = -land.warmth - fixed(0.8);
    if cold > 0 && steepness < fixed(0.45) + cold / 2 {
        return shade_of(SNOW, land.mottle);
    }
    if land.desert + land.mottle / 4 > ONE / 2 {
        return shade_of(SANDSTONE, select(ONE / 3 + land.mottle / 3, land.mottle - ONE / 5, steepness > fixed(0.3)));
    }
    if steepness > fixed(0.55) + min(land.warmth, 0) / 4 || cold > fixed(-0.08) {
        return shade_of(STONE, land.mottle);
    }
    if land.height < 5 + times(8, land.mottle) {
        return shade_of(SAND, land.mottle);
    }
    return shade_of(select(GRASS, HEATH, land.warmth < fixed(-0.5)), land.wetness + land.mottle / 2);
}

fn column_at(place: vec2i, width: i32, ground: Ground) -> Column {
    let land = ground.land;
    var column = Column();
    column.ground = land.height;
    // A slope of whole voxels is too rough to judge by where those are fine.
    column.cover = cover_of(land, ground.slope * min(width + 2, 6) / 6);
    column.bedrock = ground.lowest - width;
    column.stone = select(STONE + 3, SANDSTONE + 2, land.desert > ONE / 2);

    let forest = forest_at(land);
    let dry = ramp(land.height << HEIGHT_BITS, 0.002, 100);
    let crags = times(times(56, ramp(land.rock, 0.2, 4)), times(ramp(land.mountain + land.desert, 0.2, 3), times(ONE - ramp(forest, 0, 20), dry)));
    column.crags = select(0, crags, width <= CRAG_WIDTH);
    column.caves = select(0, times(times(ramp(-land.rock, 0.15, 6), dry), fixed(0.13)), width <= CAVE_WIDTH);
    if width <= SITE_SPACING {
        column.thing = thing_over(place, width);
    } else if chance(place.xyy, 5) < forest * 3 && ground.slope < 400 {
        // From afar a wood is a raised roof of leaves.
        column.ground += 32;
        column.cover = foliage(land, chance(place.xyy, 3));
    }
    let luck = chance(place.xyy, 6);
    if width == 1 && column.cover / SHADES == GRASS / SHADES && luck < times(ramp(land.mottle, 0, 3), fixed(0.1)) {
        column.plant = select(column.cover, PETALS + (u32(luck) & 7), (luck & 56) == 0);
    }
    let standing = select(land.height + 1, column.thing.foot + column.thing.height, column.thing.kind != NOTHING);
    // Coarse voxels leave out things that finer ones will show.
    let high = max(max(standing, land.height + 1 + crags), land.height + select(0, TALLEST, width > 2));
    column.span = Span(ground.lowest - crags, high, SEA);
    return column;
}

// How near a voxel is to the middle of a tunnel, where two sheets of noise cross. Above 0 it is inside.
fn cave_at(voxel: vec3i, column: Column) -> Fixed {
    let flattened = voxel * vec3i(1, 2, 1);
    let wide = column.caves * min(min(CAVE_DEPTH - column.ground + voxel.y, voxel.y - SEA), 16) / 16;
    var inside = ONE;
    for (var sheet = 0u; sheet < 2 && inside > -ONE / 32; sheet++) {
        inside = min(inside, wide - abs(simplex(flattened, 9, 800 + sheet)));
    }
    return inside;
}

fn voxel_at(voxel: vec3i, width: i32, column: Column) -> u32 {
    var ground = column.ground;
    if abs(voxel.y - ground) < column.crags {
        ground += clamp(times(column.crags * 3 / 2, simplex(voxel * vec3i(1, 2, 1), 8, 900)), -column.crags, column.crags);
    }
    // However coarse, the sea's top voxel is water where the ground is under it, and land where that is not.
    let at_sea_level = voxel.y < SEA && voxel.y + width >= SEA;
    if select(voxel.y >= ground, ground < SEA, at_sea_level) {
        if voxel.y < SEA {
            return select(WATER, shade_of(SHALLOWS, ONE / 2 + ground * (ONE / 32)), ground > -32 && width > 32);
        }
        if column.thing.kind != NOTHING {
            let material = thing_voxel(column.thing, voxel, width);
            if material != 0 {
                return material;
            }
        }
        return select(0, column.plant, voxel.y == ground && column.crags == 0 && column.caves == 0);
    }
    var material = select(column.stone, column.cover, voxel.y >= column.bedrock - column.crags - width / 2);
    if column.caves > 0 && voxel.y > max(ground - CAVE_DEPTH, SEA) {
        let inside = cave_at(voxel, column);
        let vein = hash(voxel >> vec3u(1), 7) & 255;
        let in_wall = inside > -ONE / 48 && voxel.y < column.bedrock - 12 && width == 1;
        material = select(select(material, select(GOLD, GLOW + SHADES - 1, vein == 0), in_wall && vein < 4), 0, inside > 0);
    }
    return material;
}
