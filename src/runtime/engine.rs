//! One graph under one set of settings, ready to record frames.

use std::sync::Arc;

use super::clock::Moment;
use super::due::Due;
use super::gpu::scoped;
use super::inputs::Inputs;
use super::job::if_ready;
use super::memory::Pool;
use super::ops::{Host, Recorder};
use super::pipelines::Pipelines;
use super::planner::Setup;
use super::store::{Chores, Store, Upkeep};
use super::timing::Timer;
use super::variant::{Recording, Variant, most_recent};
use crate::schedule::graph::Life;
use crate::schedule::{Mode, Place, Schedule, Settings};
use crate::source::{Diagnostic, Diagnostics};

/// What an engine needs of the device.
#[derive(Clone)]
pub(super) struct Backend {
    pub pipelines: Arc<Pipelines>,
    pub queue: wgpu::Queue,
}

pub(super) struct Engine {
    pub setup: Setup,
    backend: Backend,
    /// Counts the changes of settings.
    epoch: u64,
    queues: Vec<usize>,
    variants: Vec<Variant>,
    pub store: Store,
    pub pool: Pool,
    due: Due,
    /// The last whole frame, or the trial that stands for the first.
    pub latest: Recording,
    /// Resets that the host has yet to hear of.
    pub resets: Vec<(String, String)>,
    pub programs_made: u64,
}

/// What a frame needs of the runner.
pub(super) struct Frame<'a> {
    pub moment: &'a Moment,
    pub solo: Option<usize>,
    pub inputs: &'a mut Inputs,
    pub timer: Option<&'a mut Timer>,
    pub host: Host<'a>,
}

impl Backend {
    fn upkeep<'a>(&'a self, setup: &'a Setup, moment: &Moment) -> Upkeep<'a> {
        Upkeep {
            pipelines: &self.pipelines,
            queue: &self.queue,
            graph: &setup.graph,
            env: &setup.env,
            camera: moment.camera,
            chores: Chores::default(),
        }
    }

    /// Chores go ahead of the frame in a submission of their own, so that what the host uploads lands on top.
    fn record_chores(&self, chores: &Chores, setup: &Setup) -> Option<wgpu::CommandBuffer> {
        let device = &self.pipelines.device;
        (!chores.ops.is_empty()).then(|| {
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("resets") });
            Recorder::plain(device, &self.queue, &mut encoder, &setup.env).record_all(&chores.ops);
            encoder.finish()
        })
    }

    fn submit(&self, commands: Option<wgpu::CommandBuffer>) {
        if let Some(commands) = commands {
            self.queue.submit([commands]);
        }
    }
}

fn tend_all(upkeep: &mut Upkeep<'_>, variant: &Variant, store: &mut Store) -> Result<(), Diagnostics> {
    let schedule = &variant.schedule;
    let sized = variant
        .stored
        .iter()
        .filter_map(|instance| Some((&schedule.instances[*instance], schedule.bound.sizes[*instance]?)));
    sized.into_iter().try_for_each(|(instance, size)| upkeep.tend(store, instance, size))
}

impl Engine {
    /// Takes over the state of `old`. A whole frame is recorded and thrown away first: if wgpu has anything against
    /// it, `old` and its state are as they were.
    pub fn new(
        backend: &Backend,
        setup: Setup,
        schedule: Schedule,
        moment: &Moment,
        old: Option<&Engine>,
    ) -> Result<Self, Diagnostics> {
        let device = &backend.pipelines.device;
        let (mut store, mut pool, mut due) =
            old.map(|old| (old.store.clone(), old.pool.clone(), old.due.clone())).unwrap_or_default();
        let mut resets = store.prune(&setup.graph);
        due.prune(&setup.graph);
        let (tried, verdict) = scoped(device, || {
            let mut variant = Variant::new(device, schedule, None, &setup.busiest())?;
            let mut upkeep = backend.upkeep(&setup, moment);
            tend_all(&mut upkeep, &variant, &mut store)?;
            variant.uniforms.refresh(&backend.queue, &variant.schedule, &setup.env, moment, 0);
            let (latest, _) = variant.recording(&backend.pipelines, setup.busiest(), &mut store, &mut pool)?;
            let mut trial = device.create_command_encoder(&Default::default());
            latest.program.record(
                &mut Recorder {
                    extents: &variant.uniforms.extents,
                    ..Recorder::plain(device, &backend.queue, &mut trial, &setup.env)
                },
                None,
            );
            trial.finish();
            Ok::<_, Diagnostics>((variant, latest, backend.record_chores(&upkeep.chores, &setup), upkeep.chores.resets))
        });
        if let Some(error) = if_ready(verdict).flatten() {
            return Err(Diagnostic::in_file(&setup.graph.file, format!("wgpu refuses the graph: {error}")).into());
        }
        let (variant, latest, chores, more_resets) = tried?;
        resets.extend(old.iter().flat_map(|old| old.resets.clone()).chain(more_resets));
        backend.submit(chores);
        let queues = (0..setup.graph.resources.len())
            .filter(|resource| setup.graph.resources[*resource].life == Life::Queue)
            .collect();
        let programs_made = old.map_or(0, |old| old.programs_made) + 1;
        Ok(Self {
            setup,
            backend: backend.clone(),
            epoch: 0,
            queues,
            variants: vec![variant],
            store,
            pool,
            due,
            latest,
            resets,
            programs_made,
        })
    }

    /// Takes new settings if they change only numbers, and none of the decisions of any schedule.
    pub fn adopt(&mut self, settings: &Settings) -> bool {
        let now = &self.setup.settings;
        if (&now.toggles, now.size, &now.kept) != (&settings.toggles, settings.size, &settings.kept) {
            return false;
        }
        let env = settings.env(&self.setup.graph);
        let holds = self.variants.iter().all(|variant| variant.schedule.guards.hold_for_settings(&env));
        if holds {
            (self.setup.settings, self.setup.env, self.epoch) = (settings.clone(), env, self.epoch + 1);
        }
        holds
    }

    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: Frame<'_>) -> Result<(), Diagnostics> {
        let Frame { moment, solo, inputs, timer, host } = frame;
        let (setup, backend) = (&mut self.setup, &self.backend);
        let (device, queue) = (&backend.pipelines.device, &backend.queue);
        setup.env.built_ins = moment.values;
        for &resource in &self.queues {
            setup.env.lengths[resource] = inputs.offer(&setup.graph.resources[resource], &setup.env);
        }
        let (setup, env) = (&*setup, &setup.env);
        let fits = |variant: &Variant| variant.solo == solo && variant.schedule.guards.hold_for_frame(env);
        let variant = most_recent(&mut self.variants, fits, || {
            Variant::new(device, setup.schedule(solo)?, solo, &setup.busiest())
        })?;

        let mut upkeep = backend.upkeep(setup, moment);
        tend_all(&mut upkeep, variant, &mut self.store)?;
        let news = refill_inputs(&mut upkeep, variant, &self.store, inputs);
        backend.submit(backend.record_chores(&upkeep.chores, setup));
        self.resets.append(&mut upkeep.chores.resets);
        for instance in news {
            let stored = self.store.0.get_mut(&variant.schedule.instances[instance].path);
            stored.into_iter().for_each(|stored| inputs.upload(queue, variant.schedule.resource(instance), stored));
        }

        variant.uniforms.refresh(queue, &variant.schedule, env, moment, self.epoch);
        let mut resting = self.due.decide(&variant.schedule, &variant.written, &variant.uniforms, env, &mut self.store);
        resting.truncate(resting.iter().rposition(|rests| *rests).map_or(0, |last| last + 1));
        let timer = timer.filter(|timer| timer.has_room());
        let mode = Mode { resting, timed: timer.is_some(), naive: setup.naive };
        let (recording, made) = variant.recording(&backend.pipelines, mode, &mut self.store, &mut self.pool)?;
        self.programs_made += u64::from(made);

        let timing = timer
            .filter(|_| !recording.program.paths.is_empty())
            .map(|timer| (timer.start(device, recording.program.paths.len()), timer));
        let mut recorder =
            Recorder { device, queue, encoder, env, extents: &variant.uniforms.extents, host: Some(host) };
        recording.program.record(&mut recorder, timing.as_ref().map(|(queries, _)| queries));
        if let Some((queries, timer)) = timing {
            timer.finish(encoder, moment.frame, recording.program.paths.clone(), queries);
        }
        self.close_frame(&recording, inputs);
        if solo.is_none() {
            self.latest = recording;
        }
        Ok(())
    }

    /// Delivers the queues that the frame reads, and moves each persistent resource to the home that it ends in.
    fn close_frame(&mut self, Recording { schedule, plan, .. }: &Recording, inputs: &mut Inputs) {
        let mut delivered = Vec::new();
        for &index in &self.variants[0].stored {
            let (instance, resource) = (&schedule.instances[index], schedule.resource(index));
            let Some((last, stored)) = plan.allocation.last[index].zip(self.store.0.get_mut(&instance.path)) else {
                continue;
            };
            let last = &plan.allocation.storages[last];
            if let Place::Home { number, .. } = last.place {
                stored.homes.swap(0, number);
            }
            // One that is only kept for the host starts after the last pass.
            if resource.life == Life::Queue && last.span.0 < schedule.passes.len() {
                inputs.deliver(&self.backend.queue, resource, self.setup.env.lengths[instance.resource], stored);
                delivered.push(instance.resource);
            }
        }
        delivered.sort_unstable();
        delivered.dedup();
        delivered.into_iter().for_each(|resource| {
            inputs.consume(&self.setup.graph.resources[resource], self.setup.env.lengths[resource])
        });
    }
}

/// The inputs that have new contents. Where those are shorter than the last, the rest goes back to `init`.
fn refill_inputs(upkeep: &mut Upkeep<'_>, variant: &Variant, store: &Store, inputs: &Inputs) -> Vec<usize> {
    let schedule = &variant.schedule;
    let has_news = |&index: &usize| {
        let (instance, size) = (&schedule.instances[index], schedule.bound.sizes[index]?);
        let stored = store.0.get(&instance.path)?;
        if inputs.news(schedule.resource(index), stored)? < stored.fed.1 {
            upkeep.fill(instance, size, &stored.homes[0]);
        }
        Some(index)
    };
    variant.stored.iter().filter(|index| schedule.resource(**index).life == Life::Input).filter_map(has_news).collect()
}
