//! A running graph: what hosts hold. This file has its life and its frames.

mod controls;
mod recover;
mod results;
mod swap;

use std::collections::VecDeque;
use std::sync::Arc;

use super::clock::{Clock, Moment};
use super::engine::{Backend, Engine, Frame};
use super::inputs::Inputs;
use super::native::Natives;
use super::ops::Host;
use super::pipelines::Pipelines;
use super::readback::Readbacks;
use super::reload::{Reloader, Running};
use super::timing::Timer;
use super::trial::Trials;
use super::variant::Recording;
use super::{Camera, Options};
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
    save: Option<swap::Save>,
    saves_held: bool,
    /// What has led from the settings in force to those that are wanted.
    changes: Vec<swap::Change>,
    compiling: Option<swap::Compiling>,
    engine: Option<Engine>,
    naive: bool,
    trials: Trials,

    clock: Clock,
    inputs: Inputs,
    natives: Natives,
    readbacks: Readbacks,
    timer: Timer,
    timing: bool,
    /// The last whole frame.
    shown: Option<Recording>,
    presenters: results::Presenters,
    /// By [`Trouble`].
    errors: [Diagnostics; 4],
    events: VecDeque<Event>,
}

/// What errors are about. Each kind lasts until its own cause is mended.
#[derive(Clone, Copy)]
enum Trouble {
    /// The files as they are now do not build.
    Files,
    /// They build, and the graph does not run.
    Graph,
    Settings,
    /// The last frame could not be planned.
    Frame,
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
            save: None,
            saves_held: false,
            changes: Vec::new(),
            compiling: None,
            engine: None,
            naive,
            trials: Trials::default(),
            clock,
            inputs: Inputs::default(),
            natives,
            readbacks: Readbacks::default(),
            timer: Timer::default(),
            timing: false,
            shown: None,
            presenters: Default::default(),
            errors: Default::default(),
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
            self.trials.follow(&self.backend.pipelines.device, encoder);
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
        self.trials.ran(&engine.setup);
        self.report_resets();
        result.map(|()| self.mend(Trouble::Frame)).map_err(|errors| self.fail_once(Trouble::Frame, errors)).is_ok()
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

    fn fail(&mut self, trouble: Trouble, errors: Diagnostics) {
        self.errors[trouble as usize] = errors.clone();
        self.report(Event::Failed(errors));
    }

    /// A host may ask for the same thing in every frame, and hears of it once.
    fn fail_once(&mut self, trouble: Trouble, errors: Diagnostics) {
        if !errors.iter().map(Diagnostic::message).eq(self.errors[trouble as usize].iter().map(Diagnostic::message)) {
            self.fail(trouble, errors);
        }
    }

    fn mend(&mut self, trouble: Trouble) {
        self.errors[trouble as usize] = Diagnostics::default();
    }

    fn report_resets(&mut self) {
        let resets = self.engine.as_mut().map(|engine| std::mem::take(&mut engine.resets)).unwrap_or_default();
        resets.into_iter().for_each(|(path, reason)| self.report(Event::Reset { path, reason }));
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).collect()
    }

    /// What is wrong with the files as they are now, with the last change of settings, and with the last frame.
    pub fn errors(&self) -> Diagnostics {
        let mut errors = Diagnostics::default();
        errors.extend(self.errors.iter().flat_map(|errors| errors.iter().cloned()));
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
