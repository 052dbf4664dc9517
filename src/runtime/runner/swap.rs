//! How a save or a setting comes into force: whole, between two frames, or not at all.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Event, Runner};
use crate::runtime::Job;
use crate::runtime::engine::{Backend, Engine};
use crate::runtime::pipelines::Pipelines;
use crate::runtime::planner::Setup;
use crate::runtime::reload::{Built, Running, crashed, pipelines_of};
use crate::schedule::graph::without_indices;
use crate::source::{Diagnostic, Diagnostics};

impl Runner {
    /// Swaps in what has become ready, and collects what the GPU has finished. [`record`](Self::record) does this
    /// first; call it when you record no frames for a while.
    pub fn poll(&mut self) {
        if let Some(built) = self.reloader.poll() {
            self.receive(built);
        }
        if let Some(result) = self.compiling.as_mut().and_then(Job::poll) {
            self.compiled(result);
        }
        self.apply();
        self.readbacks.collect();
        self.timer.poll(&self.backend.pipelines.device, &self.backend.queue);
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
        while let Some(job) = self.compiling.take() {
            self.compiled(job.join());
            self.apply();
        }
    }

    /// Whether a change is waiting for its pipelines, while frames go on without it.
    pub fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }

    /// Goes on with a new device, after the old one was lost or has hung, and with the last graph and settings that
    /// finished a frame. Time, the camera and inputs stay; persistent resources start again. `cause` is shown among
    /// the errors if a newer graph had to be given up.
    pub fn recover(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, cause: &str) {
        let backend = Backend { pipelines: Pipelines::new(device), queue: queue.clone() };
        let lost =
            self.engine.iter().flat_map(|engine| engine.store.persistent()).map(str::to_owned).collect::<Vec<_>>();
        lost.into_iter()
            .for_each(|path| self.report(Event::Reset { path, reason: "the device was replaced".to_owned() }));
        let old = (
            std::mem::replace(&mut self.backend, backend),
            self.engine.take(),
            self.shown.take(),
            self.compiling.take(),
        );
        let old = (
            old,
            std::mem::take(&mut self.readbacks),
            std::mem::take(&mut self.timer),
            std::mem::take(&mut self.presenters),
        );
        self.on_trial.clear();
        let (graph, settings) = self.proven.clone().unzip();
        if let Some(given_up) = std::mem::replace(&mut self.graph, graph)
            .filter(|old| self.graph.as_ref().is_none_or(|graph| !Arc::ptr_eq(old, graph)))
        {
            self.refuse_files(
                Diagnostic::in_file(&given_up.file, format!("this graph never finished a frame: {cause}")).into(),
            );
        }
        if let Some(settings) = settings {
            (self.settings.params, self.settings.toggles) = (settings.params, settings.toggles);
        }
        self.changed();
        // Dropping a queue waits for its work, which may never end.
        Job::spawn(async move || drop(old));
    }

    /// Notes that what is wanted differs from what is in force.
    pub(super) fn changed(&mut self) {
        self.unapplied = true;
        self.tell_reloader();
    }

    fn tell_reloader(&self) {
        let (graph, pipelines) = (self.running().or(self.graph.as_ref()).cloned(), self.backend.pipelines.clone());
        self.reloader.tell(Running { graph, settings: self.settings.clone(), moment: self.moment(), pipelines });
    }

    fn receive(&mut self, built: Built) {
        match built {
            Ok(graph) => (self.graph, self.unapplied, self.compiling) = (Some(graph), true, None),
            Err(errors) => self.refuse_files(errors),
        }
    }

    fn compiled(&mut self, result: Result<Result<(), Diagnostics>, String>) {
        self.compiling = None;
        let file = self.graph.as_ref().map(|graph| graph.file.clone()).unwrap_or_default();
        if let Err(errors) = result.unwrap_or_else(|panic| Err(crashed(&file, &panic))) {
            self.give_up(errors);
        }
    }

    fn wants_new_graph(&self) -> bool {
        self.graph.as_ref().map(Arc::as_ptr) != self.running().map(Arc::as_ptr)
    }

    fn apply(&mut self) {
        if !self.unapplied || self.compiling.is_some() {
            return;
        }
        let is_new = self.wants_new_graph();
        let adopted = !is_new && self.engine.as_mut().is_some_and(|engine| engine.adopt(&self.settings));
        match if adopted { Ok(true) } else { self.replace_engine() } {
            Ok(false) => {}
            Ok(true) => {
                (self.unapplied, self.untried, self.setting_errors) = (false, true, Diagnostics::default());
                // A graph that comes back after a lost device does not mend the files.
                if is_new
                    && self
                        .proven
                        .as_ref()
                        .is_none_or(|(proven, _)| self.running().is_none_or(|graph| !Arc::ptr_eq(proven, graph)))
                {
                    self.file_errors = Diagnostics::default();
                    self.report(Event::Loaded);
                    self.tell_reloader();
                }
                self.report_resets();
            }
            Err(errors) => self.give_up(errors),
        }
    }

    /// False if there is no graph, or pipelines must be compiled first.
    fn replace_engine(&mut self) -> Result<bool, Diagnostics> {
        let (Some(graph), moment) = (self.graph.clone(), self.moment()) else { return Ok(false) };
        let setup = Setup::new(&graph, &self.settings, &moment, self.naive);
        let schedule = setup.schedule(None)?;
        let keys = pipelines_of(&schedule, self.running().map(|graph| &**graph));
        let (pipelines, missing) = (self.backend.pipelines.clone(), self.backend.pipelines.missing(&keys));
        if !missing.is_empty() {
            self.compiling = Some(Job::spawn(async move || pipelines.compile(&missing).await));
            return Ok(false);
        }
        self.engine = Some(Engine::new(&self.backend, setup, schedule, &moment, self.engine.as_ref())?);
        // Passes that are off keep their pipelines, so that switching them on again compiles nothing.
        let recipes = graph.nodes.iter().filter_map(|node| node.work()?.recipe());
        pipelines.trim(&recipes.map(|recipe| recipe.hash).chain(keys.iter().map(|key| key.hash)).collect());
        self.readbacks.trim(|path| graph.node_paths.contains_key(&without_indices(path)));
        self.presenters.clear();
        Ok(true)
    }

    /// Goes back to what is in force.
    fn give_up(&mut self, errors: Diagnostics) {
        self.unapplied = false;
        if self.wants_new_graph() {
            self.refuse_files(errors);
            if let Some(graph) = self.running().cloned() {
                (self.graph, self.unapplied) = (Some(graph), true);
            }
        } else if let Some(engine) = &self.engine {
            self.settings = engine.setup.settings.clone();
            self.refuse_setting(errors);
            self.tell_reloader();
        }
    }

    fn refuse_files(&mut self, errors: Diagnostics) {
        self.file_errors = errors.clone();
        self.report(Event::Failed(errors));
    }

    /// A host may ask for the same thing in every frame, and hears of it once.
    pub(super) fn refuse_setting(&mut self, errors: Diagnostics) {
        if !errors.iter().map(Diagnostic::message).eq(self.setting_errors.iter().map(Diagnostic::message)) {
            self.setting_errors = errors.clone();
            self.report(Event::Failed(errors));
        }
    }

    /// Follows the first frame of each new graph or setting until the GPU has finished it. That is acted on only in
    /// a later frame, since wgpu also calls back for the work of a device that is lost.
    pub(super) fn put_on_trial(&mut self, encoder: &wgpu::CommandEncoder) {
        while let Some((finished, graph, settings)) =
            self.on_trial.pop_front_if(|(finished, ..)| Arc::strong_count(finished) == 1)
        {
            if finished.load(Ordering::Acquire) {
                self.proven = Some((graph, settings));
            }
        }
        if let Some(engine) = self.engine.as_ref().filter(|_| std::mem::take(&mut self.untried)) {
            let finished = Arc::new(AtomicBool::new(false));
            self.on_trial.push_back((finished.clone(), engine.setup.graph.clone(), engine.setup.settings.clone()));
            encoder.on_submitted_work_done(move || finished.store(true, Ordering::Release));
        }
    }
}
