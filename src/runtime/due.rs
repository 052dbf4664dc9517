//! Decides which `Once` and `OnChange` passes have work to do in a frame.
//!
//! Each has a signature of all that it depends on, and runs when that differs from the one that it last ran with.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::memory::fresh_id;
use super::store::Store;
use super::uniforms::Uniforms;
use crate::lang::expr::{Env, Expr};
use crate::lang::pass::Run;
use crate::schedule::graph::{Action, Init, Life, Version, without_indices};
use crate::schedule::{Graph, Schedule, State, Unit};

/// The signatures, by path.
#[derive(Clone, Default)]
pub(super) struct Due(FxHashMap<Arc<str>, u64>);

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
            let rests = schedule.passes[unit.passes.start].state != State::On
                || self.0.get(&unit.path) == Some(&frame.signature(unit));
            if !rests {
                // Signed after its own writes, which are no reason to run again.
                frame.note_writes(unit.passes.clone());
                self.0.insert(unit.path.clone(), frame.signature(unit));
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

    fn signature(&self, unit: &Unit) -> u64 {
        let schedule = self.schedule;
        let touches = || unit.passes.clone().flat_map(|pass| schedule.touches(pass));
        let own: rustc_hash::FxHashSet<usize> =
            touches().filter(|touch| touch.writes).map(|touch| touch.instance).collect();
        let mut hasher = DefaultHasher::new();
        let generations: std::collections::BTreeSet<u64> =
            own.iter().map(|instance| self.states[*instance].0).collect();
        (unit.run == Run::Once, generations).hash(&mut hasher);
        if unit.run == Run::Once {
            return hasher.finish();
        }
        let numbers = |numbers: &[Expr], indices, hasher: &mut DefaultHasher| {
            numbers.iter().for_each(|number| number.eval(self.env, indices).bits().hash(hasher))
        };
        for index in unit.passes.clone() {
            let pass = &schedule.passes[index];
            let pipeline = schedule.bound.passes[index].pipeline.as_ref().map(|key| key.hash);
            (
                pass.state == State::On,
                pipeline,
                self.uniforms.extents[index],
                &self.uniforms.bytes[self.uniforms.blocks[index].clone()],
            )
                .hash(&mut hasher);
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
