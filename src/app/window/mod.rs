//! The window: the graph's picture with the debugger over it.

mod backup;
mod document;
mod editor;
mod input;
mod screen;
mod signals;
mod view;

use std::sync::Arc;
use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::args::Run;
use super::report::Failure;
use crate::Diagnostic;
use signals::Signals;
use view::View;

pub(super) fn run(run: Run) -> Result<(), Failure> {
    run.graph_and_scene()?;
    // winit panics if the display is there and a library that it needs is not.
    let event_loop = match crate::runtime::catch(EventLoop::new) {
        Ok(Ok(event_loop)) => event_loop,
        Ok(Err(_)) => return super::render::instead_of_window(run),
        Err(panic) => {
            return Err(no_window(panic).help("on Debian and Ubuntu, tools/setup.sh installs what it needs").into());
        }
    };
    let mut app = App { run, view: None, signals: Signals::catch().map_err(no_window)?, result: Ok(()) };
    event_loop.run_app(&mut app).map_err(no_window)?;
    app.signals.deliver().map_err(no_window)?;
    app.result
}

fn no_window(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot open a window: {cause}"))
}

struct App {
    run: Run,
    view: Option<View>,
    signals: Signals,
    result: Result<(), Failure>,
}

impl App {
    fn open(&self, event_loop: &ActiveEventLoop) -> Result<View, Failure> {
        let names = self.run.files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy()));
        let attributes =
            Window::default_attributes().with_title(names.chain(["Frameloom".into()]).collect::<Vec<_>>().join(" - "));
        let attributes = match self.run.settings.size {
            Some(size) => attributes.with_inner_size(winit::dpi::PhysicalSize::<u32>::from(size)),
            None => attributes.with_inner_size(winit::dpi::LogicalSize::new(1280, 720)),
        };
        View::new(Arc::new(event_loop.create_window(attributes).map_err(no_window)?), &self.run)
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, failure: Failure) {
        self.result = Err(failure);
        event_loop.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.view.is_none() {
            match self.open(event_loop) {
                Ok(view) => self.view = Some(view),
                Err(failure) => self.fail(event_loop, failure),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(view) = &mut self.view else { return };
        match view.receive(&event) {
            Ok(()) if view.is_closed() => event_loop.exit(),
            Ok(()) => {}
            Err(failure) => self.fail(event_loop, failure),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        // A hidden window may get no events, and must still hear of a signal.
        event_loop.set_control_flow(ControlFlow::wait_duration(Duration::from_millis(250)));
        if self.signals.caught().is_some() {
            event_loop.exit();
        }
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.view.take().into_iter().for_each(View::end);
    }
}
