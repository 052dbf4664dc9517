//! Merges neighbouring steps into one wgpu pass, which costs the CPU about ten times less than a pass each.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::allocate::{Allocation, Place, Step};
use super::desc::Desc;
use super::graph::{Action, Role};
use super::{Mode, Schedule};

/// Steps that are recorded as one wgpu pass, or one step that needs none.
pub(crate) struct Batch {
    pub kind: BatchKind,
    pub steps: Range<usize>,
    /// Why it did not join the batch above it, where it might have.
    pub apart: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BatchKind {
    Compute,
    Render,
    Alone,
}

pub(super) fn group(schedule: &Schedule, allocation: &mut Allocation, mode: &Mode) -> Vec<Batch> {
    let mut steps = std::mem::take(&mut allocation.steps);
    if !mode.naive {
        fold_clears(schedule, allocation, &mut steps);
    }
    let out = Vec::with_capacity(steps.len());
    let mut grouper = Grouper {
        schedule,
        allocation,
        mode,
        steps: out,
        batches: Vec::new(),
        open: Vec::new(),
        busy: FxHashSet::default(),
        apart: None,
    };
    steps.into_iter().for_each(|step| grouper.add(step));
    grouper.close();
    let Grouper { steps, batches, .. } = grouper;
    allocation.steps = steps;
    batches
}

/// A render pass clears a target as it starts at no cost, if that target is all that there is to clear.
fn fold_clears(schedule: &Schedule, allocation: &Allocation, steps: &mut Vec<Step>) {
    let mut folded = 0;
    steps.retain_mut(|step| match step {
        Step::Init { storage, parts, pass: Some(pass) } => {
            let at = schedule.bound.passes[*pass].touches.clone();
            let mut accesses = schedule.work(*pass).accesses.iter().zip(schedule.touches(*pass)).zip(at);
            let target = accesses.position(|((access, touch), at)| {
                let single = matches!(schedule.bound.sizes[touch.instance].map(|size| size.desc), Some(Desc::Texture(texture)) if !texture.is_volume() && texture.mips * texture.layers() <= u128::BITS);
                matches!(access.role, Role::Target | Role::Depth) && access.writes && allocation.bound[at] == *storage && touch.parts == *parts && single
            });
            target.filter(|index| *index < 64).inspect(|index| folded |= 1 << index).is_none()
        }
        Step::Run { fresh, .. } => {
            *fresh = std::mem::take(&mut folded);
            true
        }
        _ => true,
    });
}

struct Grouper<'a> {
    schedule: &'a Schedule,
    allocation: &'a Allocation,
    mode: &'a Mode,
    steps: Vec<Step>,
    batches: Vec<Batch>,
    /// The batch that more may join, with the memory that it uses and why it stands apart.
    open: Vec<Step>,
    busy: FxHashSet<Place>,
    apart: Option<&'static str>,
}

impl Grouper<'_> {
    fn kind(&self, step: &Step) -> BatchKind {
        match step {
            Step::Run { pass, .. } => match self.schedule.work(*pass).action {
                Action::Compute => BatchKind::Compute,
                Action::Fullscreen | Action::Draw => BatchKind::Render,
                _ => BatchKind::Alone,
            },
            _ => BatchKind::Alone,
        }
    }

    fn storages<'s>(&'s self, step: &'s Step) -> impl Iterator<Item = usize> + 's {
        let (own, touched) = match *step {
            Step::Init { storage, .. } => ([Some(storage), None], 0..0),
            Step::Duplicate { from, to, .. } => ([Some(from), Some(to)], 0..0),
            Step::Run { pass, .. } => ([None, None], self.schedule.bound.passes[pass].touches.clone()),
        };
        own.into_iter().flatten().chain(self.allocation.bound[touched].iter().copied())
    }

    fn add(&mut self, step: Step) {
        let kind = self.kind(&step);
        let keep_order = self.mode.naive || self.mode.timed;
        if kind == BatchKind::Alone {
            // A clear or a copy of memory that the open batch does not use goes above it, and leaves it open.
            let in_the_way =
                self.storages(&step).any(|storage| self.busy.contains(&self.allocation.storages[storage].place));
            if keep_order || in_the_way || matches!(step, Step::Run { .. }) {
                let interrupts = !self.open.is_empty() && !keep_order && !matches!(step, Step::Run { .. });
                self.close();
                self.apart = interrupts.then_some("a clear or copy must come between");
            }
            self.batches.push(Batch { kind, steps: self.steps.len()..self.steps.len() + 1, apart: None });
            return self.steps.push(step);
        }
        if let Some(last) = self.open.last() {
            let apart = match kind {
                _ if self.kind(last) != kind => Some(None),
                _ if keep_order => Some(self.mode.timed.then_some("it is timed")),
                BatchKind::Render => self.why_not_drawn_together(last, &step).map(Some),
                _ => None,
            };
            if let Some(reason) = apart {
                self.close();
                self.apart = reason;
            }
        }
        let mut busy = std::mem::take(&mut self.busy);
        busy.extend(self.storages(&step).map(|storage| self.allocation.storages[storage].place));
        self.busy = busy;
        self.open.push(step);
    }

    fn why_not_drawn_together(&self, a: &Step, b: &Step) -> Option<&'static str> {
        let passes = [a, b].map(|step| step.pass().unwrap_or_default());
        let attachments = |pass: usize| {
            let at = self.schedule.bound.passes[pass].touches.clone();
            let all = self.schedule.work(pass).accesses.iter().zip(self.schedule.touches(pass)).zip(at);
            all.filter(|((access, _), _)| access.role.is_attachment()).map(|((access, touch), at)| {
                (access.role, access.writes, self.allocation.bound[at], touch.mips.start, touch.layers.start)
            })
        };
        // A render pass has no barriers inside it, and wgpu forbids a writable binding beside any other use there.
        let stores = |pass: &usize| {
            self.schedule.work(*pass).accesses.iter().any(|access| access.exclusive && !access.role.is_attachment())
        };
        if !attachments(passes[0]).eq(attachments(passes[1])) {
            Some("it has other targets")
        } else {
            passes.iter().any(stores).then_some("one of them has writable storage")
        }
    }

    fn close(&mut self) {
        if let Some(first) = self.open.first() {
            let steps = self.steps.len()..self.steps.len() + self.open.len();
            self.batches.push(Batch { kind: self.kind(first), steps, apart: self.apart.take() });
            self.steps.append(&mut self.open);
            self.busy = FxHashSet::default();
        }
    }
}
