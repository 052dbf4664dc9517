//! The saved world: a signature, a version, and then the scene and the journal in gzip, whose checksum finds damage.
//! docs/voxels.md has the layout.

use std::io::Write;
use std::sync::Arc;

use bytemuck::Pod;
use glam::IVec3;

use super::reader::{Read, Reader, gunzip};
use crate::voxel::heights::Heights;
use crate::voxel::scene::{BRICK, BRICK_VOXELS, Body, checked_materials, checked_size};
use crate::voxel::{AIR, Action, Edit, Region, Scene, Shape, Voxels, World};

const SIGNATURE: &[u8] = b"FRAMELOOM WORLD\n";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = (2 << 30) - 1;

const ACTIONS: [Action; 3] = [Action::Place, Action::Erase, Action::Paint];

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn value<T: Pod>(&mut self, value: T) -> &mut Self {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
        self
    }

    fn values<T: Pod>(&mut self, values: &[T]) -> &mut Self {
        self.value(values.len() as u32).0.extend_from_slice(bytemuck::cast_slice(values));
        self
    }

    fn list<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        self.value(items.len() as u32);
        items.iter().for_each(|each| item(self, each));
    }

    fn voxels(&mut self, voxels: &Voxels) -> &mut Self {
        self.value([voxels.region.min, voxels.region.max]).values(&voxels.materials)
    }

    fn edit(&mut self, edit: &Edit) {
        self.value(edit.action as u8);
        match &edit.shape {
            Shape::Box(region, material) => self.value(0u8).value([region.min, region.max]).value(*material),
            Shape::Sphere { centre, radius, material } => {
                self.value(1u8).value(*centre).value(*radius).value(*material)
            }
            Shape::Dense(voxels) => self.value(2u8).voxels(voxels),
        };
    }
}

pub(super) fn write(world: &World) -> Read<Vec<u8>> {
    let mut out = Writer::default();
    out.values(&world.materials);
    match &world.scene.body {
        Body::Bricks(bricks) => {
            let mut bricks: Vec<_> = bricks.values().collect();
            bricks.sort_by_key(|brick| brick.region.min.to_array());
            out.value(0u8).value(world.scene.size).list(&bricks, |out, brick| _ = out.voxels(brick));
        }
        Body::Heights(heights) => {
            out.value(1u8).value(heights.width as u32).values(&heights.heights).values(&heights.skins);
            out.list(&heights.layers, |out, (start, material)| _ = out.value(*start).value(*material));
        }
    }
    let steps: Vec<Vec<&Edit>> = world
        .journal
        .chunk_by(|_, next| next.joined)
        .map(|step| step.iter().flat_map(|entry| &entry.edits).collect())
        .collect();
    out.list(&steps, |out, step| out.list(step, |out, edit| out.edit(edit)));
    if out.0.len() as u64 > MAX_BYTES {
        return Err("the world is past the format's limit of 2 GiB unpacked".to_owned());
    }
    let mut file =
        flate2::write::GzEncoder::new([SIGNATURE, &VERSION.to_le_bytes()].concat(), flate2::Compression::fast());
    file.write_all(&out.0).and_then(|()| file.finish()).map_err(|error| error.to_string())
}

pub(super) fn read(bytes: &[u8]) -> Read<World> {
    let mut file = Reader(bytes);
    if !SIGNATURE.starts_with(&bytes[..bytes.len().min(SIGNATURE.len())]) {
        return Err("it is not a Frameloom world".to_owned());
    }
    file.bytes(SIGNATURE.len())?;
    match file.value()? {
        VERSION => {}
        version => return Err(format!("it has format version {version}, and this Frameloom reads up to {VERSION}")),
    }
    let contents = gunzip(file.0, MAX_BYTES)?;
    let input = &mut Reader(&contents);
    let mut world = World::new(scene(input)?);
    for edits in input.list(|input| {
        Some(input.list(edit)?).filter(|edits| !edits.is_empty()).ok_or("a step of its journal is empty".to_owned())
    })? {
        world.edit_all(edits).map_err(|error| error.message())?;
    }
    world.journal.iter_mut().for_each(|entry| entry.applied = true);
    world.saved = world.journal.last().map(|entry| entry.id);
    Ok(world)
}

fn scene(input: &mut Reader<'_>) -> Read<Scene> {
    let materials = input.values()?;
    match input.value::<u8>()? {
        0 => {
            let (size, bricks) = (checked_size(input.value::<IVec3>()?.max(IVec3::ZERO))?, input.list(voxels)?);
            let is_brick = |brick: &Voxels| {
                brick.region == Region::new(brick.region.min & -BRICK, IVec3::splat(BRICK))
                    && brick.materials.len() == BRICK_VOXELS
            };
            if !bricks.iter().all(is_brick) {
                return Err("a brick is not an aligned cube of 16".to_owned());
            }
            let materials = checked_materials(
                materials,
                bricks.iter().flat_map(|brick| &brick.materials).copied().max().unwrap_or(AIR),
            )?;
            Ok(Scene {
                materials,
                size,
                body: Body::Bricks(bricks.into_iter().map(|brick| (brick.region.min, brick)).collect()),
            })
        }
        1 => {
            let (width, heights, skins) = (input.count()?, input.values()?, input.values()?);
            Scene::of_heights(
                materials,
                Heights::new(width, heights, input.list(|input| Ok((input.value()?, input.value()?)))?, skins)?,
            )
        }
        other => Err(format!("{other} is not a kind of scene")),
    }
}

fn region(input: &mut Reader<'_>) -> Read<Region> {
    Ok(Region { min: input.value()?, max: input.value()? })
}

fn voxels(input: &mut Reader<'_>) -> Read<Voxels> {
    Ok(Voxels { region: region(input)?, materials: input.values()? })
}

fn edit(input: &mut Reader<'_>) -> Read<Edit> {
    let [action, shape] = input.value::<[u8; 2]>()?;
    let shape = match shape {
        0 => Shape::Box(region(input)?, input.value()?),
        1 => Shape::Sphere { centre: input.value()?, radius: input.value()?, material: input.value()? },
        2 => Shape::Dense(Arc::new(voxels(input)?)),
        other => return Err(format!("{other} is not a kind of shape")),
    };
    Ok(Edit { action: *ACTIONS.get(action as usize).ok_or(format!("{action} is not a kind of edit"))?, shape })
}
