//! egui panels for a running graph. They need no window of their own, so they fit in any egui app.

mod counters;
mod errors;
mod params;
mod passes;
mod times;

use std::collections::VecDeque;

use crate::Runner;

const LOG_LINES: usize = 32;

/// The pass tree with toggles and GPU times, the graph's counters, a widget for each param, and the errors of the last save.
pub struct Debugger {
    /// While it is closed it times nothing and draws nothing but errors.
    pub open: bool,
    passes: passes::PassTree,
    times: times::Times,
    counters: counters::Counters,
    log: VecDeque<String>,
}

impl Default for Debugger {
    fn default() -> Self {
        Self {
            open: true,
            passes: Default::default(),
            times: Default::default(),
            counters: Default::default(),
            log: VecDeque::new(),
        }
    }
}

impl Debugger {
    /// Draws a panel on the left of `ui`, and errors along its bottom. `extra` adds the host's own widgets to the panel.
    pub fn show(&mut self, ui: &mut egui::Ui, runner: &mut Runner, extra: impl FnOnce(&mut egui::Ui, &mut Runner)) {
        errors::show(ui, &runner.errors());
        let timed = runner.set_timing(self.open);
        self.times.add(runner.take_timings());
        if !self.open {
            return;
        }
        self.counters.follow(runner);
        egui::Panel::left("frameloom debugger").default_size(290.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                section(ui, "Passes", |ui| self.passes.show(ui, runner, timed.then_some(&self.times)));
                if !self.counters.is_empty() {
                    section(ui, "Counters", |ui| self.counters.show(ui));
                }
                if !runner.params().is_empty() {
                    section(ui, "Params", |ui| params::show(ui, runner));
                }
                extra(ui, runner);
                if !self.log.is_empty() {
                    section(ui, "Log", |ui| self.log.iter().for_each(|line| drop(ui.small(line))));
                }
            });
        });
    }

    /// Puts a line in the log, such as an [`Event`](crate::Event) of the runner, unless it is there already.
    /// Returns whether it did.
    pub fn note(&mut self, line: impl std::fmt::Display) -> bool {
        let line = line.to_string();
        let is_new = !self.log.contains(&line);
        if is_new {
            self.log.push_front(line);
            self.log.truncate(LOG_LINES);
        }
        is_new
    }

    /// Empties the log.
    pub fn clear_log(&mut self) {
        self.log.clear();
    }

    /// A part of the panel that folds, in the style of the debugger's own.
    pub fn section(ui: &mut egui::Ui, title: &str, body: impl FnOnce(&mut egui::Ui)) {
        section(ui, title, body);
    }
}

fn section(ui: &mut egui::Ui, title: &str, body: impl FnOnce(&mut egui::Ui)) {
    egui::CollapsingHeader::new(egui::RichText::new(title).strong()).default_open(true).show_unindented(ui, body);
    ui.separator();
}
