//! Where a path leads: to memory, to the disk, or to the standard library.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use include_dir::{Dir, include_dir};

static LIBRARY: [(&str, Dir<'_>); 3] = [
    ("@/graphs", include_dir!("$CARGO_MANIFEST_DIR/graphs")),
    ("@/shaders", include_dir!("$CARGO_MANIFEST_DIR/shaders")),
    ("@/configs", include_dir!("$CARGO_MANIFEST_DIR/configs")),
];

const MAX_FILE_BYTES: u64 = 1 << 30;

/// The files that graphs are read from. Clones share what was [`put`](Self::put) in memory.
///
/// A path that starts with `@/` is in the standard library.
#[derive(Clone)]
pub struct Files {
    /// The folder that stands for `@/`, in place of the embedded copy.
    library: Option<PathBuf>,
    memory: Arc<Mutex<Memory>>,
}

#[derive(Default)]
struct Memory {
    files: HashMap<PathBuf, Arc<[u8]>>,
    /// Each is called when a file is put, and dropped when it returns false.
    listeners: Vec<Box<dyn Fn() -> bool + Send>>,
}

impl Default for Files {
    /// Reads the standard library from the folder in `FRAMELOOM_LIBRARY`; else from the checkout, for a program
    /// that runs in the one that built it; else from the embedded copy.
    fn default() -> Self {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
        let inside = |path: io::Result<PathBuf>| path.is_ok_and(|path| path.starts_with(checkout));
        let in_checkout = inside(std::env::current_exe()) || inside(std::env::current_dir());
        let library = std::env::var_os("FRAMELOOM_LIBRARY").map(PathBuf::from);
        Self { library: library.or_else(|| in_checkout.then(|| checkout.to_owned())), memory: Arc::default() }
    }
}

impl Files {
    /// Reads the standard library from the embedded copy, wherever the program runs.
    pub fn embedded() -> Self {
        Self { library: None, memory: Arc::default() }
    }

    /// Puts a file in memory, where it hides any other of that path. To a running graph this is a save.
    pub fn put(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.locate(path.as_ref());
        let mut memory = self.memory.lock().unwrap();
        memory.files.insert(path, contents.as_ref().into());
        memory.listeners.retain(|listener| listener());
    }

    /// The paths of the whole standard library, each starting with `@/`.
    pub fn library() -> Vec<String> {
        fn walk(root: &str, folder: &Dir<'_>, paths: &mut Vec<String>) {
            paths.extend(folder.files().map(|file| format!("{root}/{}", file.path().display())));
            folder.dirs().for_each(|inner| walk(root, inner, paths));
        }
        let mut paths = Vec::new();
        LIBRARY.iter().for_each(|(root, folder)| walk(root, folder, &mut paths));
        paths
    }

    /// The contents of a file of at most 1 GiB.
    pub fn read(&self, path: impl AsRef<Path>) -> io::Result<Arc<[u8]>> {
        self.read_located(&self.locate(path.as_ref()))
    }

    pub(super) fn is_on_disk(&self, located: &Path) -> bool {
        !located.starts_with("@") && !self.memory.lock().unwrap().files.contains_key(located)
    }

    pub(crate) fn read_located(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        if let Some(bytes) = self.memory.lock().unwrap().files.get(path) {
            return Ok(bytes.clone());
        }
        if path.starts_with("@") {
            let file = LIBRARY.iter().find_map(|(root, folder)| folder.get_file(path.strip_prefix(root).ok()?));
            let missing = || io::Error::new(io::ErrorKind::NotFound, "the standard library has no such file");
            return file.map(|file| file.contents().into()).ok_or_else(missing);
        }
        // Asked first, because opening a pipe waits for a writer and a device may never end.
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(io::Error::other("it is larger than the limit of 1 GiB"));
        }
        Ok(std::fs::read(path)?.into())
    }

    /// The path that `name` means when it is written in the file `from`.
    pub(crate) fn resolve(&self, from: &Path, name: &str) -> PathBuf {
        match from.parent().filter(|_| !name.starts_with("@/")) {
            Some(folder) => self.locate(&folder.join(name)),
            None => self.locate(Path::new(name)),
        }
    }

    /// `path` in its shortest spelling, with `@/` replaced if the library is on disk.
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        let mut located = PathBuf::new();
        for (index, part) in path.components().enumerate() {
            match (part, &self.library) {
                (Component::Normal(name), Some(library)) if index == 0 && name == "@" => located.push(library),
                (Component::CurDir, _) => {}
                // Through a link, `..` leads to the parent of the target.
                (Component::ParentDir, _) if located.file_name().is_some() && !located.is_symlink() => {
                    located.pop();
                }
                _ => located.push(part),
            }
        }
        located
    }

    /// Calls `listener` whenever a file is put in memory, until it returns false.
    pub(crate) fn listen(&self, listener: impl Fn() -> bool + Send + 'static) {
        self.memory.lock().unwrap().listeners.push(Box::new(listener));
    }
}

/// Replaces a file, or what it links to, so that a reader or a crash finds the old contents or the new.
pub(crate) fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let beside = path.with_added_extension(format!("{}.part", std::process::id()));
    let write = || {
        let mut file = std::fs::File::create(&beside)?;
        io::Write::write_all(&mut file, contents)?;
        file.sync_all()?;
        std::fs::rename(&beside, &path)
    };
    write().inspect_err(|_| drop(std::fs::remove_file(&beside)))
}
