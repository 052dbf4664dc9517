//! Resolves every name in a graph and its subgraphs, and checks the RON against the WGSL.
//!
//! Linking goes on after an error, to find the rest. A method that returns `None` has noted why, or has met
//! something whose error is noted already.

mod buffers;
mod compute;
mod exprs;
mod finish;
mod fit;
mod hazards;
mod params;
mod passes;
mod ports;
mod raster;
mod resources;
mod shading;
mod targets;
mod textures;
mod transfers;
mod uniforms;
mod units;
mod views;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use exprs::Operand;
pub(super) use hazards::check_overlaps;
use indexmap::IndexMap;

use super::expand::MAX_EXPANDED;
use super::graph::{Graph, Group, View};
use super::{Loader, graph};
use crate::lang::pass::Use;
use crate::lang::{self, Entries, Text, formula::Formula};
use crate::source::{Diagnostic, Diagnostics, Span};

/// Of graphs in graphs, by `Use` or by `extends`.
const MAX_NESTING: usize = 32;

pub(super) fn link(loader: &mut Loader, path: &Path, named_at: Option<&Span>) -> Result<Graph, Diagnostics> {
    let graph = Graph { file: path.to_owned(), abilities: loader.abilities.clone(), ..Graph::default() };
    let mut linker = Linker {
        loader,
        graph,
        errors: Diagnostics::default(),
        scopes: Vec::new(),
        open: Vec::new(),
        patches: HashMap::new(),
        declared: 0,
        sizing: 0,
    };
    if let Some(top) = linker.subgraph(path, named_at, None, &Context::default()) {
        linker.graph.top = top;
        linker.finish();
    }
    linker.errors.or(linker.graph)
}

struct Linker<'a> {
    loader: &'a mut Loader,
    graph: Graph,
    errors: Diagnostics,
    scopes: Vec<Scope>,
    /// The files that lead to the one being linked.
    open: Vec<PathBuf>,
    /// Passes that wait for the pass that they go before, after or in place of, by its path.
    patches: HashMap<String, Vec<Patch>>,
    /// The passes, resources and params so far.
    declared: usize,
    /// How many resources wait for the size of another.
    sizing: usize,
}

/// The names of one use of a graph.
#[derive(Default)]
struct Scope {
    prefix: String,
    /// The file and those that it extends, the base first.
    files: Vec<Arc<lang::graph::Graph>>,
    params: IndexMap<String, Option<Operand>>,
    resources: IndexMap<String, Named>,
    owned: Vec<usize>,
}

/// A resource is linked when it is first named, so that sizes can refer to each other in any order.
#[derive(Clone)]
enum Named {
    Declared { file: usize, entry: usize },
    Linking,
    Linked(Option<View>),
}

/// Where a pass stands.
#[derive(Clone, Default)]
struct Context {
    scope: usize,
    /// For a pass that `extends` put into a subgraph: the subgraph's scope, whose names it sees too.
    host: Option<usize>,
    prefix: String,
    /// The indices and the `set:` of the `Repeat`s around it, the innermost last.
    locals: Vec<(String, Option<Operand>)>,
    repeats: usize,
    unit: Option<usize>,
    locked_by: Option<usize>,
}

#[derive(Clone)]
struct Patch {
    scope: usize,
    file: Arc<lang::graph::Graph>,
    index: usize,
}

/// A `Use` and its `set:`.
type Call<'a> = (&'a Use, &'a Entries<Formula>);

impl Linker<'_> {
    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.errors.push(error);
        None
    }

    /// Counts declarations against the limit. `None` means that linking should go no further.
    fn admit(&mut self, count: usize) -> Option<()> {
        self.declared += count;
        if self.declared > MAX_EXPANDED {
            let message = format!(
                "with its subgraphs written out, the graph is past the limit of {MAX_EXPANDED} passes, resources and params"
            );
            return self.fail(Diagnostic::in_file(&self.graph.file, message));
        }
        (!self.errors.is_full()).then_some(())
    }

    /// Links the graph in a file, for the pass `call` or as the top.
    fn subgraph(
        &mut self,
        path: &Path,
        named_at: Option<&Span>,
        call: Option<Call<'_>>,
        caller: &Context,
    ) -> Option<Group> {
        let depth = self.open.len();
        let group = self.read_with_bases(path, named_at).map(|files| {
            let context = Context { scope: self.scopes.len(), host: None, locals: Vec::new(), ..caller.clone() };
            self.scopes.push(Scope { prefix: caller.prefix.clone(), files: files.clone(), ..Scope::default() });
            let (before, after) = self.declare_resources(&context, call.map(|(call, _)| call), caller);
            self.declare_params(&context, call, caller);
            for name in self.scopes[context.scope].resources.keys().cloned().collect::<Vec<_>>() {
                self.resource_in(context.scope, &name);
            }
            let children = [before, self.top_passes(&files, &context), after].concat();
            Group { resources: std::mem::take(&mut self.scopes[context.scope].owned), children }
        });
        self.open.truncate(depth);
        group
    }

    fn read_with_bases(&mut self, path: &Path, named_at: Option<&Span>) -> Option<Vec<Arc<lang::graph::Graph>>> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let (Some(start), Some(span)) = (self.open.iter().position(|open| *open == real), named_at) {
            let names = self.open[start..]
                .iter()
                .chain([&real])
                .map(|path| path.file_name().unwrap_or_default().to_string_lossy());
            return self
                .fail(Diagnostic::at(span, format!("recursive graph: {}", names.collect::<Vec<_>>().join(" -> "))));
        }
        if let Some(span) = named_at.filter(|_| self.open.len() >= MAX_NESTING) {
            return self.fail(Diagnostic::at(span, format!("graphs are nested past the limit of {MAX_NESTING}")));
        }
        self.open.push(real);
        let (file, errors) = self.loader.graph(path, named_at);
        self.errors.extend(errors.iter().cloned());
        let file = file?;
        self.admit(file.ports.len() + file.params.0.len() + file.resources.0.len())?;
        let mut files = match &file.extends {
            Some(base) => self.read_with_bases(&self.loader.snapshot.resolve(base, &base.span), Some(&base.span))?,
            None => Vec::new(),
        };
        files.push(file);
        Some(files)
    }

    /// Params and resources share one set of names, since expressions can name both.
    fn check_name(&mut self, name: &Text, scope: usize) -> Option<()> {
        let is_word = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_word {
            let error = Diagnostic::at(&name.span, format!("`{}` cannot be a name", name.value));
            return self.fail(error.help("use letters, digits and `_`, and start with a letter"));
        }
        let scope = &self.scopes[scope];
        if !scope.params.contains_key(&name.value) && !scope.resources.contains_key(&name.value) {
            return Some(());
        }
        let declared = scope.files.iter().flat_map(|file| {
            let (resources, params) =
                (file.resources.0.iter().map(|entry| &entry.0), file.params.0.iter().map(|entry| &entry.0));
            file.ports.iter().chain(resources).chain(params)
        });
        let error = Diagnostic::at(&name.span, format!("duplicate name `{}`", name.value));
        let other = declared.filter(|other| other.value == name.value).find(|other| !std::ptr::eq(*other, name));
        self.fail(match other {
            Some(other) => error.and(&other.span, "also declared here"),
            None => error.help("every graph has `output` already"),
        })
    }

    /// The resource whose type and count `resource` has.
    fn original(&self, resource: usize) -> usize {
        self.graph.resources[resource].stands_for.map_or(resource, |original| self.original(original))
    }

    fn resource(&self, view: &View) -> &graph::Resource {
        &self.graph.resources[view.resource]
    }
}
