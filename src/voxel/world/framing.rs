//! A camera that sees a whole world.

use glam::{DVec2, DVec3, IVec3};

use super::{Base, World};
use crate::Camera;
use crate::voxel::{MAX_EXTENT, Region};

impl World {
    /// Where to stand, and what to look at, to see all of it in a picture `aspect` times as wide as high. Of
    /// a world with no end it is a view from near the origin.
    pub fn framing(&self, fov: f64, aspect: f64) -> (DVec3, DVec3) {
        const MARGIN: f64 = 0.98;
        const TERRAIN_VIEW: (DVec3, DVec3) = (DVec3::new(148.0, 172.0, 868.0), DVec3::new(68.0, 190.0, 688.0));
        const SOURCE_VIEW: Region = Region { min: IVec3::splat(-256), max: IVec3::splat(256) };
        let bounds = match self.base {
            Base::Terrain => return TERRAIN_VIEW,
            Base::Source { .. } if self.bounds.size().max_element() > MAX_EXTENT => SOURCE_VIEW,
            _ => self.bounds,
        };
        let axes = Camera::looking(DVec3::new(0.62, 0.56, 0.9), DVec3::ZERO).axes();
        let slopes = DVec2::new(aspect, 1.0) * (fov.to_radians() / 2.0).tan() * MARGIN;
        let mut boxes = self.base.scene().map_or(vec![bounds], |scene| self.boxes(scene));
        boxes.extend(boxes.is_empty().then(|| Region::new(IVec3::splat(-8), IVec3::splat(16))));
        let corners = boxes.iter().flat_map(|part| {
            Region::new(IVec3::ZERO, IVec3::splat(2)).voxels().map(|corner| part.min + corner * part.size())
        });
        let centre = bounds.min.as_dvec3().midpoint(bounds.max.as_dvec3());
        let seen = corners.map(|corner| axes.transpose() * (corner.as_dvec3() - centre));
        (
            centre
                + axes.z_axis * seen.map(|at| at.z + (at.truncate().abs() / slopes).max_element()).fold(1.0, f64::max),
            centre,
        )
    }
}
