//! Unrolls `Repeat`s into one list of passes, and decides which of them are on.

use std::ops::Range;
use std::sync::Arc;

use super::Request;
use super::graph::{Action, Graph, Group, Kind, Node, Shading};
use super::guard::{Extent, Guards};
use crate::lang::Value;
use crate::lang::expr::{Indices, Varies};
use crate::lang::pass::Run;
use crate::source::{Diagnostic, Diagnostics};

/// Passes, groups, rounds of `Repeat`s and resources, all counted together once unrolled.
pub(super) const MAX_EXPANDED: usize = 100_000;
const MAX_REPEATS: f64 = 65_536.0;

#[derive(Default)]
pub(super) struct Expanded {
    pub passes: Vec<Pass>,
    pub instances: Vec<Instance>,
    pub units: Vec<Unit>,
    /// The instance behind each access of each pass.
    pub accessed: Vec<usize>,
}

/// A line of the pass tree: a pass that does work, a `Use`, a `Repeat` or one round of it.
pub(crate) struct Pass {
    pub node: usize,
    pub path: Arc<str>,
    pub indices: Indices,
    /// How many groups are around it.
    pub depth: u8,
    /// Its own toggle, whatever else keeps it from running.
    pub switched_on: bool,
    pub is_fallback: bool,
    pub state: State,
    pub unit: Option<usize>,
    pub(super) accessed: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    On,
    SwitchedOff,
    /// `enabled` is false.
    Disabled,
    /// Its extent is zero.
    Empty,
    /// Disabled or empty by a value that changes each frame, so it may run in the next.
    NotNow,
    /// A fallback whose target is written by a running pass.
    NotNeeded,
}

/// A resource, once for each round of the `Repeat`s around its graph.
pub(crate) struct Instance {
    pub resource: usize,
    pub path: Arc<str>,
    pub indices: Indices,
}

/// A `Once` or `OnChange` pass with all that is in it. They run or rest together.
pub(crate) struct Unit {
    pub path: Arc<str>,
    pub run: Run,
    pub passes: Range<usize>,
}

/// A pass with an error is left out, so that the next stages can find theirs. `None` is for a graph past the limits.
pub(super) fn expand(
    graph: &Graph,
    request: Request<'_>,
    guards: &mut Guards,
    errors: &mut Diagnostics,
) -> Option<Expanded> {
    let out = Expanded { passes: Vec::with_capacity(graph.nodes.len()), ..Expanded::default() };
    let mut expander =
        Expander { graph, request, guards, errors, out, current: vec![0; graph.resources.len()], text: String::new() };
    let top = Place {
        prefix: None,
        indices: Indices::default(),
        repeats: 0,
        depth: 0,
        state: State::On,
        unit: None,
        in_solo: request.solo.is_none(),
    };
    let unrolled = expander.group(&graph.top, top);
    expander.errors.note(unrolled).map(|()| expander.out)
}

struct Expander<'a> {
    graph: &'a Graph,
    request: Request<'a>,
    guards: &'a mut Guards,
    errors: &'a mut Diagnostics,
    out: Expanded,
    /// By resource: its instance in the round that is being unrolled.
    current: Vec<usize>,
    /// Room in which paths are put together.
    text: String,
}

/// What a pass inherits from the groups around it.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// `None` outside all `Repeat`s, where linked paths are already right.
    prefix: Option<&'a str>,
    indices: Indices,
    repeats: usize,
    depth: u8,
    state: State,
    unit: Option<usize>,
    in_solo: bool,
}

impl Expander<'_> {
    fn path(&mut self, place: Place<'_>, name: &str, linked: &Arc<str>) -> Arc<str> {
        let Some(prefix) = place.prefix else { return linked.clone() };
        self.text.clear();
        self.text.extend([prefix, "/", name]);
        self.text.as_str().into()
    }

    fn group(&mut self, group: &Group, place: Place<'_>) -> Result<(), Diagnostic> {
        for &id in &group.resources {
            let resource = &self.graph.resources[id];
            self.current[id] = self.out.instances.len();
            let path = self.path(place, &resource.name, &resource.path);
            self.out.instances.push(Instance { resource: id, path, indices: place.indices });
        }
        group.children.iter().try_for_each(|&child| self.node(child, place))
    }

    fn node(&mut self, id: usize, outer: Place<'_>) -> Result<(), Diagnostic> {
        let node = &self.graph.nodes[id];
        let path = self.path(outer, &node.name, &node.path);
        let switched_on = self.request.toggles.get(id, &outer.indices, outer.repeats).unwrap_or(node.on_by_default);
        let mut place = Place { in_solo: outer.in_solo || self.request.solo == Some(id), ..outer };
        place.state = self.state(node, place, switched_on);
        let starts_unit = node.unit == Some(id);
        if starts_unit {
            place.unit = Some(self.out.units.len());
            self.out.units.push(Unit { path: path.clone(), run: node.run, passes: self.out.passes.len()..0 });
        }
        self.push(id, path.clone(), place, switched_on)?;

        let inner = Place { prefix: outer.prefix.map(|_| &*path), depth: place.depth + 1, ..place };
        match &node.kind {
            Kind::Use(group) => self.group(group, inner)?,
            Kind::Repeat { count, children, .. } => {
                let count = self.guards.value(count, self.request.env, &place.indices).x();
                self.repeat(id, count, children, &path, inner)?;
            }
            Kind::Work(_) => {}
        }
        if let Some(unit) = place.unit.filter(|_| starts_unit) {
            self.out.units[unit].passes.end = self.out.passes.len();
        }
        for &fallback in &node.fallbacks {
            // Switching a group off switches off each pass in it, so their fallbacks hold all the more.
            let state = if place.in_solo { State::On } else { State::NotNeeded };
            let path = self.path(outer, &self.graph.nodes[fallback].name, &self.graph.nodes[fallback].path);
            self.push(
                fallback,
                path,
                Place { state, unit: outer.unit.filter(|_| outer.state == State::On), ..outer },
                true,
            )?
            .is_fallback = true;
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        id: usize,
        count: f64,
        children: &[usize],
        path: &str,
        inner: Place<'_>,
    ) -> Result<(), Diagnostic> {
        let count = match count {
            ..=MAX_REPEATS => count as u32,
            _ if inner.state != State::On => 0,
            _ => {
                return Err(Diagnostic::at(
                    &self.graph.nodes[id].span,
                    format!("`{path}` repeats {count} times, past the limit of {MAX_REPEATS}"),
                ));
            }
        };
        for index in 0..count {
            let path: Arc<str> = format!("{path}[{index}]").into();
            let mut round = Place { prefix: Some(&path), repeats: inner.repeats + 1, ..inner };
            round.indices[inner.repeats] = index;
            let switched_on = self.request.toggles.get(id, &round.indices, round.repeats).unwrap_or(true);
            if !switched_on {
                round.state = State::SwitchedOff;
            }
            self.push(id, path.clone(), round, switched_on)?;
            round.depth += 1;
            children.iter().try_for_each(|&child| self.node(child, round))?;
        }
        Ok(())
    }

    fn state(&mut self, node: &Node, place: Place<'_>, switched_on: bool) -> State {
        if !switched_on || (!place.in_solo && node.work().is_some()) {
            return State::SwitchedOff;
        }
        if !matches!(place.state, State::On | State::NotNow) {
            return place.state;
        }
        let (env, limits) = (self.request.env, &self.graph.abilities.limits);
        let off = |varies, state| if varies == Varies::EachFrame { State::NotNow } else { state };
        if let Some(enabled) = node.enabled.as_ref().filter(|enabled| !self.guards.truth(enabled, env, &place.indices))
        {
            return off(enabled.varies, State::Disabled);
        }
        let Some(work) = node.work().filter(|_| place.state == State::On) else { return place.state };
        if let Some(shading) = &work.shading
            && let Some(size) = &shading.workgroup
            && let Err(error) = check_workgroup(shading, self.guards.value(size, env, &place.indices), limits)
        {
            self.errors.push(error);
            return State::Empty;
        }
        let Some(extent) = &work.extent else { return State::On };
        let is_compute = matches!(work.action, Action::Compute);
        let limit = if is_compute { limits.max_compute_workgroups_per_dimension } else { u32::MAX };
        match self.guards.extent(extent, env, &place.indices, limit) {
            Extent::Fits => State::On,
            Extent::Nothing => off(extent.varies, State::Empty),
            Extent::TooLarge => {
                let asked = extent.eval(env, &place.indices).map(f64::floor);
                let fault = match is_compute {
                    true => {
                        format!("dispatches ({asked}) workgroups, past the device's limit of {limit} in a dimension")
                    }
                    false => format!("draws ({asked}) vertices and instances, past the limit of {limit}"),
                };
                self.errors.push(Diagnostic::at(&node.span, format!("`{}` {fault}", node.path)));
                State::Empty
            }
        }
    }

    fn push(
        &mut self,
        id: usize,
        path: Arc<str>,
        place: Place<'_>,
        switched_on: bool,
    ) -> Result<&mut Pass, Diagnostic> {
        let node = &self.graph.nodes[id];
        if self.out.passes.len() + self.out.instances.len() >= MAX_EXPANDED {
            return Err(Diagnostic::at(
                &node.span,
                format!("unrolled, the graph is past the limit of {MAX_EXPANDED} passes and resources"),
            ));
        }
        let start = self.out.accessed.len();
        let accesses = node.work().map_or(&[][..], |work| &work.accesses);
        self.out.accessed.extend(accesses.iter().map(|access| self.current[access.view.resource]));
        let Place { indices, depth, state, unit, .. } = place;
        let accessed = start..self.out.accessed.len();
        Ok(self.out.passes.push_mut(Pass {
            node: id,
            path,
            indices,
            depth,
            switched_on,
            is_fallback: false,
            state,
            unit,
            accessed,
        }))
    }
}

fn check_workgroup(shading: &Shading, size: Value, limits: &wgpu::Limits) -> Result<(), Diagnostic> {
    let most =
        [limits.max_compute_workgroup_size_x, limits.max_compute_workgroup_size_y, limits.max_compute_workgroup_size_z];
    let (sides, in_all) = (size.lanes(), limits.max_compute_invocations_per_workgroup);
    let fault = if !sides.iter().all(|side| *side >= 1.0) {
        "has no threads".to_owned()
    } else if sides.iter().product::<f64>() > in_all.into()
        || sides.iter().zip(most).any(|(side, most)| *side > most.into())
    {
        format!("is past the device's limit of {in_all} threads, or {most:?} a side")
    } else {
        return Ok(());
    };
    Err(shading.recipe.error(format!("a workgroup of ({size}) {fault}")))
}
