//! Changes to a world.

use std::sync::Arc;

use glam::IVec3;

use super::{AIR, MaterialId, Region};

/// One change. It is applied whole or not at all, and undone whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// What it does.
    pub action: Action,
    /// Where it does it, and with what.
    pub shape: Shape,
}

/// What an [`Edit`] does to the voxels of its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Fills them, whatever was there.
    Place,
    /// Empties them.
    Erase,
    /// Changes the material of those that are filled.
    Paint,
}

/// Voxels with their materials, which [`Action::Erase`] does not look at.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A box. One that is an aligned power of two is a single large voxel to the tree.
    Box(Region, MaterialId),
    /// The voxels whose centres are within `radius` of that of the voxel `centre`.
    Sphere {
        /// The middle voxel.
        centre: IVec3,
        /// At most 16,384.
        radius: f64,
        /// What it is of.
        material: MaterialId,
    },
    /// Those of a dense box that are not air.
    Dense(Arc<Voxels>),
}

/// A box with a material for each voxel.
#[derive(Clone, Debug, PartialEq)]
pub struct Voxels {
    /// The box.
    pub region: Region,
    /// In the order of [`Region::voxels`].
    pub materials: Vec<MaterialId>,
}

impl Voxels {
    /// The voxels that `material` gives.
    pub fn from_fn(region: Region, material: impl FnMut(IVec3) -> MaterialId) -> Self {
        Self { region, materials: region.voxels().map(material).collect() }
    }

    /// All air.
    pub fn empty(region: Region) -> Self {
        Self { region, materials: vec![AIR; region.volume() as usize] }
    }

    /// The material of a voxel. Outside the box it is air.
    pub fn get(&self, voxel: IVec3) -> MaterialId {
        if self.region.contains(voxel) { self.materials[self.region.index(voxel)] } else { AIR }
    }

    /// Sets a voxel, if it is in the box.
    pub fn set(&mut self, voxel: IVec3, material: MaterialId) {
        if self.region.contains(voxel) {
            self.materials[self.region.index(voxel)] = material;
        }
    }

    /// The highest voxel in `within` that is not air.
    pub(super) fn top_in(&self, within: Region) -> Option<(IVec3, MaterialId)> {
        let Region { min, max } = within.meet(self.region);
        let layers = (min.y..max.y).rev().map(|y| Region { min: min.with_y(y), max: max.with_y(y + 1) });
        layers.flat_map(|layer| layer.voxels()).map(|voxel| (voxel, self.get(voxel))).find(|found| found.1 != AIR)
    }

    /// Applies the part of an edit that is in the box.
    pub fn apply(&mut self, edit: &Edit) {
        for voxel in edit.shape.bounds().meet(self.region).voxels() {
            let old = &mut self.materials[self.region.index(voxel)];
            *old = match (edit.action, edit.shape.at(voxel)) {
                (_, None) => *old,
                (Action::Erase, _) => AIR,
                (Action::Paint, _) if *old == AIR => AIR,
                (_, Some(material)) => material,
            };
        }
    }
}

impl Edit {
    /// Fills a shape.
    pub fn place(shape: Shape) -> Self {
        Self { action: Action::Place, shape }
    }

    /// Empties a shape.
    pub fn erase(shape: Shape) -> Self {
        Self { action: Action::Erase, shape }
    }

    /// Recolours what is in a shape.
    pub fn paint(shape: Shape) -> Self {
        Self { action: Action::Paint, shape }
    }

    /// The area of a box's sides in a world of these bounds, each in faces of the largest cells of the tree that it
    /// does not cut through. Other shapes share too little to get far before the budget ends them.
    pub(super) fn cut_faces(&self, world: Region) -> u64 {
        let Shape::Box(region, _) = self.shape else { return 0 };
        let within = region.meet(world);
        let side = |axis: usize, at: i32| {
            let cell = 1u64 << (at.trailing_zeros() & !1);
            let across = |turn: usize| (within.size()[(axis + turn) % 3] as u64).div_ceil(cell);
            if self.action == Action::Place || (world.min[axis] < at && at < world.max[axis]) {
                across(1) * across(2)
            } else {
                0
            }
        };
        (0..3).map(|axis| side(axis, within.min[axis]) + side(axis, within.max[axis])).sum()
    }

    /// What is wrong with it, in a world of so many materials.
    pub(super) fn fault(&self, materials: usize) -> Option<String> {
        let (least, most) = match &self.shape {
            Shape::Sphere { radius, .. } if !(0.0..=Shape::MAX_RADIUS).contains(radius) => {
                return Some(format!("a sphere's radius is from 0 to {}, not {radius}", Shape::MAX_RADIUS));
            }
            Shape::Dense(voxels) if voxels.materials.len() as u64 != voxels.region.volume() => {
                return Some(format!(
                    "a dense box of {} voxels has {} materials",
                    voxels.region.volume(),
                    voxels.materials.len()
                ));
            }
            Shape::Box(_, material) | Shape::Sphere { material, .. } => (*material, *material),
            Shape::Dense(voxels) => (1, voxels.materials.iter().copied().max().unwrap_or(AIR)),
        };
        match self.action {
            Action::Erase => None,
            _ if least == AIR => Some("air cannot be placed or painted; erase instead".to_owned()),
            _ => (most as usize >= materials).then(|| format!("the world has no material {most}")),
        }
    }
}

impl Shape {
    /// Squared distances within it fit 32 bits on the GPU.
    const MAX_RADIUS: f64 = 16_384.0;

    /// One voxel.
    pub fn voxel(at: IVec3, material: MaterialId) -> Self {
        Self::Box(Region::new(at, IVec3::ONE), material)
    }

    /// The least box that holds it.
    pub fn bounds(&self) -> Region {
        match self {
            Self::Box(region, _) => *region,
            Self::Sphere { centre, radius, .. } => {
                let reach = IVec3::splat(*radius as i32);
                Region { min: centre.saturating_sub(reach), max: centre.saturating_add(reach + 1) }
            }
            Self::Dense(voxels) => voxels.region,
        }
    }

    /// The same with other materials. Air must stay air.
    pub(super) fn recolored(mut self, new: impl Fn(MaterialId) -> MaterialId) -> Self {
        match &mut self {
            Self::Box(_, material) | Self::Sphere { material, .. } => *material = new(*material),
            Self::Dense(voxels) => Arc::make_mut(voxels).materials.iter_mut().for_each(|id| *id = new(*id)),
        }
        self
    }

    /// One of its voxels in a region, if it has any there.
    pub(super) fn voxel_in(&self, region: Region) -> Option<(IVec3, MaterialId)> {
        let both = Some(region.meet(self.bounds())).filter(|both| !both.is_empty())?;
        let voxel = match self {
            Self::Box(..) => both.max - 1,
            Self::Sphere { centre, .. } => centre.clamp(both.min, both.max - 1),
            Self::Dense(voxels) => return voxels.top_in(both),
        };
        Some((voxel, self.at(voxel)?))
    }

    /// Whether it is known to have all of a region.
    pub(super) fn covers(&self, region: Region) -> bool {
        let farthest =
            |from: IVec3| IVec3::select((from - region.min).cmpgt(region.max - 1 - from), region.min, region.max - 1);
        region.meet(self.bounds()) == region
            && match self {
                Self::Box(..) => true,
                Self::Sphere { centre, .. } => self.at(farthest(*centre)).is_some(),
                Self::Dense(_) => false,
            }
    }

    /// Its material at a voxel of its bounds, if it has the voxel.
    pub(super) fn at(&self, voxel: IVec3) -> Option<MaterialId> {
        match self {
            Self::Box(_, material) => Some(*material),
            Self::Sphere { centre, radius, material } => {
                (f64::from(voxel.distance_squared(*centre)) <= radius * radius).then_some(*material)
            }
            Self::Dense(voxels) => Some(voxels.get(voxel)).filter(|material| *material != AIR),
        }
    }
}
