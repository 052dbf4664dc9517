//! Builds a graph beside the running one. A job waits for a save, links the files and compiles what is new, so that
//! the frame's thread is left only the swap.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::clock::Moment;
use super::gpu::is_lost;
use super::job::{Job, catch};
use super::migrate::Migration;
use super::pipelines::Pipelines;
use super::planner::Setup;
use crate::schedule::graph::{Action, Life};
use crate::schedule::recipe::PipelineKey;
use crate::schedule::{Abilities, Graph, Loader, Root, Schedule, Settings};
use crate::source::{Diagnostic, Diagnostics, Files, fingerprint};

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
    /// The files of the last graph that linked.
    linked: Mutex<Vec<PathBuf>>,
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

/// With an element in each input that is still empty, so that the host's first write finds the passes over it compiled.
fn with_inputs_filled(graph: &Graph, settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    for input in graph.resources.iter().filter(|resource| resource.life == Life::Input) {
        let bytes = settings.input_bytes.entry(input.path.to_string()).or_default();
        *bytes = input.buffer().map_or(0, |buffer| buffer.shape.size(1)).max(*bytes);
    }
    settings
}

impl Reloader {
    /// Starts the first build.
    pub fn new(files: &Files, root: Root, natives: Vec<String>, watch: bool, running: Running) -> Self {
        let device = &running.pipelines.device;
        let builder = Arc::new(Builder {
            root,
            natives,
            loader: Mutex::new(Loader::new(files, Abilities { limits: device.limits(), features: device.features() })),
            linked: Mutex::default(),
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
        let known = fingerprint(loader.snapshot.paths().collect::<Vec<_>>());
        let graph = catch(|| loader.load(&self.root)).unwrap_or_else(|panic| Err(crashed(&self.root.file, &panic)));
        let mut linked = self.linked.lock().unwrap();
        if graph.is_ok() {
            *linked = loader.snapshot.paths().map(Path::to_owned).collect();
        } else {
            // An error may have kept the build from these. A save of one is still a save, and they stay in the caches.
            linked.iter().for_each(|path| drop(loader.snapshot.bytes(path, None)));
        }
        if known != fingerprint(loader.snapshot.paths().collect::<Vec<_>>()) {
            #[cfg(not(target_family = "wasm"))]
            self.watcher.iter().for_each(|watcher| watcher.arm(&loader.snapshot));
        }
        graph
    }

    async fn build(&self) -> Built {
        self.compile(self.link()?).await
    }

    /// Waits for a save, and builds the state of the files that follows it. `None` once the runner is gone.
    #[cfg(not(target_family = "wasm"))]
    async fn rebuild(&self) -> Option<Built> {
        use std::time::{Duration, Instant};
        /// An error may be a glimpse of a save that takes several steps, so it is held back for this long.
        const GRACE: Duration = Duration::from_millis(60);
        /// A build that a save overtakes starts again, but a stream of saves must not starve the screen.
        const MAX_RESTARTS: usize = 4;

        let watcher = self.watcher.as_ref()?;
        let changes_within = |patience| watcher.wait(&mut self.loader.lock().unwrap().snapshot, patience);
        changes_within(Duration::MAX).then_some(())?;
        let (start, mut restarts) = (Instant::now(), 0);
        loop {
            let may_restart = restarts < MAX_RESTARTS && start.elapsed() < crate::source::LONGEST_SAVE;
            let overtaken = || may_restart && watcher.was_overtaken(&mut self.loader.lock().unwrap().snapshot);
            restarts += 1;
            let built = match self.link() {
                Ok(_) if overtaken() => continue,
                Ok(graph) => self.compile(graph).await,
                errors => errors,
            };
            if !(overtaken() || may_restart && built.is_err() && changes_within(GRACE)) {
                return Some(built);
            }
        }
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
        let plan = |settings: &Settings| Setup::new(&graph, settings, &moment, false).schedule(None);
        if !errors.is_empty() {
            errors.note(plan(&settings));
            return Err(errors);
        }
        // One that cannot be planned is left to the runner, whose settings may yet change.
        let schedule = plan(&with_inputs_filled(&graph, &settings)).or_else(|_| plan(&settings));
        let keys = schedule.map_or(Vec::new(), |schedule| pipelines_of(&schedule, old.as_deref()));
        pipelines.reserve(&keys);
        let compiled = pipelines.compile(&pipelines.missing(&keys)).await;
        // A lost device refuses everything, and the runner will compile for the next.
        compiled.or_else(|errors| if is_lost(&pipelines.device) { Ok(()) } else { Err(errors) })?;
        Ok(graph)
    }
}
