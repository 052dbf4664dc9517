//! Counts that the GPU takes of its own tree. shaders/voxel/survey.wgsl is the other side.

use glam::{DVec3, IVec3};

use super::Region;
use crate::{Readback, Runner};

/// What is in the tree of a runner of [`SURVEY_GRAPH`](super::SURVEY_GRAPH).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    /// How many voxels there are.
    pub voxels: u64,
    /// The least box that holds them.
    pub bounds: Region,
    /// The mean of their centres, from the least corner of `bounds`.
    pub centroid: DVec3,
    /// Their faces that have air beside them, whatever the materials.
    pub exposed_faces: u64,
}

/// Corners are counted from `origin`, the least one inverted so that it too is a maximum that starts at zero.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Totals {
    voxels: u64,
    neighbours: u64,
    sums: [u64; 3],
    inverted_min: [u32; 3],
    max: [u32; 3],
    origin: [i32; 4],
}

impl Survey {
    /// The survey of the last frame that has come back, if one has since the last call.
    pub fn take(runner: &mut Runner) -> Option<Self> {
        let Readback { bytes, .. } = runner.take_readbacks("report").pop()?;
        let totals: Totals = bytemuck::try_pod_read_unaligned(&bytes).ok()?;
        if totals.voxels == 0 {
            return Some(Self { voxels: 0, bounds: Region::default(), centroid: DVec3::ZERO, exposed_faces: 0 });
        }
        let [min, max] = [totals.inverted_min.map(|side| !side), totals.max]
            .map(|corner| IVec3::from(corner.map(|side| side as i32)));
        let origin = IVec3::from_slice(&totals.origin);
        Some(Self {
            voxels: totals.voxels,
            bounds: Region { min: origin + min, max: origin + max },
            centroid: DVec3::from(totals.sums.map(|sum| sum as f64)) / totals.voxels as f64 + 0.5 - min.as_dvec3(),
            exposed_faces: 6 * totals.voxels - 2 * totals.neighbours,
        })
    }
}
