//! A runner on a device of its own, with the frame loop that the window and the headless commands share.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use glam::DVec3;

use super::args::Run;
use super::report::{self, Failure};
use crate::{Camera, Diagnostic, Diagnostics, Event, Gpu, GpuError, Options, Runner};

pub(super) const LIVE_FRAME_LIMIT: Duration = Duration::from_secs(15);
pub(super) const BATCH_FRAME_LIMIT: Duration = Duration::from_secs(600);
pub(super) const STEP: f64 = 1.0 / 60.0;

pub(super) struct Session {
    /// These two are left to the end of the process, since dropping a queue waits for a frame that may never end.
    pub gpu: ManuallyDrop<Gpu>,
    pub runner: ManuallyDrop<Runner>,
    /// The point that the camera starts by looking at.
    pub focus: DVec3,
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
    /// Starts loading. `gpu` is asked for only once the arguments are known to be good.
    pub fn new(
        run: &Run,
        limit: Duration,
        adjust: impl FnOnce(Options) -> Options,
        gpu: impl FnOnce() -> Result<Gpu, Failure>,
    ) -> Result<Self, Failure> {
        let (graph, _) = run.graph_and_scene()?;
        let gpu = gpu()?;
        let mut runner = Runner::new(&gpu.device, &gpu.queue, adjust(run.settings.options(graph)));
        let focus = run.look.unwrap_or(DVec3::ZERO);
        runner.camera = run.camera(Camera::default().eye(), focus);
        let (gpu, runner) = (ManuallyDrop::new(gpu), ManuallyDrop::new(runner));
        let session = Self {
            gpu,
            runner,
            focus,
            limit: run.frame_limit.unwrap_or(limit),
            in_flight: None,
            refused: Arc::default(),
        };
        session.catch_errors();
        Ok(session)
    }

    /// A session with no window whose frames are each 1/60 s long, with its graph loaded.
    pub fn batch(run: &Run, adjust: impl FnOnce(Options) -> Options) -> Result<Self, Failure> {
        let options = |options: Options| adjust(options.watch(false).fixed_step(STEP));
        let mut session = Self::new(run, BATCH_FRAME_LIMIT, options, || Ok(headless_gpu(run.native_limits)?))?;
        session.runner.wait_for_load(Duration::MAX);
        session.check()?;
        Ok(session)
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
        awaited.map_or(Ok(()), |submission| self.gpu.wait(Some(submission), self.limit))
    }

    /// Waits for all that was submitted.
    pub fn finish(&self) -> Result<(), GpuError> {
        self.gpu.wait(None, self.limit)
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
