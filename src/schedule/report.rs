//! A plan as text for people and as a graph for Graphviz.

use std::fmt::{self, Write};

use super::desc::Bytes;
use super::graph::{Life, Version};
use super::{BatchKind, Mode, Place, Plan, Schedule, State, Step};

pub(crate) struct Report<'a> {
    pub schedule: &'a Schedule,
    pub plan: &'a Plan,
    pub mode: &'a Mode,
}

impl Report<'_> {
    /// Why a pass does not run, or `None` if it does or is a group that is on.
    pub fn why_not(&self, index: usize) -> Option<&'static str> {
        let pass = &self.schedule.passes[index];
        Some(match pass.state {
            State::SwitchedOff => "switched off",
            State::Disabled => "`enabled` is false",
            State::Empty => "it has nothing to work on",
            State::NotNow => "not in this frame",
            State::NotNeeded => "a running pass writes its target",
            State::On if pass.unit.is_some_and(|unit| self.mode.resting.get(unit) == Some(&true)) => {
                "its result is up to date"
            }
            State::On if self.plan.liveness.runs[index] || self.schedule.graph.nodes[pass.node].work().is_none() => {
                return None;
            }
            State::On => "dropped: nothing uses what it writes",
        })
    }

    fn name(&self, storage: usize) -> &str {
        &self.schedule.instances[self.plan.allocation.storages[storage].instance].path
    }

    fn uses(&self, pass: usize, writes: bool) -> Vec<String> {
        let mut names = Vec::new();
        for touch in self.schedule.touches(pass).iter().filter(|touch| if writes { touch.writes } else { touch.reads })
        {
            let path = &self.schedule.instances[touch.instance].path;
            let mut name = match touch.version {
                Version::Current => path.to_string(),
                Version::Previous => format!("previous({path})"),
                Version::Next => format!("next({path})"),
            };
            if let Some(super::desc::Desc::Texture(texture)) =
                self.schedule.bound.sizes[touch.instance].map(|size| size.desc)
            {
                let parts = [("mip", &touch.mips, texture.mips), ("layer", &touch.layers, texture.layers())];
                for (what, range, _) in parts.into_iter().filter(|(_, range, count)| (range.len() as u32) < *count) {
                    let _ = write!(name, ".{what}({})", range.start);
                }
            }
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    fn step(&self, step: &Step) -> String {
        match *step {
            Step::Init { storage, .. } => format!("clear {}: its init can be seen", self.name(storage)),
            Step::Duplicate { from, .. } => {
                format!("copy {}: its old and its new contents are both needed", self.name(from))
            }
            Step::Run { pass, fresh } => {
                let (row, mut text) = (&self.schedule.passes[pass], String::new());
                for (label, names) in [("reads", self.uses(pass, false)), ("writes", self.uses(pass, true))] {
                    if !names.is_empty() {
                        let _ = write!(text, "; {label} {}", names.join(", "));
                    }
                }
                let run = row.unit.map(|unit| format!(", {:?}", self.schedule.units[unit].run)).unwrap_or_default();
                let cleared = if fresh != 0 { "; clears as it starts" } else { "" };
                format!("{} ({}{run}){text}{cleared}", row.path, self.schedule.graph.nodes[row.node].kind_name())
            }
        }
    }

    fn steps(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Steps")?;
        for batch in &self.plan.batches {
            let steps = &self.plan.allocation.steps[batch.steps.clone()];
            if batch.kind == BatchKind::Alone {
                writeln!(f, "  {}", self.step(&steps[0]))?;
                continue;
            }
            let (kind, why) = if batch.kind == BatchKind::Compute {
                ("compute", "are neighbours")
            } else {
                ("render", "have the same targets")
            };
            let merged =
                if steps.len() > 1 { format!(", merged from {} that {why}", steps.len()) } else { String::new() };
            let apart = batch.apart.map(|reason| format!(", apart from the last because {reason}")).unwrap_or_default();
            writeln!(f, "  {kind} pass{merged}{apart}")?;
            steps.iter().try_for_each(|step| writeln!(f, "    {}", self.step(step)))?;
        }
        Ok(())
    }

    fn not_run(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let does_work = |index: &usize| self.schedule.graph.nodes[self.schedule.passes[*index].node].work().is_some();
        let rows =
            (0..self.schedule.passes.len()).filter(does_work).filter_map(|index| Some((index, self.why_not(index)?)));
        for (row, (index, reason)) in rows.enumerate() {
            writeln!(
                f,
                "{}  {}: {reason}",
                if row == 0 { "\nNot run\n" } else { "" },
                self.schedule.passes[index].path
            )?;
        }
        Ok(())
    }

    fn memory(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let allocation = &self.plan.allocation;
        let mut places = vec![Vec::new(); self.schedule.instances.len()];
        // By slot its latest tenant, and by instance the one that it takes over from.
        let (mut tenants, mut before) = (vec![None; allocation.slots.len()], vec![None; places.len()]);
        for storage in &allocation.storages {
            if !places[storage.instance].contains(&storage.place) {
                places[storage.instance].push(storage.place);
                if let Place::Slot(slot) = storage.place {
                    before[storage.instance] = before[storage.instance].or(tenants[slot].replace(storage.instance));
                }
            }
        }
        writeln!(f, "\nResources")?;
        let mut unshared = 0;
        for (index, (instance, places)) in self.schedule.instances.iter().zip(&places).enumerate() {
            let Some(size) = self.schedule.bound.sizes[index].filter(|_| !places.is_empty()) else {
                writeln!(f, "  {}: not allocated, since no running pass uses it", instance.path)?;
                continue;
            };
            unshared += size.desc.bytes() * places.len() as u64;
            let copies = if places.len() > 1 { format!(" x {}", places.len()) } else { String::new() };
            write!(f, "  {}: {}, {}{copies}", instance.path, size.desc, Bytes(size.desc.bytes()))?;
            match self.schedule.resource(index).life {
                Life::Transient if self.plan.liveness.at_start[index] == 0 => {
                    write!(f, "; not cleared, since it is overwritten before it is read")?
                }
                Life::Transient => {}
                life => write!(f, "; {}, so never shared", format!("{life:?}").to_lowercase())?,
            }
            match before[index] {
                Some(other) => {
                    writeln!(f, "; shares memory with {}, which is done by then", self.schedule.instances[other].path)?
                }
                None => writeln!(f)?,
            }
        }
        writeln!(f, "\nMemory: {} with sharing, {} without", Bytes(allocation.bytes(self.schedule)), Bytes(unshared))
    }

    pub fn dot(&self) -> String {
        let quoted =
            |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
        let mut dot = "digraph frame {\n  node [fontname=\"sans-serif\"];\n".to_owned();
        let mut used = vec![false; self.schedule.instances.len()];
        for (index, pass) in self
            .schedule
            .passes
            .iter()
            .enumerate()
            .filter(|(_, pass)| self.schedule.graph.nodes[pass.node].work().is_some())
        {
            let _ = match self.why_not(index) {
                None => writeln!(dot, "  p{index} [shape=box, label={}];", quoted(&pass.path)),
                Some(_) if pass.is_fallback => continue,
                Some(reason) => writeln!(
                    dot,
                    "  p{index} [shape=box, style=dashed, color=gray, label={}];",
                    quoted(&format!("{}\n{reason}", pass.path))
                ),
            };
            for touch in self.schedule.touches(index) {
                used[touch.instance] = true;
                let _ = match touch.instance {
                    resource if touch.writes => {
                        writeln!(dot, "  p{index} -> r{resource}{};", if touch.reads { " [dir=both]" } else { "" })
                    }
                    resource => writeln!(dot, "  r{resource} -> p{index};"),
                };
            }
        }
        for (index, instance) in self.schedule.instances.iter().enumerate().filter(|(index, _)| used[*index]) {
            let _ = writeln!(dot, "  r{index} [label={}];", quoted(&instance.path));
        }
        dot + "}\n"
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps(f)?;
        self.not_run(f)?;
        self.memory(f)
    }
}
