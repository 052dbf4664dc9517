//! What the host has chosen. It is kept by path, so that it outlasts reloads.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Graph;
use super::graph::{Init, Kind, Life, Resource, without_indices};
use crate::lang::expr::{Env, Indices, MAX_REPEAT_DEPTH};
use crate::lang::{Setting, Value};
use crate::shader::Shape;
use crate::source::{Diagnostic, Diagnostics};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub params: BTreeMap<String, Setting>,
    pub toggles: BTreeMap<String, bool>,
    pub size: [u32; 2],
    pub kept: Vec<String>,
    /// How much the host has written to each `Input`, which sizes those that have no `count`.
    pub input_bytes: BTreeMap<String, u64>,
}

/// The indices that a toggle's path gives. It holds for all values of the others.
type Pattern = [Option<u32>; MAX_REPEAT_DEPTH];

/// Toggles by node, the most specific last.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Toggles(FxHashMap<usize, Vec<(Pattern, bool)>>);

impl Toggles {
    /// The toggle of a node, where the first `depth` of `indices` are known.
    pub fn get(&self, node: usize, indices: &Indices, depth: usize) -> Option<bool> {
        let fits = |pattern: &Pattern| {
            (0..MAX_REPEAT_DEPTH).all(|at| pattern[at].is_none_or(|index| at < depth && index == indices[at]))
        };
        self.0.get(&node)?.iter().rev().find(|(pattern, _)| fits(pattern)).map(|(_, on)| *on)
    }
}

impl Settings {
    /// A toggle of all rounds takes the place of those of single ones.
    pub fn toggle(&mut self, path: &str, on: bool) {
        self.toggles.retain(|other, _| without_indices(other) != path);
        self.toggles.insert(path.to_owned(), on);
    }

    /// Everything here that `graph` has no use for. After a reload such things are let be, and count again if
    /// their names come back.
    pub fn check(&self, graph: &Graph) -> Result<(), Diagnostics> {
        let mut errors = Diagnostics::default();
        errors.extend(
            self.params
                .iter()
                .filter_map(|(path, setting)| graph.accept(path, setting, Diagnostic::in_file_of(graph)).err()),
        );
        errors.extend(
            self.toggles.keys().filter_map(|path| graph.find_toggle(path, Diagnostic::in_file_of(graph)).err()),
        );
        errors.extend(self.kept.iter().filter_map(|path| graph.find_resource(path).err()));
        errors.or(())
    }

    pub fn toggles(&self, graph: &Graph) -> Toggles {
        let mut toggles = Toggles::default();
        for (path, on) in graph.preset_toggles.iter().map(|(path, on)| (path, on)).chain(&self.toggles) {
            if let Ok((node, pattern)) = graph.find_toggle(path, Diagnostic::new) {
                toggles.0.entry(node).or_default().push((pattern, *on));
            }
        }
        toggles
            .0
            .values_mut()
            .for_each(|patterns| patterns.sort_by_key(|(pattern, _)| pattern.iter().flatten().count()));
        toggles
    }

    /// The values of everything but the built-ins.
    pub fn env(&self, graph: &Graph) -> Env {
        let mut params = vec![None; graph.params.len()];
        let set = self.params.iter().filter_map(|(path, setting)| {
            let param = *graph.param_paths.get(path)?;
            Some((param, graph.params[param].accept(setting).ok()?))
        });
        graph.preset_params.iter().copied().chain(set).for_each(|(param, value)| params[param] = Some(value));
        let lengths = graph.resources.iter().map(|resource| self.length(resource) as f64).collect();
        Env { params, lengths, output_size: Value::new(self.size.map(|side| side.max(1).into())), ..Env::default() }
    }

    /// The elements of a buffer that has no `count`.
    fn length(&self, resource: &Resource) -> u64 {
        let Some(buffer) = resource.buffer().filter(|_| resource.life != Life::Queue) else { return 0 };
        let Some((header, element, stride)) = buffer.shape.tail() else {
            return if let Shape::Array { count: Some(count), .. } = *buffer.shape { count.into() } else { 1 };
        };
        let in_bytes = |bytes: u64| bytes.saturating_sub(header.into()).div_ceil(stride.into());
        match &resource.init {
            Init::Table(table) => {
                (table.len() as u64).saturating_sub(buffer.shape.scalar_count(0)) / element.scalar_count(0)
            }
            Init::Bytes(bytes) => in_bytes(bytes.len() as u64),
            _ => in_bytes(self.input_bytes.get(&*resource.path).copied().unwrap_or(0)),
        }
    }
}

impl Diagnostic {
    /// Makes errors that name the graph's file.
    pub(crate) fn in_file_of(graph: &Graph) -> impl Fn(String) -> Self {
        |message| Self::in_file(&graph.file, message)
    }
}

/// Looks things up by the paths that users write. `error` puts a message in its place.
impl Graph {
    pub fn accept(
        &self,
        path: &str,
        setting: &Setting,
        error: impl Fn(String) -> Diagnostic,
    ) -> Result<(usize, Value), Diagnostic> {
        let unknown = || error(format!("the graph has no param `{path}`")).suggest(path, self.param_paths.keys());
        let param = *self.param_paths.get(path).ok_or_else(unknown)?;
        Ok((param, self.params[param].accept(setting).map_err(&error)?))
    }

    pub fn find_resource(&self, path: &str) -> Result<usize, Diagnostic> {
        let unknown = || {
            Diagnostic::in_file(&self.file, format!("the graph has no resource `{path}`"))
                .suggest(path, self.resource_paths.keys())
        };
        self.resource_paths.get(&without_indices(path)).copied().ok_or_else(unknown)
    }

    pub fn find_node(&self, path: &str, error: impl Fn(String) -> Diagnostic) -> Result<usize, Diagnostic> {
        let unknown = || error(format!("the graph has no pass `{path}`")).suggest(path, self.node_paths.keys());
        self.node_paths.get(&without_indices(path)).copied().ok_or_else(unknown)
    }

    pub fn find_toggle(
        &self,
        path: &str,
        error: impl Fn(String) -> Diagnostic,
    ) -> Result<(usize, Pattern), Diagnostic> {
        let node = self.find_node(path, &error)?;
        if let Some(whole) = self.nodes[node].locked_by {
            return Err(error(format!(
                "`{path}` is part of `{}`, which toggles only as a whole",
                self.nodes[whole].path
            )));
        }
        let mut pattern = Pattern::default();
        for (at, _) in path.match_indices('[') {
            let repeat = self.node_paths.get(&without_indices(&path[..at])).map(|node| &self.nodes[*node].kind);
            let index = path[at + 1..].split_once(']').and_then(|(index, _)| index.parse().ok());
            match (repeat, index) {
                (Some(Kind::Repeat { depth, .. }), Some(index)) => pattern[*depth] = Some(index),
                _ => {
                    return Err(error(format!(
                        "in `{path}`, only a `Repeat` takes an index, and that is a whole number"
                    )));
                }
            }
        }
        Ok((node, pattern))
    }
}
