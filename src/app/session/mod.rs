//! A runner on a device of its own, with the frame loop that the window and the headless commands share.

mod loading;

use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use glam::DVec3;

use super::args::Run;
use super::opening::Opened;
use super::report::{self, Failure};
use crate::voxel::{GRAPH, World};
use crate::{Camera, Diagnostic, Diagnostics, Event, Gpu, GpuError, Options, Runner};

pub(super) const LIVE_FRAME_LIMIT: Duration = Duration::from_secs(20);
pub(super) const BATCH_FRAME_LIMIT: Duration = Duration::from_secs(600);
pub(super) const STEP: f64 = 1.0 / 60.0;

pub(super) struct Session {
    /// These two are left to the end of the process, since dropping a queue waits for a frame that may never end.
    pub gpu: ManuallyDrop<Gpu>,
    pub runner: ManuallyDrop<Runner>,
    /// `None` until a graph that draws voxels has loaded, unless a scene was given.
    pub world: Option<World>,
    /// The point that the camera started by looking at.
    pub focus: DVec3,
    /// Whether streaming takes less of a small adapter. Without it the same call gives the same picture.
    pub suits_adapter: bool,
    run: Run,
    limit: Duration,
    in_flight: Option<wgpu::SubmissionIndex>,
    /// What wgpu refused outside the runner's trials. By default it would panic.
    refused: Arc<Mutex<Diagnostics>>,
}

pub(super) fn headless_gpu(native_limits: bool) -> Result<Gpu, GpuError> {
    pollster::block_on(Gpu::on(
        &wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
        None,
        native_limits,
    ))
}

impl Session {
    /// Starts loading the graph. `gpu` is asked for only once the arguments are known to be good.
    pub fn new(
        run: &Run,
        limit: Duration,
        adjust: impl FnOnce(Options) -> Options,
        gpu: impl FnOnce() -> Result<Gpu, Failure>,
    ) -> Result<Self, Failure> {
        let graph = run.graph_and_scene()?.0;
        let gpu = gpu()?;
        let mut runner = Runner::new(&gpu.device, &gpu.queue, adjust(run.settings.options(graph)));
        let focus = run.look.unwrap_or(DVec3::ZERO);
        runner.camera = run.camera(Camera::default().eye(), focus);
        let (gpu, runner) = (ManuallyDrop::new(gpu), ManuallyDrop::new(runner));
        let session = Self {
            gpu,
            runner,
            world: None,
            focus,
            suits_adapter: false,
            run: run.clone(),
            limit: run.frame_limit.unwrap_or(limit),
            in_flight: None,
            refused: Arc::default(),
        };
        session.catch_errors();
        Ok(session)
    }

    /// Makes this the world, and frames it as far as the command line leaves the camera free.
    pub fn show(&mut self, Opened { mut world, view }: Opened) {
        self.aim(view);
        if self.suits_adapter {
            world.suit(&self.gpu.adapter.get_info());
        }
        (self.world, self.run.eye, self.run.look) = (Some(world), None, None);
    }

    fn frame_and_show(&mut self, world: World) {
        self.show(Opened::framed(world, self.runner.camera.fov, self.runner.size()));
    }

    fn aim(&mut self, (eye, look): (DVec3, DVec3)) {
        (self.runner.camera, self.focus) = (self.run.camera(eye, look), self.run.look.unwrap_or(look));
    }

    /// Whether the graph has the voxel tree.
    pub fn draws_voxels(&mut self) -> bool {
        World::update_pass(&mut self.runner).is_some()
    }

    /// Puts the camera where it would start with the graph that is running.
    pub fn reframe(&mut self) {
        let draws_voxels = self.draws_voxels();
        match self.world.take_if(|_| draws_voxels) {
            Some(world) => self.frame_and_show(world),
            None => self.aim((Camera::default().eye(), DVec3::ZERO)),
        }
    }

    /// Goes over to another graph, without the settings that the command line gave the first.
    pub fn run_graph(&mut self, graph: &Path) {
        let ([width, height], camera) = (self.runner.size(), self.runner.camera);
        *self.runner = Runner::new(
            &self.gpu.device,
            &self.gpu.queue,
            Options::new(graph).default_graph(GRAPH).size(width, height),
        );
        self.runner.camera = camera;
    }

    /// A graph that draws voxels and was given no world gets the endless one.
    pub fn ensure_world(&mut self) {
        if self.world.is_none() && self.draws_voxels() {
            self.frame_and_show(World::endless());
        }
    }

    /// Sends the world's changes to the graph.
    pub fn update_world(&mut self) -> Result<(), Diagnostic> {
        self.ensure_world();
        self.world.as_mut().map_or(Ok(()), |world| world.update(&mut self.runner))
    }

    fn catch_errors(&self) {
        let refused = self.refused.clone();
        self.gpu.device.on_uncaptured_error(Arc::new(move |error| {
            refused.lock().unwrap().push(Diagnostic::new(format!("wgpu refuses a frame: {error}")))
        }));
    }

    /// The runner's events, with what wgpu has refused as one more.
    pub fn events(&mut self) -> Vec<Event> {
        let refused = std::mem::take(&mut *self.refused.lock().unwrap());
        self.runner.take_events().into_iter().chain(refused.or(()).err().map(Event::Failed)).collect()
    }

    /// Prints resets, and fails if anything has since the last call.
    pub fn check(&mut self) -> Result<(), Failure> {
        let mut errors = Diagnostics::default();
        for event in self.events() {
            match event {
                Event::Failed(failed) => errors.extend(failed.iter().cloned()),
                Event::Reset { .. } => report::note(event),
                Event::Loaded => {}
            }
        }
        self.gpu.check()?;
        Ok(errors.or(())?)
    }

    /// Records and submits a frame.
    pub fn submit_frame(&mut self) -> wgpu::SubmissionIndex {
        let mut encoder =
            self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        self.runner.record(&mut encoder);
        self.gpu.queue.submit([encoder.finish()])
    }

    /// Runs a frame. It waits for the one before, so that the GPU has work and never a pile of it. A software
    /// adapter has no driver to end a frame that hangs, and would block the window in it, so there it waits for this one.
    pub fn frame(&mut self) -> Result<(), GpuError> {
        self.gpu.check()?;
        let submitted = self.submit_frame();
        let awaited = if self.gpu.is_software() { Some(submitted) } else { self.in_flight.replace(submitted) };
        awaited.map_or(Ok(()), |submission| self.gpu.wait(Some(submission), self.limit()))
    }

    /// A software driver compiles each shader in the first frame that uses it, which is most of them in the very first.
    fn limit(&self) -> Duration {
        let compiles_all = self.gpu.is_software() && self.runner.frames() <= 1 && self.run.frame_limit.is_none();
        if compiles_all { self.limit.max(4 * LIVE_FRAME_LIMIT) } else { self.limit }
    }

    /// Waits for all that was submitted.
    pub fn finish(&self) -> Result<(), GpuError> {
        self.gpu.wait(None, self.limit())
    }

    /// Goes on with another device.
    pub fn recover(&mut self, gpu: Gpu, cause: &GpuError) {
        report::note(format_args!("{cause}; going on with a new device and the last graph that finished a frame"));
        self.runner.recover(&gpu.device, &gpu.queue, &cause.to_string());
        let old = std::mem::replace(&mut *self.gpu, gpu);
        crate::Job::spawn(async move || drop(old));
        (self.in_flight, self.refused) = (None, Arc::default());
        self.catch_errors();
    }
}
