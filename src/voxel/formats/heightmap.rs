//! A picture as terrain: x runs across it, z down its rows, and brightness is height.

use image::DynamicImage;
use indexmap::IndexSet;

use super::reader::Read;
use crate::voxel::heights::Heights;
use crate::voxel::{Material, MaterialId, Scene};

const MAX_SIDE: u32 = 8192;

/// Without a picture to colour it: each colour, and the part of the highest point at which it starts.
const BANDS: [(u32, f64); 7] = [
    (0xc2b280, 0.0),
    (0x5c8f3e, 0.03),
    (0x4a7a36, 0.2),
    (0x6b7a45, 0.42),
    (0x85765f, 0.6),
    (0x8d8a86, 0.76),
    (0xf0f2f5, 0.9),
];
const BEDROCK: u32 = 0x6f655a;

pub(super) fn picture(bytes: &[u8]) -> Read<DynamicImage> {
    crate::schedule::picture::read(bytes, MAX_SIDE)
        .map_err(|error| format!("it is not a whole picture of up to {MAX_SIDE} a side: {error}"))
}

pub(super) fn scene(picture: DynamicImage, white: Option<u32>, colors: Option<DynamicImage>) -> Read<Scene> {
    let (width, depth) = (picture.width(), picture.height());
    let white = f64::from(white.unwrap_or((width.max(depth) / 4).clamp(1, 256)));
    // Black is one voxel, since a hole in the ground is never what it means.
    let heights: Vec<u32> =
        picture.into_luma16().iter().map(|grey| ((f64::from(*grey) / 65535.0 * white).round() as u32).max(1)).collect();
    let (colors, layers, skins) = match colors {
        Some(colors) => {
            let (palette, skins) =
                palette(&colors.resize_exact(width, depth, image::imageops::FilterType::Nearest).into_rgb8());
            ([Material::hex(BEDROCK)].into_iter().chain(palette).collect(), vec![(0, 1)], skins)
        }
        None => {
            let top = f64::from(heights.iter().copied().max().unwrap_or(1));
            let mut layers: Vec<_> =
                (1..).zip(BANDS).map(|(material, (_, start))| ((start * top).ceil() as i32, material)).collect();
            layers.dedup_by_key(|layer| layer.0);
            (BANDS.map(|(color, _)| Material::hex(color)).to_vec(), layers, Vec::new())
        }
    };
    Scene::of_heights(
        [vec![Material::default()], colors].concat(),
        Heights::new(width as usize, heights, layers, skins)?,
    )
}

/// The picture's colours, and each pixel's material, counted from 2. Low bits are dropped until they fit with room
/// left for the user's own.
fn palette(picture: &image::RgbImage) -> (Vec<Material>, Vec<MaterialId>) {
    const MAX_COLORS: usize = 60_000;
    let attempt = |dropped: u8| {
        let mut known = IndexSet::<[u8; 3], rustc_hash::FxBuildHasher>::default();
        let rounded =
            picture.pixels().map(|pixel| pixel.0.map(|channel| (channel >> dropped << dropped) + (1 << dropped) / 2));
        let skins: Option<Vec<_>> = rounded
            .map(|color| {
                Some(known.insert_full(color).0)
                    .filter(|index| *index < MAX_COLORS)
                    .map(|index| index as MaterialId + 2)
            })
            .collect();
        Some((known.into_iter().map(Material::srgb).collect(), skins?))
    };
    (0..8).find_map(attempt).unwrap_or_default()
}
