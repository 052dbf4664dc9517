// The lie of the land and its climate. Heights here are `Fixed`, with 1 for 4,096 voxels, which is about a kilometre.

#import "noise.wgsl"

struct Land {
    // The y of the first voxel above the ground.
    height: i32,
    // From 0 on the plains to 1 in the heart of a range.
    mountain: Fixed,
    // 1 in the red desert.
    desert: Fixed,
    // About 0 in the middle of their ranges. Warmth falls with height.
    warmth: Fixed,
    wetness: Fixed,
    // Noise of all sizes from a field down to a bush, to break up edges with.
    mottle: Fixed,
    // Above 0 the rock is craggy, and below it has caves.
    rock: Fixed,
}

const HEIGHT_BITS = 12u;

// What one walk down the octaves gives.
struct Relief {
    // From 0 to about 1.
    ridges: Fixed,
    hills: Fixed,
    mottle: Fixed,
}

// The ridges are Musgrave's ridged multifractal (1994): each octave is as strong as the last one was high.
fn relief_at(place: vec2i, width: i32) -> Relief {
    const COARSEST = 16u;
    const HILL_SCALE = 13u;
    const MOTTLE_SCALE = 11u;
    let finest = max(firstTrailingBit(u32(width)) + 1, 5);
    var relief = Relief(0, 0, 0);
    var strength = fixed(0.62);
    var weight = ONE;
    for (var scale = COARSEST; scale >= min(finest, COARSEST - 2); scale--) {
        let noise = flat_simplex(place, scale, scale);
        let crest = max(ONE - abs(noise) * 3 / 2, 0);
        let ridge = times(times(crest, crest), weight);
        // Centred on its mean, an octave that is left out far away moves nothing on the whole.
        relief.ridges += times(ridge - select(weight / 2, 0, scale == COARSEST), strength);
        weight = min(ridge * 3 / 2 + ONE / 4, ONE);
        strength = times(strength, fixed(0.54));
        relief.hills += select(0, noise >> (HILL_SCALE - scale), scale <= HILL_SCALE);
        relief.mottle += select(0, noise * i32(scale - 2) / 16, scale <= MOTTLE_SCALE);
    }
    return relief;
}

// Flat shelves with cliffs between them.
fn terraced(height: Fixed) -> Fixed {
    const STEP_BITS = 20u;
    let within = (height & ((1 << STEP_BITS) - 1)) << (24 - STEP_BITS);
    return ((height >> STEP_BITS) << STEP_BITS) + (blend(within, ramp(within, 0.6, 6), fixed(0.8)) >> (24 - STEP_BITS));
}

fn land_at(from_origin: vec2i, width: i32) -> Land {
    // With the first seed, this puts the origin on a lake under the mountains.
    let place = from_origin + vec2i(-27648, 44032);
    let swirl = vec2i(-octaves(place, 15, 14, 100), octaves(place, 15, 14, 200));
    let warped = place + (swirl >> vec2u(13));
    let relief = relief_at(warped, width);
    let continent = octaves(warped, 19, 16, 300) + fixed(0.2);
    let ranges = octaves(warped, 18, 17, 400) * 3 / 2;
    let climate = octaves(warped, 18, 17, 500);

    let mountain = times(ramp(ranges, -0.3, 1), ramp(continent, -0.15, 2));
    let desert = times(ramp(climate, 0.25, 8), ONE - ramp(mountain, 0.1, 3));
    let from_river = abs(octaves(warped, 17, 13, 600));
    let valley = ramp(from_river, 0.005, 9);
    let plain = times(continent, fixed(0.25)) + times(relief.hills, fixed(0.035) + desert / 10) + times(relief.ridges, fixed(0.12));
    let flank = ONE - times(ONE - min(from_river * 3 / 2, ONE), ONE - min(from_river * 3 / 2, ONE));
    let massif = times(max(relief.ridges + fixed(0.15), 0), times(mountain, flank));
    let peaks = times(massif, fixed(2.2) + times(massif, fixed(2.4)));
    let river_bed = min(plain, fixed(-0.012) + times(relief.hills, fixed(0.03)));
    let height = blend(river_bed, plain + peaks, valley);
    let shelved = blend(height, terraced(height), desert);

    let warmth = climate / 3 - times(max(height, 0), fixed(0.6)) + relief.mottle / 8 + relief.hills / 8;
    let rock = octaves(place, 11, 11, 700);
    let wetness = swirl.y / 4 - climate / 5 - relief.hills / 2 + relief.mottle / 2 + times(mountain, fixed(0.15));
    return Land(shelved >> HEIGHT_BITS, mountain, desert, warmth, wetness, relief.mottle, rock);
}
