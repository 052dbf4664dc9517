//! The world as a file: saving, exporting, opening another, and asking before edits would be lost.

use std::path::{Path, PathBuf};

use super::backup::Backup;
use crate::app::args::{Heightmap, has_extension};
use crate::app::opening::{Opened, scene_to_place};
use crate::app::render::free_path;
use crate::schedule::desc::Bytes;
use crate::voxel::{Region, Scene, World};
use crate::{Diagnostic, Job};

/// What the user wants that would end the world.
pub(super) enum Leave {
    Close,
    Open(Box<Opened>, PathBuf),
}

/// What a dropped file has become.
enum Dropped {
    Opened(Box<Opened>),
    ToPlace(Scene),
}

pub(super) struct Document {
    /// Where a save goes, as typed.
    name: String,
    /// The file that the world came from or was last saved to, which a save replaces without asking.
    own: Option<PathBuf>,
    backup: Backup,
    export: Option<Region>,
    opening: Option<(PathBuf, Job<Result<Dropped, Diagnostic>>)>,
    /// A dropped scene is to be set down in the world, and not to replace it.
    places: bool,
    /// One that has been read for that.
    pub to_place: Option<Scene>,
    leaving: Option<Leave>,
    /// What became of the last thing tried, and whether it failed.
    outcome: Option<(String, bool)>,
}

impl Document {
    pub fn new(scene: Option<&Path>) -> Self {
        let own = scene.filter(|scene| has_extension(scene, "loom")).map(Path::to_owned);
        let name =
            own.clone().unwrap_or_else(|| free_path(&scene.unwrap_or(Path::new("world")).with_extension("loom")));
        Self {
            name: name.to_string_lossy().into(),
            own,
            backup: Backup::default(),
            export: None,
            opening: None,
            places: false,
            to_place: None,
            leaving: None,
            outcome: None,
        }
    }

    /// Reads a file beside the frames. The world is asked about only once the file is known to be good.
    pub fn open(&mut self, path: PathBuf, fov: f64, size: [u32; 2]) {
        self.outcome = Some((format!("opening {}", path.display()), false));
        let (places, name) = (self.places, path.clone());
        let read = async move || match places {
            true => scene_to_place(&path).map(Dropped::ToPlace),
            false => Ok(Dropped::Opened(Opened::framed(Heightmap::default().open(&path)?, fov, size).into())),
        };
        self.opening = Some((name, Job::spawn(read)));
    }

    pub fn close(&mut self) {
        self.leaving = Some(Leave::Close);
    }

    /// Shows an error until the next thing is tried.
    pub fn fail(&mut self, error: &Diagnostic) {
        if self.outcome.as_ref().is_none_or(|(text, _)| *text != error.message()) {
            crate::app::report::errors(&error.clone().into());
            self.outcome = Some((error.message(), true));
        }
    }

    fn finish(&mut self, result: Result<String, Diagnostic>) -> bool {
        result.map(|text| self.outcome = Some((text, false))).map_err(|error| self.fail(&error)).is_ok()
    }

    fn would_replace_another(&self) -> bool {
        Path::new(&self.name).exists() && self.own.as_deref() != Some(Path::new(&self.name))
    }

    fn save(&mut self, world: &mut World) -> bool {
        let saved = self.finish(world.save(&self.name).map(|()| format!("saved {}", self.name)));
        self.own = if saved { Some(self.name.clone().into()) } else { self.own.take() };
        saved
    }

    /// The name and the button. Returns whether the world was saved.
    fn save_row(&mut self, ui: &mut egui::Ui, world: &mut World) -> bool {
        let row = |ui: &mut egui::Ui| {
            ui.add(egui::TextEdit::singleline(&mut self.name).desired_width(180.0));
            ui.button(if self.would_replace_another() { "replace" } else { "save" }).on_hover_text("Ctrl+S").clicked()
        };
        ui.horizontal(row).inner && self.save(world)
    }

    pub fn panel(&mut self, ui: &mut egui::Ui, world: &mut World) {
        self.save_row(ui, world);
        ui.collapsing("export", |ui| {
            let mut region = self.export.unwrap_or(world.bounds());
            for (name, corner) in [("from", &mut region.min), ("up to", &mut region.max)] {
                ui.horizontal(|ui| {
                    corner.as_mut().iter_mut().for_each(|side| drop(ui.add(egui::DragValue::new(side))));
                    ui.label(name);
                });
            }
            self.export = Some(region).filter(|region| *region != world.bounds());
            if ui.button(if world.is_endless() { "export the edits as .vox" } else { "export .vox" }).clicked() {
                let path = free_path(&Path::new(&self.name).with_extension("vox"));
                self.finish(world.export_vox(region, &path).map(|()| format!("exported {}", path.display())));
            }
        });
        let (usage, edits) = (world.usage(), if world.is_unsaved() { ", edits not saved" } else { "" });
        let (geometry, materials) = (Bytes(usage.geometry_bytes.into()), Bytes(usage.material_bytes.into()));
        ui.weak(format!(
            "{geometry} of geometry, {materials} of materials{edits}\nDrop a scene or a graph here to open it"
        ));
        ui.checkbox(&mut self.places, "place dropped scenes in this world");
    }

    /// Draws what must be seen even with the panel hidden. Returns what the user has decided to do, once it loses nothing.
    pub fn overlay(&mut self, context: &egui::Context, world: Option<&mut World>) -> Option<Leave> {
        if let Some(opened) = self.opening.as_mut().and_then(|(_, job)| job.poll()) {
            let (path, _) = self.opening.take()?;
            match opened.unwrap_or_else(|panic| Err(Diagnostic::in_file(&path, panic))) {
                Ok(Dropped::Opened(opened)) => (self.leaving, self.outcome) = (Some(Leave::Open(opened, path)), None),
                Ok(Dropped::ToPlace(scene)) => {
                    (self.to_place, self.outcome) =
                        (Some(scene), Some(("click where it is to stand".to_owned(), false)));
                }
                Err(error) => self.fail(&error),
            }
        }
        let progress =
            world.as_ref().map(|world| world.progress()).filter(|progress| 0.0 < *progress && *progress < 1.0);
        egui::Area::new(egui::Id::unique("outcome"))
            .anchor(egui::Align2::CENTER_TOP, [0.0, 8.0])
            .show(context, |ui| self.notices(ui, progress));
        let Some(world) = world else { return self.leaving.take() };
        if let Err(error) = self.backup.follow(world, self.name.as_ref()) {
            self.fail(&error);
        }
        if context.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::S)) {
            match self.would_replace_another() {
                true => self.fail(&Diagnostic::in_file(
                    &self.name,
                    format!("`{}` is another file; choose a new name, or press replace", self.name),
                )),
                false => _ = self.save(world),
            }
        }
        let lose_nothing = self.leaving.is_some() && (!world.is_unsaved() || self.ask(context, world));
        self.leaving.take_if(|_| lose_nothing)
    }

    fn notices(&mut self, ui: &mut egui::Ui, progress: Option<f64>) {
        ui.set_width(300.0);
        if let Some(progress) = progress {
            ui.add(egui::ProgressBar::new(progress as f32).desired_width(200.0).text("loading"));
        }
        let dismissed = self.outcome.as_ref().is_some_and(|(text, failed)| {
            let color = if *failed { ui.visuals().error_fg_color } else { ui.visuals().strong_text_color() };
            ui.add(egui::Button::new(egui::RichText::new(text).color(color)).wrap()).clicked()
        });
        self.outcome.take_if(|_| dismissed);
    }

    /// Returns whether the edits may go.
    fn ask(&mut self, context: &egui::Context, world: &mut World) -> bool {
        let modal = egui::Modal::new(egui::Id::unique("unsaved")).show(context, |ui| {
            ui.heading("The world has edits that are not saved");
            let saved = self.save_row(ui, world);
            let (discard, stay) =
                ui.horizontal(|ui| (ui.button("discard them").clicked(), ui.button("go back").clicked())).inner;
            (saved || discard, stay)
        });
        self.leaving.take_if(|_| modal.inner.1 || modal.should_close());
        modal.inner.0
    }

    /// Keeps the edits of `unasked` on disk. Without it, the user has saved or discarded them.
    pub fn end(&mut self, unasked: Option<&mut World>) {
        match unasked {
            Some(world) => self.backup.keep(world, self.name.as_ref()),
            None => self.backup.remove(),
        }
    }
}
