//! The saved world: a signature, a version, and then the scene and the journal in gzip, whose checksum finds damage.
//! docs/voxels.md has the layout.

use std::io::Write;
use std::sync::Arc;

use bytemuck::Pod;
use glam::IVec3;

use super::reader::{Read, Reader, gunzip};
use crate::voxel::detail::TERRAIN_MATERIALS;
use crate::voxel::heights::Heights;
use crate::voxel::scene::{BRICK, BRICK_VOXELS, Body, checked_materials, checked_size};
use crate::voxel::world::Base;
use crate::voxel::{AIR, Action, Edit, Material, MaterialId, Region, Scene, Shape, Source, Voxels, World};

const SIGNATURE: &[u8] = b"FRAMELOOM WORLD\n";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = (2 << 30) - 1;

const ACTIONS: [Action; 3] = [Action::Place, Action::Erase, Action::Paint];

/// What lies under the journal.
mod kind {
    pub const BRICKS: u8 = 0;
    pub const HEIGHTS: u8 = 1;
    pub const TERRAIN: u8 = 2;
    pub const SOURCE: u8 = 3;
}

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

    fn scene(&mut self, scene: &Scene) {
        match &scene.body {
            Body::Bricks(bricks) => {
                let mut bricks: Vec<_> = bricks.values().collect();
                bricks.sort_by_key(|brick| brick.region.min.to_array());
                self.value(kind::BRICKS).value(scene.size).list(&bricks, |out, brick| _ = out.voxels(brick));
            }
            Body::Heights(heights) => {
                self.value(kind::HEIGHTS).value(heights.width as u32).values(&heights.heights).values(&heights.skins);
                self.list(&heights.layers, |out, (start, material)| _ = out.value(*start).value(*material));
            }
        }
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
    match &world.base {
        Base::Scene(scene) => out.scene(scene),
        Base::Terrain => _ = out.value(kind::TERRAIN),
        Base::Source { own_materials, .. } => _ = out.value(kind::SOURCE).value(*own_materials as u32),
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

pub(super) fn read(bytes: &[u8], source: Option<Arc<dyn Source>>) -> Read<World> {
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
    let materials = checked_materials(input.values()?, AIR)?;
    // A source may have more materials than it had, or fewer, and those of the edits follow its own.
    let (mut world, first_moved) = match (input.value()?, source) {
        (kind::SOURCE, Some(source)) => {
            let (mut world, then) = (World::streamed(source).map_err(|error| error.message())?, input.count()?);
            let added = materials.get(then..).filter(|_| then > 0).ok_or("it lacks the materials of its source")?;
            world.materials = checked_materials([&world.materials, added].concat(), AIR)?;
            (world, then)
        }
        (kind::SOURCE, None) => {
            return Err("it holds edits to a program's own source, and only that program can open it".to_owned());
        }
        (_, Some(_)) => return Err("it was not saved from a world with a source".to_owned()),
        (kind::TERRAIN, None) if materials.len() < TERRAIN_MATERIALS => {
            return Err("it lacks the materials of the terrain".to_owned());
        }
        (kind::TERRAIN, None) => (World::on(materials, Region::default(), Base::Terrain), TERRAIN_MATERIALS),
        (kind, None) => (World::new(scene(input, kind, materials)?), 1),
    };
    let own = world.base.own_materials();
    let moved = |id: MaterialId| match usize::from(id).checked_sub(first_moved) {
        Some(place) => (own + place).min(MaterialId::MAX.into()) as MaterialId,
        None => id.min((own - 1) as MaterialId),
    };
    for edits in input.list(|input| {
        Some(input.list(edit)?).filter(|edits| !edits.is_empty()).ok_or("a step of its journal is empty".to_owned())
    })? {
        let edits = edits.into_iter().map(|edit| Edit { shape: edit.shape.recolored(moved), ..edit });
        world.edit_all(edits.collect()).map_err(|error| error.message())?;
    }
    world.journal.iter_mut().for_each(|entry| entry.applied = true);
    world.saved = world.journal.last().map(|entry| entry.id);
    Ok(world)
}

fn scene(input: &mut Reader<'_>, kind: u8, materials: Vec<Material>) -> Read<Scene> {
    match kind {
        kind::BRICKS => {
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
        kind::HEIGHTS => {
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
