//! Rays that the host asks the GPU to trace. shaders/voxel/pick.wgsl is the other side.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

use super::MaterialId;

/// The answer to [`World::pick`](super::World::pick).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// What `pick` returned.
    pub ticket: u32,
    /// `None` if the ray meets nothing.
    pub hit: Option<Hit>,
}

/// The first voxel on a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Where it is.
    pub voxel: IVec3,
    /// Points out of the face that the ray entered by. It is zero if the ray starts inside the voxel.
    pub normal: IVec3,
    /// From the ray's start.
    pub distance: f32,
    /// What it is made of.
    pub material: MaterialId,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Question {
    cell: [i32; 3],
    ticket: u32,
    fraction: [f32; 4],
    direction: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Answer {
    voxel: [i32; 3],
    /// 0 in the places that no question used.
    ticket: u32,
    normal: [i32; 3],
    material: u32,
    distance: [f32; 4],
}

impl Question {
    pub fn new(ticket: u32, from: DVec3, direction: DVec3) -> Self {
        let fraction = (from - from.floor()).as_vec3().extend(0.0).into();
        Self {
            cell: from.floor().as_ivec3().into(),
            ticket,
            fraction,
            direction: direction.normalize_or(DVec3::Y).as_vec3().extend(0.0).into(),
        }
    }
}

impl Answer {
    pub fn pick(self) -> Option<Pick> {
        let hit = Hit {
            voxel: self.voxel.into(),
            normal: self.normal.into(),
            distance: self.distance[0],
            material: self.material as MaterialId,
        };
        (self.ticket != 0).then_some(Pick { ticket: self.ticket, hit: (self.material != 0).then_some(hit) })
    }
}
