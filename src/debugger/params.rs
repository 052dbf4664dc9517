//! A widget for each param.

use crate::{Param, ParamKind, Runner, Value};

pub(super) fn show(ui: &mut egui::Ui, runner: &mut Runner) {
    // One that its caller sets follows the caller's own params, which have their widgets.
    let mut params: Vec<Param> =
        runner.params().iter().filter(|param| !param.driven || runner.is_set(&param.path)).cloned().collect();
    let owner = |param: &Param| param.path.rsplit_once('/').map_or(String::new(), |(owner, _)| owner.to_owned());
    params.sort_by_cached_key(owner);
    for group in params.chunk_by(|a, b| owner(a) == owner(b)) {
        let mut grid = |ui: &mut egui::Ui| {
            egui::Grid::new(&group[0].path)
                .num_columns(2)
                .show(ui, |ui| group.iter().for_each(|param| row(ui, runner, param)));
        };
        match owner(&group[0]) {
            owner if owner.is_empty() => grid(ui),
            owner => drop(ui.collapsing(owner, grid)),
        }
    }
}

fn row(ui: &mut egui::Ui, runner: &mut Runner, param: &Param) {
    let Some(value) = runner.param(&param.path) else { return };
    let name = egui::RichText::new(param.path.rsplit('/').next().unwrap_or_default());
    let is_set = runner.is_set(&param.path);
    let hint = if is_set { "Click to go back to the value in the files." } else { "" };
    let label =
        ui.add(egui::Label::new(if is_set { name.strong().underline() } else { name }).sense(egui::Sense::click()));
    if label.on_hover_text(format!("{}\n{}\n{hint}", param.path, param.doc).trim()).clicked() {
        runner.unset(&param.path);
    }
    let mut numbers = value.lanes().to_vec();
    ui.horizontal(|ui| widget(ui, param, &mut numbers));
    if numbers != value.lanes() {
        // The widgets keep to the param's type and range, so at worst a reload has just changed those.
        let _ = runner.set(&param.path, Value::new(numbers));
    }
    ui.end_row();
}

fn widget(ui: &mut egui::Ui, param: &Param, numbers: &mut [f64]) {
    let whole = param.kind == ParamKind::Int;
    match (&param.kind, param.range, numbers) {
        (ParamKind::Bool, _, [number]) => {
            let mut on = *number != 0.0;
            ui.checkbox(&mut on, "");
            *number = on.into();
        }
        (ParamKind::Choice(options), _, [number]) => {
            let mut index = (*number as usize).min(options.len() - 1);
            if egui::ComboBox::from_id_salt(&param.path)
                .show_index(ui, &mut index, options.len(), |index| options[index].as_str())
                .changed()
            {
                *number = index as f64;
            }
        }
        (ParamKind::Color, _, numbers) => {
            let mut color: [f32; 4] = std::array::from_fn(|lane| numbers[lane] as f32);
            if ui.color_edit_button_rgba_unmultiplied(&mut color).changed() {
                numbers.copy_from_slice(&color.map(f64::from));
            }
        }
        (_, Some((low, high)), [number]) => {
            let slider = egui::Slider::new(number, low..=high)
                .clamping(egui::SliderClamping::Edits)
                .logarithmic(low > 0.0 && high / low >= 100.0);
            ui.add(if whole { slider.integer() } else { slider });
        }
        (_, range, numbers) => {
            let (low, high) = range.unwrap_or((f64::MIN, f64::MAX));
            for number in numbers {
                let drag = egui::DragValue::new(number).range(low..=high).clamp_existing_to_range(false);
                ui.add(if whole {
                    drag.max_decimals(0).speed(0.25)
                } else {
                    drag.speed(range.map_or(0.01, |_| (high - low) / 200.0))
                });
            }
        }
    }
}
