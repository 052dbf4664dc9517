//! Reads a graph and all that it names. What did not change since the last build is not parsed again.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::picture::{self, Decoding, Picture};
use super::{Abilities, Graph, link, npy};
use crate::lang::config::Config;
use crate::lang::{self, Text};
use crate::shader::{Shader, Shaders};
use crate::source::{Diagnostic, Diagnostics, Files, Snapshot, SourceFile, Span};

/// The files that say what to run.
#[derive(Clone, Default)]
pub(crate) struct Root {
    /// A graph or a config. It comes before the graph that `config` names.
    pub file: PathBuf,
    pub config: Option<PathBuf>,
    /// For when `file` is a config that names no graph.
    pub default_graph: Option<PathBuf>,
}

pub(crate) struct Loader {
    pub snapshot: Snapshot,
    pub abilities: Abilities,
    shaders: Shaders,
    graphs: Cache<PathBuf, (Arc<SourceFile>, Parsed)>,
    pictures: Cache<(u64, Decoding), Arc<Picture>>,
    tables: Cache<u64, Arc<[f64]>>,
}

type Parsed = (Option<Arc<lang::graph::Graph>>, Diagnostics);

/// Keeps what this build and the one before it used.
struct Cache<K, V> {
    now: HashMap<K, V>,
    before: HashMap<K, V>,
}

impl<K: Eq + std::hash::Hash, V: Clone> Cache<K, V> {
    fn new() -> Self {
        Self { now: HashMap::new(), before: HashMap::new() }
    }

    fn renew(&mut self) {
        self.before = std::mem::take(&mut self.now);
    }

    fn get<E>(&mut self, key: K, fits: impl Fn(&V) -> bool, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let value = self.now.remove(&key).or_else(|| self.before.remove(&key)).filter(fits).map_or_else(make, Ok)?;
        self.now.insert(key, value.clone());
        Ok(value)
    }
}

impl Loader {
    pub fn new(files: &Files, abilities: Abilities) -> Self {
        let snapshot = Snapshot::new(files);
        Self {
            snapshot,
            abilities,
            shaders: Shaders::default(),
            graphs: Cache::new(),
            pictures: Cache::new(),
            tables: Cache::new(),
        }
    }

    pub fn load(&mut self, root: &Root) -> Result<Arc<Graph>, Diagnostics> {
        self.shaders.start_build(&self.snapshot);
        self.snapshot.renew();
        self.graphs.renew();
        self.pictures.renew();
        self.tables.renew();

        let mut errors = Diagnostics::default();
        let mut configs = Vec::new();
        let mut start = None;
        for (path, must_be_config) in [(Some(&root.file), false), (root.config.as_ref(), true)] {
            let Some(path) = path.map(|path| self.snapshot.files.locate(path)) else { continue };
            let file = self.snapshot.text(&path, None)?;
            if !must_be_config && lang::leading_name(&file.text) != "Config" {
                start = Some((path, None));
                continue;
            }
            let (config, faults) = lang::parse::<Config>(&file);
            let config = config.ok_or_else(|| faults.clone())?;
            errors.extend(faults.iter().cloned());
            start = start.or(config
                .graph
                .as_ref()
                .map(|name| (self.snapshot.resolve(name, &name.span), Some(name.span.clone()))));
            configs.push(config);
        }
        let default = root.default_graph.as_ref().map(|path| (self.snapshot.files.locate(path), None));
        let Some((path, named_at)) = start.or(default) else {
            return Err(Diagnostic::in_file(&root.file, "the config names no graph")
                .help("add `graph: \"file.ron\"`")
                .into());
        };
        let Some(mut graph) = errors.note(link::link(self, &path, named_at.as_ref())) else { return Err(errors) };
        configs.iter().for_each(|config| apply(config, &mut graph, &mut errors));
        graph.contents = self.snapshot.hash();
        errors.or(Arc::new(graph))
    }

    pub(super) fn graph(&mut self, path: &Path, named_at: Option<&Span>) -> Parsed {
        if let Some((_, parsed)) = self.graphs.now.get(path) {
            return parsed.clone();
        }
        let parsed = self.snapshot.text(path, named_at).and_then(|file| {
            let parse = || {
                let (graph, errors) = lang::parse(&file);
                Ok((file.clone(), (graph.map(Arc::new), errors)))
            };
            self.graphs.get(path.to_owned(), |(known, _)| *known == file, parse)
        });
        parsed.map_or_else(|error| (None, error.into()), |(_, parsed)| parsed)
    }

    pub fn shader(&mut self, path: &Path, named_at: Option<&Span>) -> Result<Arc<Shader>, Diagnostics> {
        self.shaders.load(&mut self.snapshot, path, named_at, self.abilities.features)
    }

    /// The contents of a file that a graph names, and their hash.
    pub(super) fn bytes(&mut self, name: &Text) -> Result<(Arc<[u8]>, u64), Diagnostic> {
        let contents = self.snapshot.bytes(&self.snapshot.resolve(name, &name.span), Some(&name.span))?;
        Ok((contents.bytes, contents.hash))
    }

    pub(super) fn picture(&mut self, name: &Text, how: Decoding) -> Result<Arc<Picture>, Diagnostic> {
        let (bytes, hash) = self.bytes(name)?;
        let side = self.abilities.limits.max_texture_dimension_2d;
        let decoded = self.pictures.get(
            (hash, how),
            |_| true,
            || picture::read(&bytes, side).map(|file| Arc::new(Picture::new(file, how))),
        );
        decoded.map_err(|error| {
            unreadable(name, &bytes, &format!("a PNG, JPEG, HDR or EXR picture of up to {side} a side"), &error)
        })
    }

    pub(super) fn table(&mut self, name: &Text) -> Result<Arc<[f64]>, Diagnostic> {
        let (bytes, hash) = self.bytes(name)?;
        self.tables
            .get(hash, |_| true, || npy::read(&bytes).map(Arc::from))
            .map_err(|error| unreadable(name, &bytes, "a NumPy array", &error))
    }
}

fn unreadable(name: &Text, bytes: &[u8], what: &str, error: &dyn std::error::Error) -> Diagnostic {
    let cause = if bytes.is_empty() { "the file is empty".to_owned() } else { error.to_string() };
    Diagnostic::at(&name.span, format!("cannot read `{}` as {what}: {cause}", name.value))
}

fn apply(config: &Config, graph: &mut Graph, errors: &mut Diagnostics) {
    for (path, value) in config.set.iter() {
        let span = if graph.param_paths.contains_key(&path.value) { &value.span } else { &path.span };
        let preset = errors.note(graph.accept(path, &value.0, |message| Diagnostic::at(span, message)));
        graph.preset_params.extend(preset);
    }
    for (path, on) in config.off.iter().map(|path| (path, false)).chain(config.on.iter().map(|path| (path, true))) {
        errors.note(graph.find_toggle(path, |message| Diagnostic::at(&path.span, message)));
        graph.preset_toggles.push((path.value.clone(), on));
    }
}
