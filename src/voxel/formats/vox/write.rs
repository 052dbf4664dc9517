//! A region of a world as a `.vox` file: a model for each 256 voxels a side, under one group.

use glam::{IVec3, Vec3};

use super::palette;
use crate::schedule::texel::to_srgb;
use crate::voxel::formats::reader::Read;
use crate::voxel::{AIR, Material, MaterialId, Region, World};

const MODEL_SIDE: i32 = 256;
const MAX_VOLUME: u64 = 1 << 32;
/// Four bytes each, within the 1 GiB that is opened.
const MAX_VOXELS: usize = 250_000_000;

fn numbers(numbers: &[i32]) -> Vec<u8> {
    bytemuck::cast_slice(numbers).to_vec()
}

fn dictionary(entries: &[(&str, String)]) -> Vec<u8> {
    let strings = entries
        .iter()
        .flat_map(|(key, value)| [key, value.as_str()])
        .flat_map(|text| [numbers(&[text.len() as i32]), text.into()]);
    [numbers(&[entries.len() as i32])].into_iter().chain(strings).flatten().collect()
}

fn chunk(out: &mut Vec<u8>, id: &[u8; 4], parts: &[Vec<u8>]) {
    out.extend(id.iter().chain(&numbers(&[parts.iter().map(Vec::len).sum::<usize>() as i32, 0])));
    parts.iter().for_each(|part| out.extend_from_slice(part));
}

pub(in crate::voxel::formats) fn write(world: &World, region: Region) -> Read<Vec<u8>> {
    if region.volume() > MAX_VOLUME {
        return Err(format!("the region is {} voxels, past the limit of {MAX_VOLUME} in all", region.size()));
    }
    let tiles = || {
        Region::new(IVec3::ZERO, region.size())
            .cubes(MODEL_SIDE)
            .map(|cube| Region::new(region.min + cube.min, cube.size()).meet(region))
    };
    let mut counts = vec![0usize; world.materials().len()];
    let read = |tile| world.base.voxels(tile).map(|voxels| world.edited(voxels));
    for tile in tiles() {
        read(tile)?.materials.iter().for_each(|material| counts[*material as usize] += 1);
    }
    if counts[1..].iter().sum::<usize>() > MAX_VOXELS {
        return Err(format!("the region has more than the limit of {MAX_VOXELS} voxels"));
    }
    let (kept, colors) = choose_palette(world.materials(), &counts);

    let (mut body, mut shifts) = (Vec::new(), Vec::new());
    for tile in tiles() {
        let (size, voxels) = (tile.size(), read(tile)?);
        let filled =
            Region::new(IVec3::ZERO, size).voxels().zip(&voxels.materials).filter(|(_, material)| **material != AIR);
        let bytes: Vec<u8> = filled
            .flat_map(|(at, material)| [at.x as u8, (size.z - 1 - at.z) as u8, at.y as u8, colors[*material as usize]])
            .collect();
        if !bytes.is_empty() {
            chunk(&mut body, b"SIZE", &[numbers(&[size.x, size.z, size.y])]);
            chunk(&mut body, b"XYZI", &[numbers(&[bytes.len() as i32 / 4]), bytes]);
            // The editor's world is centred on the origin and stands on z = 0.
            let (min, middle) = (tile.min - region.min, region.size() / 2);
            shifts.push(IVec3::new(
                min.x - middle.x + size.x / 2,
                middle.z - min.z - size.z + size.z / 2,
                min.y + size.y / 2,
            ));
        }
    }
    write_graph(&mut body, &shifts);
    let mut rgba = vec![255; 1024];
    for ((index, material), color) in (1..).zip(&kept).zip(rgba.chunks_mut(4)) {
        color[..3].copy_from_slice(&material.color.map(|channel| (to_srgb(channel) * 255.0).round() as u8));
        chunk(&mut body, b"MATL", &[numbers(&[index]), dictionary(&palette::keys(material))]);
    }
    chunk(&mut body, b"RGBA", &[rgba]);
    Ok([b"VOX ".to_vec(), numbers(&[150]), b"MAIN".to_vec(), numbers(&[0, body.len() as i32]), body].concat())
}

fn write_graph(body: &mut Vec<u8>, shifts: &[IVec3]) {
    let transform = |body: &mut Vec<u8>, id: i32, layer: i32, frame| {
        chunk(body, b"nTRN", &[numbers(&[id, 0, id + 1, -1, layer, 1]), frame])
    };
    let children: Vec<i32> = (0..shifts.len() as i32).map(|model| 2 + 2 * model).collect();
    transform(body, 0, -1, dictionary(&[]));
    chunk(body, b"nGRP", &[numbers(&[1, 0, children.len() as i32]), numbers(&children)]);
    for ((model, id), shift) in (0..).zip(children).zip(shifts) {
        transform(body, id, 0, dictionary(&[("_t", format!("{} {} {}", shift.x, shift.y, shift.z))]));
        chunk(body, b"nSHP", &[numbers(&[id + 1, 0, 1, model, 0])]);
    }
    chunk(body, b"LAYR", &[numbers(&[0, 0, -1])]);
}

/// At most 255 materials, and the colour index of each of the world's. After the commonest, each next one is that
/// whose voxels would be changed the most without it.
fn choose_palette(materials: &[Material], counts: &[usize]) -> (Vec<Material>, Vec<u8>) {
    let difference = |a: &Material, b: &Material| {
        let look =
            |m: &Material| (Vec3::from(m.color.map(f32::sqrt)), Vec3::new(m.opacity, m.metalness, m.emission.min(1.0)));
        let ((color, kind), (other_color, other_kind)) = (look(a), look(b));
        f64::from(color.distance_squared(other_color) + kind.distance_squared(other_kind))
            + if a == b { 0.0 } else { 1e-9 }
    };
    let used: Vec<usize> =
        (1..=MaterialId::MAX as usize).take(materials.len() - 1).filter(|id| counts[*id] > 0).collect();
    let (mut kept, mut colors, mut errors) = (Vec::new(), vec![0; materials.len()], vec![10.0; materials.len()]);
    for color in 1..=u8::MAX {
        let harm = |id: usize| errors[id] * counts[id] as f64;
        let Some(worst) =
            used.iter().copied().filter(|id| harm(*id) > 0.0).max_by(|a, b| harm(*a).total_cmp(&harm(*b)))
        else {
            break;
        };
        kept.push(materials[worst]);
        for &id in &used {
            let error = difference(&materials[id], &materials[worst]);
            if error < errors[id] {
                (errors[id], colors[id]) = (error, color);
            }
        }
    }
    (kept, colors)
}
