//! How a save or a setting comes into force: whole, between two frames, or not at all.

use std::sync::Arc;

use super::{Event, Runner, Trouble};
use crate::runtime::Job;
use crate::runtime::engine::Engine;
use crate::runtime::gpu::is_lost;
use crate::runtime::planner::Setup;
use crate::runtime::reload::{Built, Running, crashed, pipelines_of};
use crate::schedule::graph::without_indices;
use crate::schedule::recipe::PipelineKey;
use crate::schedule::{Graph, Settings};
use crate::source::Diagnostics;

/// One call of the host's on the settings.
pub(super) type Change = Box<dyn Fn(&mut Settings) + Send>;

/// The pipelines that a change waits for.
pub(super) struct Compiling {
    job: Job<Result<(), Diagnostics>>,
    /// How many of the changes wait with it, or have been tried since.
    changes_seen: usize,
}

/// The last save that linked, until it is in force or given up.
pub(super) enum Save {
    Wanted,
    /// It cannot be planned with the settings as they are, and is tried again when they change.
    Unplannable(Arc<Graph>),
}

impl Runner {
    /// Swaps in what has become ready, and collects what the GPU has finished. [`record`](Self::record) does this
    /// first; call it when you record no frames for a while.
    pub fn poll(&mut self) {
        if let Some(built) = (!self.saves_held).then(|| self.reloader.poll()).flatten() {
            self.receive(built);
        }
        if let Some(result) = self.compiling.as_mut().and_then(|compiling| compiling.job.poll()) {
            self.compiled(result);
        }
        self.apply();
        self.trials.collect();
        self.readbacks.collect();
        self.timer.poll(&self.backend.pipelines.device, &self.backend.queue);
    }

    /// While saves are held, only [`wait_for_load`](Self::wait_for_load) swaps one in, so that a run of frames is all
    /// of one graph.
    #[cfg(not(target_family = "wasm"))]
    pub fn hold_saves(&mut self, held: bool) {
        self.saves_held = held;
    }

    /// Waits until the first load, or the next save, is running or has failed. False if none came in time.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait_for_load(&mut self, timeout: std::time::Duration) -> bool {
        let Some(built) = self.reloader.wait(timeout) else { return false };
        self.receive(built);
        self.wait_for_settings();
        true
    }

    /// Waits until the settings are in force or have been refused. Only those that need a new pipeline take time.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait_for_settings(&mut self) {
        self.apply();
        while let Some(compiling) = self.compiling.take() {
            self.compiled(compiling.job.join());
            self.apply();
        }
    }

    /// Whether a change is waiting for its pipelines, while frames go on without it.
    pub fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }

    /// Notes that what is wanted differs from what is in force.
    pub(super) fn changed(&mut self) {
        self.unapplied = true;
        self.tell_reloader();
    }

    fn tell_reloader(&self) {
        let (graph, pipelines) = (self.last_good().or(self.graph.as_ref()).cloned(), self.backend.pipelines.clone());
        self.reloader.tell(Running { graph, settings: self.settings.clone(), moment: self.moment(), pipelines });
    }

    /// What to go on with if the graph that is wanted fails.
    fn last_good(&self) -> Option<&Arc<Graph>> {
        self.running().or(self.trials.proven.as_ref().map(|proven| &proven.graph))
    }

    fn receive(&mut self, built: Built) {
        self.mend(Trouble::Files);
        self.mend(Trouble::Graph);
        self.save.take_if(|save| matches!(save, Save::Unplannable(_)));
        match built {
            Ok(graph) => self.want(graph),
            Err(errors) => self.fail(Trouble::Files, errors),
        }
    }

    fn want(&mut self, graph: Arc<Graph>) {
        (self.graph, self.save, self.unapplied, self.compiling) = (Some(graph), Some(Save::Wanted), true, None);
    }

    fn compiled(&mut self, result: Result<Result<(), Diagnostics>, String>) {
        (self.compiling, self.unapplied) = (None, true);
        let file = self.graph.as_ref().map(|graph| graph.file.clone()).unwrap_or_default();
        if let Err(errors) = result.unwrap_or_else(|panic| Err(crashed(&file, &panic))) {
            self.give_up(errors);
        }
    }

    fn apply(&mut self) {
        while self.unapplied && self.compiling.is_none() {
            if let Some(Save::Unplannable(graph)) = &self.save
                && self.can_plan(graph, &self.settings)
            {
                self.want(graph.clone());
            }
            self.unapplied = false;
            let Some(graph) = self.graph.clone() else { return };
            match self.put_in_force(&graph, &self.settings.clone()) {
                Ok(missing) if missing.is_empty() => self.applied(&graph),
                Ok(missing) => {
                    let pipelines = self.backend.pipelines.clone();
                    let job = Job::spawn(async move || pipelines.compile(&missing).await);
                    self.compiling = Some(Compiling { job, changes_seen: self.changes.len() });
                }
                Err(errors) => self.give_up(errors),
            }
        }
        self.overtake_compiler();
    }

    /// A slider that is moved while an earlier change compiles does not wait for it.
    fn overtake_compiler(&mut self) {
        let Some((compiling, engine)) = self.compiling.as_mut().zip(self.engine.as_ref()) else { return };
        let later = &self.changes[std::mem::replace(&mut compiling.changes_seen, self.changes.len())..];
        if !later.is_empty() {
            let (graph, mut settings) = (engine.setup.graph.clone(), engine.setup.settings.clone());
            later.iter().for_each(|change| change(&mut settings));
            // If this fails, they are tried again with all the rest, and reported then.
            let _ = self.put_in_force(&graph, &settings);
        }
    }

    fn can_plan(&self, graph: &Arc<Graph>, settings: &Settings) -> bool {
        Setup::new(graph, settings, &self.moment(), self.naive).schedule(None).is_ok()
    }

    /// Gives the pipelines that must be compiled first, if there are any, and changes nothing then.
    fn put_in_force(&mut self, graph: &Arc<Graph>, settings: &Settings) -> Result<Vec<PipelineKey>, Diagnostics> {
        let same_graph = self.engine.as_mut().filter(|engine| Arc::ptr_eq(&engine.setup.graph, graph));
        if same_graph.is_some_and(|engine| engine.adopt(settings)) {
            return Ok(Vec::new());
        }
        let moment = self.moment();
        let setup = Setup::new(graph, settings, &moment, self.naive);
        let schedule = setup.schedule(None)?;
        let missing = self.backend.pipelines.missing(&pipelines_of(&schedule, self.running().map(|graph| &**graph)));
        if missing.is_empty() {
            let engine = Engine::new(&self.backend, setup, schedule, &moment, self.engine.as_ref())?;
            if self.compiling.is_none() {
                self.backend.pipelines.trim(&engine.latest.schedule);
            }
            self.engine = Some(engine);
            self.readbacks.trim(|path| graph.node_paths.contains_key(&without_indices(path)));
            self.presenters.clear();
        }
        Ok(missing)
    }

    fn applied(&mut self, graph: &Graph) {
        let loaded = self.save.take_if(|save| matches!(save, Save::Wanted)).is_some();
        if !std::mem::take(&mut self.changes).is_empty() || loaded {
            self.mend(Trouble::Settings);
        }
        if loaded {
            self.mend(Trouble::Graph);
            self.report(Event::Loaded);
            self.tell_reloader();
        }
        if let Err(errors) = self.inputs.check_unchecked(graph, &self.settings) {
            self.fail(Trouble::Settings, errors);
        }
        self.report_resets();
    }

    /// Goes back to the last good graph, or to as much of the settings as is good.
    fn give_up(&mut self, errors: Diagnostics) {
        self.unapplied = false;
        // A lost device refuses everything. What is wanted gets its turn on the next.
        if is_lost(&self.backend.pipelines.device) {
            return;
        }
        if self.save.take_if(|save| matches!(save, Save::Wanted)).is_some() {
            let refused = self.graph.take().filter(|graph| !self.can_plan(graph, &self.settings));
            (self.save, self.graph) = (refused.map(Save::Unplannable), self.last_good().cloned());
            self.fail(Trouble::Graph, errors);
            return self.changed();
        }
        self.fail_once(Trouble::Settings, errors);
        let changes = std::mem::take(&mut self.changes);
        if let Some(engine) = &self.engine {
            self.settings = self.salvage(&engine.setup, &changes);
            self.changed();
        }
    }

    /// The settings in force with those of `changes` that are not to blame. That is less than what was wanted.
    fn salvage(&self, in_force: &Setup, changes: &[Change]) -> Settings {
        let mut good = in_force.settings.clone();
        for change in changes {
            let mut tried = good.clone();
            change(&mut tried);
            if self.can_plan(&in_force.graph, &tried) {
                good = tried;
            }
        }
        // Only wgpu objects, and it does not say to which. Params and toggles are the likeliest.
        let Settings { params, toggles, .. } = in_force.settings.clone();
        let without_choices = Settings { params, toggles, ..good.clone() };
        [good, without_choices].into_iter().find(|less| *less != self.settings).unwrap_or(in_force.settings.clone())
    }
}
