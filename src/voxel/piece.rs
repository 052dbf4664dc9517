//! Scenes and edits cut into what one element of the graph's queue can say.

use std::sync::Arc;

use glam::IVec3;

use super::scene::{BRICK, BRICK_VOXELS, Block};
use super::wire::{WireEdit, action, chunk, shape};
use super::workers::Pending;
use super::{Action, Edit, MaterialId, Region, Shape, Voxels};

/// One element of the graph's queue.
#[derive(Clone)]
pub(super) struct Piece {
    pub action: u32,
    pub clip: Region,
    pub matter: Matter,
    /// The last piece of something that is to show whole.
    pub commit: bool,
    /// The journal entry that it comes from, and whether this is that entry's first time, in which it can be refused.
    pub entry: Option<u64>,
    pub is_new: bool,
}

#[derive(Clone)]
pub(super) enum Matter {
    Plain(MaterialId),
    Sphere {
        centre: IVec3,
        radius: f64,
        material: MaterialId,
    },
    /// Voxels in a clip that is inside one brick.
    Dense(Arc<Voxels>),
    /// The same of the scene, until a worker has read them.
    Unread(Option<Pending<Arc<Voxels>>>),
    /// Stands for the scene's blocks from this one on, which a worker lists.
    Blocks(Pending<Vec<Block>>, usize),
    Chunk(Chunk),
}

/// A cube of a streamed world. `Chunk` in shaders/voxel/update/wire.wgsl says what the fields mean.
#[derive(Clone)]
pub(super) struct Chunk {
    pub grain: u8,
    pub octants: u8,
    pub ticket: u32,
    pub has_terrain: bool,
    pub runs: Option<Arc<[u32]>>,
}

pub(super) const BRICK_WORDS: usize = BRICK_VOXELS / 2;

impl Piece {
    pub fn control(action: u32, origin: IVec3) -> Self {
        Self {
            action,
            clip: Region::new(origin, IVec3::ZERO),
            matter: Matter::Plain(0),
            commit: true,
            entry: None,
            is_new: false,
        }
    }

    pub fn place(clip: Region, matter: Matter) -> Self {
        Self { clip, matter, ..Self::control(action::PLACE, IVec3::ZERO) }
    }

    pub fn erase(clip: Region) -> Self {
        Self { clip, ..Self::control(action::ERASE, IVec3::ZERO) }
    }

    pub fn of_edit(edit: &Edit, within: Region) -> Vec<Self> {
        let clip = edit.shape.bounds().meet(within);
        let action = match edit.action {
            Action::Place => action::PLACE,
            Action::Erase => action::ERASE,
            Action::Paint => action::PAINT,
        };
        let piece = |clip, matter| Self { clip, matter, ..Self::control(action, IVec3::ZERO) };
        match edit.shape {
            _ if clip.is_empty() => Vec::new(),
            Shape::Box(_, material) => vec![piece(clip, Matter::Plain(material))],
            Shape::Sphere { centre, radius, material } => {
                vec![piece(clip, Matter::Sphere { centre, radius, material })]
            }
            Shape::Dense(ref voxels) => {
                clip.cubes(BRICK).map(|cube| piece(cube.meet(clip), Matter::Dense(voxels.clone()))).collect()
            }
        }
    }

    pub fn is_ready(&self) -> bool {
        !matches!(self.matter, Matter::Unread(_) | Matter::Blocks(..))
    }

    pub fn brick_count(&self) -> usize {
        match &self.matter {
            Matter::Dense(_) => 1,
            Matter::Chunk(Chunk { runs: Some(runs), .. }) => runs.len().div_ceil(BRICK_WORDS),
            _ => 0,
        }
    }

    /// Adds its bricks to those of a batch, each after the number of its edit.
    pub fn add_bricks(&self, number: u32, bricks: &mut Vec<u32>) {
        let mut add = |bytes: &[u8]| {
            bricks.push(number);
            let start = bricks.len();
            bricks.resize(start + BRICK_WORDS, 0);
            bytemuck::cast_slice_mut(&mut bricks[start..])[..bytes.len()].copy_from_slice(bytes);
        };
        match &self.matter {
            Matter::Dense(dense) => {
                let mut voxels = Voxels::empty(Region::new(self.clip.min & -BRICK, IVec3::splat(BRICK)));
                voxels.copy_from(dense);
                add(bytemuck::cast_slice(&voxels.materials));
            }
            Matter::Chunk(Chunk { runs: Some(runs), .. }) => {
                runs.chunks(BRICK_WORDS).for_each(|words| add(bytemuck::cast_slice(words)))
            }
            _ => {}
        }
    }

    pub fn wire(&self, number: u32, attempt: u32) -> WireEdit {
        let (shape, origin, detail, material) = match self.matter {
            Matter::Plain(material) => (shape::BOX, self.clip.min, 0, material),
            Matter::Sphere { centre, radius, material } => (shape::SPHERE, centre, (radius * radius) as u32, material),
            Matter::Dense(_) | Matter::Unread(_) | Matter::Blocks(..) => (shape::BRICK, self.clip.min & -BRICK, 0, 0),
            Matter::Chunk(Chunk { grain, octants, ticket, has_terrain, ref runs }) => {
                let bits = u16::from(has_terrain) * chunk::HAS_TERRAIN + u16::from(runs.is_some()) * chunk::HAS_RUNS;
                (shape::CHUNK, IVec3::new(grain.into(), octants.into(), ticket as i32), 0, bits)
            }
        };
        WireEdit {
            min: self.clip.min.into(),
            number,
            max: self.clip.max.into(),
            attempt,
            origin: origin.into(),
            detail,
            action: self.action,
            shape,
            material: material.into(),
            commit: self.commit.into(),
        }
    }
}
