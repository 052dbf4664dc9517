//! How fine the voxels must be at each distance from the camera.

use glam::DVec3;

use super::key::{Key, SIDE};
use crate::Camera;

#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::voxel) struct Sight {
    pub(super) eye: DVec3,
    pub(super) forward: DVec3,
    /// A voxel is fine enough from this many of its widths away.
    pub(super) reach: f64,
    /// Nothing is seen further away.
    pub(super) range: f64,
}

impl Sight {
    /// The least that `reach` can be, so that the ground around the eye has a shape.
    pub(super) const LEAST_REACH: f64 = 8.0;

    /// No voxel but the finest is to look wider than `voxel_pixels` in the middle of the picture.
    pub fn new(camera: &Camera, size: [u32; 2], voxel_pixels: f64, range: f64) -> Self {
        /// Detail is kept all round the eye, so a telescope's would not fit.
        const NARROWEST_FOV: f64 = 30.0;
        const MOST_REACH: f64 = 1024.0;
        let pixels_ahead = f64::from(size[1]) / 2.0 / (camera.fov.max(NARROWEST_FOV).to_radians() / 2.0).tan();
        let reach = (pixels_ahead / voxel_pixels).clamp(Self::LEAST_REACH, MOST_REACH);
        Self { eye: camera.eye(), forward: camera.forward(), reach, range }
    }

    /// How many times too wide the parent's voxels look in a chunk's place. Above 1 the chunk is needed.
    pub(super) fn need(&self, key: Key) -> f64 {
        let (distance, width) = (key.distance(self.eye), f64::from(key.voxel_width()));
        if distance > self.range { 0.0 } else { 2.0 * width * self.reach / distance.max(width) }
    }

    /// Whether the eye is in a chunk, or so near that it is needed before its parent has been heard of.
    pub(super) fn is_next_to(&self, key: Key) -> bool {
        key.distance(self.eye) < f64::from((SIDE / 2) << key.grain)
    }

    /// Whether any of a chunk may be in front of the camera.
    pub(super) fn faces(&self, key: Key) -> bool {
        let width = f64::from(SIDE << key.grain);
        let offset = (key.cell.as_dvec3() + 0.5) * width - self.eye;
        offset.dot(self.forward) + width > 0.5 * offset.length()
    }
}
