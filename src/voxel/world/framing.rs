//! A camera that sees a whole world.

use glam::{DVec2, DVec3, IVec3};

use super::{EVERYWHERE, World};
use crate::Camera;
use crate::voxel::{Action, Region};

impl World {
    /// Where to stand, and what to look at, to see all of it in a picture `aspect` times as wide as high.
    pub fn framing(&self, fov: f64, aspect: f64) -> (DVec3, DVec3) {
        const MARGIN: f64 = 0.98;
        let axes = Camera::looking(DVec3::new(0.62, 0.56, 0.9), DVec3::ZERO).axes();
        let slopes = DVec2::new(aspect, 1.0) * (fov.to_radians() / 2.0).tan() * MARGIN;
        let placed = self.journal.iter().flat_map(|entry| &entry.edits).filter(|edit| edit.action == Action::Place);
        let mut boxes: Vec<_> = self
            .scene
            .blocks(EVERYWHERE)
            .into_iter()
            .map(|block| block.0)
            .chain(placed.map(|edit| edit.shape.bounds()))
            .collect();
        boxes.extend(boxes.is_empty().then(|| Region::new(IVec3::splat(-8), IVec3::splat(16))));
        let corners = boxes.iter().flat_map(|part| {
            Region::new(IVec3::ZERO, IVec3::splat(2)).voxels().map(|corner| part.min + corner * part.size())
        });
        let centre = (self.bounds.min + self.bounds.max).as_dvec3() / 2.0;
        let seen = corners.map(|corner| axes.transpose() * (corner.as_dvec3() - centre));
        (
            centre
                + axes.z_axis * seen.map(|at| at.z + (at.truncate().abs() / slopes).max_element()).fold(1.0, f64::max),
            centre,
        )
    }
}
