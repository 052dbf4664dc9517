//! A running graph: what hosts hold. This file has its life and its frames.

mod controls;
mod results;
mod swap;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::clock::{Clock, Moment};
use super::engine::{Backend, Engine, Frame};
use super::inputs::Inputs;
use super::native::Natives;
use super::ops::Host;
use super::pipelines::Pipelines;
use super::readback::Readbacks;
use super::reload::{Reloader, Running};
use super::timing::Timer;
use super::variant::Recording;
use super::{Camera, Job, Options};
use crate::schedule::{Graph, Settings};
use crate::source::{Diagnostic, Diagnostics};
pub use results::Stats;

/// A host that takes no events loses the oldest, not its memory.
const MAX_EVENTS: usize = 1024;

/// A graph that runs on a device, and is reloaded as its files are saved.
///
/// Each frame, call [`record`](Self::record), and submit the encoder before the next call on the runner.
pub struct Runner {
    /// Gives the `eye` and the matrices.
    pub camera: Camera,
    /// The `mouse` built-in: x and y in pixels of `output`, and 1 or 0 for the left and the right button.
    pub mouse: [f32; 4],
    /// The `keys` built-in: bit n is set while the key with the web's key code n is down.
    pub keys: u128,

    backend: Backend,
    reloader: Reloader,
    /// What is wanted. The engine has what is in force.
    graph: Option<Arc<Graph>>,
    settings: Settings,
    unapplied: bool,
    compiling: Option<Job<Result<(), Diagnostics>>>,
    engine: Option<Engine>,
    naive: bool,
    /// The last graph and settings that finished a frame, and those whose first is on its way.
    proven: Option<(Arc<Graph>, Settings)>,
    on_trial: VecDeque<(Arc<AtomicBool>, Arc<Graph>, Settings)>,
    untried: bool,

    clock: Clock,
    inputs: Inputs,
    natives: Natives,
    readbacks: Readbacks,
    timer: Timer,
    timing: bool,
    /// The last whole frame.
    shown: Option<Recording>,
    presenters: results::Presenters,
    file_errors: Diagnostics,
    setting_errors: Diagnostics,
    events: VecDeque<Event>,
}

/// Something that a user would want to be told.
#[derive(Clone, Debug)]
pub enum Event {
    /// A graph was swapped in: the first, or one from a save.
    Loaded,
    /// A save or a setting was refused, and the last good graph goes on; or a frame could not be planned.
    Failed(Diagnostics),
    /// A persistent resource, or a member of one, lost its contents.
    Reset {
        /// The resource's path.
        path: String,
        /// Why.
        reason: String,
    },
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Loaded => f.write_str("loaded the graph"),
            Self::Failed(errors) => errors.fmt(f),
            Self::Reset { path, reason } => write!(f, "reset `{path}`: {reason}"),
        }
    }
}

impl Runner {
    /// Starts loading. Until that is done, or if it fails until the files are mended, frames record nothing.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Self {
        let Options { files, root, settings, natives, watch, fixed_step, naive } = options;
        let (backend, camera, clock) = (
            Backend { pipelines: Pipelines::new(device), queue: queue.clone() },
            Camera::default(),
            Clock::new(fixed_step),
        );
        let moment = clock.moment(&camera, [0.0; 4], 0, settings.size);
        let running = Running { graph: None, settings: settings.clone(), moment, pipelines: backend.pipelines.clone() };
        Self {
            camera,
            mouse: [0.0; 4],
            keys: 0,
            backend,
            reloader: Reloader::new(&files, root, natives.keys().cloned().collect(), watch, running),
            graph: None,
            settings,
            unapplied: false,
            compiling: None,
            engine: None,
            naive,
            proven: None,
            on_trial: VecDeque::new(),
            untried: false,
            clock,
            inputs: Inputs::default(),
            natives,
            readbacks: Readbacks::default(),
            timer: Timer::default(),
            timing: false,
            shown: None,
            presenters: Default::default(),
            file_errors: Diagnostics::default(),
            setting_errors: Diagnostics::default(),
            events: VecDeque::new(),
        }
    }

    /// Loads, and waits until the graph is ready to run.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Result<Self, Diagnostics> {
        let mut runner = Self::new(device, queue, options);
        runner.wait_for_load(std::time::Duration::MAX);
        runner.errors().or(runner)
    }

    /// Whether there is a graph to run.
    pub fn is_ready(&self) -> bool {
        self.engine.is_some()
    }

    /// Records a frame, after swapping in whatever has become ready. False if there was nothing to record.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) -> bool {
        self.poll();
        if !self.is_ready() {
            return false;
        }
        self.clock.start_frame();
        let recorded = self.run(encoder, None);
        self.clock.end_frame(&self.camera, self.size());
        if recorded {
            self.shown = self.engine.as_ref().map(|engine| engine.latest.clone());
            self.put_on_trial(encoder);
        }
        recorded
    }

    /// Records one pass with all that is in it, as if the others were off, and without counting a frame. That feeds
    /// a queue as fast as its readers can go, and leaves no trace in the time or in other passes' state.
    /// The last frame's `output` and other transient resources do not survive it.
    pub fn record_only(&mut self, encoder: &mut wgpu::CommandEncoder, pass: &str) -> Result<bool, Diagnostic> {
        self.poll();
        let Some(graph) = self.running() else { return Ok(false) };
        let solo = graph.find_node(pass, Diagnostic::in_file_of(graph))?;
        Ok(self.run(encoder, Some(solo)))
    }

    fn run(&mut self, encoder: &mut wgpu::CommandEncoder, solo: Option<usize>) -> bool {
        let moment = self.moment();
        let Some(engine) = &mut self.engine else { return false };
        let host = Host { frame: moment.frame, natives: &mut self.natives, readbacks: &mut self.readbacks };
        let frame = Frame {
            moment: &moment,
            solo,
            inputs: &mut self.inputs,
            timer: self.timing.then_some(&mut self.timer),
            host,
        };
        let result = engine.record(encoder, frame);
        self.report_resets();
        result.map_err(|errors| self.refuse_setting(errors)).is_ok()
    }

    fn moment(&self) -> Moment {
        self.clock.moment(&self.camera, self.mouse, self.keys, self.size())
    }

    /// The graph that frames are recorded from.
    fn running(&self) -> Option<&Arc<Graph>> {
        self.engine.as_ref().map(|engine| &engine.setup.graph)
    }

    fn report(&mut self, event: Event) {
        self.events.drain(..(self.events.len() + 1).saturating_sub(MAX_EVENTS));
        self.events.push_back(event);
    }

    fn report_resets(&mut self) {
        let resets = self.engine.as_mut().map(|engine| std::mem::take(&mut engine.resets)).unwrap_or_default();
        resets.into_iter().for_each(|(path, reason)| self.report(Event::Reset { path, reason }));
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).collect()
    }

    /// What is wrong with the files as they are now, and with the last change of settings.
    pub fn errors(&self) -> Diagnostics {
        let mut errors = self.file_errors.clone();
        errors.extend(self.setting_errors.iter().cloned());
        errors
    }

    /// How many frames have been recorded.
    pub fn frames(&self) -> u64 {
        self.clock.frame
    }

    /// The `time` of the last frame, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }
}
