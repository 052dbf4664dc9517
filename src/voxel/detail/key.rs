//! The cubes that a streamed world is cut into. Each has eight of half its width under it.

use glam::{DVec3, IVec3, ivec3};

use crate::voxel::Region;

/// The voxels along a side of a chunk.
pub(super) const SIDE: i32 = 32;

/// The grain of the chunks that have none over them. They are 131 km wide.
pub(super) const TOP: u8 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// Counts chunks of its own width.
    pub cell: IVec3,
    /// Its voxels are 1 << grain wide.
    pub grain: u8,
}

/// The numbers of the bits that are set.
pub(super) fn members(set: u8) -> impl Iterator<Item = u8> {
    (0..8).filter(move |member| set >> member & 1 != 0)
}

impl Key {
    pub fn containing(voxel: IVec3, grain: u8) -> Self {
        Self { cell: voxel >> (SIDE.ilog2() + u32::from(grain)), grain }
    }

    pub fn voxel_width(&self) -> i32 {
        1 << self.grain
    }

    pub fn region(&self) -> Region {
        Region::new(self.cell, IVec3::ONE).refined(SIDE << self.grain)
    }

    pub fn parent(&self) -> Option<Self> {
        (self.grain < TOP).then(|| Self { cell: self.cell >> 1, grain: self.grain + 1 })
    }

    /// Which eighth of its parent it is: x + 2 y + 4 z.
    pub fn octant(&self) -> u8 {
        (self.cell & 1).dot(ivec3(1, 2, 4)) as u8
    }

    /// Its grain must be above 0.
    pub fn child(&self, octant: u8) -> Self {
        Self { cell: self.cell * 2 + ((IVec3::splat(octant.into()) >> ivec3(0, 1, 2)) & 1), grain: self.grain - 1 }
    }

    /// The one beyond a face: +x, +y, +z, -x, -y or -z.
    pub fn beside(&self, face: u8) -> Self {
        Self { cell: self.cell + IVec3::AXES[usize::from(face % 3)] * if face < 3 { 1 } else { -1 }, ..*self }
    }

    /// To its nearest point.
    pub fn distance(&self, from: DVec3) -> f64 {
        let width = f64::from(SIDE << self.grain);
        (((self.cell.as_dvec3() + 0.5) * width - from).abs() - width / 2.0).max(DVec3::ZERO).length()
    }
}
