//! Reads the world that a command line names. All that takes long is here, so that the window can do it on a thread.

use std::path::Path;

use glam::DVec3;

use super::args::{Heightmap, Run};
use super::report::Failure;
use crate::voxel::{Scene, World};
use crate::{Camera, Diagnostic};

/// A world, with where to stand and what to look at to see it.
pub(super) struct Opened {
    pub world: World,
    pub view: (DVec3, DVec3),
}

impl Opened {
    pub fn framed(world: World, fov: f64, [width, height]: [u32; 2]) -> Self {
        Self { view: world.framing(fov, f64::from(width) / f64::from(height)), world }
    }

    /// `None` if it names no scene and places none.
    pub fn by(run: &Run) -> Result<Option<Self>, Failure> {
        let scene = run.graph_and_scene()?.1.map(|scene| run.heightmap.open(scene)).transpose()?;
        let Some(mut world) = scene.or_else(|| (!run.place.is_empty()).then(World::endless)) else { return Ok(None) };
        for (file, corner) in &run.place {
            world.place(&scene_to_place(file)?, *corner).map_err(|error| about(file, &error))?;
        }
        Ok(Some(Self::framed(world, run.fov.unwrap_or(Camera::default().fov), run.settings.size.unwrap_or([16, 9]))))
    }
}

pub(super) fn scene_to_place(file: &Path) -> Result<Scene, Diagnostic> {
    Heightmap::default().open(file)?.to_scene().map_err(|error| about(file, &error))
}

fn about(file: &Path, error: &Diagnostic) -> Diagnostic {
    Diagnostic::in_file(file, format!("`{}`: {}", file.display(), error.message()))
}
