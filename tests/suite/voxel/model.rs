//! The oracles: a dense array that edits are applied to voxel by voxel, and a plain walk through it in f64.

use std::sync::Arc;

use frameloom::glam::{DVec3, IVec3};
use frameloom::voxel::{Action, Edit, Region, Shape, Voxels};

#[derive(Clone, PartialEq)]
pub struct Model {
    pub region: Region,
    pub cells: Vec<u16>,
}

pub fn region(min: [i32; 3], size: [i32; 3]) -> Region {
    Region::new(min.into(), size.into())
}

pub fn random_point(rng: &mut fastrand::Rng, within: Region) -> IVec3 {
    IVec3::from([0, 1, 2].map(|axis| rng.i32(within.min[axis]..within.max[axis])))
}

/// Any kind of edit, inside `within`, with materials up to `materials`.
pub fn random_edit(rng: &mut fastrand::Rng, within: Region, materials: u16) -> Edit {
    let (at, material) = (random_point(rng, within), rng.u16(1..=materials));
    let some_box = Region::new(at, random_point(rng, region([1; 3], [30; 3]))).meet(within);
    let shape = match rng.u8(..6) {
        0 => Shape::voxel(at, material),
        1 => Shape::Box(some_box, material),
        2 => {
            let width = 1 << rng.u8(1..6);
            Shape::Box(Region::new(at & -width, IVec3::splat(width)).meet(within), material)
        }
        3 => {
            let (air, kinds) = (rng.f32(), rng.u16(1..=materials));
            Shape::Dense(Arc::new(Voxels::from_fn(some_box, |_| if rng.f32() < air { 0 } else { rng.u16(1..=kinds) })))
        }
        _ => Shape::Sphere {
            centre: at,
            radius: (rng.f64() * 20.0).min((at - within.min).min(within.max - 1 - at).min_element().into()),
            material,
        },
    };
    Edit { action: [Action::Place, Action::Place, Action::Erase, Action::Paint][rng.usize(..4)], shape }
}

impl Model {
    pub fn new(region: Region) -> Self {
        Self { region, cells: vec![0; region.volume() as usize] }
    }

    fn place(&self, at: IVec3) -> Option<usize> {
        let (inside, size) = (at - self.region.min, self.region.size());
        (inside.min_element() >= 0 && (size - inside).min_element() > 0)
            .then(|| (inside.x + size.x * (inside.y + size.y * inside.z)) as usize)
    }

    pub fn get(&self, at: IVec3) -> u16 {
        self.place(at).map_or(0, |place| self.cells[place])
    }

    pub fn apply(&mut self, edit: &Edit) {
        let bounds = edit.shape.bounds();
        for at in (Region { min: bounds.min - 1, max: bounds.max + 1 }).meet(self.region).voxels() {
            let material = match &edit.shape {
                Shape::Box(region, material) => region.contains(at).then_some(*material),
                Shape::Sphere { centre, radius, material } => {
                    ((at - *centre).as_dvec3().length_squared() <= radius * radius).then_some(*material)
                }
                Shape::Dense(voxels) => Some(voxels.get(at)).filter(|material| *material != 0),
            };
            let place = self.place(at).unwrap();
            match (material, edit.action) {
                (Some(_), Action::Erase) => self.cells[place] = 0,
                (Some(material), Action::Place) => self.cells[place] = material,
                (Some(material), Action::Paint) if self.cells[place] != 0 => self.cells[place] = material,
                _ => {}
            }
        }
    }

    #[track_caller]
    pub fn assert_is(&self, actual: &[u16], what: &str) {
        assert_eq!(actual.len(), self.cells.len());
        let wrong: Vec<_> = self
            .region
            .voxels()
            .zip(self.cells.iter().zip(actual))
            .filter(|(_, (expected, actual))| expected != actual)
            .collect();
        assert!(
            wrong.is_empty(),
            "{what} has {} wrong voxels; (voxel, (expected, actual)): {:?}",
            wrong.len(),
            &wrong[..wrong.len().min(5)]
        );
    }

    /// The first voxel on a ray, cell by cell.
    pub fn walk(&self, from: DVec3, direction: DVec3) -> Walk {
        let (mut cell, step) = (from.floor().as_ivec3(), direction.signum().as_ivec3());
        let (mut walk, mut normal, mut distance) = (Walk { hit: None, clearance: f64::MAX }, IVec3::ZERO, 0.0);
        let is_gone = |cell: IVec3| {
            (0..3).any(|axis| {
                if step[axis] > 0 { cell[axis] >= self.region.max[axis] } else { cell[axis] < self.region.min[axis] }
            })
        };
        while !is_gone(cell) {
            if self.get(cell) != 0 {
                walk.hit = Some((cell, normal, distance));
                break;
            }
            let to_plane = |axis: usize| f64::from(cell[axis] + step[axis].max(0)) - from[axis];
            let distances = DVec3::from(
                [0, 1, 2].map(|axis| if direction[axis] == 0.0 { f64::MAX } else { to_plane(axis) / direction[axis] }),
            );
            let axis = distances.min_position();
            (distance, normal) = (distances[axis], -IVec3::AXES[axis] * step[axis]);
            cell -= normal;
            // How near it passes to an edge of a voxel that is there.
            let point = from + direction * distance;
            for other in (0..3).filter(|other| *other != axis) {
                let gap = point[other] - point[other].round();
                let beside =
                    cell - IVec3::AXES[other] * if point[other].round() == f64::from(cell[other]) { 1 } else { -1 };
                let sine = direction[axis].abs() / direction[axis].hypot(direction[other]);
                if [cell, beside, beside + normal].iter().any(|near| self.get(*near) != 0) {
                    walk.clearance = walk.clearance.min(gap.abs() * sine);
                }
            }
        }
        walk
    }
}

pub struct Walk {
    /// The voxel, the normal of the face, and the distance.
    pub hit: Option<(IVec3, IVec3, f64)>,
    pub clearance: f64,
}
