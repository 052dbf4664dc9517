//! The numbers that a graph counts for itself.

use indexmap::IndexMap;

use crate::Runner;

/// A counter that has not come for so many of the debugger's frames is of a pass that no longer runs.
const PATIENCE: u32 = 30;

/// By name: its last value, and how long ago that came.
#[derive(Default)]
pub(super) struct Counters(IndexMap<String, (f64, u32)>);

impl Counters {
    pub fn follow(&mut self, runner: &mut Runner) {
        self.0.retain(|_, (_, age)| {
            *age += 1;
            *age <= PATIENCE
        });
        self.0.extend(runner.take_counters().into_iter().map(|(name, value)| (name, (value, 0))));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn show(&self, ui: &mut egui::Ui) {
        for (name, (value, _)) in &self.0 {
            let value = egui::RichText::new(egui::emath::format_with_decimals_in_range(*value, 0..=2)).monospace();
            egui::Sides::new().show(ui, |ui| ui.label(name.replace('_', " ")), |ui| ui.label(value));
        }
    }
}
