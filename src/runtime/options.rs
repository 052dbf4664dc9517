//! What to run, and how it starts.

use std::path::PathBuf;

use super::NativePass;
use super::native::Natives;
use crate::lang::Setting;
use crate::schedule::{Root, Settings};
use crate::source::Files;

/// What a [`Runner`](crate::Runner) or a [`Planner`](crate::Planner) starts with.
///
/// A param, a pass or a resource that is named here and that the graph lacks is an error of the first load.
pub struct Options {
    pub(super) files: Files,
    pub(super) root: Root,
    pub(super) settings: Settings,
    pub(super) natives: Natives,
    pub(super) watch: bool,
    pub(super) fixed_step: Option<f64>,
    pub(super) naive: bool,
}

impl Options {
    /// Runs a graph, or a config that names one, at 1280x720, by the wall clock, and reloads it when it is saved.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            files: Files::default(),
            root: Root { file: file.into(), ..Root::default() },
            settings: Settings { size: [1280, 720], ..Settings::default() },
            natives: Natives::default(),
            watch: true,
            fixed_step: None,
            naive: false,
        }
    }

    /// Sets params and toggles as a config does, whichever graph that names.
    pub fn config(mut self, file: impl Into<PathBuf>) -> Self {
        self.root.config = Some(file.into());
        self
    }

    /// The graph to run if the file is a config that names none.
    pub fn default_graph(mut self, file: impl Into<PathBuf>) -> Self {
        self.root.default_graph = Some(file.into());
        self
    }

    /// Reads through these files, which may have some in memory.
    pub fn files(self, files: &Files) -> Self {
        Self { files: files.clone(), ..self }
    }

    /// The size of `output`.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.settings.size = [width, height];
        self
    }

    /// As [`Runner::set`](crate::Runner::set).
    pub fn set(mut self, param: &str, value: impl Into<Setting>) -> Self {
        self.settings.params.insert(param.to_owned(), value.into());
        self
    }

    /// As [`Runner::toggle`](crate::Runner::toggle).
    pub fn toggle(mut self, pass: &str, on: bool) -> Self {
        self.settings.toggle(pass, on);
        self
    }

    /// Makes a resource outlast each frame, so that it can be [read](crate::Runner::download). `output` always does.
    pub fn keep(mut self, resource: &str) -> Self {
        self.settings.kept.push(super::download::split_parts(resource).0.to_owned());
        self
    }

    /// Registers what the `Native` passes that `call` this name, or have it, do.
    pub fn native(mut self, name: &str, pass: impl FnMut(&mut NativePass<'_>) + wgpu::WasmNotSend + 'static) -> Self {
        self.natives.insert(name.to_owned(), Box::new(pass));
        self
    }

    /// Whether saves reload the graph.
    pub fn watch(self, watch: bool) -> Self {
        Self { watch, ..self }
    }

    /// Makes each frame so many seconds long, however long it takes.
    pub fn fixed_step(self, seconds: f64) -> Self {
        Self { fixed_step: Some(seconds), ..self }
    }

    /// Runs each pass as it is written: none is dropped or merged, no memory shared and no clear skipped. The results
    /// are the same, unless a pass breaks the promise of its `discard`.
    pub fn naive(self, naive: bool) -> Self {
        Self { naive, ..self }
    }
}
