//! Waits for a save to be finished.
//!
//! Events from the system are only hints to look: contents decide. Folders are watched rather than files, since
//! editors replace files, and everything is also compared a few times a second, which covers folders that are
//! swapped and file systems that send no events.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, EventKindMask, RecursiveMode, Watcher as _};

use super::{Files, Snapshot};

const POLL: Duration = Duration::from_millis(250);

/// Linux says when a writer closes a file. Elsewhere only silence shows that a save is over.
const REPORTS_CLOSE: bool = cfg!(target_os = "linux");
const QUIET: Duration = Duration::from_millis(if REPORTS_CLOSE { 2 } else { 10 });

/// A writer that keeps a file open for this long without writing is taken to have finished.
const ABANDONED: Duration = Duration::from_secs(2);

pub(crate) struct Watcher {
    signal: Arc<Signal>,
    /// `None` if the system has no watches left, which leaves polling.
    system: Mutex<Option<notify::RecommendedWatcher>>,
}

#[derive(Default)]
struct Signal {
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    hinted: bool,
    stopped: bool,
    /// The files of interest, as events spell them.
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// Files that were written and are not closed yet, and when.
    open: HashMap<PathBuf, Instant>,
}

impl Signal {
    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock().unwrap());
        self.wake.notify_all();
    }

    /// Waits for a hint, and uses it up.
    fn hinted_within(&self, timeout: Duration) -> bool {
        let state = self.state.lock().unwrap();
        let (mut state, _) = self.wake.wait_timeout_while(state, timeout, |s| !s.hinted && !s.stopped).unwrap();
        std::mem::take(&mut state.hinted)
    }
}

impl State {
    fn receive(&mut self, event: notify::Event) {
        for path in event.paths {
            // A folder that was moved or removed took its watch with it.
            self.hinted |= self.folders.remove(&path);
            if self.files.range(path.clone()..).next().is_none_or(|file| !file.starts_with(&path)) {
                continue;
            }
            self.hinted = true;
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if REPORTS_CLOSE => drop(self.open.insert(path, Instant::now())),
                EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Remove(_) => {
                    _ = self.open.remove(&path)
                }
                _ => {}
            }
        }
    }
}

impl Watcher {
    pub fn new(files: &Files) -> Self {
        let signal = Arc::<Signal>::default();
        let (for_memory, for_system) = (Arc::downgrade(&signal), signal.clone());
        files.listen(move || for_memory.upgrade().map(|signal| signal.update(|state| state.hinted = true)).is_some());
        let receive = move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event {
                for_system.update(|state| state.receive(event));
            }
        };
        // Without opens and plain closes, which our own reads would set off.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        Self { signal, system: Mutex::new(notify::RecommendedWatcher::new(receive, config).ok()) }
    }

    /// Ends every wait, now and later.
    pub fn stop(&self) {
        self.signal.update(|state| state.stopped = true);
    }

    /// Waits until a file of `snapshot` differs and nobody is writing one. False if `patience` ran out first.
    pub fn wait(&self, snapshot: &Snapshot, patience: Duration) -> bool {
        let start = Instant::now();
        let mut hinted = true;
        loop {
            self.arm(snapshot);
            if snapshot.is_stale() {
                if !hinted {
                    // The watches missed a change, so they are on folders that have been replaced.
                    self.signal.update(|state| state.folders.clear());
                }
                self.settle();
                if snapshot.is_stale() {
                    return true;
                }
            }
            let left = patience.saturating_sub(start.elapsed());
            if left.is_zero() || self.signal.state.lock().unwrap().stopped {
                return false;
            }
            hinted = self.signal.hinted_within(left.min(POLL));
        }
    }

    /// Whether some file is half written.
    pub fn is_busy(&self) -> bool {
        let mut state = self.signal.state.lock().unwrap();
        state.open.retain(|_, written| written.elapsed() < ABANDONED);
        !state.open.is_empty() && !state.stopped
    }

    /// Waits for silence, but not for ever: a program that saves all the time must see some of its saves.
    pub fn settle(&self) {
        let start = Instant::now();
        while (self.signal.hinted_within(QUIET) || self.is_busy()) && start.elapsed() < 2 * ABANDONED {}
    }

    /// Watches the folder of each file, and of what it links to; where one is missing, the nearest above it.
    pub fn arm(&self, snapshot: &Snapshot) {
        let spellings = |path: &Path| [real_folder(path), path.canonicalize().ok()];
        let files: BTreeSet<_> =
            snapshot.paths().filter(|path| !path.starts_with("@")).flat_map(spellings).flatten().collect();
        let holder = |file: &PathBuf| file.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned);
        let folders: BTreeSet<_> = files.iter().filter_map(holder).collect();
        let watched = {
            let mut state = self.signal.state.lock().unwrap();
            state.files = files;
            std::mem::replace(&mut state.folders, folders.clone())
        };
        // Polling covers whatever cannot be watched.
        if let Some(system) = self.system.lock().unwrap().as_mut() {
            watched.difference(&folders).for_each(|folder| drop(system.unwatch(folder)));
            folders.difference(&watched).for_each(|folder| drop(system.watch(folder, RecursiveMode::NonRecursive)));
        }
    }
}

/// `path` with the links among its folders resolved, so that each folder has one spelling and so one watch.
fn real_folder(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().skip(1).find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)))
}
