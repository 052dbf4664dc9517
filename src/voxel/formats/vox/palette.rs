//! MagicaVoxel's colours and materials as ours, and back.

use super::chunks::{Dictionary, File, text};
use crate::voxel::Material;

/// `_emit` runs to 1, and each step of `_flux` makes it this many times as bright.
const EMISSION: f32 = 2.0;
const FLUX_STEP: f32 = 2.5;

/// By colour index.
pub(super) fn materials(file: &File<'_>) -> Vec<Material> {
    let material = |index: i32| {
        let [red, green, blue, _] = file
            .palette
            .as_ref()
            .map_or_else(|| default_color(index as usize - 1), |palette| palette[index as usize - 1]);
        let plain = Material::srgb([red, green, blue]);
        match (file.materials.get(&index), file.old_materials.get(&index)) {
            (Some(keys), _) => finish(plain, keys),
            (_, Some(&(1, weight))) => Material { metalness: weight, ..plain.metal(0.2) },
            (_, Some(&(2, weight))) => plain.glass(1.0 - weight, 1.3),
            (_, Some(&(3, weight))) => plain.glowing(weight * EMISSION * FLUX_STEP),
            _ => plain,
        }
    };
    [Material::default()].into_iter().chain((1..=255).map(material)).collect()
}

/// The palette of a file that has none: a cube of six levels a channel without its black, and then ten steps each
/// of red, green, blue and grey at the levels that the cube lacks.
fn default_color(place: usize) -> [u8; 4] {
    let Some(step) = place.checked_sub(215) else {
        let level = |digit: usize| 255 - 51 * (place / digit % 6) as u8;
        return [level(36), level(6), level(1), 255];
    };
    let level = 17 * (1..15).rev().filter(|level| level % 3 != 0).nth(step % 10).unwrap_or(0);
    std::array::from_fn(|channel| if step / 10 == channel || step / 10 == 3 { level } else { 0 })
}

/// Keys of other types stay in a material when its type is changed, so only those of its type count.
fn finish(plain: Material, keys: &Dictionary<'_>) -> Material {
    let number = |names: &[&str]| names.iter().find_map(|name| text(keys, name)?.parse::<f32>().ok());
    let roughness = number(&["_rough"]).unwrap_or(0.1);
    let ior = number(&["_ior"]).map(|less_one| less_one + 1.0).or(number(&["_ri"])).unwrap_or(1.3);
    let clear = |names| 1.0 - number(names).unwrap_or(0.0);
    let glow = |names| number(names).unwrap_or(0.0) * EMISSION * FLUX_STEP.powf(number(&["_flux"]).unwrap_or(0.0));
    match text(keys, "_type").unwrap_or_default() {
        "_metal" => Material { metalness: number(&["_metal", "_weight"]).unwrap_or(0.0), roughness, ior, ..plain },
        "_glass" => Material { opacity: clear(&["_trans", "_alpha", "_weight"]), roughness, ior, ..plain },
        "_emit" => plain.glowing(glow(&["_emit", "_weight"])),
        "_blend" => Material {
            opacity: clear(&["_trans", "_alpha"]),
            metalness: number(&["_metal"]).unwrap_or(0.0),
            roughness,
            ior,
            ..plain
        },
        // A cloud, which has a density and no surface.
        "_media" => Material { opacity: (number(&["_d"]).unwrap_or(0.05) * 8.0).clamp(0.2, 0.9), ior: 1.0, ..plain },
        _ => plain,
    }
}

/// The keys that say the most of `material`. The format's types cannot mix light with glass or metal.
pub(super) fn keys(material: &Material) -> Vec<(&'static str, String)> {
    let Material { emission, opacity, roughness, metalness, ior, .. } = *material;
    let surface = [("_rough", roughness), ("_ior", ior - 1.0), ("_ri", ior)];
    let flux = (emission / EMISSION).log(FLUX_STEP).ceil().clamp(0.0, 4.0);
    let (kind, numbers) = match (emission > 0.0, opacity < 1.0, metalness > 0.0 || roughness < 1.0) {
        (true, ..) => ("_emit", vec![("_emit", emission / EMISSION / FLUX_STEP.powf(flux)), ("_flux", flux)]),
        (_, true, _) => (
            if metalness > 0.0 { "_blend" } else { "_glass" },
            [&[("_trans", 1.0 - opacity), ("_alpha", 1.0 - opacity), ("_metal", metalness)], &surface[..]].concat(),
        ),
        (_, _, true) => ("_metal", [&[("_metal", metalness)], &surface[..]].concat()),
        _ => ("_diffuse", Vec::new()),
    };
    [("_type", kind.to_owned())]
        .into_iter()
        .chain(numbers.into_iter().map(|(key, number)| (key, number.to_string())))
        .collect()
}
