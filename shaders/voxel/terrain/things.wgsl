// What stands on the land: trees, boulders, crystals and beacons, each at a site of its own.

#import "ground.wgsl"
#import "palette.wgsl"

const NOTHING = 0u;
const FIR = 1u;
const BROADLEAF = 2u;
const BOULDER = 3u;
const SPIRE = 4u;
const BEACON = 5u;

// No thing is taller.
const TALLEST = 80;

// A thing as one column meets it.
struct Thing {
    kind: u32,
    material: u32,
    foot: i32,
    height: i32,
    // At most `SITE_SPACING`.
    radius: i32,
    // The square of the column's distance from its axis.
    apart: i32,
}

// The share of the sites that have a tree.
fn forest_at(land: Land) -> Fixed {
    let fertile = times(ramp(land.warmth, -0.8, 4), ONE - land.desert);
    return select(0, times(fixed(0.004) + times(ramp(land.wetness, 0.0, 6), fixed(0.42)), fertile), land.height > 6);
}

// The kind of leaves of a tree, for a `luck` from 0 up to 1.
fn foliage(land: Land, luck: Fixed) -> u32 {
    let mild = land.warmth + luck / 4;
    let turned = land.rock + luck / 2 > fixed(0.62);
    return shade_of(select(select(LEAVES, AUTUMN, turned), NEEDLES, mild < fixed(-0.04)), ((luck * 16) & (ONE - 1)) - ONE / 2);
}

fn thing_at(square: vec2i) -> Thing {
    let land = site_land(square);
    let luck = chance(square.xyy, 1);
    let size = chance(square.xyy, 2);
    let leaves = foliage(land, chance(square.xyy, 3));
    let rare = select(ONE, ONE - 1 - luck, land.height > 2);
    if luck < forest_at(land) {
        if leaves < LEAVES {
            return Thing(FIR, leaves, land.height, 40 + times(38, size), 9 + times(6, size), 0);
        }
        return Thing(BROADLEAF, leaves, land.height, 30 + times(26, size), 10 + times(7, size), 0);
    }
    if rare < fixed(0.00015) {
        return Thing(BEACON, GOLD, land.height, 30, 4, 0);
    }
    if rare < fixed(0.00015) + times(ramp(-land.rock, 0.5, 8), fixed(0.02)) {
        return Thing(SPIRE, shade_of(CRYSTAL, land.mottle * 2), land.height, 14 + times(40, size), 3 + times(4, size), 0);
    }
    let radius = 2 + times(7, times(size, size));
    return Thing(select(NOTHING, BOULDER, rare < fixed(0.012)), shade_of(STONE, size - ONE / 2), land.height, radius, radius, 0);
}

// Of the things that reach a column, the one whose middle is nearest for its size.
fn thing_over(place: vec2i, width: i32) -> Thing {
    var found = Thing(NOTHING, 0, 0, 0, 1, 1);
    for (var index = 0; index < 9; index++) {
        let square = (place >> vec2u(SITE_BITS)) + vec2i(index % 3, index / 3) - 1;
        var thing = thing_at(square);
        let offset = abs(place - site_place(square));
        // A coarse voxel has a trunk or a tip if that is anywhere in it.
        thing.apart = select(dot(offset, offset), 0, max(offset.x, offset.y) <= width / 2);
        let shows = thing.kind != NOTHING && 3 * thing.radius >= 2 * width;
        if shows && thing.apart * found.radius * found.radius < found.apart * thing.radius * thing.radius {
            found = thing;
        }
    }
    return found;
}

// The material of a thing at a voxel of the column, or 0.
fn thing_voxel(thing: Thing, voxel: vec3i, width: i32) -> u32 {
    const TIER = 8;
    let rise = voxel.y - thing.foot;
    let left = thing.height - rise;
    let full = thing.radius * thing.radius;
    // Leaves come in tufts.
    let ragged = i32(hash(voxel >> vec3u(1), 4) & 15) - 6;
    // How far from the axis the thing reaches at this height, squared, and what it is of there.
    var reach = 0;
    var material = thing.material;
    if thing.kind == FIR {
        let cone = 20 * left * thing.radius / thing.height;
        let bough = cone * (TIER + 2 * (left % TIER)) / (3 * TIER) + 2 * ragged + 8;
        reach = select(0, bough * bough / 256, 5 * rise > thing.height);
    } else if thing.kind == BROADLEAF {
        let from_middle = left - thing.radius;
        reach = (full - from_middle * from_middle * select(1, 2, from_middle > 4)) * (18 + ragged) / 27;
    } else if thing.kind == BOULDER {
        reach = full - 2 * rise * rise;
    } else if thing.kind == SPIRE {
        reach = min(full, left * left / 6 + 1);
        material = select(material, GLOW + SHADES - 1, thing.apart < 2 && 2 * rise < thing.height);
    } else {
        reach = select(select(3, 12, rise < 3 || left < 3), 6, left < 9 && left >= 3);
        material = select(material, GLOW, reach == 6);
    }
    let is_trunk = thing.kind <= BROADLEAF && thing.apart < 3 && left > select(thing.radius, 22, thing.kind == FIR) && width <= 4;
    return select(select(0, BARK + 1, is_trunk), material, thing.apart < reach) * u32(left > 0);
}
