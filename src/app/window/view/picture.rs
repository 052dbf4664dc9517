//! The picture under the panels: its size, its world, and one frame of the graph.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::{IDLE, View};
use crate::app::report::Failure;
use crate::app::window::input::Navigator;
use crate::voxel::World;
use crate::{Diagnostic, Job};

impl View {
    pub(super) fn frame(&mut self, window: [u32; 2]) -> Result<(), Failure> {
        /// Loading gets this long between two frames of a software adapter, or as long as one of those takes.
        const HURRY: RangeInclusive<Duration> = Duration::from_millis(50)..=Duration::from_millis(400);
        if let Some(opened) = self.opening.as_mut().and_then(Job::poll) {
            self.opening = None;
            opened.map_err(Diagnostic::new)??.into_iter().for_each(|opened| self.session.show(opened));
        }
        // The graph has nothing to show yet, and must not be given the endless world meanwhile.
        if self.opening.is_some() {
            self.session.runner.poll();
            std::thread::sleep(IDLE);
            return Ok(());
        }
        self.meet_graph();
        let [width, height] = window.map(|side| ((side as f32 * self.scale()).round() as u32).max(1));
        self.session.runner.resize(width, height);
        self.session.runner.poll();
        let mut result = self.session.update_world().map_err(Failure::from);
        // A world may have asked for other pipelines. A first frame without them would only compile ones to throw away.
        self.session.runner.poll();
        if result.is_ok() && self.session.runner.frames() == 0 && self.session.runner.is_compiling() {
            std::thread::sleep(IDLE);
            return Ok(());
        }
        if result.is_ok() && self.session.gpu.is_software() {
            result = self.session.hurry(self.frame_time.clamp(*HURRY.start(), *HURRY.end()));
        }
        match result {
            Err(Failure::Input(errors)) => errors.iter().for_each(|error| self.document.fail(error)),
            other => other?,
        }
        let refusals = self.session.world.iter_mut().flat_map(World::take_refusals);
        refusals.for_each(|refusal| self.document.fail(&Diagnostic::new(refusal.message)));
        let start = Instant::now();
        self.session.frame()?;
        self.frame_time = start.elapsed();
        Ok(())
    }

    /// A CPU cannot trace a large picture of voxels at a rate that one can work at.
    pub(super) fn scale(&self) -> f32 {
        const SOFTWARE_PIXELS: f32 = 512.0 * 288.0;
        let size = self.window.inner_size();
        let fitting = (SOFTWARE_PIXELS / (size.width as f32 * size.height as f32)).sqrt().min(1.0);
        self.scale.unwrap_or(if self.voxels == Some(true) && self.session.gpu.is_software() { fitting } else { 1.0 })
    }

    /// A graph that has just come in decides what there is to see, before its first frame is recorded.
    fn meet_graph(&mut self) {
        self.session.runner.poll();
        self.session.ensure_world();
        let voxels = self.session.draws_voxels();
        if self.session.runner.is_ready() && self.voxels != Some(voxels) {
            if self.voxels.replace(voxels).is_some() {
                self.session.reframe();
            }
            self.navigator = Navigator::new(self.session.runner.camera, self.session.focus);
        }
    }
}
