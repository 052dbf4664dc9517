//! Brings the tree up to date with the world between frames, by running only the pass that builds it.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::{BATCH_FRAME_LIMIT, STEP, Session, headless_gpu};
use crate::app::args::Run;
use crate::app::opening::Opened;
use crate::app::report::{self, Failure};
use crate::voxel::{GRAPH, World};
use crate::{Diagnostic, Options};

impl Session {
    /// A session with no window whose frames are each 1/60 s long, with its graph loaded and its world not yet.
    pub fn batch(run: &Run, opened: Option<Opened>, adjust: impl FnOnce(Options) -> Options) -> Result<Self, Failure> {
        let options = |options: Options| adjust(options.watch(false).fixed_step(STEP));
        let mut session = Self::new(run, BATCH_FRAME_LIMIT, options, || Ok(headless_gpu(run.native_limits)?))?;
        opened.into_iter().for_each(|opened| session.show(opened));
        session.runner.wait_for_load(Duration::MAX);
        session.check()?;
        // The world decides where the camera starts.
        session.ensure_world();
        Ok(session)
    }

    /// [`catch_up`](Self::catch_up), with a progress bar.
    pub fn load_world(&mut self) -> Result<(), Failure> {
        self.catch_up(&report::progress_bar("loading", PROGRESS_STEPS))
    }

    /// Goes on until the tree holds all that the camera needs, and of a scene no garbage. No frame is counted, so how
    /// long it took never shows.
    pub fn catch_up(&mut self, bar: &ProgressBar) -> Result<(), Failure> {
        let Some(pass) = World::update_pass(&mut self.runner) else {
            let unused = |scene: &Path| {
                Diagnostic::in_file(scene, "the graph draws no voxels, so it cannot show this scene")
                    .help(format!("leave it out, or let it `extends: \"{GRAPH}\"`"))
            };
            let scene = self.run.graph_and_scene()?.1.or(self.run.place.first().map(|placed| &*placed.0));
            return scene.map_or(Ok(()), |scene| Err(unused(scene).into()));
        };
        let (mut furthest, mut since) = (0, Instant::now());
        // A reset of the tree by a save is heard of only after a round.
        for round in 0.. {
            self.update_world()?;
            self.runner.wait_for_settings();
            let is_off = self
                .runner
                .plan()
                .is_some_and(|plan| plan.passes().iter().any(|row| *row.path == pass && row.idle.is_some()));
            let Some(world) = self.world.as_ref().filter(|_| !is_off) else { break };
            if round > 0 {
                world.check()?;
                if world.is_tidy() || (world.is_endless() && world.is_in_step()) {
                    break;
                }
                if round == 1 || world.pieces_applied() > furthest {
                    (furthest, since) = (world.pieces_applied(), Instant::now());
                } else if since.elapsed() > self.limit {
                    let stuck = format!("`{pass}` has taken no more of the world in {:?}", self.limit);
                    return Err(Diagnostic::new(stuck).help("check its shaders, or raise --frame-limit").into());
                }
                bar.set_position((world.progress() * PROGRESS_STEPS as f64) as u64);
            }
            self.round(&pass)?;
            self.world.iter().for_each(|world| world.wait_for_workers(self.limit));
            self.check()?;
        }
        Ok(())
    }

    /// Where a frame takes long, as in software, loading gets as long again between two frames.
    pub fn hurry(&mut self, time: Duration) -> Result<(), Failure> {
        /// So that the first picture has land in it, however long the first rounds take to compile.
        const LEAST_ROUNDS: u32 = 4;
        let (start, mut rounds) = (Instant::now(), 0);
        while let Some(pass) = World::update_pass(&mut self.runner)
            && self.world.as_ref().is_some_and(|world| world.pieces_waiting() > 0)
            && (rounds < LEAST_ROUNDS || start.elapsed() < time)
        {
            rounds += 1;
            self.round(&pass)?;
            self.update_world()?;
        }
        Ok(())
    }

    fn round(&mut self, pass: &str) -> Result<(), Failure> {
        let mut encoder =
            self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("load") });
        self.runner.record_only(&mut encoder, pass)?;
        Ok(self.gpu.wait(Some(self.gpu.queue.submit([encoder.finish()])), self.limit())?)
    }
}

const PROGRESS_STEPS: u64 = 100;
