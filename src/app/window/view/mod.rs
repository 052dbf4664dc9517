//! An open window, frame by frame.

mod picture;

use std::sync::Arc;
use std::time::Duration;

use winit::event::WindowEvent;
use winit::window::Window;

use super::document::{Document, Leave};
use super::editor::Editor;
use super::input::{self, Navigator};
use super::screen::{Overlay, Screen};
use crate::app::args::{Run, has_extension};
use crate::app::opening::Opened;
use crate::app::report::{self, Failure};
use crate::app::session::{LIVE_FRAME_LIMIT, Session};
use crate::debugger::Debugger;
use crate::voxel::{GRAPH, World};
use crate::{Event, GpuError, Job};

/// The pause between frames that nothing else paces, as when the window is hidden or has no graph.
const IDLE: Duration = Duration::from_millis(15);

pub(super) struct View {
    /// `None` only while the device is being replaced.
    screen: Option<Screen>,
    window: Arc<Window>,
    egui: egui_winit::State,
    session: Session,
    /// The command line's world, while it is being read.
    opening: Option<Job<Result<Option<Opened>, Failure>>>,
    /// How long the last frame took.
    frame_time: Duration,
    native_limits: bool,
    debugger: Debugger,
    navigator: Navigator,
    editor: Editor,
    document: Document,
    /// The size of `output` over that of the window, once the user has chosen it.
    scale: Option<f32>,
    /// Whether the graph drew voxels in the last frame, once one has loaded.
    voxels: Option<bool>,
    loads: u64,
    closed: bool,
}

fn new_egui(window: &Window) -> egui_winit::State {
    let context = egui::Context::default();
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.panel_fill = style.visuals.panel_fill.gamma_multiply(0.96);
        style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(205);
        style.visuals.weak_text_alpha = 0.7;
    });
    egui_winit::State::new(
        context,
        egui::ViewportId::ROOT,
        window,
        Some(window.scale_factor() as f32),
        None,
        Some(8192),
    )
}

impl View {
    pub fn new(window: Arc<Window>, run: &Run) -> Result<Self, Failure> {
        let (mut screen, size) = (None, window.inner_size());
        let gpu = || Screen::new(&window, run.native_limits).map(|(made, gpu)| (screen = Some(made), gpu).1);
        let mut named = run.clone();
        named.settings.size = Some(size.into());
        let opening = Some(Job::spawn(async move || Opened::by(&named)));
        let mut session = Session::new(run, LIVE_FRAME_LIMIT, |options| options.size(size.width, size.height), gpu)?;
        session.suits_adapter = true;
        let navigator = Navigator::new(session.runner.camera, session.focus);
        window.request_redraw();
        let (egui, debugger) = (new_egui(&window), Debugger::default());
        Ok(Self {
            screen,
            egui,
            window,
            session,
            opening,
            frame_time: Duration::ZERO,
            native_limits: run.native_limits,
            debugger,
            navigator,
            editor: Editor::default(),
            document: Document::new(run.graph_and_scene()?.1),
            scale: None,
            voxels: None,
            loads: 0,
            closed: false,
        })
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn receive(&mut self, event: &WindowEvent) -> Result<(), Failure> {
        let _ = self.egui.on_window_event(&self.window, event);
        match event {
            WindowEvent::CloseRequested => self.close(),
            WindowEvent::DroppedFile(path) if has_extension(path, "ron") => self.session.run_graph(path),
            WindowEvent::DroppedFile(path) => {
                self.document.open(path.clone(), self.session.runner.camera.fov, self.session.runner.size())
            }
            WindowEvent::RedrawRequested => {
                match self.redraw() {
                    Err(Failure::Gpu(cause)) => self.recover(&cause)?,
                    other => other?,
                }
                self.window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends at once, unless there are edits to ask about.
    fn close(&mut self) {
        self.closed = !self.session.world.as_ref().is_some_and(World::is_unsaved);
        self.window.set_minimized(false);
        self.document.close();
    }

    /// The panels come first, so that a toggle or a slider shows in the same frame.
    fn redraw(&mut self) -> Result<(), Failure> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            std::thread::sleep(IDLE);
            return Ok(());
        }
        let context = self.egui.egui_ctx().clone();
        let output = context.run_ui(self.egui.take_egui_input(&self.window), |ui| self.interface(ui));
        self.egui.handle_platform_output(&self.window, output.platform_output);
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        let mut overlay =
            Overlay { primitives, textures: output.textures_delta, pixels_per_point: output.pixels_per_point };

        self.frame(size).inspect_err(|_| overlay.textures.clear())?;
        self.tell_events();
        let Some(screen) = &mut self.screen else { return Ok(()) };
        if !screen.draw(&self.session.gpu, size, &mut self.session.runner, overlay)? || !self.session.runner.is_ready()
        {
            std::thread::sleep(IDLE);
        }
        Ok(())
    }

    /// Saves edits that the user could not be asked about, as after a failure or a signal.
    pub fn end(mut self) {
        self.document.end(self.session.world.as_mut().filter(|world| !self.closed && world.is_unsaved()));
    }

    fn interface(&mut self, ui: &mut egui::Ui) {
        self.debugger.open ^= ui.input(|input| input.key_pressed(egui::Key::F1));
        if ui.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::Q)) {
            self.close();
        }
        let editable = self.voxels == Some(true);
        let adapter = self.session.gpu.adapter.get_info().name;
        let (mut scale, Session { runner, world, .. }) = (self.scale(), &mut self.session);
        self.debugger.show(ui, runner, |ui, runner| {
            Debugger::section(ui, "View", |ui| {
                if ui
                    .add(egui::Slider::new(&mut scale, 0.1..=2.0).clamping(egui::SliderClamping::Edits).text("scale"))
                    .changed()
                {
                    self.scale = Some(scale);
                }
                let ([width, height], frame_ms) = (runner.size(), ui.input(|input| input.unstable_dt) * 1e3);
                ui.weak(format!(
                    "{width}x{height}, {frame_ms:.1} ms a frame\n{adapter}\neye {:.1}\n\n{}",
                    runner.camera.eye(),
                    input::HELP
                ));
            });
        });
        if let Some(world) = world.as_mut().filter(|_| self.debugger.open && editable) {
            let window = egui::Window::new("World").resizable(false).max_width(260.0).pivot(egui::Align2::RIGHT_TOP);
            window.default_pos(ui.content_rect().right_top() + egui::vec2(-8.0, 8.0)).show(ui.ctx(), |ui| {
                self.editor.panel(ui, world);
                ui.separator();
                self.document.panel(ui, world);
            });
        }
        let picture =
            ui.allocate_rect(ui.available_rect_before_wrap(), egui::Sense::click_and_drag() - egui::Sense::FOCUSABLE);
        self.navigator.steer(&picture, &mut runner.camera, self.editor.orbits() || !editable);
        input::feed(&picture, runner);
        if let Some(Err(error)) =
            world.as_mut().filter(|_| editable).map(|world| self.editor.work(&picture, &runner.camera, world))
        {
            self.document.fail(&error);
        }
        self.document.to_place.take().into_iter().for_each(|scene| self.editor.hold(scene));
        if self.opening.is_some() {
            ui.put(picture.rect, egui::Spinner::new().size(32.0));
        }
        match self.document.overlay(ui.ctx(), world.as_mut()) {
            Some(Leave::Close) => self.closed = true,
            Some(Leave::Open(opened, path)) => {
                self.session.show(*opened);
                self.editor.change_world();
                self.document.end(None);
                (self.document, self.navigator) =
                    (Document::new(Some(&path)), Navigator::new(self.session.runner.camera, self.session.focus));
                self.window.set_title(&format!("{} - Frameloom", path.file_name().unwrap_or_default().display()));
                if self.voxels == Some(false) {
                    self.session.run_graph(GRAPH.as_ref());
                }
            }
            None => {}
        }
    }

    fn tell_events(&mut self) {
        for event in self.session.events() {
            match &event {
                Event::Failed(errors) => report::errors(errors),
                Event::Loaded => {
                    self.loads += 1;
                    self.debugger.clear_log();
                    self.tell(if self.loads == 1 {
                        event.to_string()
                    } else {
                        format!("reloaded the graph ({})", self.loads - 1)
                    });
                }
                Event::Reset { .. } => self.tell(event),
            }
        }
    }

    /// What happens in every frame, as a reset does while the camera moves, is said once.
    fn tell(&mut self, line: impl std::fmt::Display) {
        if self.debugger.note(&line) {
            report::note(line);
        }
    }

    fn recover(&mut self, cause: &GpuError) -> Result<(), Failure> {
        // A window takes one swapchain at a time. Freeing the old one waits for the old device, so if that is stuck
        // it is left to a thread.
        let old = self.screen.take();
        crate::Job::spawn(async move || drop(old)).wait(Duration::from_secs(1));
        let (screen, gpu) = Screen::new(&self.window, self.native_limits)?;
        self.session.recover(gpu, cause);
        // egui uploads its font only once.
        (self.screen, self.egui) = (Some(screen), new_egui(&self.window));
        Ok(())
    }
}
