//! Guesses what a block looks like from the words of its name, so that blocks of any version or mod get a colour.

use crate::voxel::Material;

const DYES: &str = "light_blue:4aa8dc light_gray:96968f white:e8eaea orange:ec7a1c magenta:bc48b4 yellow:f2c62e lime:74b822 \
    pink:ec90ac gray:454a4e cyan:1a8c92 purple:7a2eaa blue:383c9c brown:724a2c green:566e20 red:a22a26 black:18181c";

/// The blocks whose colour is that of the dye in their name.
const DYED: &str = "wool carpet concrete terracotta glass bed banner candle shulker";

/// The first that is in a name counts, so the particular stand before the general.
const COLORS: &str = "cherry_leaves:e6a8c4 spruce_leaves:365c3a birch_leaves:6c9248 leaves:3f7c2c grass_block:62a040 moss:58702e \
    mossy:687a5c grass:5c9a3c fern:4e8a3a vine:3e7028 kelp:4c7e2c cactus:568230 sugar_cane:8cc05e wheat:c8b050 hay:b89a28 \
    dandelion:f2d830 poppy:d0302c rose:c82c34 tulip:e07838 cornflower:4c6ee0 lily:3e8a34 sapling:4e8432 bush:5a7c38 \
    pumpkin:d07c1c melon:76962a mushroom:b4604c dark_oak:46301a spruce:705434 birch:c6b47c jungle:a2744e acacia:aa5c34 \
    mangrove:763832 cherry:e0b0aa bamboo:c2b050 crimson:6c3448 warped:2c6c68 oak_log:6c5434 oak_wood:6c5434 oak:a4844e \
    nether_brick:30181c nether_bricks:30181c netherrack:642828 nether:702828 red_sand:be6822 red_sandstone:b86420 \
    sandstone:d8cc9c soul:4e3c30 sand:dcd0a2 end_stone:dce0a0 purpur:aa7eaa prismarine:5c9c90 blackstone:2c262c deepslate:48484c \
    basalt:54545a obsidian:161220 bedrock:3c3c3c tuff:6c6e66 granite:966856 diorite:c0c0c2 andesite:888a88 calcite:e0e2de \
    quartz:ece6de amethyst:8862c0 cobblestone:787878 stone:808080 brick:986254 bricks:986254 terracotta:985e44 clay:a0a6b4 \
    mud:4a4040 podzol:5c4020 mycelium:706468 path:967a42 farmland:5c3c20 dirt:86603f gravel:847e7c snow:f4fafa coal:1c1c1c \
    lapis:22468c redstone:b01c0c emerald:32cc5c diamond:68e4dc bone:e2dec8 sponge:c4c04c slime:72c25e honey:f4ac2c tnt:c44432 \
    sculk:0e222a bookshelf:76603c chest:9a702c barrel:846238 crafting_table:7c5030 ladder:80623a furnace:6c6c6c";

const METALS: &str = "gold:f6d040 oxidized:54a284 weathered:6c9a70 copper:c26c50 netherite:444042 iron:d4d4d4 chain:3c424e \
    anvil:484848 cauldron:4a4a4c hopper:4a4a4c rail:8c8474 bell:f0c850";

const LIGHTS: &str = "soul_lantern:68dce4 soul_torch:68dce4 soul_fire:68dce4 sea_lantern:bce0d8 glowstone:fcd484 lava:f87418 \
    magma:b8501c shroomlight:f49c4c jack_o_lantern:f4a430 lantern:fcc470 redstone_torch:f83820 torch:fcc864 campfire:f89c38 \
    fire:f88c28 end_rod:f4ecdc froglight:f4ecc0 beacon:a4ecec";

/// Whether `words`, joined by `_`, are among those of `name`.
fn has(name: &str, words: &str) -> bool {
    name.match_indices(words).any(|(at, _)| {
        (at == 0 || name[..at].ends_with('_')) && name[at + words.len()..].chars().next().is_none_or(|next| next == '_')
    })
}

fn find(table: &str, name: &str) -> Option<Material> {
    let (_, color) =
        table.split_whitespace().filter_map(|entry| entry.split_once(':')).find(|(words, _)| has(name, words))?;
    u32::from_str_radix(color, 16).ok().map(Material::hex)
}

/// `None` for air. A state is written as `minecraft:oak_stairs[facing=east]`.
pub(super) fn material(state: &str) -> Option<Material> {
    let (id, properties) = state.split_once('[').unwrap_or((state, ""));
    let name = id.rsplit(':').next().unwrap_or(id);
    let dye = find(DYES, name).filter(|_| DYED.split(' ').any(|kind| has(name, kind)));
    let lit = properties.contains("lit=true") && (has(name, "lamp") || has(name, "bulb"));
    Some(match name {
        "air" | "cave_air" | "void_air" => return None,
        "water" | "bubble_column" => Material::hex(0x3c78c8).glass(0.35, 1.33),
        "tinted_glass" => Material::hex(0x302838).glass(0.7, 1.5),
        "barrier" | "light" | "structure_void" => Material::default().glass(0.0, 1.0),
        _ if has(name, "glass") => dye.map_or(Material::hex(0xdcf0f4).glass(0.08, 1.5), |dye| dye.glass(0.35, 1.5)),
        _ if has(name, "ice") => Material::hex(0x9cbcf8).glass(if name == "ice" { 0.5 } else { 1.0 }, 1.31),
        _ if lit => Material::hex(0xf8c078).glowing(4.0),
        _ if has(name, "ore") => find(COLORS, if has(name, "deepslate") { "deepslate" } else { "stone" })?,
        _ => {
            let light = || {
                find(LIGHTS, name)
                    .filter(|_| !has(name, "coral") && !properties.contains("lit=false"))
                    .map(|light| light.glowing(4.0))
            };
            let metal = || find(METALS, name).map(|metal| metal.metal(0.35));
            dye.or_else(light)
                .or_else(metal)
                .or_else(|| find(COLORS, name))
                .or_else(|| find(DYES, name))
                .unwrap_or_else(|| unknown(name))
        }
    })
}

/// A muted colour that is always the same for one name.
fn unknown(name: &str) -> Material {
    let mut crc = flate2::Crc::new();
    crc.update(name.as_bytes());
    let [red, green, blue, _] = crc.sum().to_le_bytes().map(|byte| 96 + byte / 3);
    Material::srgb([red, green, blue])
}
