//! Checking and planning a graph with no GPU.

use std::sync::Arc;

use super::Options;
use super::clock::{Clock, Moment};
use crate::lang::expr::Env;
use crate::schedule::graph::Life;
use crate::schedule::{Abilities, Graph, Loader, Mode, Plan, Report, Request, Schedule, Settings, Toggles};
use crate::source::{Diagnostic, Diagnostics};

/// A graph with settings resolved against it.
pub(super) struct Setup {
    pub graph: Arc<Graph>,
    pub settings: Settings,
    pub env: Env,
    pub naive: bool,
    toggles: Toggles,
}

impl Setup {
    /// Its queues hold an element each, so that a first schedule has the passes that read them.
    pub fn new(graph: &Arc<Graph>, settings: &Settings, moment: &Moment, naive: bool) -> Self {
        let mut env = Env { built_ins: moment.values, ..settings.env(graph) };
        env.lengths
            .iter_mut()
            .zip(&graph.resources)
            .filter(|(_, resource)| resource.life == Life::Queue)
            .for_each(|(length, _)| *length = 1.0);
        Self { graph: graph.clone(), settings: settings.clone(), env, naive, toggles: settings.toggles(graph) }
    }

    pub fn schedule(&self, solo: Option<usize>) -> Result<Schedule, Diagnostics> {
        if let Some(port) = &self.graph.open_port {
            let error = Diagnostic::at(&port.span, format!("nothing is bound to the port `{}`", port.value));
            return Err(error.help("a graph with ports runs only when another graph `Use`s it").into());
        }
        Schedule::new(&self.graph, Request { env: &self.env, toggles: &self.toggles, kept: &self.settings.kept, solo })
    }

    /// The mode in which no pass rests.
    pub fn busiest(&self) -> Mode {
        Mode { naive: self.naive, ..Mode::default() }
    }
}

/// Runs `work` where there is stack enough for any file.
fn with_deep_stack<T: wgpu::WasmNotSend + 'static>(
    options: &Options,
    work: impl FnOnce(Loader) -> Result<T, Diagnostics> + wgpu::WasmNotSend + 'static,
) -> Result<T, Diagnostics> {
    let loader = Loader::new(&options.files, Abilities::default());
    #[cfg(target_family = "wasm")]
    return work(loader);
    #[cfg(not(target_family = "wasm"))]
    super::Job::spawn(async || work(loader))
        .join()
        .unwrap_or_else(|panic| Err(super::reload::crashed(&options.root.file, &panic)))
}

/// Finds every error that can be found without a GPU, in a graph, a config or a WGSL file, against the limits of
/// core WebGPU. A graph that has ports is checked as far as it can be without knowing what they are bound to.
pub fn check(options: &Options) -> Result<(), Diagnostics> {
    if options.root.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl")) {
        let path = options.files.locate(&options.root.file);
        return with_deep_stack(options, move |mut loader| {
            if loader.snapshot.text(&path, None)?.text.trim().is_empty() {
                return Err(Diagnostic::in_file(&path, "the file is empty").into());
            }
            loader.shader(&path, None).map(drop)
        });
    }
    let planner = Planner::load(options)?;
    if planner.0.graph.open_port.is_some() { Ok(()) } else { planner.plan().map(drop) }
}

/// A loaded graph that can be planned with no GPU, against the limits of core WebGPU.
pub struct Planner(Setup);

impl Planner {
    /// Reads and links the graph.
    pub fn load(options: &Options) -> Result<Self, Diagnostics> {
        let root = options.root.clone();
        let graph = with_deep_stack(options, move |mut loader| loader.load(&root))?;
        options.settings.check(&graph)?;
        let moment =
            Clock::new(options.fixed_step).moment(&super::Camera::default(), [0.0; 4], 0, options.settings.size);
        Ok(Self(Setup::new(&graph, &options.settings, &moment, options.naive)))
    }

    /// Plans the first frame, with something in each queue. This is the work that a toggle or a resize costs.
    pub fn plan(&self) -> Result<FramePlan, Diagnostics> {
        let (schedule, mode) = (self.0.schedule(None)?, self.0.busiest());
        Ok(FramePlan { plan: Arc::new(Plan::new(&schedule, &mode)?), schedule: Arc::new(schedule), mode })
    }
}

/// What the scheduler decided for a frame. It prints with the reasons.
pub struct FramePlan {
    pub(super) schedule: Arc<Schedule>,
    pub(super) plan: Arc<Plan>,
    pub(super) mode: Mode,
}

/// A line of the pass tree.
#[derive(Clone, Debug)]
pub struct PassInfo {
    /// As toggles and timings spell it.
    pub path: Arc<str>,
    /// `Compute`, `Use` and so on.
    pub kind: &'static str,
    /// How many groups it is in. A group's passes follow it.
    pub depth: usize,
    /// Whether it is a `Use`, a `Repeat` or a round of one.
    pub is_group: bool,
    /// Its own toggle, or `None` if it has none.
    pub toggle: Option<bool>,
    /// Why it does not run, if it does not.
    pub idle: Option<&'static str>,
}

impl PassInfo {
    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// A number for each of `passes`: `of` a pass that does work, and for a group the sum of those in it that have one.
    pub fn sum_groups(passes: &[Self], of: impl Fn(&Self) -> Option<f64>) -> Vec<Option<f64>> {
        // From the bottom up, by depth: the sum of the lines so far that wait for their group.
        let mut waiting: Vec<Option<f64>> = vec![None; passes.iter().map(|pass| pass.depth + 2).max().unwrap_or(0)];
        let mut sums = vec![None; passes.len()];
        for (pass, sum) in passes.iter().zip(&mut sums).rev() {
            *sum = if pass.is_group { waiting[pass.depth + 1].take() } else { of(pass) };
            waiting[pass.depth] = sum.iter().chain(&waiting[pass.depth]).copied().reduce(|a, b| a + b);
        }
        sums
    }
}

impl FramePlan {
    fn report(&self) -> Report<'_> {
        Report { schedule: &self.schedule, plan: &self.plan, mode: &self.mode }
    }

    /// The passes and resources as a Graphviz graph.
    pub fn dot(&self) -> String {
        self.report().dot()
    }

    /// The GPU memory of its resources.
    pub fn bytes(&self) -> u64 {
        self.plan.allocation.bytes(&self.schedule)
    }

    /// Every pass, in order, and the fallbacks that stand in for some.
    pub fn passes(&self) -> Vec<PassInfo> {
        let rows = self.schedule.passes.iter().enumerate().map(|(index, pass)| (pass, self.report().why_not(index)));
        let info = |(pass, idle): (&crate::schedule::Pass, _)| {
            let node = &self.schedule.graph.nodes[pass.node];
            let toggle = node.locked_by.is_none().then_some(pass.switched_on);
            PassInfo {
                path: pass.path.clone(),
                kind: node.kind_name(),
                depth: pass.depth.into(),
                is_group: node.work().is_none(),
                toggle,
                idle,
            }
        };
        rows.filter(|(pass, idle)| !pass.is_fallback || idle.is_none()).map(info).collect()
    }
}

impl std::fmt::Display for FramePlan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.report().fmt(f)
    }
}
