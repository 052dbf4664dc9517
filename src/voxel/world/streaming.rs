//! A world whose detail falls with distance: what it takes from the graph and the camera, and what it sends.

use glam::IVec3;

use super::mirror::WINDOW;
use super::{Base, World};
use crate::Diagnostic;
use crate::voxel::detail::{Detail, Sight, TERRAIN_MATERIALS};
use crate::voxel::piece::Piece;
use crate::voxel::wire::{Finding, Link, action};
use crate::voxel::{Material, Region};

const VOXELS_A_KM: f64 = 4000.0;

impl World {
    /// How wide the voxels are that the tree has been sent for a place: 1 near the camera, and a greater power of two
    /// further away or deep in the ground. `None` beyond the view distance.
    pub fn detail_at(&self, voxel: IVec3) -> Option<i32> {
        self.detail.as_ref().map_or(Some(1), |detail| detail.width_at(voxel))
    }

    /// Lets streaming take only a part of `budget_mib` and of `tree_update/chunks_per_frame`, as suits the adapter: all
    /// on a GPU with memory of its own, a half on any other, and a quarter in software.
    pub fn suit(&mut self, adapter: &wgpu::AdapterInfo) {
        self.share = match adapter.device_type {
            wgpu::DeviceType::DiscreteGpu => 1.0,
            wgpu::DeviceType::Cpu => 0.25,
            _ => 0.5,
        };
    }

    pub(super) fn start_streaming(&mut self, link: &mut Link<'_>, before: Option<Detail>) -> Result<(), Diagnostic> {
        let mut detail = Detail::new(self.base.source(), &self.materials, self.workers.clone(), before);
        self.journal.iter().for_each(|entry| detail.add(entry.id, &entry.edits));
        self.detail = Some(detail);
        self.scroll(link)?;
        link.set("tree_update/terrain/request", link.param("tree_update/terrain/request")? + 1.0)
    }

    /// Keeps the camera in the middle of the tree's window.
    fn scroll(&mut self, link: &Link<'_>) -> Result<(), Diagnostic> {
        let (width, all) = (link.param(WINDOW)? as i32, Region::EVERYWHERE);
        let min = (link.runner.camera.cell.clamp(all.min, all.max) - width / 2) & -(width / 16);
        if self.window.replace(Region::new(min, IVec3::splat(width))).is_none_or(|before| before.min != min) {
            self.stream.add([Piece::control(action::SCROLL, min)]);
        }
        Ok(())
    }

    /// Hears what the graph has found in the chunks, and decides on the next.
    pub(super) fn follow_camera(&mut self, link: &mut Link<'_>) -> Result<(), Diagnostic> {
        let findings = link.take::<Finding>("tree_update/terrain/found");
        let palette = link.take_last::<Material>("tree_update/terrain/described");
        let Some(detail) = &mut self.detail else { return Ok(()) };
        detail.receive(&findings);
        if let (Some(palette), Base::Terrain) = (palette, &self.base) {
            let own = self.materials[..TERRAIN_MATERIALS].iter_mut();
            own.zip(palette).skip(1).for_each(|(own, material)| *own = material.sane());
            self.materials_sent = false;
            detail.regrow();
        }
        let budget = link.param("budget_mib")?;
        if self.past_budget.is_none()
            && !detail.mind_budget(&self.stream.status, budget * self.share, self.stream.waiting() == 0)
        {
            self.past_budget = Some(budget);
            return self.check();
        }
        let sight = Sight::new(
            &link.runner.camera,
            link.runner.size(),
            link.param("voxel_pixels")?,
            link.param("view_distance")? * VOXELS_A_KM,
        );
        detail.look(sight);
        if !self.stream.wants_more() || self.past_budget.is_some() {
            return Ok(());
        }
        let (pieces, result) =
            detail.next_pieces((link.param("tree_update/chunks_per_frame")? * self.share).ceil() as usize);
        self.scroll(link)?;
        self.stream.add(pieces);
        result
    }
}
