//! A copy of the world on disk for as long as it has edits that are not saved, in case the program cannot ask.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::app::render::free_path;
use crate::app::report;
use crate::voxel::World;
use crate::{Diagnostic, Job};

/// The least time between the starts of two copies.
const INTERVAL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Backup {
    file: Option<PathBuf>,
    /// The revision of the last copy, and when that was begun.
    last: Option<(Option<u64>, Instant)>,
    writing: Option<Job<Result<(), Diagnostic>>>,
}

impl Backup {
    /// Brings the copy up to date beside the frames. `name` is where the world would be saved.
    pub fn follow(&mut self, world: &World, name: &Path) -> Result<(), Diagnostic> {
        if let Some(job) = &mut self.writing {
            let Some(written) = job.poll() else { return Ok(()) };
            self.writing = None;
            return written.map_err(Diagnostic::new)?;
        }
        if !world.is_unsaved() {
            self.remove();
        } else if self.last.is_none_or(|(revision, at)| revision != world.revision() && at.elapsed() >= INTERVAL) {
            let (mut copy, file) = (world.copy(), self.file(name));
            self.writing = Some(Job::spawn(async move || copy.save(file)));
            self.last = Some((world.revision(), Instant::now()));
        }
        Ok(())
    }

    /// Writes the copy now and leaves it there, for when the window must close and cannot ask.
    pub fn keep(&mut self, world: &mut World, name: &Path) {
        self.writing.take().map(Job::join);
        let file = self.file(name);
        match world.save(&file) {
            Ok(()) => report::note(format_args!("the world's edits are saved in {}", file.display())),
            Err(error) => report::errors(&error.into()),
        }
    }

    /// For when the edits have been saved or discarded.
    pub fn remove(&mut self) {
        self.writing.take().map(Job::join);
        self.file.take().map(std::fs::remove_file);
        self.last = None;
    }

    fn file(&mut self, name: &Path) -> PathBuf {
        let stem = name.file_stem().unwrap_or_default().display();
        self.file.get_or_insert_with(|| free_path(&name.with_file_name(format!("{stem}-unsaved.loom")))).clone()
    }
}
