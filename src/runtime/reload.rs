//! Builds a graph beside the running one. A job waits for a save, links the files and compiles what is new, so that
//! the frame's thread is left only the swap.

use std::path::Path;
use std::sync::{Arc, Mutex};

use super::clock::Moment;
use super::job::{Job, catch};
use super::migrate::Migration;
use super::pipelines::Pipelines;
use super::planner::Setup;
use crate::schedule::graph::{Action, Life};
use crate::schedule::recipe::PipelineKey;
use crate::schedule::{Abilities, Graph, Loader, Root, Schedule, Settings};
use crate::source::{Diagnostic, Diagnostics, Files};

pub(super) type Built = Result<Arc<Graph>, Diagnostics>;

/// What a build needs to know of the runner. If it is out of date, the swap finds a pipeline missing and waits for it.
#[derive(Clone)]
pub(super) struct Running {
    pub graph: Option<Arc<Graph>>,
    pub settings: Settings,
    pub moment: Moment,
    pub pipelines: Arc<Pipelines>,
}

pub(super) struct Reloader {
    builder: Arc<Builder>,
    watch: bool,
    job: Option<Job<Option<Built>>>,
    /// Set when a file is put in memory, which is the only kind of save that a page has.
    #[cfg(target_family = "wasm")]
    touched: Arc<std::sync::atomic::AtomicBool>,
}

struct Builder {
    root: Root,
    natives: Vec<String>,
    loader: Mutex<Loader>,
    running: Mutex<Running>,
    #[cfg(not(target_family = "wasm"))]
    watcher: Option<crate::source::Watcher>,
}

pub(super) fn crashed(file: &Path, panic: &str) -> Diagnostics {
    Diagnostic::in_file(file, format!("a library crashed while building this: {panic}")).into()
}

/// The pipelines of a schedule, and those that carry the state of `old` over to it.
pub(super) fn pipelines_of(schedule: &Schedule, old: Option<&Graph>) -> Vec<PipelineKey> {
    let persistent = schedule.graph.resources.iter().filter(|resource| resource.life == Life::Persistent);
    let migrations = persistent.filter_map(|resource| {
        let (old, new) = (old?, resource.buffer()?);
        let before = old.resources[*old.resource_paths.get(&*resource.path)?]
            .buffer()
            .filter(|before| before.shape != new.shape)?;
        Migration::new(&before.shape, &new.shape).pipeline
    });
    schedule.bound.passes.iter().filter_map(|pass| pass.pipeline.clone()).chain(migrations).collect()
}

impl Reloader {
    /// Starts the first build.
    pub fn new(files: &Files, root: Root, natives: Vec<String>, watch: bool, running: Running) -> Self {
        let device = &running.pipelines.device;
        let builder = Arc::new(Builder {
            root,
            natives,
            loader: Mutex::new(Loader::new(files, Abilities { limits: device.limits(), features: device.features() })),
            running: Mutex::new(running),
            #[cfg(not(target_family = "wasm"))]
            watcher: watch.then(|| crate::source::Watcher::new(files)),
        });
        let first = builder.clone();
        Self {
            builder,
            watch,
            job: Some(Job::spawn(async move || Some(first.build().await))),
            #[cfg(target_family = "wasm")]
            touched: {
                let touched = Arc::<std::sync::atomic::AtomicBool>::default();
                let flag = Arc::downgrade(&touched);
                files.listen(move || {
                    flag.upgrade().map(|flag| flag.store(true, std::sync::atomic::Ordering::Relaxed)).is_some()
                });
                touched
            },
        }
    }

    pub fn tell(&self, running: Running) {
        *self.builder.running.lock().unwrap() = running;
    }

    pub fn poll(&mut self) -> Option<Built> {
        #[cfg(target_family = "wasm")]
        if self.watch && self.job.is_none() && self.touched.swap(false, std::sync::atomic::Ordering::Relaxed) {
            let builder = self.builder.clone();
            let stale = builder.loader.lock().unwrap().snapshot.is_stale();
            self.job = stale.then(|| Job::spawn(async move || Some(builder.build().await)));
        }
        let result = self.job.as_mut()?.poll()?;
        self.finish(result)
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&mut self, timeout: std::time::Duration) -> Option<Built> {
        let result = self.job.as_mut()?.wait(timeout)?;
        self.finish(result)
    }

    fn finish(&mut self, result: Result<Option<Built>, String>) -> Option<Built> {
        self.job = None;
        #[cfg(not(target_family = "wasm"))]
        if self.watch {
            let builder = self.builder.clone();
            self.job = Some(Job::spawn(async move || builder.rebuild().await));
        }
        result.unwrap_or_else(|panic| Some(Err(crashed(&self.builder.root.file, &panic))))
    }
}

#[cfg(not(target_family = "wasm"))]
impl Drop for Reloader {
    fn drop(&mut self) {
        self.builder.watcher.iter().for_each(crate::source::Watcher::stop);
    }
}

impl Builder {
    fn link(&self) -> Built {
        let mut loader = self.loader.lock().unwrap();
        let graph = catch(|| loader.load(&self.root)).unwrap_or_else(|panic| Err(crashed(&self.root.file, &panic)));
        #[cfg(not(target_family = "wasm"))]
        self.watcher.iter().for_each(|watcher| watcher.arm(&loader.snapshot));
        graph
    }

    async fn build(&self) -> Built {
        self.compile(self.link()?).await
    }

    /// Waits for a save, and builds the state of the files that follows it. `None` once the runner is gone.
    #[cfg(not(target_family = "wasm"))]
    async fn rebuild(&self) -> Option<Built> {
        use std::time::Duration;
        /// An error may be a glimpse of a save that takes several steps, so it is held back for this long.
        const GRACE: Duration = Duration::from_millis(60);
        const MAX_RESTARTS: usize = 8;

        let watcher = self.watcher.as_ref()?;
        let changes_within = |patience| watcher.wait(&self.loader.lock().unwrap().snapshot, patience);
        changes_within(Duration::MAX).then_some(())?;
        let mut linked = self.link();
        for _ in 0..MAX_RESTARTS {
            if watcher.is_busy() {
                watcher.settle();
            }
            if !changes_within(if linked.is_ok() { Duration::ZERO } else { GRACE }) {
                break;
            }
            linked = self.link();
        }
        Some(match linked {
            Ok(graph) => self.compile(graph).await,
            errors => errors,
        })
    }

    async fn compile(&self, graph: Arc<Graph>) -> Built {
        let Running { graph: old, settings, moment, pipelines } = self.running.lock().unwrap().clone();
        let mut errors = Diagnostics::default();
        if old.is_none() {
            errors.note(settings.check(&graph));
        }
        for work in graph.nodes.iter().filter_map(|node| node.work()) {
            if let Action::Native { call, .. } = &work.action
                && !self.natives.contains(call)
            {
                let error =
                    Diagnostic::at(&call.span, format!("this program has registered no native pass `{}`", call.value));
                errors.push(error.suggest(call, &self.natives));
            }
        }
        let schedule = errors.note(Setup::new(&graph, &settings, &moment, false).schedule(None));
        let keys = errors.or(schedule)?.map_or(Vec::new(), |schedule| pipelines_of(&schedule, old.as_deref()));
        pipelines.compile(&pipelines.missing(&keys)).await?;
        Ok(graph)
    }
}
