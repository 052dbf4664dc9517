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

/// How long a change that was found by comparing waits for its event, which says whether the file is still open.
const LATE: Duration = Duration::from_millis(100);

/// A writer that keeps a file open for this long without writing is taken to have finished.
const ABANDONED: Duration = Duration::from_secs(2);

/// No save is waited for longer: a program that writes all the time must see some of what it writes.
pub(crate) const LONGEST_SAVE: Duration = Duration::from_secs(10);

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
    /// A folder was moved or removed, and took its watch with it.
    displaced: bool,
    /// Files that were written and are not closed yet, and when.
    open: HashMap<PathBuf, Instant>,
    /// The files that exist while git changes the work trees that `folders` are in.
    locks: BTreeSet<PathBuf>,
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
            if self.files.range(path.clone()..).next().is_none_or(|file| !file.starts_with(&path)) {
                continue;
            }
            self.hinted = true;
            self.displaced |= !self.files.contains(&path);
            let opened = match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) => true,
                // A link is created too, and never closed.
                EventKind::Create(_) => path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() == 0),
                EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(_))
                | EventKind::Remove(_) => false,
                _ => continue,
            };
            if opened && REPORTS_CLOSE {
                self.open.insert(path, Instant::now());
            } else {
                self.open.remove(&path);
            }
        }
    }

    /// Whether some file is half written, or git is half way through them.
    fn is_busy(&mut self) -> bool {
        self.open.retain(|_, written| written.elapsed() < ABANDONED);
        let age = |lock: &PathBuf| Some(lock.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default());
        !self.stopped && (!self.open.is_empty() || self.locks.iter().filter_map(age).any(|age| age < LONGEST_SAVE))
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
    pub fn wait(&self, snapshot: &mut Snapshot, patience: Duration) -> bool {
        let start = Instant::now();
        loop {
            self.arm(snapshot);
            let left = patience.saturating_sub(start.elapsed());
            let stale = snapshot.is_stale();
            let hinted = self.signal.hinted_within(if stale { LATE } else { left.min(POLL) });
            if stale && !hinted {
                // The watches missed a change, so they may be on folders that have been replaced.
                self.signal.update(|state| state.displaced = true);
            }
            if (stale || hinted) && self.settles_on_a_change(snapshot) {
                return true;
            }
            if left.is_zero() || self.signal.state.lock().unwrap().stopped {
                return false;
            }
        }
    }

    /// Whether a save has begun since the last wait, and has changed `snapshot` by its end.
    pub fn was_overtaken(&self, snapshot: &mut Snapshot) -> bool {
        (self.signal.hinted_within(Duration::ZERO) || self.is_busy()) && self.settles_on_a_change(snapshot)
    }

    fn is_busy(&self) -> bool {
        self.signal.state.lock().unwrap().is_busy()
    }

    fn settles_on_a_change(&self, snapshot: &mut Snapshot) -> bool {
        let start = Instant::now();
        // A stream of whole saves may never fall silent, and any gap between two will do.
        while (self.signal.hinted_within(QUIET) && start.elapsed() < POLL || self.is_busy())
            && start.elapsed() < LONGEST_SAVE
        {}
        snapshot.is_stale()
    }

    /// Watches the folder of each file, and of what it links to; where one is missing, the nearest above it.
    pub fn arm(&self, snapshot: &Snapshot) {
        let spellings = |path: &Path| [real_folder(path), path.canonicalize().ok()];
        let files: BTreeSet<_> = snapshot.on_disk().flat_map(spellings).flatten().collect();
        let holder = |file: &PathBuf| file.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned);
        let folders: BTreeSet<_> = files.iter().filter_map(holder).collect();
        let locks = folders.iter().filter_map(|folder| git_lock(folder)).collect();
        let (watched, displaced) = {
            let mut state = self.signal.state.lock().unwrap();
            (state.files, state.locks) = (files, locks);
            (std::mem::replace(&mut state.folders, folders.clone()), std::mem::take(&mut state.displaced))
        };
        let kept = if displaced { BTreeSet::new() } else { &watched & &folders };
        // Polling covers whatever cannot be watched.
        if let Some(system) = self.system.lock().unwrap().as_mut() {
            watched.difference(&kept).for_each(|folder| drop(system.unwatch(folder)));
            folders.difference(&kept).for_each(|folder| drop(system.watch(folder, RecursiveMode::NonRecursive)));
        }
    }
}

/// `path` with the links among its folders resolved, so that each folder has one spelling and so one watch.
fn real_folder(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().skip(1).find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)))
}

/// Git holds this file from before the first file of a checkout until after the last. Waiting for it is the idea of
/// Watchman's `defer_vcs`.
fn git_lock(folder: &Path) -> Option<PathBuf> {
    let top = folder.ancestors().find(|folder| folder.join(".git").exists())?;
    // In a linked work tree or a submodule, `.git` is a file that names the folder.
    let named = std::fs::read_to_string(top.join(".git")).unwrap_or_default();
    Some(top.join(named.strip_prefix("gitdir:").map_or(".git", str::trim)).join("index.lock"))
}
