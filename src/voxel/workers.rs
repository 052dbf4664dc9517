//! Threads that read and make voxels beside the frames. They end when they have nothing to do.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, LazyLock, Mutex, OnceLock};

use crate::Job;

/// A result that a worker has not given yet. Work whose result nobody holds any more is not begun.
pub(super) struct Pending<T>(Arc<OnceLock<Result<T, String>>>);

impl<T> Clone for Pending<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Pending<T> {
    pub fn get(&self) -> Option<&Result<T, String>> {
        self.0.get()
    }
}

#[derive(Default)]
struct Backlog {
    tasks: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
}

#[derive(Clone, Default)]
pub(super) struct Workers(Arc<(Mutex<Backlog>, Condvar)>);

impl Workers {
    pub fn start<T: Send + Sync + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, String> + Send + 'static,
    ) -> Pending<T> {
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        let pending = Pending(Arc::default());
        let (result, mut backlog) = (Arc::downgrade(&pending.0), self.0.0.lock().unwrap());
        backlog.tasks.push_back(Box::new(move || {
            if let Some(result) = result.upgrade() {
                result.get_or_init(|| crate::runtime::catch(work).flatten());
            }
        }));
        if backlog.threads < *CORES {
            backlog.threads += 1;
            let workers = self.clone();
            Job::spawn(async move || std::iter::from_fn(|| workers.next_task()).for_each(|task| task()));
        }
        pending
    }

    /// The thread that gets none must end.
    fn next_task(&self) -> Option<Box<dyn FnOnce() + Send>> {
        let mut backlog = self.0.0.lock().unwrap();
        let task = backlog.tasks.pop_front();
        if task.is_none() {
            backlog.threads -= 1;
            self.0.1.notify_all();
        }
        task
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&self, timeout: std::time::Duration) {
        drop(self.0.1.wait_timeout_while(self.0.0.lock().unwrap(), timeout, |backlog| backlog.threads > 0));
    }
}
