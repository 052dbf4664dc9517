//! Sponge schematics, versions 2 and 3. Each block but air is one voxel.

mod blocks;
mod outline;

use std::collections::{BTreeMap, HashMap};

use fastnbt::ByteArray;
use glam::IVec3;
use serde::Deserialize;

use super::reader::{Read, gunzip};
use crate::voxel::{AIR, Material, MaterialId, Region, Scene};

const MAX_UNPACKED: u64 = 256 << 20;

/// Version 3 has the fields of version 2 inside `Schematic`, and the blocks inside `Blocks`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic {
    schematic: Option<Box<Schematic>>,
    blocks: Option<Box<Schematic>>,
    version: Option<i32>,
    width: Option<i16>,
    height: Option<i16>,
    length: Option<i16>,
    palette: Option<BTreeMap<String, i32>>,
    #[serde(alias = "BlockData")]
    data: Option<ByteArray>,
}

pub(super) fn read(bytes: &[u8]) -> Read<Scene> {
    let nbt = gunzip(bytes, MAX_UNPACKED)?;
    outline::check(&nbt)?;
    let root: Schematic =
        fastnbt::from_bytes(&nbt).map_err(|error| format!("it is not a Sponge schematic: {error}"))?;
    let schematic = root.schematic.as_deref().unwrap_or(&root);
    let blocks = match schematic.version.ok_or("it is not a Sponge schematic: it has no Version")? {
        1 | 2 => schematic,
        3 if schematic.blocks.is_none() => return Ok(Scene::default()),
        3 => schematic.blocks.as_deref().unwrap_or(schematic),
        version => return Err(format!("it has Sponge version {version}, and up to 3 is known")),
    };
    let side =
        |side: Option<i16>| side.map(|side| i32::from(side as u16)).ok_or("it lacks its Width, Height or Length");
    // Blocks run along x, then z, then y.
    let order =
        Region::new(IVec3::ZERO, IVec3::new(side(schematic.width)?, side(schematic.length)?, side(schematic.height)?));
    let (materials, by_index) = palette(blocks.palette.as_ref().ok_or("it has no Palette")?)?;
    let ids = decode(blocks.data.as_ref().ok_or("it has no block data")?, &by_index)?;
    if ids.len() as u64 != order.volume() {
        return Err(format!("it has {} blocks, and its size calls for {}", ids.len(), order.volume()));
    }
    Scene::new(materials, || order.voxels().zip(&ids).map(|(at, id)| (IVec3::new(at.x, at.z, at.y), *id)))
}

/// The materials, and which of them each index of the file is. States of a block that look alike share one.
fn palette(names: &BTreeMap<String, i32>) -> Read<(Vec<Material>, HashMap<u32, MaterialId>)> {
    let (mut materials, mut known, mut by_index) = (vec![Material::default()], HashMap::new(), HashMap::new());
    for (name, index) in names {
        let place = blocks::material(name).map_or(AIR as usize, |material| {
            *known.entry(bytemuck::cast::<_, [u32; 8]>(material)).or_insert_with(|| {
                materials.push(material);
                materials.len() - 1
            })
        });
        by_index.insert(
            *index as u32,
            MaterialId::try_from(place).map_err(|_| "it has more than the limit of 65,535 kinds of block")?,
        );
    }
    Ok((materials, by_index))
}

/// Each block is a varint: seven bits a byte, the lowest first, with the top bit set on all but the last.
fn decode(data: &[i8], by_index: &HashMap<u32, MaterialId>) -> Read<Vec<MaterialId>> {
    let mut last = None;
    let block = |bytes: &[i8]| {
        if bytes.len() > 5 || bytes[bytes.len() - 1] < 0 {
            return Err("its block data is damaged".to_owned());
        }
        let index = bytes.iter().rev().fold(0u32, |index, byte| index << 7 | (*byte as u32 & 127));
        let id = last.filter(|(known, _)| *known == index).map(|(_, id)| id).or_else(|| by_index.get(&index).copied());
        last = id.map(|id| (index, id));
        id.ok_or_else(|| format!("a block has the index {index}, which its palette lacks"))
    };
    data.split_inclusive(|byte| *byte >= 0).map(block).collect()
}
