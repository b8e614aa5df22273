//! winit's loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use osgish_core::{Point2, Vector2};
use osgish_manip::EventKind;
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::controls::{Keys, Pointer};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::screen::Screen;
use crate::session::Session;
use crate::{View, ViewerError};

/// Where no display sets the pace, this does.
const SHORTEST_FRAME: Duration = Duration::from_millis(4);

type FrameCallback<'a> = dyn FnMut(&mut View<'_>) + 'a;

struct Application<'a, 'b> {
    title: &'b str,
    session: Session<'a>,
    on_frame: &'b mut FrameCallback<'b>,
    keys: Keys,
    pointer: Pointer,
    screen: Screen,
    open: Option<(Arc<Window>, Gpu)>,
    opened: Instant,
    next_frame: Instant,
    outcome: Result,
}

pub(crate) fn run<'b>(
    title: &'b str,
    session: Session<'_>,
    on_frame: &'b mut FrameCallback<'b>,
) -> Result {
    let mut application = Application {
        title,
        session,
        on_frame,
        keys: Keys::default(),
        pointer: Pointer::default(),
        screen: Screen::new(),
        open: None,
        opened: Instant::now(),
        next_frame: Instant::now(),
        outcome: Ok(()),
    };
    let event_loop = EventLoop::new().map_err(no_display)?;
    let ending = event_loop.run_app(&mut application);
    application.outcome.and(ending.map_err(no_display))
}

impl ApplicationHandler for Application<'_, '_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            self.outcome = self.open(event_loop);
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if self.outcome.is_ok() && !self.session.view.is_closing {
            (self.session).set_seconds_open(self.opened.elapsed().as_secs_f64());
            self.outcome = self.take(event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &self.open {
            _ if self.outcome.is_err() || self.session.view.is_closing => event_loop.exit(),
            Some((window, _)) if self.next_frame <= Instant::now() => {
                event_loop.set_control_flow(ControlFlow::Wait);
                window.request_redraw();
            }
            _ => event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame)),
        }
    }

    /// The surface must go while the display is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}

impl Application<'_, '_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result {
        let size = PhysicalSize::<u32>::from(self.session.view.lens.size());
        let attributes = Window::default_attributes().with_title(self.title);
        let window = event_loop.create_window(attributes.with_inner_size(size));
        let window = Arc::new(window.map_err(no_display)?);
        let size = window.inner_size();
        self.open = Some((window.clone(), Gpu::new(window)?));
        self.opened = Instant::now();
        self.resize(size)
    }

    fn take(&mut self, event: WindowEvent) -> Result {
        let session = &mut self.session;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => session.view.close(),
            WindowEvent::Resized(size) => self.resize(size)?,
            WindowEvent::RedrawRequested => self.frame()?,
            // Keys that are held when the focus comes were meant for another window.
            WindowEvent::KeyboardInput {
                event,
                is_synthetic,
                ..
            } if !(is_synthetic && event.state.is_pressed()) => self.keys.take(&event, session)?,
            WindowEvent::CursorMoved { position, .. } => {
                let size = Vector2::from(session.view.lens.size()).cast::<f64>();
                (self.pointer).move_to(Point2::new(position.x, size.y - position.y), size);
            }
            WindowEvent::CursorLeft { .. } => self.pointer.leave(),
            WindowEvent::MouseWheel { delta, .. } => self.pointer.wheel(delta, session)?,
            WindowEvent::MouseInput { button, state, .. } => {
                let click = self.pointer.button((button, state), &self.keys, session)?;
                click.map_or(Ok(()), |click| self.screen.click(click, session))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A minimised window has no size, and keeps the last.
    fn resize(&mut self, size: PhysicalSize<u32>) -> Result {
        let old = &mut self.session.view.lens;
        match old.clone().with_size(size.into()) {
            Ok(lens) if lens != *old => *old = lens,
            _ => return Ok(()),
        }
        self.session.send(EventKind::Resize)
    }

    fn frame(&mut self) -> Result {
        let Some((window, gpu)) = &mut self.open else {
            return Ok(());
        };
        self.next_frame = Instant::now() + SHORTEST_FRAME;
        if std::mem::take(&mut self.session.should_center_pointer) {
            let [x, y] = self.session.view.lens.size().map(|side| side / 2);
            if self.pointer.rest() && window.has_focus() {
                // Wayland refuses, and no harm is done.
                _ = window.set_cursor_position(PhysicalPosition::new(x, y));
            }
        }
        self.pointer.frame(&self.keys, &mut self.session)?;
        self.session.frame()?;
        let view = &mut self.session.view;
        (self.on_frame)(view);
        view.clicked = None;
        let picture = (self.screen).picture(view, self.keys.showing, window.scale_factor())?;
        gpu.draw(&picture, &mut view.texture_errors)
    }
}

/// winit puts the place in its own source before the cause.
fn no_display(error: impl ToString) -> ViewerError {
    let text = error.to_string();
    let cause = text
        .strip_prefix("os error at ")
        .and_then(|it| it.split_once(": "));
    ViewerError::NoDisplay {
        cause: cause.map_or(&*text, |it| it.1).trim_end_matches('.').into(),
    }
}
