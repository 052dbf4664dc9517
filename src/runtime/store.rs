//! The resources that outlast a frame, kept by path so that they outlast reloads too.
//!
//! A clone shares the memory, and bringing a clone up to date touches none of it: it only lists the ops that would.
//! That is what lets a reload be tried and thrown away.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::memory::{Memory, fresh_id};
use super::migrate::{self, Migration};
use super::ops::{Op, texel_place};
use super::pipelines::Pipelines;
use super::transfer::{self, Filling};
use crate::lang::expr::{Env, Varies};
use crate::schedule::desc::{Desc, TextureDesc};
use crate::schedule::graph::{Cause, Init, Life, Resource, without_indices};
use crate::schedule::{Graph, Instance, Size};
use crate::shader::Shape;
use crate::source::{Diagnostics, fingerprint};

#[derive(Clone, Default)]
pub(super) struct Store(pub FxHashMap<Arc<str>, Stored>);

#[derive(Clone)]
pub(super) struct Stored {
    /// The first holds the state.
    pub homes: Vec<Arc<Memory>>,
    /// New each time that it starts from `init`.
    pub generation: u64,
    /// New each time that its contents may change.
    pub version: u64,
    /// For an `Input`: which of the host's writes it holds, and how many bytes those were.
    pub fed: (u64, usize),
    life: Life,
    shape: Option<Arc<Shape>>,
    /// Each cause of a reset: the hash of its name, and of its value.
    causes: Vec<(u64, u64)>,
    seeded_by: Vec<u64>,
    /// The hash of the numbers of its `init`.
    init: u64,
}

/// Brings stored resources in line with a graph.
pub(super) struct Upkeep<'a> {
    pub pipelines: &'a Arc<Pipelines>,
    pub queue: &'a wgpu::Queue,
    pub graph: &'a Graph,
    pub env: &'a Env,
    pub camera: u64,
    pub chores: Chores,
}

#[derive(Default)]
pub(super) struct Chores {
    /// To be submitted before the next frame.
    pub ops: Vec<Op>,
    /// What lost its contents, and why.
    pub resets: Vec<(String, String)>,
}

impl Store {
    /// Drops what `graph` no longer keeps, and gives the resets that this amounts to.
    pub fn prune(&mut self, graph: &Graph) -> Vec<(String, String)> {
        let life = |path: &str| {
            graph.resource_paths.get(&without_indices(path)).map(|resource| graph.resources[*resource].life)
        };
        let dropped = self.0.extract_if(|path, stored| life(path) != Some(stored.life));
        let state = dropped.filter(|(_, stored)| stored.life == Life::Persistent);
        state.map(|(path, _)| (path.to_string(), "the graph no longer has it as persistent".to_owned())).collect()
    }

    pub fn persistent(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, stored)| stored.life == Life::Persistent).map(|(path, _)| &**path)
    }

    pub fn bytes(&self) -> u64 {
        self.0.values().flat_map(|stored| &stored.homes).map(|memory| memory.desc.bytes()).sum()
    }
}

impl Upkeep<'_> {
    pub fn tend(&mut self, store: &mut Store, instance: &Instance, size: Size) -> Result<(), Diagnostics> {
        let resource = &self.graph.resources[instance.resource];
        let causes: Vec<_> =
            resource.reset_on.iter().map(|cause| (fingerprint(name(cause)), self.value(cause, instance))).collect();
        let shape = resource.buffer().map(|buffer| &buffer.shape);
        let init = self.init(resource, instance);
        let Some(stored) = store.0.get_mut(&instance.path) else {
            let (homes, generation) = (vec![self.create(instance, size)], fresh_id());
            let (life, shape, seeded_by) = (resource.life, shape.cloned(), resource.seeded_by.clone());
            store.0.insert(
                instance.path.clone(),
                Stored { homes, generation, version: generation, fed: (0, 0), life, shape, causes, seeded_by, init },
            );
            return Ok(());
        };
        let reshaped = stored.homes[0].desc != size.desc || stored.shape.as_ref() != shape;
        // With no state to lose, an edit to `init` shows at once. What the host wrote is uploaded again.
        let stateless = resource.life == Life::Input || stored.version == stored.generation;
        if std::mem::replace(&mut stored.init, init) != init && stateless && !reshaped {
            self.fill(instance, size, &stored.homes[0]);
            stored.restart();
        }
        if !reshaped && stored.causes == causes && stored.seeded_by == resource.seeded_by {
            return Ok(());
        }
        let mut reason = stored.reason_to_reset(resource, size.desc, &causes, reshaped);
        if reshaped || (reason.is_some() && resource.life == Life::Constant) {
            let old = std::mem::replace(&mut stored.homes, vec![self.create(instance, size)]).swap_remove(0);
            if reason.is_none() {
                reason = self.carry_over(
                    &instance.path,
                    (&old, stored.shape.as_deref()),
                    (&stored.homes[0], shape.map(|shape| &**shape)),
                )?;
            }
            stored.version = fresh_id();
        } else if reason.is_some() {
            self.fill(instance, size, &stored.homes[0]);
        }
        if let Some(reason) = reason {
            stored.restart();
            let has_lost = resource.life == Life::Persistent && !stateless;
            self.chores.resets.extend(has_lost.then(|| (instance.path.to_string(), reason)));
        }
        (stored.shape, stored.causes, stored.seeded_by) = (shape.cloned(), causes, resource.seeded_by.clone());
        Ok(())
    }

    fn init(&self, resource: &Resource, instance: &Instance) -> u64 {
        let Init::Numbers(numbers) = &resource.init else { return 0 };
        let steady = numbers.iter().filter(|number| number.varies != Varies::EachFrame);
        steady.fold(0, |hash, number| fingerprint((hash, number.eval(self.env, &instance.indices).bits())))
    }

    fn value(&self, cause: &Cause, instance: &Instance) -> u64 {
        match cause {
            Cause::Param(_, value) => fingerprint(value.eval(self.env, &instance.indices).bits()),
            Cause::File(_, hash) => *hash,
            Cause::Camera => self.camera,
            Cause::Reload => self.graph.contents,
        }
    }

    fn create(&mut self, instance: &Instance, size: Size) -> Arc<Memory> {
        let resource = &self.graph.resources[instance.resource];
        let memory = Memory::new(&self.pipelines.device, size.desc, &instance.path);
        let is_volume = matches!(size.desc, Desc::Texture(texture) if texture.is_volume());
        match &resource.init {
            Init::Picture(picture) => {
                (0..).zip(&picture.mips).for_each(|(mip, texels)| write_texture(self.queue, &memory, mip, texels))
            }
            // New memory is zero; but wgpu takes a draw to one slice of a volume to have initialised all of them.
            Init::Numbers(_) if Filling::init_of(resource, instance.indices).is_zero() && !is_volume => {}
            _ => self.fill(instance, size, &memory),
        }
        memory
    }

    pub fn fill(&mut self, instance: &Instance, size: Size, memory: &Memory) {
        let (device, resource) = (&self.pipelines.device, &self.graph.resources[instance.resource]);
        let filling = Filling::init_of(resource, instance.indices);
        self.chores.ops.extend(match size.desc {
            Desc::Buffer { .. } => transfer::fill_buffer(device, resource, size, memory, &filling, true),
            Desc::Texture(_) => transfer::fill_texture(device, memory, &filling, |_, _| true),
            Desc::Sampler(_) => Vec::new(),
        });
    }

    /// Keeps what can be kept in new memory. If that is nothing, says why.
    fn carry_over(
        &mut self,
        path: &str,
        (old, old_shape): (&Memory, Option<&Shape>),
        (new, shape): (&Memory, Option<&Shape>),
    ) -> Result<Option<String>, Diagnostics> {
        let Some((old_shape, shape)) = old_shape.zip(shape).filter(|(old, new)| old != new) else {
            let smaller = if old.desc.bytes() < new.desc.bytes() { old.desc } else { new.desc };
            self.chores.ops.extend(transfer::duplicate(smaller, old, new));
            return Ok(None);
        };
        let Migration { pipeline: Some(key), lost } = Migration::new(old_shape, shape) else {
            return Ok(Some("its new type has nothing in common with the old".to_owned()));
        };
        self.chores.ops.extend(migrate::op(
            &self.pipelines.device,
            self.pipelines.get(&key)?,
            old.buffer(),
            new.buffer(),
        ));
        self.chores.resets.extend(
            lost.into_iter().map(|member| (format!("{path}.{member}"), "the member is new, or its type is".to_owned())),
        );
        Ok(None)
    }
}

fn name(cause: &Cause) -> &str {
    match cause {
        Cause::Param(name, _) | Cause::File(name, _) => name,
        Cause::Camera => "camera",
        Cause::Reload => "reload",
    }
}

impl Stored {
    fn restart(&mut self) {
        let generation = fresh_id();
        (self.generation, self.version, self.fed) = (generation, generation, (0, 0));
    }

    fn reason_to_reset(
        &self,
        resource: &Resource,
        desc: Desc,
        causes: &[(u64, u64)],
        reshaped: bool,
    ) -> Option<String> {
        let from_file = !matches!(resource.init, Init::Numbers(_));
        // A cause that was only now added has not changed, unless it is the file that gives the contents.
        let changed = |(name, value): &(u64, u64)| {
            self.causes.iter().find(|before| before.0 == *name).map_or(from_file, |before| before.1 != *value)
        };
        if let Some(index) = causes.iter().position(changed) {
            return Some(match &resource.reset_on[index] {
                Cause::Camera => "the camera moved".to_owned(),
                Cause::Reload => "the graph was reloaded".to_owned(),
                cause => format!("`{}` changed", name(cause)),
            });
        }
        if resource.seeded_by.iter().any(|code| !self.seeded_by.contains(code)) {
            return Some("the code of a `Once` pass that writes it changed".to_owned());
        }
        let keeps = match (self.homes[0].desc, desc) {
            _ if resource.life != Life::Persistent => !reshaped,
            (Desc::Buffer { .. }, Desc::Buffer { .. }) => {
                !(from_file && self.shape.as_ref() != resource.buffer().map(|buffer| &buffer.shape))
            }
            (Desc::Texture(old), Desc::Texture(new)) => TextureDesc { usage: new.usage, ..old } == new,
            _ => false,
        };
        (!keeps).then(|| format!("it was {} and is now {desc}", self.homes[0].desc))
    }
}

/// Uploads all layers of a mip.
pub(super) fn write_texture(queue: &wgpu::Queue, memory: &Memory, mip: u32, texels: &[u8]) {
    let (texture, desc) = memory.texture();
    let size = desc.mip_size(mip);
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(size.width * desc.texel_bytes()),
        rows_per_image: Some(size.height),
    };
    queue.write_texture(texel_place(&transfer::place(texture, mip, 0)), texels, layout, size);
}
