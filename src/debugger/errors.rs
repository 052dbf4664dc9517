//! Errors as the terminal shows them, with their source lines.

use egui::{Color32, RichText};

use crate::Diagnostics;

const BACKGROUND: Color32 = Color32::from_rgb(56, 16, 20);
const HEADLINE: Color32 = Color32::from_rgb(255, 150, 140);

pub(super) fn show(ui: &mut egui::Ui, errors: &Diagnostics) {
    if errors.is_empty() {
        return;
    }
    let (frame, height) = (egui::Frame::new().fill(BACKGROUND).inner_margin(8), ui.available_height() * 0.45);
    egui::Panel::bottom("frameloom errors").frame(frame).resizable(false).show(ui, |ui| {
        egui::ScrollArea::both().auto_shrink([false, true]).max_height(height).min_scrolled_height(height).show(
            ui,
            |ui| {
                for error in errors.iter() {
                    let text = error.to_string();
                    let (headline, source) = text.split_once('\n').unwrap_or((&text, ""));
                    ui.label(RichText::new(headline).monospace().color(HEADLINE));
                    ui.add(egui::Label::new(RichText::new(source).monospace().color(Color32::from_gray(225))).extend());
                }
            },
        );
    });
}
