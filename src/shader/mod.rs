//! WGSL: imports, bindings that number themselves, and what naga can tell of an entry point.
//!
//! A shader is held as its top-level declarations, each with the names that it mentions. That is enough to hand
//! wgpu only the code that an entry point reaches, and to know when an edit leaves that code as it was.

mod compose;
mod entry;
mod footprint;
mod items;
mod reflect;
mod shape;
mod tokens;
mod validate;
mod wording;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use compose::Composed;
pub(crate) use entry::{Class, Constant, Entry, Field, Override, Variable};
use items::Parsed;
pub(crate) use shape::{Member, Scalar, Shape};

use crate::source::{Diagnostics, Snapshot, Span};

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
}

struct Checked {
    files: Vec<Arc<Parsed>>,
    shader: Result<Arc<Shader>, Diagnostics>,
}

impl Shaders {
    /// Forgets the files that the last build did not read.
    pub fn start_build(&mut self, last: &Snapshot) {
        let used = |path: &Path| last.paths().any(|read| read == path);
        self.parsed.retain(|path, _| used(path));
        self.checked.retain(|path, _| used(path));
        self.loaded.clear();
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
        let same = |known: &&Checked| known.files.iter().map(Arc::as_ptr).eq(files.iter().map(Arc::as_ptr));
        let shader = self.checked.get(path).filter(same).map(|known| known.shader.clone()).unwrap_or_else(|| {
            let composed = Composed::new(&files)?;
            let (module, info, text) = validate::validate(&composed, features)?;
            footprint::check(&module, &info, &composed, &text)?;
            let entries = reflect::entries(&module, &info, &composed, &text)?;
            Ok(Arc::new(Shader { entries, declared: reflect::declared(&module), composed }))
        });
        self.checked.insert(path.to_owned(), Checked { files, shader: shader.clone() });
        self.loaded.insert(path.to_owned(), shader.clone());
        shader
    }
}
