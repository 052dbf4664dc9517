//! Scenes and edits cut into what one element of the graph's queue can say.

use std::sync::Arc;

use glam::IVec3;

use super::scene::BRICK;
use super::wire::{WireEdit, action, shape};
use super::{Action, Edit, MaterialId, Region, Scene, Shape, Voxels};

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
    /// The voxels of the scene, or of a dense edit, in a clip that is inside one brick.
    Scene,
    Dense(Arc<Voxels>),
}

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

    pub fn of_scene(scene: &Scene, within: Region) -> impl Iterator<Item = Self> + use<> {
        let piece = |(clip, material): (Region, Option<_>)| Self {
            clip,
            matter: material.map_or(Matter::Scene, Matter::Plain),
            ..Self::control(action::PLACE, IVec3::ZERO)
        };
        scene.blocks(within).into_iter().map(piece)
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

    pub fn has_brick(&self) -> bool {
        matches!(self.matter, Matter::Scene | Matter::Dense(_))
    }

    pub fn wire(&self, number: u32, attempt: u32) -> WireEdit {
        let (shape, origin, detail, material) = match self.matter {
            Matter::Plain(material) => (shape::BOX, self.clip.min, 0, material),
            Matter::Sphere { centre, radius, material } => (shape::SPHERE, centre, (radius * radius) as u32, material),
            Matter::Scene | Matter::Dense(_) => (shape::BRICK, self.clip.min & -BRICK, 0, 0),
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
