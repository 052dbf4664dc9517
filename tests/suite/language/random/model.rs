//! What docs/language.md says a graph means, on the CPU: each pass from top to bottom, and no scheduler.

use std::collections::{HashMap, HashSet};

use super::graph::{Action, Graph, Kind, Pass, Resource, Version, View};

type Mips = Vec<Vec<u32>>;

#[derive(Default)]
pub struct Model {
    pub off: HashSet<String>,
    pub knob: u32,
    pub epoch: u32,
    /// By path.
    pub state: HashMap<String, Mips>,
    previous: HashMap<String, Mips>,
    inits: HashMap<String, u32>,
    /// By resource, the epoch in which it last started from `init`; by `Once` pass, that of its target when it ran.
    started: HashMap<String, u32>,
    frame: u64,
    steps: Vec<Step>,
}

/// A resource by its path, and whether that is as the last frame left it.
type Bound = (String, bool);

/// A pass that is on, or a fallback, with the names that its views count in.
struct Step {
    action: Action,
    to: View,
    names: Vec<Bound>,
    round: u32,
    once: Option<String>,
    is_fallback: bool,
    /// It starts from what its target holds.
    changes: bool,
}

impl Step {
    fn new(action: Action, to: View, names: &[Bound]) -> Self {
        let changes = match action {
            Action::Mix { from: None, .. } => true,
            Action::Mix { from: Some(from), .. } | Action::Copy(from) => {
                from.resource == to.resource && from.version != Version::Previous
            }
            Action::Clear(_) => false,
        };
        Self { action, to, names: names.to_vec(), round: 0, once: None, is_fallback: false, changes }
    }

    fn copy(from: &Bound, to: &Bound) -> Self {
        let whole = |resource| View { resource, mip: None, version: Version::Current };
        Self::new(Action::Copy(whole(0)), whole(1), &[from.clone(), to.clone()])
    }

    fn target(&self) -> &str {
        &self.names[self.to.resource].0
    }
}

impl Model {
    pub fn run(&mut self, graph: &Graph, frame: u64) {
        self.frame = frame;
        self.graph(graph, "", Vec::new(), true);
        self.previous = self.state.clone();
        let steps = std::mem::take(&mut self.steps);
        for (index, step) in steps.iter().enumerate() {
            let first_writer = steps.iter().position(|other| !other.is_fallback && other.target() == step.target());
            if step.is_fallback && first_writer.is_some_and(|writer| writer < index || !steps[writer].changes) {
                continue;
            }
            let started = self.started[step.target()];
            if step.once.as_ref().is_none_or(|pass| self.started.insert(pass.clone(), started) != Some(started)) {
                self.execute(step);
            }
        }
    }

    fn declare(&mut self, path: String, resource: &Resource) -> Bound {
        let epoch = if resource.resets { self.epoch } else { 0 };
        if self.started.insert(path.clone(), epoch) != Some(epoch) || !resource.persistent {
            self.state
                .insert(path.clone(), resource.lengths.iter().map(|length| vec![resource.init; *length]).collect());
        }
        self.inits.insert(path.clone(), resource.init);
        (path, false)
    }

    fn graph(&mut self, graph: &Graph, prefix: &str, mut names: Vec<Bound>, on: bool) {
        names.extend(
            graph.resources[graph.ports..].iter().map(|own| self.declare(format!("{prefix}{}", own.name), own)),
        );
        graph.passes.iter().for_each(|pass| self.pass(pass, prefix, &names, 0, on));
    }

    fn pass(&mut self, pass: &Pass, prefix: &str, names: &[Bound], round: u32, group_on: bool) {
        let path = format!("{prefix}{}", pass.name);
        let on = group_on && !self.off.contains(&path) && self.frame.is_multiple_of(pass.every);
        match &pass.kind {
            Kind::Write(action, to) => self.steps.extend(on.then(|| Step {
                round,
                once: pass.once.then_some(path),
                ..Step::new(*action, *to, names)
            })),
            Kind::Repeat(count, passes) => {
                for round in 0..*count {
                    passes.iter().for_each(|pass| self.pass(pass, &format!("{path}[{round}]/"), names, round, on));
                }
            }
            Kind::Use(graph, views) => {
                let (mut ports, mut copies_back) = (Vec::new(), Vec::new());
                for (view, port) in views.iter().zip(&graph.resources) {
                    let outer = &names[view.resource];
                    ports.push(match view.version {
                        Version::Current => outer.clone(),
                        Version::Previous => (outer.0.clone(), true),
                        Version::Next => {
                            let copy = self.declare(format!("{path}/{}", port.name), port);
                            self.steps.extend(on.then(|| Step::copy(outer, &copy)));
                            copies_back.extend(on.then(|| Step { changes: true, ..Step::copy(&copy, outer) }));
                            copy
                        }
                    });
                }
                self.graph(graph, &format!("{path}/"), ports, on);
                self.steps.append(&mut copies_back);
            }
        }
        self.steps.extend(
            pass.fallback.map(|(to, from)| Step { is_fallback: true, ..Step::new(Action::Copy(from), to, names) }),
        );
    }

    /// A source is read before anything is written, which is all that `next` means.
    fn execute(&mut self, step: &Step) {
        let read = |view: View| {
            let (path, previous) = &step.names[view.resource];
            let mips = &if *previous || view.version == Version::Previous { &self.previous } else { &self.state }[path];
            view.mip.map_or(mips.clone(), |mip| vec![mips[mip].clone()])
        };
        let mut target = read(step.to);
        match step.action {
            Action::Clear(value) => {
                target.iter_mut().for_each(|mip| mip.fill(value.unwrap_or(self.inits[step.target()])))
            }
            Action::Copy(from) => {
                let source = read(from);
                target.iter_mut().enumerate().for_each(|(mip, to)| copy(&source[mip.min(source.len() - 1)], to));
            }
            Action::Mix { from, stride, salt } => {
                let (salt, source) = (salt + step.round, read(from.unwrap_or(step.to)));
                let (source, shift) = (&source[salt as usize % source.len()], from.map_or(0, |_| salt as usize));
                for (index, element) in target[0].iter_mut().enumerate().step_by(stride) {
                    let found = source[(index + shift) % source.len()];
                    *element = found.wrapping_mul(31).wrapping_add(index as u32 + salt * 7 + self.knob * 1000);
                }
            }
        }
        let first = step.to.mip.unwrap_or(0);
        self.state.get_mut(step.target()).unwrap().splice(first..first + target.len(), target);
    }
}

/// Textures are square, and are scaled to the nearest texel. No buffer has a square length.
fn copy(from: &[u32], to: &mut [u32]) {
    let (from_side, side) = (from.len().isqrt(), to.len().isqrt());
    if side * side != to.len() {
        return to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    }
    let nearest = |at: usize| (2 * at + 1) * from_side / (2 * side);
    to.iter_mut().enumerate().for_each(|(at, to)| *to = from[nearest(at / side) * from_side + nearest(at % side)]);
}
