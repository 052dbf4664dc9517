//! Decides which `Once` and `OnChange` passes have work to do in a frame.
//!
//! Each has marks that stand for what it depends on, and runs when it has one that it did not last run with.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::memory::fresh_id;
use super::store::Store;
use super::uniforms::Uniforms;
use crate::lang::expr::{Env, Expr};
use crate::lang::pass::Run;
use crate::schedule::graph::{Action, Init, Life, Version, without_indices};
use crate::schedule::{Graph, Schedule, State, Touch, Unit};

/// The marks, by path.
#[derive(Clone, Default)]
pub(super) struct Due(FxHashMap<Arc<str>, BTreeSet<u64>>);

struct Frame<'a> {
    schedule: &'a Schedule,
    uniforms: &'a Uniforms,
    env: &'a Env,
    /// By instance: its generation, its version as the frame starts, and its version at the pass being looked at.
    states: Vec<(u64, u64, u64)>,
}

impl Due {
    pub fn prune(&mut self, graph: &Graph) {
        self.0.retain(|path, _| {
            graph.node_paths.get(&without_indices(path)).is_some_and(|node| graph.nodes[*node].unit == Some(*node))
        });
    }

    /// By unit, whether it rests. Notes the rest as done, and gives all that the frame writes a new version.
    pub fn decide(
        &mut self,
        schedule: &Schedule,
        written: &[usize],
        uniforms: &Uniforms,
        env: &Env,
        store: &mut Store,
    ) -> Vec<bool> {
        if schedule.units.is_empty() {
            let version = fresh_id();
            written.iter().for_each(|instance| {
                store
                    .0
                    .get_mut(&schedule.instances[*instance].path)
                    .into_iter()
                    .for_each(|stored| stored.version = version)
            });
            return Vec::new();
        }
        let state = |(index, instance): (usize, &crate::schedule::Instance)| match (
            schedule.resource(index).life,
            store.0.get(&instance.path),
        ) {
            (Life::Queue, _) if env.lengths[instance.resource] > 0.0 => (0, 0, fresh_id()),
            (Life::Transient | Life::Queue, _) | (_, None) => (0, 0, 0),
            (_, Some(stored)) => (stored.generation, stored.version, stored.version),
        };
        let mut frame =
            Frame { schedule, uniforms, env, states: schedule.instances.iter().enumerate().map(state).collect() };
        let mut resting = Vec::new();
        let mut done = 0;
        for unit in &schedule.units {
            frame.note_writes(done..unit.passes.start);
            done = unit.passes.end;
            let is_on = schedule.passes[unit.passes.start].state == State::On;
            let rests = !is_on || self.0.get(&unit.path).is_some_and(|marks| frame.is_done(unit, marks));
            // In a unit that is off, fallbacks still run.
            if !is_on || !rests {
                frame.note_writes(unit.passes.clone());
            }
            if !rests {
                // Marked after its own writes, which are no reason to run again.
                let marks = self.0.entry(unit.path.clone()).or_default();
                // A pass of a `Once` group that is off for now has still written what it wrote.
                marks.retain(|mark| unit.run == Run::Once && frame.states.iter().any(|state| state.0 == *mark));
                marks.extend(frame.marks(unit));
            }
            resting.push(rests);
        }
        frame.note_writes(done..schedule.passes.len());
        for &instance in written {
            store
                .0
                .get_mut(&schedule.instances[instance].path)
                .into_iter()
                .for_each(|stored| stored.version = frame.states[instance].2);
        }
        resting
    }
}

impl Frame<'_> {
    fn note_writes(&mut self, passes: std::ops::Range<usize>) {
        let version = fresh_id();
        passes
            .flat_map(|pass| self.schedule.touches(pass))
            .filter(|touch| touch.writes)
            .for_each(|touch| self.states[touch.instance].2 = version);
    }

    fn is_done(&self, unit: &Unit, marks: &BTreeSet<u64>) -> bool {
        // A transient resource that a pass above has written is new in each frame, even if the unit writes it too.
        let is_new = |touch: &Touch| {
            touch.reads
                && self.schedule.resource(touch.instance).life == Life::Transient
                && self.states[touch.instance].2 != 0
        };
        let has_news = || unit.passes.clone().flat_map(|pass| self.schedule.touches(pass)).any(is_new);
        self.marks(unit).is_subset(marks) && (unit.run == Run::Once || !has_news())
    }

    /// The generations of what a unit writes, and for `OnChange` its signature.
    fn marks(&self, unit: &Unit) -> BTreeSet<u64> {
        let written = unit.passes.clone().flat_map(|pass| self.schedule.touches(pass)).filter(|touch| touch.writes);
        let generations = written.map(|touch| self.states[touch.instance].0).filter(|generation| *generation != 0);
        generations.chain((unit.run == Run::OnChange).then(|| self.signature(unit))).collect()
    }

    fn signature(&self, unit: &Unit) -> u64 {
        let schedule = self.schedule;
        let touches = || unit.passes.clone().flat_map(|pass| schedule.touches(pass));
        let own: rustc_hash::FxHashSet<usize> =
            touches().filter(|touch| touch.writes).map(|touch| touch.instance).collect();
        let mut hasher = DefaultHasher::new();
        let numbers = |numbers: &[Expr], indices, hasher: &mut DefaultHasher| {
            numbers.iter().for_each(|number| number.eval(self.env, indices).bits().hash(hasher))
        };
        for index in unit.passes.clone() {
            let pass = &schedule.passes[index];
            let pipeline = schedule.bound.passes[index].pipeline.as_ref().map(|key| key.hash);
            (pass.state == State::On, pipeline, self.uniforms.extents[index]).hash(&mut hasher);
            self.uniforms.blocks[index].iter().for_each(|block| self.uniforms.bytes[block.clone()].hash(&mut hasher));
            match schedule.graph.nodes[pass.node].work().map(|work| &work.action) {
                Some(Action::Clear(Some(value))) => numbers(value, &pass.indices, &mut hasher),
                Some(Action::Native { values, .. }) => values
                    .iter()
                    .for_each(|(_, value)| numbers(std::slice::from_ref(value), &pass.indices, &mut hasher)),
                _ => {}
            }
        }
        for touch in touches() {
            let (instance, resource) = (&schedule.instances[touch.instance], schedule.resource(touch.instance));
            let (_, at_start, now) = self.states[touch.instance];
            (
                &instance.path,
                &touch.mips,
                &touch.layers,
                &touch.bytes,
                schedule.bound.sizes[touch.instance].map(|size| size.desc),
            )
                .hash(&mut hasher);
            match (own.contains(&touch.instance), resource.life, &resource.init) {
                (true, Life::Transient, Init::Numbers(init)) => numbers(init, &instance.indices, &mut hasher),
                (true, ..) if touch.reads => now.hash(&mut hasher),
                (true, ..) => {}
                (false, Life::Transient, Init::Numbers(init)) if now == 0 => {
                    numbers(init, &instance.indices, &mut hasher)
                }
                (false, ..) => if touch.version == Version::Previous { at_start } else { now }.hash(&mut hasher),
            }
        }
        hasher.finish()
    }
}
