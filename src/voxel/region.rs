//! Boxes of whole voxels.

use glam::IVec3;

/// The voxels from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// The least corner.
    pub min: IVec3,
    /// One past the greatest corner.
    pub max: IVec3,
}

impl Region {
    /// All that a world can have voxels in: 400,000 km each way, at four voxels a metre.
    pub const EVERYWHERE: Self = Self { min: IVec3::splat(-3 << 29), max: IVec3::splat(3 << 29) };

    /// The box of `size` voxels that starts at `min`.
    pub fn new(min: IVec3, size: IVec3) -> Self {
        Self { min, max: min.saturating_add(size) }
    }

    /// Its voxels along each axis.
    pub fn size(&self) -> IVec3 {
        self.max.saturating_sub(self.min).max(IVec3::ZERO)
    }

    /// How many voxels it has, up to `u64::MAX`.
    pub fn volume(&self) -> u64 {
        self.size().to_array().into_iter().fold(1, |volume, side| volume.saturating_mul(side as u64))
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.max.cmple(self.min).any()
    }

    /// Whether a voxel is in it.
    pub fn contains(&self, voxel: IVec3) -> bool {
        self.min.cmple(voxel).all() && voxel.cmplt(self.max).all()
    }

    /// The voxels that are in both.
    pub fn meet(&self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The least box that holds both.
    pub fn join(&self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => *self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    /// Its voxels, x fastest and z slowest.
    pub fn voxels(&self) -> impl Iterator<Item = IVec3> + use<> {
        let Self { min, max } = if self.is_empty() { Self::default() } else { *self };
        (min.z..max.z)
            .flat_map(move |z| (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec3::new(x, y, z))))
    }

    /// The place of a voxel among [`Self::voxels`].
    pub fn index(&self, voxel: IVec3) -> usize {
        let (at, size) = ((voxel - self.min).as_usizevec3(), self.size().as_usizevec3());
        at.x + size.x * (at.y + size.y * at.z)
    }

    /// With so many voxels more on every side.
    pub(super) fn grown(&self, margin: i32) -> Self {
        let margin = IVec3::splat(margin);
        Self { min: self.min.saturating_sub(margin), max: self.max.saturating_add(margin) }
    }

    /// Its voxels if each is `width` wide.
    pub(super) fn refined(&self, width: i32) -> Self {
        let width = IVec3::splat(width);
        Self { min: self.min.saturating_mul(width), max: self.max.saturating_mul(width) }
    }

    /// The voxels of `width` that it touches.
    pub(super) fn coarsened(&self, width: i32) -> Self {
        let side = IVec3::splat(width);
        if self.is_empty() {
            Self::default()
        } else {
            Self { min: self.min.div_euclid(side), max: (self.max - 1).div_euclid(side) + 1 }
        }
    }

    /// The aligned cubes of `width` that it touches.
    pub(super) fn cubes(&self, width: i32) -> impl Iterator<Item = Self> + use<> {
        self.coarsened(width).voxels().map(move |cell| Self::new(cell * width, IVec3::splat(width)))
    }

    /// Its two halves across its longest side, cut at the roundest number. `None` for one voxel.
    pub(super) fn halves(&self) -> Option<[Self; 2]> {
        let axis = self.size().max_position();
        let unit = 1 << (self.size()[axis] / 2).checked_ilog2()?;
        let cut = (self.min[axis] + self.size()[axis] / 2) & -unit;
        let (mut low, mut high) = (*self, *self);
        (low.max[axis], high.min[axis]) = (cut, cut);
        Some([low, high])
    }
}
