//! What lies under a world's edits.

use std::sync::Arc;

use crate::voxel::detail::TERRAIN_MATERIALS;
use crate::voxel::{Region, Scene, Source, Voxels, source};

#[derive(Clone)]
pub(in crate::voxel) enum Base {
    Scene(Arc<Scene>),
    /// It is grown by the graph, and the host never has it.
    Terrain,
    Source {
        source: Arc<dyn Source>,
        own_materials: usize,
    },
}

impl Base {
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        if let Self::Scene(scene) = self { Some(scene) } else { None }
    }

    pub fn source(&self) -> Option<Arc<dyn Source>> {
        match self {
            Self::Scene(scene) => Some(scene.clone()),
            Self::Terrain => None,
            Self::Source { source, .. } => Some(source.clone()),
        }
    }

    /// How many of the world's first materials are not the journal's to keep: air, and all of the terrain or a source.
    pub fn own_materials(&self) -> usize {
        match self {
            Self::Scene(_) => 1,
            Self::Terrain => TERRAIN_MATERIALS,
            Self::Source { own_materials, .. } => *own_materials,
        }
    }

    pub fn voxels(&self, region: Region) -> Result<Voxels, String> {
        match self {
            Self::Scene(scene) => Ok(scene.voxels(region)),
            Self::Terrain => Ok(Voxels::empty(region)),
            Self::Source { source, own_materials } => source::fill(&**source, *own_materials, region, 1),
        }
    }
}
