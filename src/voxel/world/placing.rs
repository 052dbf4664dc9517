//! One world set down in another.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{EVERYWHERE, World};
use crate::Diagnostic;
use crate::voxel::scene::{BRICK, Body, MAX_BRICKS};
use crate::voxel::{AIR, Action, Edit, Region, Scene, Shape, Voxels};

fn too_large() -> Diagnostic {
    Diagnostic::new(format!("cannot place this: it is past the limit of {MAX_BRICKS} bricks of 16x16x16"))
}

impl World {
    /// Boxes that hold all the voxels of its scene and its edits.
    pub(super) fn boxes(&self, scene: &Scene) -> Vec<Region> {
        let placed = self.journal.iter().flat_map(|entry| &entry.edits).filter(|edit| edit.action == Action::Place);
        scene
            .blocks(EVERYWHERE)
            .into_iter()
            .map(|block| block.0)
            .chain(placed.map(|edit| edit.shape.bounds()))
            .collect()
    }

    /// Its voxels as they are now, moved to the origin, to be [placed](Self::place) in another world.
    pub fn to_scene(&self) -> Result<Scene, Diagnostic> {
        let scene = self.base.scene().ok_or_else(|| Diagnostic::new("cannot place this: it is a world with no end"))?;
        if self.journal.is_empty() {
            return Ok(Scene::clone(scene));
        }
        let mut bricks = FxHashMap::default();
        let moved = |part: Region| Region::new(part.min - self.bounds.min, part.size());
        for cube in self.boxes(scene).into_iter().flat_map(|part| moved(part).cubes(BRICK)) {
            if bricks.insert(cube.min, Voxels { region: cube, materials: Vec::new() }).is_none()
                && bricks.len() > MAX_BRICKS
            {
                return Err(too_large());
            }
        }
        bricks.retain(|corner, brick| {
            brick.materials = self.read(Region::new(corner + self.bounds.min, brick.region.size())).materials;
            brick.uniform() != Some(AIR)
        });
        Ok(Scene { materials: self.materials.clone(), size: self.bounds.size(), body: Body::Bricks(bricks) })
    }

    /// Places the voxels of a scene with its least corner at `corner`, as one edit. Its air changes nothing.
    pub fn place(&mut self, scene: &Scene, corner: IVec3) -> Result<(), Diagnostic> {
        let blocks = scene.blocks(EVERYWHERE);
        if blocks.iter().filter(|block| block.1.is_none()).count() > MAX_BRICKS {
            return Err(too_large());
        }
        let mut ids = vec![AIR];
        for material in &scene.materials[1..] {
            ids.push(self.material(*material)?);
        }
        let edit = |(part, material): (Region, Option<_>)| {
            let region = Region::new(part.min.saturating_add(corner), part.size());
            let dense = || Shape::Dense(Arc::new(Voxels { region, ..scene.voxels(part) }));
            Edit::place(material.map_or_else(dense, |id| Shape::Box(region, id)).recolored(|id| ids[usize::from(id)]))
        };
        self.edit_all(blocks.into_iter().filter(|block| block.1 != Some(AIR)).map(edit).collect())
    }
}
