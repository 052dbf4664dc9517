//! What a host gives a running graph: params, toggles, its size, and the contents of inputs.
//!
//! Each shows in the next frame, unless it needs a pipeline that was never compiled. Before the first load is done,
//! names cannot be checked and are taken on trust. One that the graph cannot run with is undone, and reported.

use super::Runner;
use crate::lang::expr::Indices;
use crate::lang::{Setting, Value};
use crate::runtime::inputs;
use crate::schedule::graph::Life;
use crate::schedule::{Param, Settings};
use crate::source::Diagnostic;

impl Runner {
    fn change(&mut self, change: impl Fn(&mut Settings) + Send + 'static) {
        let before = self.settings.clone();
        change(&mut self.settings);
        if self.settings != before {
            if self.is_ready() {
                self.changes.push(Box::new(change));
            }
            self.changed();
        }
    }

    /// The params of the graph and its subgraphs.
    pub fn params(&self) -> &[Param] {
        self.graph.as_ref().map_or(&[], |graph| &graph.params)
    }

    /// The value that a param has in the frames being recorded.
    pub fn param(&self, path: &str) -> Option<Value> {
        let setup = &self.engine.as_ref()?.setup;
        Some(setup.graph.params[*setup.graph.param_paths.get(path)?].value.eval(&setup.env, &Indices::default()))
    }

    /// Sets a param, over what its default, its caller and the config say. It stays set across reloads.
    pub fn set(&mut self, param: &str, value: impl Into<Setting>) -> Result<(), Diagnostic> {
        let mut setting = value.into();
        if let Some(graph) = &self.graph {
            let (index, value) = graph.accept(param, &setting, Diagnostic::in_file_of(graph))?;
            // By name, so that it survives an edit to the list of options.
            if let crate::ParamKind::Choice(options) = &graph.params[index].kind {
                setting = options[value.x() as usize].as_str().into();
            }
        }
        let param = param.to_owned();
        self.change(move |settings| drop(settings.params.insert(param.clone(), setting.clone())));
        Ok(())
    }

    /// Whether a param has been [set](Self::set).
    pub fn is_set(&self, param: &str) -> bool {
        self.settings.params.contains_key(param)
    }

    /// Gives a param back to the files.
    pub fn unset(&mut self, param: &str) {
        let param = param.to_owned();
        self.change(move |settings| drop(settings.params.remove(&param)));
    }

    /// Switches a pass or a group on or off. A path without a `Repeat`'s index means every round.
    pub fn toggle(&mut self, pass: &str, on: bool) -> Result<(), Diagnostic> {
        self.graph.as_ref().map(|graph| graph.find_toggle(pass, Diagnostic::in_file_of(graph))).transpose()?;
        let pass = pass.to_owned();
        self.change(move |settings| settings.toggle(&pass, on));
        Ok(())
    }

    /// Sets the size of `output`. State that does not depend on it stays.
    pub fn resize(&mut self, width: u32, height: u32) {
        if self.settings.size != [width, height] {
            self.change(move |settings| settings.size = [width, height]);
        }
    }

    /// The size of `output` in the frames being recorded.
    pub fn size(&self) -> [u32; 2] {
        self.engine.as_ref().map_or(self.settings.size, |engine| engine.setup.settings.size)
    }

    /// Makes a resource outlast each frame from now on, so that it can be [read](Self::download).
    pub fn keep(&mut self, resource: &str) -> Result<(), Diagnostic> {
        let path = crate::runtime::download::split_parts(resource).0.to_owned();
        self.graph.as_ref().map(|graph| graph.find_resource(&path)).transpose()?;
        self.change(move |settings| settings.kept.extend((!settings.kept.contains(&path)).then(|| path.clone())));
        Ok(())
    }

    /// The paths of the resources of the graph and its subgraphs.
    pub fn resources(&self) -> impl Iterator<Item = &str> {
        self.graph.iter().flat_map(|graph| &graph.resources).map(|resource| &*resource.path)
    }

    fn check_input(&mut self, path: &str, life: Life, bytes: usize) -> Result<(), Diagnostic> {
        let Some(graph) = &self.graph else {
            self.inputs.unchecked = true;
            return Ok(());
        };
        inputs::check(graph, &self.settings.env(graph), path, life, bytes)
    }

    /// Replaces the contents of an `Input`: a buffer as WGSL lays it out, or all the texels of a texture.
    pub fn write<T: bytemuck::Pod>(&mut self, input: &str, contents: &[T]) -> Result<(), Diagnostic> {
        let bytes: &[u8] = bytemuck::cast_slice(contents);
        self.check_input(input, Life::Input, bytes.len())?;
        self.inputs.write(input, bytes);
        let (input, length) = (input.to_owned(), bytes.len() as u64);
        self.change(move |settings| _ = settings.input_bytes.insert(input.clone(), length));
        Ok(())
    }

    /// Adds whole elements to a queue. Each is delivered in order, in one frame in which the queue's readers run.
    pub fn push<T: bytemuck::Pod>(&mut self, queue: &str, elements: &[T]) -> Result<(), Diagnostic> {
        let bytes: &[u8] = bytemuck::cast_slice(elements);
        self.check_input(queue, Life::Queue, bytes.len())?;
        self.inputs.queue(queue).extend(bytes);
        Ok(())
    }

    /// The bytes that wait in a queue.
    pub fn queued(&self, queue: &str) -> usize {
        self.inputs.queued_bytes(queue)
    }

    /// Takes back all that waits in a queue.
    pub fn clear_queue(&mut self, queue: &str) {
        self.inputs.queue(queue).clear();
    }
}
