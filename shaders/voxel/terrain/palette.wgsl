// The terrain's materials. Each kind has a few shades, which follow each other.

#import "../material.wgsl"
#import "noise.wgsl"

const SHADES = 8u;

const WATER = 1 * SHADES;
const SAND = 2 * SHADES;
const SOIL = 3 * SHADES;
const STONE = 4 * SHADES;
const SANDSTONE = 5 * SHADES;
const GRASS = 6 * SHADES;
const HEATH = 7 * SHADES;
const SNOW = 8 * SHADES;
const BARK = 9 * SHADES;
const NEEDLES = 10 * SHADES;
const LEAVES = 11 * SHADES;
const AUTUMN = 12 * SHADES;
const PETALS = 13 * SHADES;
const CRYSTAL = 14 * SHADES;
const GOLD = 15 * SHADES;
const GLOW = 16 * SHADES;
const SHALLOWS = 17 * SHADES;

// The shade of a kind for a number from -0.5 to 0.5.
fn shade_of(kind: u32, number: Fixed) -> u32 {
    return kind + u32(clamp((number + ONE / 2) / (ONE / i32(SHADES)), 0, i32(SHADES) - 1));
}

// Between two sRGB colours, written as 0xRRGGBB.
fn chalky(first: u32, last: u32, id: u32) -> Material {
    let color = mix(unpack4x8unorm(first).zyx, unpack4x8unorm(last).zyx, f32(id % SHADES) / f32(SHADES - 1));
    return Material(pow(color, vec3f(2.2)), 0, 1, 1, 0, 1.5);
}

fn terrain_material(id: u32) -> Material {
    switch id / SHADES * SHADES {
        case WATER: { return Material(vec3f(0.03, 0.3, 0.42), 0, 0.2, 0.05, 0, 1.33); }
        case SHALLOWS: { return chalky(0x2a5c68, 0x5a9088, id); }
        case SAND: { return chalky(0xc4b088, 0xdccca4, id); }
        case SOIL: { return chalky(0x5c4630, 0x7a6044, id); }
        case SANDSTONE: { return chalky(0x88482a, 0xb8905c, id); }
        case GRASS: { return chalky(0x8c9c48, 0x487c38, id); }
        case HEATH: { return chalky(0x94905c, 0x667c44, id); }
        case SNOW: { return chalky(0xe6ecf4, 0xf8fafc, id); }
        case BARK: { return chalky(0x4a3626, 0xd8d4c8, id); }
        case NEEDLES: { return chalky(0x24503a, 0x487040, id); }
        case LEAVES: { return chalky(0x3a7030, 0x84a83c, id); }
        case AUTUMN: { return chalky(0xc0502a, 0xe4bc40, id); }
        case PETALS: { return chalky(0xd860a0, 0xfcf0c0, id); }
        case CRYSTAL: { return Material(chalky(0xc088f8, 0x88e8f8, id).color, 0, 0.15, 0, 0, 1.55); }
        case GOLD: { return Material(vec3f(1, 0.72, 0.3), 0, 1, 0.2, 1, 1.5); }
        case GLOW: { return Material(chalky(0xffa850, 0x60e0ff, id).color, 8, 1, 1, 0, 1.5); }
        default: { return chalky(0x66625e, 0x9c968c, id); }
    }
}
