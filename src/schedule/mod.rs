//! From files to a plan, without a GPU.
//!
//! [`Loader`] reads the files and links them into a [`Graph`], in which every name is resolved. That happens once
//! for each save. The stages of [`Schedule::new`] run when a setting changes the shape of the frame, and those of
//! [`Plan::new`] for each set of `Once` and `OnChange` passes that rest.

mod allocate;
mod bind;
pub(crate) mod blit;
mod bypass;
mod cull;
pub(crate) mod desc;
mod expand;
pub(crate) mod graph;
mod group;
mod guard;
mod link;
mod load;
mod npy;
mod param;
pub(crate) mod picture;
pub(crate) mod recipe;
mod report;
mod settings;
pub(crate) mod texel;

use std::sync::Arc;

pub(crate) use allocate::{Allocation, Place, Step};
pub(crate) use bind::{Bound, Size, Touch, parts};
use cull::Liveness;
pub(crate) use expand::{Instance, Pass, State, Unit};
pub(crate) use graph::Graph;
pub(crate) use group::{Batch, BatchKind};
pub(crate) use guard::Guards;
pub(crate) use load::{Loader, Root};
pub use param::{Param, ParamKind};
pub(crate) use report::Report;
pub(crate) use settings::{Settings, Toggles};

use crate::lang::expr::Env;
use crate::source::Diagnostics;

/// What a device can do. The default is core WebGPU.
#[derive(Clone, Default)]
pub(crate) struct Abilities {
    pub limits: wgpu::Limits,
    pub features: wgpu::Features,
}

/// All that a schedule depends on, besides its graph.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub env: &'a Env,
    pub toggles: &'a Toggles,
    /// The paths of resources that must outlast the frame, besides `output`.
    pub kept: &'a [String],
    /// The only node to run, with all that is in it.
    pub solo: Option<usize>,
}

/// The passes of a frame in order, with what each touches. It holds for as long as its guards do.
pub(crate) struct Schedule {
    pub graph: Arc<Graph>,
    pub passes: Vec<Pass>,
    pub instances: Vec<Instance>,
    pub units: Vec<Unit>,
    pub bound: Bound,
    pub guards: Guards,
}

impl Schedule {
    pub fn new(graph: &Arc<Graph>, request: Request<'_>) -> Result<Self, Diagnostics> {
        let mut guards = Guards::default();
        let mut errors = Diagnostics::default();
        let Some(mut expanded) = expand::expand(graph, request, &mut guards, &mut errors) else { return Err(errors) };
        bypass::bypass(graph, &mut expanded);
        let bound = bind::bind(graph, &expanded, request, &mut guards, errors)?;
        let expand::Expanded { passes, instances, units, .. } = expanded;
        Ok(Self { graph: graph.clone(), passes, instances, units, bound, guards })
    }

    /// The passes that are on and do work of their own, with their places in `passes`.
    pub fn running(&self) -> impl DoubleEndedIterator<Item = (usize, &Pass, &graph::Work)> {
        let passes = self.passes.iter().enumerate().filter(|(_, pass)| pass.state == State::On);
        passes.filter_map(|(index, pass)| Some((index, pass, self.graph.nodes[pass.node].work()?)))
    }

    /// What a pass that has steps does.
    pub fn work(&self, pass: usize) -> &graph::Work {
        self.graph.nodes[self.passes[pass].node].work().expect("only passes that do work have steps")
    }

    pub fn touches(&self, pass: usize) -> &[Touch] {
        &self.bound.touches[self.bound.passes[pass].touches.clone()]
    }

    pub fn resource(&self, instance: usize) -> &graph::Resource {
        &self.graph.resources[self.instances[instance].resource]
    }
}

/// How to plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Mode {
    /// By unit: it has nothing to do in this frame. Units past the end have.
    pub resting: Vec<bool>,
    /// Keep passes apart, so that each can be timed.
    pub timed: bool,
    /// Run every pass as written: drop, share, skip and merge nothing.
    pub naive: bool,
}

/// What the GPU is to do in a frame.
pub(crate) struct Plan {
    pub liveness: Liveness,
    pub allocation: Allocation,
    pub batches: Vec<Batch>,
}

impl Plan {
    pub fn new(schedule: &Schedule, mode: &Mode) -> Result<Self, Diagnostics> {
        let liveness = cull::cull(schedule, mode);
        let mut allocation = allocate::allocate(schedule, &liveness, mode)?;
        let batches = group::group(schedule, &mut allocation, mode);
        Ok(Self { liveness, allocation, batches })
    }
}
