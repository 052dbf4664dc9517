//! Turns a plan into ops, for one arrangement of the persistent resources' homes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::memory::{Memory, Pool};
use super::native::NativeCall;
use super::ops::{Amount, Attachment, Dispatch, Draw, Load, Op, Recorder, Render};
use super::pipelines::{Pipeline, Pipelines};
use super::readback::Source;
use super::store::Store;
use super::timing::Queries;
use super::transfer::{self, Filling, Part};
use super::uniforms::Uniforms;
use crate::schedule::desc::Desc;
use crate::schedule::graph::{Action, Role, Slot};
use crate::schedule::{BatchKind, Place, Plan, Schedule, Step, Touch, parts};
use crate::source::{Diagnostic, Diagnostics};

pub(super) struct Program {
    /// Each with the place in `paths` of the pass that it is timed under.
    ops: Vec<(Option<usize>, Op)>,
    pub paths: Arc<[Arc<str>]>,
    /// By storage.
    pub memories: Vec<Arc<Memory>>,
}

/// Bind groups by pass and by the memory that they bind, for the programs of one schedule to share.
pub(super) type BindGroups = FxHashMap<(usize, Vec<u64>), wgpu::BindGroup>;

pub(super) struct Builder<'a> {
    pub pipelines: &'a Arc<Pipelines>,
    pub schedule: &'a Schedule,
    pub plan: &'a Plan,
    pub uniforms: &'a Uniforms,
    pub bind_groups: &'a mut BindGroups,
}

impl Program {
    pub fn record(&self, recorder: &mut Recorder<'_>, queries: Option<&Queries>) {
        let owner = |index: usize| self.ops.get(index).and_then(|(owner, _)| *owner);
        for (index, (pass, op)) in self.ops.iter().enumerate() {
            let stamps = queries.zip(*pass).and_then(|(queries, own)| {
                queries.stamps(own, owner(index.wrapping_sub(1)) != *pass, owner(index + 1) != *pass)
            });
            recorder.record(op, stamps);
        }
    }
}

impl Builder<'_> {
    pub fn build(mut self, store: &Store, pool: &mut Pool) -> Result<Program, Diagnostics> {
        let (schedule, allocation) = (self.schedule, &self.plan.allocation);
        let mut tenants = vec![0; allocation.slots.len()];
        for storage in allocation.storages.iter().rev() {
            if let Place::Slot(slot) = storage.place {
                tenants[slot] = storage.instance;
            }
        }
        let slots =
            pool.take(&self.pipelines.device, &allocation.slots, |slot| &schedule.instances[tenants[slot]].path);
        let memory = |place| match place {
            Place::Slot(slot) => slots[slot].clone(),
            Place::Home { instance, number } => store.0[&schedule.instances[instance].path].homes[number].clone(),
        };
        let memories: Vec<_> = allocation.storages.iter().map(|storage| memory(storage.place)).collect();

        let (mut ops, mut paths, mut last) = (Vec::new(), Vec::new(), None);
        for batch in &self.plan.batches {
            let steps = &allocation.steps[batch.steps.clone()];
            let owner = steps[0].pass();
            if let Some(pass) = owner.filter(|pass| last.replace(*pass) != Some(*pass)) {
                paths.push(schedule.passes[pass].path.clone());
            }
            let made = match batch.kind {
                BatchKind::Compute => vec![self.compute(steps, &memories)?],
                BatchKind::Render => vec![self.render(steps, &memories)?],
                BatchKind::Alone => self.alone(&steps[0], &memories)?,
            };
            ops.extend(made.into_iter().map(|op| (owner.map(|_| paths.len() - 1), op)));
        }
        Ok(Program { ops, paths: paths.into(), memories })
    }

    /// The memory and the touch of each of a pass's accesses.
    fn touched<'m>(&self, pass: usize, memories: &'m [Arc<Memory>]) -> Vec<(&'m Arc<Memory>, Touch)> {
        let storages = &self.plan.allocation.bound[self.schedule.bound.passes[pass].touches.clone()];
        storages
            .iter()
            .zip(self.schedule.touches(pass))
            .map(|(storage, touch)| (&memories[*storage], touch.clone()))
            .collect()
    }

    fn label(&self, steps: &[Step]) -> String {
        let path = |step: &Step| step.pass().map_or("", |pass| &self.schedule.passes[pass].path);
        if let [first, .., last] = steps {
            format!("{} .. {}", path(first), path(last))
        } else {
            path(&steps[0]).to_owned()
        }
    }

    fn pipeline(&self, pass: usize) -> Result<Option<Pipeline>, Diagnostics> {
        self.schedule.bound.passes[pass].pipeline.as_ref().map(|key| self.pipelines.get(key)).transpose()
    }

    /// A shader pass's pipeline, its bind group, and how much it is to do.
    fn shade(
        &mut self,
        pass: usize,
        touched: &[(&Arc<Memory>, Touch)],
    ) -> Result<(Pipeline, wgpu::BindGroup, Amount), Diagnostics> {
        let (work, pipeline) =
            (self.schedule.work(pass), self.pipeline(pass)?.expect("a pass with a shader has a pipeline"));
        let key = (pass, touched.iter().map(|(memory, _)| memory.id).collect());
        let bindings = self.bind_groups.get(&key).cloned().unwrap_or_else(|| self.bind_group(pass, &pipeline, touched));
        self.bind_groups.insert(key, bindings.clone());
        let amount =
            match (work.accesses.iter().position(|access| matches!(access.role, Role::Indirect(_))), &work.action) {
                (Some(at), _) => Amount::Indirect(touched[at].0.buffer().clone(), touched[at].1.bytes.start),
                (None, Action::Fullscreen) => Amount::Fixed([3, 1, 0]),
                (None, _) => Amount::OfPass(pass),
            };
        Ok((pipeline, bindings, amount))
    }

    fn bind_group(&self, pass: usize, pipeline: &Pipeline, touched: &[(&Arc<Memory>, Touch)]) -> wgpu::BindGroup {
        let work = self.schedule.work(pass);
        let views: Vec<_> = (work.accesses.iter().zip(touched))
            .map(|(access, (memory, touch))| match access.role {
                Role::Sampled(dimension) | Role::StorageTexture(dimension) => {
                    Some(memory.view(dimension, touch.mips.clone(), touch.layers.clone()))
                }
                _ => None,
            })
            .collect();
        let mut blocks = self.uniforms.blocks[pass].iter();
        let range = |buffer, offset, size| {
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(size) })
        };
        let resources = work.shading.iter().flat_map(|shading| &shading.slots).map(|slot| match *slot {
            Slot::Block { size, .. } => {
                range(&self.uniforms.buffer, blocks.next().map_or(0, |block| block.start as u64), size)
            }
            Slot::Access(at) => match (&views[at], work.accesses[at].role) {
                (Some(view), _) => wgpu::BindingResource::TextureView(view),
                (None, Role::Sampler) => wgpu::BindingResource::Sampler(touched[at].0.sampler()),
                (None, _) => range(touched[at].0.buffer(), 0, touched[at].1.bytes.end),
            },
        });
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.pipelines.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&self.schedule.passes[pass].path),
            layout: &pipeline.layout,
            entries: &entries,
        })
    }

    fn compute(&mut self, steps: &[Step], memories: &[Arc<Memory>]) -> Result<Op, Diagnostics> {
        let mut dispatches = Vec::new();
        for pass in steps.iter().filter_map(Step::pass) {
            let (pipeline, bindings, amount) = self.shade(pass, &self.touched(pass, memories))?;
            dispatches.extend(pipeline.compute.map(|pipeline| Dispatch { pipeline, bindings, amount }));
        }
        Ok(Op::Compute { label: self.label(steps), dispatches })
    }

    fn render(&mut self, steps: &[Step], memories: &[Arc<Memory>]) -> Result<Op, Diagnostics> {
        let mut render = Render { label: self.label(steps), colors: Vec::new(), depth: None, draws: Vec::new() };
        for step in steps {
            let Step::Run { pass, fresh } = *step else { continue };
            let touched = self.touched(pass, memories);
            if render.draws.is_empty() {
                self.attach(&mut render, pass, fresh, &touched);
            }
            let (pipeline, bindings, amount) = self.shade(pass, &touched)?;
            let indices = self.schedule.work(pass).accesses.iter().position(|access| access.role == Role::Indices);
            let indices = indices.map(|at| (touched[at].0.buffer().clone(), touched[at].1.bytes.clone()));
            render.draws.extend(pipeline.render.map(|pipeline| Draw { pipeline, bindings, indices, amount }));
        }
        Ok(Op::Render(render))
    }

    fn attach(&self, render: &mut Render, pass: usize, fresh: u64, touched: &[(&Arc<Memory>, Touch)]) {
        for (at, (access, (memory, touch))) in self
            .schedule
            .work(pass)
            .accesses
            .iter()
            .zip(touched)
            .enumerate()
            .filter(|(_, (access, _))| access.role.is_attachment())
        {
            let view = memory.plain_view(touch.mips.start, touch.layers.start);
            let load = match access.writes {
                false => Load::ReadOnly,
                // Clearing what is about to be overwritten spares a tiled GPU from loading it.
                true if fresh >> at & 1 == 1 || access.covers => Load::Fill(self.init(touch.instance)),
                true => Load::Keep,
            };
            let attachment = Attachment {
                view,
                slice: memory.texture().1.is_volume().then_some(touch.layers.start),
                resolve: None,
                load,
            };
            match access.role {
                Role::Resolve(target) => render.colors[target].resolve = Some(attachment.view),
                Role::Depth => render.depth = Some(attachment),
                _ => render.colors.push(attachment),
            }
        }
    }

    fn init(&self, instance: usize) -> Filling {
        Filling::init_of(self.schedule.resource(instance), self.schedule.instances[instance].indices)
    }

    fn fill(
        &self,
        instance: usize,
        memory: &Memory,
        filling: Option<Filling>,
        wanted: impl Fn(u32, u32) -> bool,
    ) -> Vec<Op> {
        let (device, from_init) = (&self.pipelines.device, filling.is_none());
        let filling = filling.unwrap_or_else(|| self.init(instance));
        match (self.schedule.bound.sizes[instance], memory.desc) {
            (Some(size), Desc::Buffer { .. }) => {
                transfer::fill_buffer(device, self.schedule.resource(instance), size, memory, &filling, from_init)
            }
            _ => transfer::fill_texture(device, memory, &filling, wanted),
        }
    }

    fn alone(&self, step: &Step, memories: &[Arc<Memory>]) -> Result<Vec<Op>, Diagnostics> {
        let instance = |storage: usize| self.plan.allocation.storages[storage].instance;
        Ok(match *step {
            Step::Init { storage, parts: wanted, .. } => {
                let memory = &memories[storage];
                self.fill(instance(storage), memory, None, |mip, layer| {
                    parts(&memory.texture().1, mip..mip + 1, layer..layer + 1) & wanted != 0
                })
            }
            Step::Duplicate { from, to, .. } => self.schedule.bound.sizes[instance(from)]
                .map_or(Vec::new(), |size| transfer::duplicate(size.desc, &memories[from], &memories[to])),
            Step::Run { pass, .. } => self.transfer(pass, &self.touched(pass, memories))?,
        })
    }

    fn transfer(&self, pass: usize, touched: &[(&Arc<Memory>, Touch)]) -> Result<Vec<Op>, Diagnostics> {
        let row = &self.schedule.passes[pass];
        let part = |at: usize| Part {
            memory: touched[at].0,
            mips: touched[at].1.mips.clone(),
            layers: touched[at].1.layers.clone(),
        };
        let of_buffers = || matches!(touched[0].0.desc, Desc::Buffer { .. });
        Ok(match (&self.schedule.work(pass).action, touched) {
            (Action::Copy(_), [(from, source), (to, target)]) if of_buffers() => {
                let (from, to, size) =
                    (from.buffer().clone(), to.buffer().clone(), target.bytes.end - target.bytes.start);
                vec![Op::CopyBuffer { from, from_offset: source.bytes.start, to, to_offset: target.bytes.start, size }]
            }
            (Action::Copy(_), _) => match self.pipeline(pass)? {
                Some(pipeline) => transfer::blit(&self.pipelines.device, &pipeline, &part(0), &part(1), &row.path),
                None => transfer::copy_texture(&part(0), &part(1)),
            },
            (Action::Clear(value), [(memory, touch)]) => {
                let filling = value.clone().map(|numbers| Filling { numbers, indices: row.indices });
                self.fill(touch.instance, memory, filling, |mip, layer| {
                    touch.mips.contains(&mip) && touch.layers.contains(&layer)
                })
            }
            (Action::Readback(_), [(memory, touch)]) => {
                let source = if of_buffers() {
                    Source::Buffer(memory.buffer().clone(), touch.bytes.clone())
                } else {
                    part(0).source()
                };
                if source.size() > self.schedule.graph.abilities.limits.max_buffer_size {
                    return Err(Diagnostic::at(
                        &self.schedule.work(pass).accesses[0].span,
                        "this is past the device's limit for a buffer to read it back through",
                    )
                    .into());
                }
                vec![Op::Readback { path: row.path.clone(), source }]
            }
            (Action::Native { call, names, values }, _) => {
                let resources = names
                    .iter()
                    .zip(touched)
                    .map(|(name, (memory, touch))| (name.clone(), Arc::clone(memory), touch.clone()))
                    .collect();
                vec![Op::Native(NativeCall {
                    name: call.value.clone(),
                    resources,
                    values: values.clone(),
                    indices: row.indices,
                })]
            }
            _ => unreachable!("passes with shaders are recorded in batches"),
        })
    }
}

impl Part<'_> {
    /// Its first mip, to read back.
    pub fn source(&self) -> Source {
        let ((texture, desc), mip) = (self.memory.texture(), self.mips.start);
        let size = wgpu::Extent3d {
            depth_or_array_layers: transfer::slices(&desc, mip, self.layers.clone()).len() as u32,
            ..desc.mip_size(mip)
        };
        Source::Texture(transfer::place(texture, mip, self.layers.start), size)
    }
}
