//! The pass tree, with a toggle and a GPU time on each line.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Align, Layout, RichText, Sense, vec2};

use super::times::Times;
use crate::schedule::desc::Bytes;
use crate::{PassInfo, Runner};

const INDENT: f32 = 14.0;

#[derive(Default)]
pub(super) struct PassTree {
    /// The groups that the user has folded or unfolded.
    unfolded: HashMap<Arc<str>, bool>,
}

impl PassTree {
    /// `times` is `None` if the device has no timestamps.
    pub fn show(&mut self, ui: &mut egui::Ui, runner: &mut Runner, times: Option<&Times>) {
        let Some(plan) = runner.plan() else {
            ui.weak(if runner.errors().is_empty() { "loading" } else { "no graph has loaded yet" });
            return;
        };
        let passes = plan.passes();
        let ms = PassInfo::sum_groups(&passes, |pass| times?.mean(&pass.path).filter(|_| pass.idle.is_none()));
        let total = passes
            .iter()
            .zip(&ms)
            .filter(|(pass, _)| pass.depth == 0)
            .filter_map(|(_, ms)| *ms)
            .fold(0.0, |total, ms| total + ms);
        let mut folded_at = usize::MAX;
        for (pass, ms) in passes.iter().zip(ms) {
            if pass.depth <= folded_at {
                let unfolded = self.line(ui, runner, pass, ms, total);
                folded_at = if unfolded { usize::MAX } else { pass.depth };
            }
        }
        let time = if times.is_some() {
            format!("{total:.2} ms on the GPU")
        } else {
            "no timestamps on this device".to_owned()
        };
        ui.weak(format!(
            "{time}, {}{}",
            Bytes(runner.stats().gpu_bytes),
            if runner.is_compiling() { ", compiling" } else { "" }
        ));
    }

    /// Returns whether what is under the line is shown.
    fn line(&mut self, ui: &mut egui::Ui, runner: &mut Runner, pass: &PassInfo, ms: Option<f64>, total: f64) -> bool {
        let mut unfolded = self.unfolded.get(&pass.path).copied().unwrap_or(false);
        let (rect, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), ui.spacing().interact_size.y), Sense::hover());
        if !ui.is_rect_visible(rect) {
            return unfolded;
        }
        if let Some(share) = ms.map(|ms| ms / total).filter(|share| share.is_finite()) {
            let bar = rect.with_min_x(rect.max.x - rect.width() * share as f32);
            ui.painter().rect_filled(bar, 2.0, ui.visuals().selection.bg_fill.gamma_multiply(0.45));
        }
        let ui = &mut ui.new_child(
            egui::UiBuilder::new().id_salt(&pass.path).max_rect(rect).layout(Layout::left_to_right(Align::Center)),
        );
        ui.add_space(INDENT * pass.depth as f32);
        let (_, arrow) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::click());
        if pass.is_group {
            egui::collapsing_header::paint_default_icon(ui, f32::from(unfolded), &arrow);
            if arrow.clicked() {
                unfolded = !unfolded;
                self.unfolded.insert(pass.path.clone(), unfolded);
            }
        }
        let name = RichText::new(pass.name());
        let name = if pass.idle.is_some() { name.weak() } else { name.color(ui.visuals().strong_text_color()) };
        let response = match pass.toggle {
            Some(mut on) => {
                let response = ui.checkbox(&mut on, name);
                if response.changed() {
                    // The path is the running graph's own, so at worst a reload has just taken it away.
                    let _ = runner.toggle(&pass.path, on);
                }
                response
            }
            None => ui.label(name),
        };
        response.on_hover_text(format!(
            "{} {}{}",
            pass.kind,
            pass.path,
            pass.idle.map(|why| format!("\n{why}")).unwrap_or_default()
        ));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| match (ms, pass.toggle) {
            (Some(ms), _) => ui.monospace(format!("{ms:.3} ms")),
            (None, Some(false)) => ui.weak("off"),
            (None, _) => ui.weak(if pass.idle.is_some() || pass.is_group { "idle" } else { "n/a" }),
        });
        unfolded
    }
}
