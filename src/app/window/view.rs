//! An open window, frame by frame.

use std::sync::Arc;
use std::time::Duration;

use winit::event::WindowEvent;
use winit::window::Window;

use super::input::{self, Navigator};
use super::screen::{Overlay, Screen};
use crate::app::args::Run;
use crate::app::report::{self, Failure};
use crate::app::session::{LIVE_FRAME_LIMIT, Session};
use crate::debugger::Debugger;
use crate::{Event, GpuError};

/// The pause between frames that nothing else paces, as when the window is hidden or has no graph.
const IDLE: Duration = Duration::from_millis(15);

pub(super) struct View {
    /// `None` only while the device is being replaced.
    screen: Option<Screen>,
    window: Arc<Window>,
    egui: egui_winit::State,
    session: Session,
    native_limits: bool,
    debugger: Debugger,
    navigator: Navigator,
    /// The size of `output` over that of the window.
    scale: f32,
    loads: u64,
    closed: bool,
}

fn new_egui(window: &Window) -> egui_winit::State {
    let context = egui::Context::default();
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| style.visuals.panel_fill = style.visuals.panel_fill.gamma_multiply(0.94));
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
        let session = Session::new(run, LIVE_FRAME_LIMIT, |options| options.size(size.width, size.height), gpu)?;
        let navigator = Navigator::new(session.runner.camera, session.focus);
        window.request_redraw();
        let (egui, debugger) = (new_egui(&window), Debugger::default());
        Ok(Self {
            screen,
            egui,
            window,
            session,
            native_limits: run.native_limits,
            debugger,
            navigator,
            scale: 1.0,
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
            WindowEvent::CloseRequested => self.closed = true,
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

        let [width, height] = size.map(|side| ((side as f32 * self.scale).round() as u32).max(1));
        self.session.runner.resize(width, height);
        self.session.frame().inspect_err(|_| overlay.textures.clear())?;
        self.tell_events();
        let Some(screen) = &mut self.screen else { return Ok(()) };
        if !screen.draw(&self.session.gpu, size, &mut self.session.runner, overlay)? || !self.session.runner.is_ready()
        {
            std::thread::sleep(IDLE);
        }
        Ok(())
    }

    fn interface(&mut self, ui: &mut egui::Ui) {
        self.debugger.open ^= ui.input(|input| input.key_pressed(egui::Key::F1));
        let adapter = self.session.gpu.adapter.get_info().name;
        self.debugger.show(ui, &mut self.session.runner, |ui, runner| {
            Debugger::section(ui, "View", |ui| {
                ui.add(egui::Slider::new(&mut self.scale, 0.1..=2.0).text("scale"));
                let ([width, height], frame_ms) = (runner.size(), ui.input(|input| input.unstable_dt) * 1e3);
                ui.weak(format!(
                    "{width}x{height}, {frame_ms:.1} ms a frame\n{adapter}\neye {:.1}\n\n{}",
                    runner.camera.eye(),
                    input::HELP
                ));
            });
        });
        let picture =
            ui.allocate_rect(ui.available_rect_before_wrap(), egui::Sense::click_and_drag() - egui::Sense::FOCUSABLE);
        self.navigator.steer(&picture, &mut self.session.runner.camera, true);
        input::feed(&picture, &mut self.session.runner);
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
