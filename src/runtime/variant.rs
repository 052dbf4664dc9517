//! A schedule with the plans and programs that have been made of it.

use std::sync::Arc;

use super::memory::{Memory, Pool};
use super::pipelines::Pipelines;
use super::program::{BindGroups, Builder, Program};
use super::store::Store;
use super::uniforms::Uniforms;
use crate::schedule::graph::Life;
use crate::schedule::{Mode, Plan, Schedule};
use crate::source::Diagnostics;

/// Of schedules for an engine, of plans for a schedule, and of programs for a plan.
const MAX_CACHED: usize = 64;

/// The item that `fits`, or else a new one. Either becomes the first, and the one used longest ago is dropped.
pub(super) fn most_recent<T, E>(
    items: &mut Vec<T>,
    fits: impl Fn(&T) -> bool,
    make: impl FnOnce() -> Result<T, E>,
) -> Result<&mut T, E> {
    match items.iter().position(fits) {
        Some(index) => items[..=index].rotate_right(1),
        None => items.insert(0, make()?),
    }
    items.truncate(MAX_CACHED);
    Ok(&mut items[0])
}

pub(super) struct Variant {
    pub solo: Option<usize>,
    pub schedule: Arc<Schedule>,
    pub uniforms: Uniforms,
    /// The instances that are in the store, and those of them that passes write.
    pub stored: Vec<usize>,
    pub written: Vec<usize>,
    plans: Vec<Planned>,
    bind_groups: BindGroups,
}

struct Planned {
    mode: Mode,
    plan: Arc<Plan>,
    /// Each with the homes that it is for. Ping-pong makes two.
    programs: Vec<(Vec<u64>, Arc<Program>)>,
}

/// All that a frame was, or will be, recorded from.
#[derive(Clone)]
pub(super) struct Recording {
    pub schedule: Arc<Schedule>,
    pub mode: Mode,
    pub plan: Arc<Plan>,
    pub program: Arc<Program>,
}

impl Variant {
    /// `busiest` is the mode in which nothing rests.
    pub fn new(
        device: &wgpu::Device,
        schedule: Schedule,
        solo: Option<usize>,
        busiest: &Mode,
    ) -> Result<Self, Diagnostics> {
        let plan = Arc::new(Plan::new(&schedule, busiest)?);
        let stored = (0..schedule.instances.len()).filter(|instance| plan.allocation.homes[*instance] > 0).collect();
        let mut written: Vec<_> =
            schedule.bound.touches.iter().filter(|touch| touch.writes).map(|touch| touch.instance).collect();
        written.retain(|instance| schedule.resource(*instance).life == Life::Persistent);
        written.sort_unstable();
        written.dedup();
        let plans = vec![Planned { mode: busiest.clone(), plan, programs: Vec::new() }];
        Ok(Self {
            solo,
            uniforms: Uniforms::new(device, &schedule),
            schedule: Arc::new(schedule),
            stored,
            written,
            plans,
            bind_groups: BindGroups::default(),
        })
    }

    /// Also says whether the program had to be made.
    pub fn recording(
        &mut self,
        pipelines: &Arc<Pipelines>,
        mode: Mode,
        store: &mut Store,
        pool: &mut Pool,
    ) -> Result<(Recording, bool), Diagnostics> {
        let schedule = &self.schedule;
        let plan = || {
            Plan::new(schedule, &mode).map(|plan| Planned {
                mode: mode.clone(),
                plan: Arc::new(plan),
                programs: Vec::new(),
            })
        };
        let Planned { plan, programs, .. } = most_recent(&mut self.plans, |planned| planned.mode == mode, plan)?;
        let mut homes = Vec::new();
        for &instance in &self.stored {
            let path = &schedule.instances[instance].path;
            let Some(stored) = store.0.get_mut(path) else { continue };
            let needed = plan.allocation.homes[instance];
            while stored.homes.len() < needed {
                stored.homes.push(Memory::new(&pipelines.device, stored.homes[0].desc, path));
            }
            homes.extend(stored.homes[..needed].iter().map(|memory| memory.id));
        }
        let builder =
            Builder { pipelines, schedule, plan, uniforms: &self.uniforms, bind_groups: &mut self.bind_groups };
        let mut made = false;
        let build = || {
            made = true;
            builder.build(store, pool).map(|program| (homes.clone(), Arc::new(program)))
        };
        let program = most_recent(programs, |(known, _)| *known == homes, build)?.1.clone();
        Ok((Recording { schedule: schedule.clone(), mode, plan: plan.clone(), program }, made))
    }
}
