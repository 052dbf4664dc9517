//! Going on with a new device.

use std::mem::{replace, take};
use std::sync::Arc;

use super::{Event, Runner, Trouble};
use crate::runtime::Job;
use crate::runtime::engine::Backend;
use crate::runtime::pipelines::Pipelines;
use crate::runtime::trial::Tried;
use crate::source::Diagnostic;

impl Runner {
    /// Goes on with a new device of the same limits and features, after the old one was lost or has hung. A graph,
    /// params or toggles that ran and never finished a frame give way to the last that did, and `cause` is shown among
    /// the errors. Time, the camera and inputs stay; persistent resources start again.
    pub fn recover(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, cause: &str) {
        if let Some(suspect) = self.trials.end() {
            self.fall_back_from(&suspect, cause);
        }
        let lost: Vec<_> = self.engine.iter().flat_map(|engine| engine.store.persistent()).map(str::to_owned).collect();
        for path in lost {
            self.report(Event::Reset { path, reason: "the device was replaced".to_owned() });
        }
        let backend = replace(&mut self.backend, Backend { pipelines: Pipelines::new(device), queue: queue.clone() });
        let frames = (self.engine.take(), self.shown.take(), take(&mut self.presenters));
        let on_the_way = (self.compiling.take(), take(&mut self.readbacks), take(&mut self.timer));
        self.changes.clear();
        self.set_timing(self.timing);
        self.changed();
        // Dropping a queue waits for its work, which may never end.
        Job::spawn(async move || drop((frames, on_the_way, backend)));
    }

    fn fall_back_from(&mut self, suspect: &Tried, cause: &str) {
        let proven = self.trials.proven.clone();
        let blame = |what| Diagnostic::in_file(&suspect.graph.file, format!("{what} never finished a frame: {cause}"));
        let is_suspect = |graph: &Arc<_>| Arc::ptr_eq(graph, &suspect.graph);
        // If a later save is wanted by now, that gets its turn.
        if self.graph.as_ref().is_some_and(is_suspect) && !proven.iter().any(|proven| is_suspect(&proven.graph)) {
            self.graph = proven.as_ref().map(|proven| proven.graph.clone());
            self.fail(Trouble::Graph, blame("this graph").into());
        }
        if let Some(Tried { settings, .. }) = proven
            && (&settings.params, &settings.toggles) != (&suspect.settings.params, &suspect.settings.toggles)
        {
            (self.settings.params, self.settings.toggles) = (settings.params, settings.toggles);
            self.fail(Trouble::Settings, blame("the last change of params or toggles").into());
        }
    }
}
