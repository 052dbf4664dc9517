//! The files that one build read, as it found them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

use super::{Diagnostic, Files, SourceFile, Span, fingerprint};

const MAX_TEXT_BYTES: usize = 16 << 20;

/// A file this large is read again only if its [`Stamp`] has changed. Smaller ones always are, since a copy that keeps
/// dates can leave the stamp as it was.
const LARGE_BYTES: usize = 256 << 10;

/// Two saves this close together can have one date, on the coarsest file systems.
const DATE_STEP: Duration = Duration::from_secs(2);

/// Reads each file once, so that a build sees one state of it, and knows afterwards whether that is still its state.
/// Files that could not be read count too: their appearing is a change.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub files: Files,
    seen: BTreeMap<PathBuf, Seen>,
    /// What the build before this one read, so that a large file is not read at every save of a small one.
    earlier: BTreeMap<PathBuf, Seen>,
    /// The answers of this build, since each library is asked for by every shader that imports it.
    texts: FxHashMap<PathBuf, Arc<SourceFile>>,
    real_paths: FxHashMap<PathBuf, PathBuf>,
}

#[derive(Clone)]
struct Seen {
    stamp: Option<Stamp>,
    contents: Result<Contents, String>,
}

#[derive(Clone)]
pub(crate) struct Contents {
    pub bytes: Arc<[u8]>,
    pub hash: u64,
}

/// Where a path leads, and the length and the date of the file there.
type Stamp = (PathBuf, u64, SystemTime);

/// Only a large file on disk has one, and only once another save would change it.
fn stamp(files: &Files, path: &Path) -> Option<Stamp> {
    let metadata = files.is_on_disk(path).then(|| std::fs::metadata(path).ok())??;
    let date = metadata.modified().ok().filter(|_| metadata.len() > LARGE_BYTES as u64)?;
    (date.elapsed().ok()? > DATE_STEP).then_some((path.canonicalize().ok()?, metadata.len(), date))
}

impl Seen {
    fn is_large_and_untouched(&self, files: &Files, path: &Path) -> bool {
        self.contents.is_ok() && self.stamp.is_some() && self.stamp == stamp(files, path)
    }

    fn is_stale(&mut self, files: &Files, path: &Path) -> bool {
        if self.is_large_and_untouched(files, path) {
            return false;
        }
        let then = self.contents.as_ref().map(|contents| &contents.bytes).ok();
        let stamp = then.filter(|bytes| bytes.len() > LARGE_BYTES).and_then(|_| stamp(files, path));
        let stale = files.read_located(path).ok().as_ref() != then;
        self.stamp = stamp.filter(|_| !stale);
        stale
    }
}

impl Snapshot {
    pub fn new(files: &Files) -> Self {
        Self {
            files: files.clone(),
            seen: BTreeMap::new(),
            earlier: BTreeMap::new(),
            texts: FxHashMap::default(),
            real_paths: FxHashMap::default(),
        }
    }

    /// Starts the next build.
    pub fn renew(&mut self) {
        self.earlier = std::mem::take(&mut self.seen);
        self.texts.clear();
        self.real_paths.clear();
    }

    /// The one spelling of a file that has several.
    pub fn real_path(&mut self, path: &Path) -> PathBuf {
        let real = || path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.real_paths.entry(path.to_owned()).or_insert_with(real).clone()
    }

    /// The path that the string `name`, written at `span`, means.
    pub fn resolve(&self, name: &str, span: &Span) -> PathBuf {
        self.files.resolve(&span.file.path, name)
    }

    /// Reads a file. An error points at `named_at`, the place that asks for it.
    pub fn bytes(&mut self, path: &Path, named_at: Option<&Span>) -> Result<Contents, Diagnostic> {
        let seen = self.seen.entry(path.to_owned()).or_insert_with(|| {
            self.earlier.remove(path).filter(|seen| seen.is_large_and_untouched(&self.files, path)).unwrap_or_else(
                || {
                    let stamp = stamp(&self.files, path);
                    let contents =
                        self.files.read_located(path).map(|bytes| Contents { hash: fingerprint(&bytes), bytes });
                    Seen { stamp, contents: contents.map_err(|error| error.to_string()) }
                },
            )
        });
        seen.contents.clone().map_err(|cause| {
            let message = format!("cannot read `{}`: {cause}", path.display());
            let error = match named_at {
                Some(span) => Diagnostic::at(span, message),
                None => Diagnostic::in_file(path, message),
            };
            error.suggest(&path.file_name().unwrap_or_default().to_string_lossy(), neighbours(path))
        })
    }

    pub fn text(&mut self, path: &Path, named_at: Option<&Span>) -> Result<Arc<SourceFile>, Diagnostic> {
        if let Some(file) = self.texts.get(path) {
            return Ok(file.clone());
        }
        let bytes = self.bytes(path, named_at)?.bytes;
        if bytes.len() > MAX_TEXT_BYTES {
            return Err(Diagnostic::in_file(path, "the file is larger than the limit of 16 MiB for text"));
        }
        let text = std::str::from_utf8(&bytes)
            .map_err(|error| Diagnostic::in_file(path, format!("the file is not UTF-8 text: {error}")))?;
        let file = Arc::new(SourceFile { path: path.to_owned(), text: text.trim_start_matches('\u{feff}').to_owned() });
        self.texts.insert(path.to_owned(), file.clone());
        Ok(file)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.seen.keys().map(PathBuf::as_path)
    }

    #[cfg(not(target_family = "wasm"))]
    pub(super) fn on_disk(&self) -> impl Iterator<Item = &Path> {
        self.paths().filter(|path| self.files.is_on_disk(path))
    }

    /// Changes when the contents of any file do.
    pub fn hash(&self) -> u64 {
        let hashes = self.seen.values().map(|seen| seen.contents.as_ref().map(|contents| contents.hash).ok());
        fingerprint(hashes.collect::<Vec<_>>())
    }

    pub fn is_stale(&mut self) -> bool {
        self.seen.iter_mut().any(|(path, seen)| seen.is_stale(&self.files, path))
    }
}

/// The names of the files beside `path`.
fn neighbours(path: &Path) -> Vec<String> {
    let folder = path.parent().unwrap_or(path);
    let on_disk = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let embedded = Files::library().into_iter().map(PathBuf::from).filter(|file| file.parent() == Some(folder));
    let paths = on_disk.map(|entry| entry.path()).chain(embedded).take(1000);
    paths.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect()
}
