//! WGSL: imports, bindings that number themselves, and what naga can tell of an entry point.
//!
//! A shader is held as its top-level declarations, each with the names that it mentions. That is enough to hand
//! wgpu only the code that an entry point reaches, and to know when an edit leaves that code as it was.

mod compose;
mod entry;
mod footprint;
mod items;
mod recheck;
mod reflect;
mod shape;
mod tokens;
mod validate;
mod wording;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use compose::Composed;
pub(crate) use entry::{Class, Constant, Entry, Field, Override, Variable};
use items::Parsed;
pub(crate) use shape::{Member, Scalar, Shape};

use crate::source::{Diagnostic, Diagnostics, Snapshot, Span};

/// Shader compilers recurse as deep as the code is long. Only the pages that are touched cost anything.
pub(crate) const STACK_BYTES: usize = 256 << 20;

/// A WGSL file with its imports, known to be valid.
pub(crate) struct Shader {
    pub entries: Vec<Entry>,
    /// Every name that `set:` or `bind:` could mean, whether or not the code uses it just now.
    pub declared: Vec<String>,
    composed: Composed,
}

impl Shader {
    /// The text of all that `entries` reach. `bound` variables get group 0, and their places there as bindings.
    pub fn source(&self, entries: &[&str], bound: &[String]) -> String {
        self.composed.text(&self.composed.reach(entries), bound).text
    }
}

/// Keeps what earlier builds parsed, so that a save costs only the shaders that it touches.
#[derive(Default)]
pub(crate) struct Shaders {
    parsed: HashMap<PathBuf, Arc<Parsed>>,
    checked: HashMap<PathBuf, Checked>,
    /// The answers of this build, for the passes that share a file.
    loaded: HashMap<PathBuf, Result<Arc<Shader>, Diagnostics>>,
    /// The [deep hashes](recheck::deep_hashes) of the declarations of valid shaders.
    valid: HashSet<u64>,
}

struct Checked {
    files: Vec<Arc<Parsed>>,
    shader: Result<Arc<Shader>, Diagnostics>,
    /// These two are from the last time that it was valid.
    compiled: Option<Arc<recheck::Compiled>>,
    hashes: Vec<u64>,
}

impl Checked {
    fn check(&mut self, valid: &HashSet<u64>, features: wgpu::Features) -> Result<Arc<Shader>, Diagnostics> {
        let composed = Composed::new(&self.files)?;
        let hashes = recheck::deep_hashes(&composed);
        let is_new = |index: usize| !valid.contains(&hashes[index]);
        let (compiled, text) = recheck::check(&composed, is_new, self.compiled.clone(), features)?;
        let entries = reflect::entries(&compiled.module, &compiled.info, &composed, &text)?;
        let declared = reflect::declared(&compiled.module);
        (self.compiled, self.hashes) = (Some(compiled), hashes);
        Ok(Arc::new(Shader { entries, declared, composed }))
    }
}

impl Shaders {
    /// Forgets the files that the last build did not read.
    pub fn start_build(&mut self, last: &Snapshot) {
        let used = |path: &Path| last.paths().any(|read| read == path);
        self.parsed.retain(|path, _| used(path));
        self.checked.retain(|path, _| used(path));
        self.loaded.clear();
        self.valid = self.checked.values().flat_map(|checked| checked.hashes.iter().copied()).collect();
    }

    pub fn load(
        &mut self,
        snapshot: &mut Snapshot,
        path: &Path,
        named_at: Option<&Span>,
        features: wgpu::Features,
    ) -> Result<Arc<Shader>, Diagnostics> {
        if let Some(shader) = self.loaded.get(path) {
            return shader.clone();
        }
        let files = compose::gather(snapshot, &mut self.parsed, path, named_at)?;
        let is_stale = |known: &Checked| !known.files.iter().map(Arc::as_ptr).eq(files.iter().map(Arc::as_ptr));
        if self.checked.get(path).is_none_or(is_stale) {
            let unchecked = || Checked {
                files: Vec::new(),
                shader: Err(Diagnostics::default()),
                compiled: None,
                hashes: Vec::new(),
            };
            self.checked.entry(path.to_owned()).or_insert_with(unchecked).files = files;
            self.check_with_fellows(path, features);
        }
        let shader = self.checked[path].shader.clone();
        self.loaded.insert(path.to_owned(), shader.clone());
        shader
    }

    /// Checks the shader at `path`, and beside it all others that import a file which is known to have changed.
    fn check_with_fellows(&mut self, path: &Path, features: wgpu::Features) {
        let mut stale = Vec::new();
        for (other, known) in &mut self.checked {
            let mut changed = other == path;
            for file in &mut known.files {
                let newer = self.parsed.get(&file.file.path).filter(|newer| !Arc::ptr_eq(newer, file));
                changed |= newer.map(|newer| *file = newer.clone()).is_some();
            }
            if changed {
                // What stays if naga panics.
                known.shader = Err(Diagnostic::in_file(other, "a library crashed while checking this").into());
                stale.push(known);
            }
        }
        recheck::on_all_cores(&mut stale, |known| known.shader = known.check(&self.valid, features));
        self.valid.extend(stale.iter().flat_map(|known| &known.hashes));
    }
}
