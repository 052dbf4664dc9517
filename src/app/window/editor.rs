//! The brush: places, erases and paints where the pointer's ray meets the world.

use glam::{DVec3, IVec3};

use crate::voxel::{Action, Edit, Hit, Material, Region, Scene, Shape, World};
use crate::{Camera, Diagnostic};

/// How far the pointer must move in a stroke, in points, before the next dab.
const DAB_SPACING: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Orbit,
    Brush(Action),
    /// Takes the brush's material from the world.
    Sample,
    /// Sets `stamp` down, once.
    Stamp,
}

const TOOLS: [(Tool, &str, egui::Key); 5] = [
    (Tool::Orbit, "orbit", egui::Key::Num1),
    (Tool::Brush(Action::Place), "place", egui::Key::Num2),
    (Tool::Brush(Action::Erase), "erase", egui::Key::Num3),
    (Tool::Brush(Action::Paint), "paint", egui::Key::Num4),
    (Tool::Sample, "sample", egui::Key::Num5),
];

/// A ray's start and direction.
type Ray = (DVec3, DVec3);

pub(super) struct Editor {
    tool: Tool,
    round: bool,
    /// 0 is one voxel.
    radius: i32,
    material: Material,
    stamp: Option<Scene>,
    /// The rays that have been asked about, and whether each is to get a dab.
    asked: Vec<(u32, Ray, bool)>,
    /// The last answer. The ray under the pointer is traced in every frame, so a click seldom has to wait for one.
    under_pointer: Option<(Ray, Option<Hit>)>,
    last_dab: egui::Pos2,
    /// The length of the journal when the stroke began.
    stroke: Option<usize>,
}

impl Default for Editor {
    fn default() -> Self {
        let (asked, material) = (Vec::new(), Material::hex(0xd04a38));
        Self {
            tool: Tool::Orbit,
            round: true,
            radius: 3,
            material,
            stamp: None,
            asked,
            under_pointer: None,
            last_dab: egui::Pos2::ZERO,
            stroke: None,
        }
    }
}

impl Editor {
    /// Whether the left button is the camera's.
    pub fn orbits(&self) -> bool {
        self.tool == Tool::Orbit
    }

    /// The next click places this scene.
    pub fn hold(&mut self, scene: Scene) {
        (self.tool, self.stamp) = (Tool::Stamp, Some(scene));
    }

    /// Forgets what it knew of the last world.
    pub fn change_world(&mut self) {
        (self.asked, self.under_pointer, self.stroke) = (Vec::new(), None, None);
    }

    pub fn panel(&mut self, ui: &mut egui::Ui, world: &mut World) {
        ui.horizontal_wrapped(|ui| {
            for (tool, name, key) in TOOLS {
                ui.selectable_value(&mut self.tool, tool, name).on_hover_text(key.symbol_or_name());
            }
        });
        ui.horizontal(|ui| {
            ui.add(egui::Slider::new(&mut self.radius, 0..=256).logarithmic(true).text("radius"));
            ui.checkbox(&mut self.round, "round");
        });
        ui.horizontal(|ui| {
            ui.color_edit_button_rgb(&mut self.material.color);
            let (undo, redo) = world.history();
            if ui.add_enabled(undo > 0, egui::Button::new("undo")).on_hover_text("Ctrl+Z").clicked() {
                self.step(world, World::undo);
            }
            if ui.add_enabled(redo > 0, egui::Button::new("redo")).on_hover_text("Ctrl+Shift+Z or Ctrl+Y").clicked() {
                self.step(world, World::redo);
            }
        });
        ui.collapsing("material", |ui| {
            let Material { emission, opacity, roughness, metalness, ior, .. } = &mut self.material;
            let sliders = [
                ("emission", emission, 0.0..=20.0),
                ("opacity", opacity, 0.0..=1.0),
                ("roughness", roughness, 0.0..=1.0),
            ];
            for (name, number, range) in
                sliders.into_iter().chain([("metalness", metalness, 0.0..=1.0), ("refraction", ior, 1.0..=2.5)])
            {
                ui.add(egui::Slider::new(number, range).clamping(egui::SliderClamping::Edits).text(name));
            }
        });
    }

    fn step(&mut self, world: &mut World, step: fn(&mut World) -> bool) {
        self.end_stroke(world);
        (self.stroke, self.under_pointer) = (None, None);
        step(world);
    }

    /// Makes the dabs of a stroke one step of undo.
    fn end_stroke(&mut self, world: &mut World) {
        if let Some(start) = self.stroke.take() {
            world.merge_last(world.history().0.saturating_sub(start));
        }
    }

    /// Acts on the keys, and on the pointer over `picture`.
    pub fn work(&mut self, picture: &egui::Response, camera: &Camera, world: &mut World) -> Result<(), Diagnostic> {
        if !picture.ctx.egui_wants_keyboard_input() {
            self.keys(&picture.ctx, world);
        }
        for pick in world.take_picks() {
            let Some(place) = self.asked.iter().position(|(ticket, ..)| *ticket == pick.ticket) else { continue };
            let Some((_, ray, dab)) = self.asked.drain(..=place).next_back() else { continue };
            self.under_pointer = Some((ray, pick.hit));
            if dab {
                self.dab(ray, pick.hit, world)?;
            }
        }
        if !picture.ctx.input(|input| input.pointer.primary_down()) && !self.asked.iter().any(|(.., dab)| *dab) {
            self.end_stroke(world);
        }
        let Some(at) = picture.interact_pointer_pos().or(picture.hover_pos()).filter(|_| !self.orbits()) else {
            return Ok(());
        };
        let window = picture.ctx.content_rect();
        let points_a_unit = f64::from(window.height()) / 2.0 / (camera.fov.to_radians() / 2.0).tan();
        let offset = at - window.center();
        let ray = (camera.eye(), camera.axes() * DVec3::new(offset.x.into(), (-offset.y).into(), -points_a_unit));

        let (pressed, down) =
            picture.ctx.input(|input| (input.pointer.primary_pressed(), input.pointer.primary_down()));
        let mut dab =
            pressed || (down && picture.is_pointer_button_down_on() && at.distance(self.last_dab) >= DAB_SPACING);
        if pressed {
            self.end_stroke(world);
            self.stroke = Some(world.history().0);
        }
        self.last_dab = if dab { at } else { self.last_dab };
        if let Some((_, hit)) = self.under_pointer.filter(|(known, _)| dab && *known == ray) {
            self.dab(ray, hit, world)?;
            dab = false;
        }
        // Where the graph answers nothing, questions must not pile up.
        self.asked.drain(..self.asked.len().saturating_sub(256));
        self.asked.push((world.pick(ray.0, ray.1), ray, dab));

        if let Some((_, Some(hit))) = self.under_pointer {
            let radius = if let Tool::Brush(_) = self.tool { self.radius as f32 + 0.5 } else { 0.5 };
            let stroke = egui::Stroke::new(1.5, egui::Color32::WHITE);
            picture.ctx.layer_painter(picture.layer_id).with_clip_rect(picture.rect).circle_stroke(
                at,
                (radius * points_a_unit as f32 / hit.distance.max(0.1)).max(2.0),
                stroke,
            );
        }
        Ok(())
    }

    fn keys(&mut self, context: &egui::Context, world: &mut World) {
        use egui::{Key, Modifiers};
        let pressed = |modifiers, key| context.input_mut(|input| input.consume_key(modifiers, key));
        if pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || pressed(Modifiers::COMMAND, Key::Y) {
            self.step(world, World::redo);
        } else if pressed(Modifiers::COMMAND, Key::Z) {
            self.step(world, World::undo);
        }
        self.tool = TOOLS
            .into_iter()
            .find(|(.., key)| context.input(|input| input.key_pressed(*key)))
            .map_or(self.tool, |(tool, ..)| tool);
    }

    fn dab(&mut self, ray: Ray, hit: Option<Hit>, world: &mut World) -> Result<(), Diagnostic> {
        let (action, centre) = match (self.tool, hit, on_floor(ray, world.bounds()).filter(|_| !world.is_endless())) {
            (Tool::Brush(Action::Place), Some(hit), _) => (Action::Place, hit.voxel + hit.normal),
            (Tool::Brush(action), Some(hit), _) => (action, hit.voxel),
            (Tool::Brush(Action::Place), None, Some(floor)) => (Action::Place, floor),
            (Tool::Sample, Some(hit), _) => {
                self.material = world.materials().get(hit.material as usize).copied().unwrap_or(self.material);
                return Ok(());
            }
            (Tool::Stamp, hit, floor) => {
                let Some(foot) = hit.map(|hit| hit.voxel + hit.normal).or(floor) else { return Ok(()) };
                self.tool = Tool::Orbit;
                let place = |scene: Scene| world.place(&scene, foot - scene.bounds().size().with_y(0) / 2);
                return self.stamp.take().map_or(Ok(()), place);
            }
            _ => return Ok(()),
        };
        let material = if action == Action::Erase { 0 } else { world.material(self.material)? };
        let shape = match self.round {
            // A little more than the radius, which leaves off the single voxels at the poles.
            true => Shape::Sphere { centre, radius: f64::from(self.radius) + 0.4, material },
            false => Shape::Box(Region::new(centre - self.radius, IVec3::splat(2 * self.radius + 1)), material),
        };
        self.under_pointer = None;
        world.edit(Edit { action, shape })
    }
}

/// Where a ray that hits nothing places: on the floor near the world, or at the origin if there never was a voxel.
fn on_floor((from, direction): Ray, world: Region) -> Option<IVec3> {
    const MARGIN: i32 = 64;
    let along = -from.y / direction.y;
    let voxel = (from + along * direction).floor().as_ivec3().with_y(0);
    let near = Region { min: (world.min - MARGIN).with_y(0), max: (world.max + MARGIN).with_y(1) };
    (along > 0.0 && near.contains(voxel)).then_some(voxel).or(world.is_empty().then_some(IVec3::ZERO))
}
