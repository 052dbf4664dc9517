//! Gives each version of each resource its memory, and lists the steps of the frame.
//!
//! A *storage* is one resource for one stretch of the frame; `next(x)` starts a new one. Transient storages take
//! slots in a pool, which those with separate stretches share. A persistent resource has homes of its own: its
//! state starts the frame in the first, and whichever holds it at the end is the first in the next frame.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::bind::Parts;
use super::cull::Liveness;
use super::desc::{Bytes, Desc};
use super::graph::{Life, Version};
use super::{Mode, Schedule};
use crate::source::Diagnostic;

const MAX_MEMORY: u64 = 8 << 30;

/// The end of a storage that outlasts the frame.
const FOR_EVER: usize = usize::MAX;

#[derive(Default)]
pub(crate) struct Allocation {
    pub steps: Vec<Step>,
    pub storages: Vec<Storage>,
    /// By touch: its storage.
    pub bound: Vec<usize>,
    /// By instance: the storage that holds it when the frame ends.
    pub last: Vec<Option<usize>>,
    /// By instance: how many homes it needs.
    pub homes: Vec<usize>,
    pub slots: Vec<Desc>,
}

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// Fills parts of a storage with the resource's `init`, for the pass that follows or for the host.
    Init {
        storage: usize,
        parts: Parts,
        pass: Option<usize>,
    },
    Duplicate {
        from: usize,
        to: usize,
        pass: usize,
    },
    /// `fresh` has a bit for each touch whose `Init` is done by the render pass as it starts.
    Run {
        pass: usize,
        fresh: u64,
    },
}

pub(crate) struct Storage {
    pub instance: usize,
    /// The first and the last pass that use it.
    pub span: (usize, usize),
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Slot(usize),
    Home { instance: usize, number: usize },
}

impl Step {
    pub fn pass(&self) -> Option<usize> {
        match *self {
            Self::Init { pass, .. } => pass,
            Self::Duplicate { pass, .. } | Self::Run { pass, .. } => Some(pass),
        }
    }
}

impl Allocation {
    pub fn bytes(&self, schedule: &Schedule) -> u64 {
        let homes = self
            .homes
            .iter()
            .zip(&schedule.bound.sizes)
            .map(|(homes, size)| *homes as u64 * size.map_or(0, |size| size.desc.bytes()));
        homes.chain(self.slots.iter().map(Desc::bytes)).sum()
    }
}

pub(super) fn allocate(schedule: &Schedule, liveness: &Liveness, mode: &Mode) -> Result<Allocation, Diagnostic> {
    let instances = schedule.instances.len();
    let out = Allocation {
        bound: vec![0; schedule.bound.touches.len()],
        last: vec![None; instances],
        homes: vec![0; instances],
        ..Allocation::default()
    };
    let mut versions =
        Versions { schedule, liveness, out, first: vec![0; instances], previous_until: vec![None; instances] };
    versions.follow(mode);
    let mut allocation = versions.out;
    place(schedule, &mut allocation, mode);
    let bytes = allocation.bytes(schedule);
    if bytes > MAX_MEMORY {
        let size = |instance: &usize| schedule.bound.sizes[*instance].map(|size| size.desc.bytes());
        let largest = schedule.resource((0..instances).max_by_key(size).unwrap_or_default());
        let message =
            format!("the graph needs {} of GPU memory, past the limit of {}", Bytes(bytes), Bytes(MAX_MEMORY));
        return Err(Diagnostic::new(message).and(&largest.span, "its largest resource"));
    }
    Ok(allocation)
}

/// Follows each resource down the frame.
struct Versions<'a> {
    schedule: &'a Schedule,
    liveness: &'a Liveness,
    out: Allocation,
    /// By instance: the storage that it starts the frame in, and the last pass that reads that as `previous`.
    first: Vec<usize>,
    previous_until: Vec<Option<usize>>,
}

impl Versions<'_> {
    fn follow(&mut self, mode: &Mode) {
        let (schedule, liveness) = (self.schedule, self.liveness);
        let running = || (0..schedule.passes.len()).filter(|pass| liveness.runs[*pass]);
        for pass in running() {
            for touch in schedule.touches(pass).iter().filter(|touch| touch.version == Version::Previous) {
                // A naive run takes its copy before anything can be written.
                self.previous_until[touch.instance] = Some(if mode.naive { FOR_EVER } else { pass });
            }
        }
        running().for_each(|pass| self.pass(pass));
        // What a resting pass wrote is a result of this frame as much as of the one in which it ran.
        let written = schedule.bound.touches.iter().filter(|touch| touch.writes).map(|touch| touch.instance);
        let state = written.filter(|instance| schedule.resource(*instance).life == Life::Persistent);
        for instance in schedule.bound.kept.iter().copied().chain(state) {
            let storage = self.current(instance, None);
            self.out.storages[storage].span.1 = FOR_EVER;
        }
        for (instance, last) in self.out.last.iter().enumerate() {
            if let Some(storage) = last.filter(|_| schedule.resource(instance).life != Life::Transient) {
                self.out.storages[storage].span.1 = FOR_EVER;
            }
        }
    }

    fn pass(&mut self, pass: usize) {
        let range = self.schedule.bound.passes[pass].touches.clone();
        let touches = self.schedule.touches(pass);
        let first_new = self.out.storages.len();
        // Writing in place would destroy what `previous` has yet to read, so that moves on to a new storage too.
        for (at, touch) in range.clone().zip(touches).filter(|(_, touch)| touch.version == Version::Current) {
            let storage = self.current(touch.instance, Some(pass));
            if touch.writes
                && storage == self.first[touch.instance]
                && self.previous_until[touch.instance] >= Some(pass)
            {
                self.branch(touch.instance, pass, self.liveness.inherits[at]);
            }
        }
        for (at, touch) in range.clone().zip(touches).filter(|(_, touch)| touch.version != Version::Next) {
            let current = self.current(touch.instance, Some(pass));
            self.out.bound[at] = if touch.version == Version::Previous { self.first[touch.instance] } else { current };
        }
        let first_next = self.out.storages.len().max(first_new);
        for (at, touch) in range.clone().zip(touches).filter(|(_, touch)| touch.version == Version::Next) {
            let started = self.out.last[touch.instance].filter(|storage| *storage >= first_next);
            self.out.bound[at] =
                started.unwrap_or_else(|| self.branch(touch.instance, pass, self.liveness.inherits[at]));
        }
        range.for_each(|at| self.out.storages[self.out.bound[at]].span.1 = pass);
        self.out.steps.push(Step::Run { pass, fresh: 0 });
    }

    fn start(&mut self, instance: usize, pass: usize) -> usize {
        self.out.last[instance] = Some(self.out.storages.len());
        self.out.storages.push(Storage { instance, span: (pass, pass), place: Place::Slot(0) });
        self.out.storages.len() - 1
    }

    fn current(&mut self, instance: usize, pass: Option<usize>) -> usize {
        if let Some(storage) = self.out.last[instance] {
            return storage;
        }
        let storage = self.start(instance, pass.unwrap_or(self.schedule.passes.len()));
        self.first[instance] = storage;
        let parts = self.liveness.at_start[instance];
        if parts != 0 && self.schedule.resource(instance).life == Life::Transient {
            self.out.steps.push(Step::Init { storage, parts, pass });
        }
        storage
    }

    /// Moves a resource to a new storage.
    fn branch(&mut self, instance: usize, pass: usize, copy: bool) -> usize {
        let from = self.current(instance, Some(pass));
        let to = self.start(instance, pass);
        if copy {
            self.out.storages[from].span.1 = pass;
            self.out.steps.push(Step::Duplicate { from, to, pass });
        }
        to
    }
}

/// Storages are in the order in which they start, so one sweep places them all.
fn place(schedule: &Schedule, allocation: &mut Allocation, mode: &Mode) {
    let Allocation { storages, slots, homes, .. } = allocation;
    let mut by_end: Vec<usize> = (0..storages.len()).collect();
    by_end.sort_by_key(|storage| storages[*storage].span.1);
    let mut ended = by_end.into_iter().peekable();
    let mut free = Free::default();
    for index in 0..storages.len() {
        while let Some(done) = ended.next_if(|done| storages[*done].span.1 < storages[index].span.0) {
            match storages[done].place {
                Place::Home { instance, number } => free.homes.entry(instance).or_default().push(number),
                Place::Slot(slot) if !mode.naive => free.give(slot, slots[slot]),
                Place::Slot(_) => {}
            }
        }
        let instance = storages[index].instance;
        let Some(size) = schedule.bound.sizes[instance] else { continue };
        storages[index].place = if schedule.resource(instance).life == Life::Transient {
            Place::Slot(free.take(size.desc, slots))
        } else {
            let number = free.homes.get_mut(&instance).and_then(Vec::pop).unwrap_or(homes[instance]);
            homes[instance] = homes[instance].max(number + 1);
            Place::Home { instance, number }
        };
    }
}

#[derive(Default)]
struct Free {
    homes: FxHashMap<usize, Vec<usize>>,
    textures: FxHashMap<Desc, Vec<usize>>,
    /// By size and slot. A buffer is bound with a length, so any slot that is large enough will do.
    buffers: BTreeMap<(u64, usize), wgpu::BufferUsages>,
}

impl Free {
    fn give(&mut self, slot: usize, desc: Desc) {
        match desc {
            Desc::Buffer { size, usage } => drop(self.buffers.insert((size, slot), usage)),
            _ => self.textures.entry(desc).or_default().push(slot),
        }
    }

    fn take(&mut self, desc: Desc, slots: &mut Vec<Desc>) -> usize {
        let found = match desc {
            Desc::Buffer { size, usage } => {
                let best = self
                    .buffers
                    .range((size, 0)..)
                    .next()
                    .or(self.buffers.last_key_value())
                    .map(|(key, usage)| (*key, *usage));
                best.map(|((room, slot), others)| {
                    self.buffers.remove(&(room, slot));
                    slots[slot] = Desc::Buffer { size: size.max(room), usage: usage | others };
                    slot
                })
            }
            _ => self.textures.get_mut(&desc).and_then(Vec::pop),
        };
        found.unwrap_or_else(|| {
            slots.push(desc);
            slots.len() - 1
        })
    }
}
