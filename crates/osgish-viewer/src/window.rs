//! Opens the window and runs winit's event loop.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use osgish_core::{Point2, Vector2};
use osgish_manip::EventKind;
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::clock::Clock;
use crate::controls::{Keys, Pointer};
use crate::error::{Result, ViewerError};
use crate::gpu::Gpu;
use crate::save::save_screenshot;
use crate::screen::Screen;
use crate::session::Session;
use crate::view::View;

/// The shortest time between frames. It limits the frame rate on a display that has no vsync.
const MIN_FRAME_INTERVAL: Duration = Duration::from_millis(4);

type FrameCallback<'a> = dyn FnMut(&mut View<'_>) + 'a;

/// Opens a window, and runs the event loop until the window closes or an error occurs.
pub(crate) fn run<'run>(
    title: &'run str,
    session: Session<'_>,
    on_frame: &'run mut FrameCallback<'run>,
) -> Result<()> {
    let mut application = Application {
        title,
        session,
        on_frame,
        keys: Keys::default(),
        pointer: Pointer::default(),
        screen: Screen::new(),
        window_and_gpu: None,
        opened_at: Instant::now(),
        clock: Clock::default(),
        next_frame_at: Instant::now(),
        result: Ok(()),
    };
    let event_loop = EventLoop::new().map_err(no_display)?;
    let loop_result = event_loop.run_app(&mut application);
    let view = &mut application.session.view;
    if view.camera_path.is_recording() {
        view.finish_camera_path();
        (application.on_frame)(view);
    }
    application.result?;
    loop_result.map_err(no_display)
}

/// The state of the event loop.
struct Application<'scene, 'run> {
    title: &'run str,
    session: Session<'scene>,
    on_frame: &'run mut FrameCallback<'run>,
    keys: Keys,
    pointer: Pointer,
    screen: Screen,
    /// The window and its renderer, or `None` while the window is not open.
    window_and_gpu: Option<(Arc<Window>, Gpu)>,
    opened_at: Instant,
    clock: Clock,
    /// The earliest time at which the next frame may start.
    next_frame_at: Instant,
    /// The error that ends the loop. It is stored here because winit's callbacks cannot return it.
    result: Result<()>,
}

impl ApplicationHandler for Application<'_, '_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window_and_gpu.is_none() {
            self.result = self.open_window(event_loop);
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if self.should_exit() {
            return;
        }
        let real_time = self.opened_at.elapsed().as_secs_f64();
        self.session
            .set_elapsed_seconds(self.clock.time_at(real_time));
        if event == WindowEvent::RedrawRequested {
            self.clock.start_frame(real_time);
        }
        self.result = self.handle_event(event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.should_exit() {
            event_loop.exit();
        } else if let Some((window, _)) = &self.window_and_gpu
            && self.next_frame_at <= Instant::now()
        {
            event_loop.set_control_flow(ControlFlow::Wait);
            window.request_redraw();
        } else {
            event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame_at));
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The GPU surface must be dropped before the connection to the display closes.
        self.window_and_gpu = None;
    }
}

impl Application<'_, '_> {
    fn should_exit(&self) -> bool {
        self.result.is_err() || self.session.view.is_closing
    }

    fn open_window(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let requested_size = PhysicalSize::<u32>::from(self.session.view.lens.size());
        let attributes = Window::default_attributes()
            .with_title(self.title)
            .with_inner_size(requested_size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(no_display)?);
        let actual_size = window.inner_size();
        let gpu = Gpu::new(Arc::clone(&window))?;
        self.window_and_gpu = Some((window, gpu));
        self.opened_at = Instant::now();
        self.resize(actual_size)
    }

    fn handle_event(&mut self, event: WindowEvent) -> Result<()> {
        let session = &mut self.session;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => session.view.close(),
            WindowEvent::Resized(size) => self.resize(size)?,
            WindowEvent::RedrawRequested => self.run_frame()?,
            WindowEvent::KeyboardInput {
                event,
                is_synthetic,
                ..
            } => {
                // When the window gains the focus, winit synthesises a press for each key that is
                // already held. Those presses were meant for another window.
                let is_stale_press = is_synthetic && event.state.is_pressed();
                if !is_stale_press {
                    self.keys.handle_key(&event, session)?;
                }
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.keys.is_alt_held = modifiers.state().alt_key();
            }
            WindowEvent::CursorMoved { position, .. } => {
                // winit measures y down from the top, and osgish measures it up from the bottom.
                let size = Vector2::from(session.view.lens.size()).cast::<f64>();
                let pixel = Point2::new(position.x, size.y - position.y);
                self.pointer.move_to(pixel, size);
            }
            WindowEvent::CursorLeft { .. } => self.pointer.leave_window(),
            WindowEvent::MouseWheel { delta, .. } => self.pointer.handle_wheel(delta, session)?,
            WindowEvent::MouseInput { button, state, .. } => {
                let click = self
                    .pointer
                    .handle_button(button, state, &self.keys, session)?;
                if let Some(click) = click {
                    self.screen.handle_click(click, session)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Fits the camera's lens (its projection) to the window's size, and sends a resize event if
    /// the size has changed.
    fn resize(&mut self, size: PhysicalSize<u32>) -> Result<()> {
        let lens = &mut self.session.view.lens;
        // A minimised window has a size of zero, which the lens rejects. The last size is kept.
        let Ok(resized) = lens.clone().with_size(size.into()) else {
            return Ok(());
        };
        if resized == *lens {
            return Ok(());
        }
        *lens = resized;
        self.session.send(EventKind::Resize)
    }

    /// Advances the session by one frame, and draws the frame.
    fn run_frame(&mut self) -> Result<()> {
        let Some((window, gpu)) = &mut self.window_and_gpu else {
            return Ok(());
        };
        self.next_frame_at = Instant::now() + MIN_FRAME_INTERVAL;

        // Centre the pointer, if a manipulator has requested that.
        if mem::take(&mut self.session.should_center_pointer) {
            self.pointer.suspend_steering();
            if self.pointer.is_in_window() && window.has_focus() {
                let [x, y] = self.session.view.lens.size().map(|side| side / 2);
                // This fails on Wayland. That is harmless, because steering is suspended until the
                // user next moves the pointer.
                _ = window.set_cursor_position(PhysicalPosition::new(x, y));
            }
        }

        // Move the camera, and then run the application's callback.
        self.pointer.advance_frame(&self.keys, &mut self.session)?;
        self.session.advance_frame()?;
        let view = &mut self.session.view;
        (self.on_frame)(view);
        view.clicked = None;
        view.finish_frame();
        if self.keys.wants_screenshot {
            // Keep the name of the previous screenshot out of this one.
            view.notice = None;
        }

        let options = self.keys.display_options;
        let contents =
            self.screen
                .build_frame(&mut self.session, options, window.scale_factor())?;
        let view = &mut self.session.view;
        gpu.render(&contents, &mut view.texture_errors)?;
        if self.keys.wants_screenshot
            && let Some(image) = gpu.screenshot()?
        {
            self.keys.wants_screenshot = false;
            view.report_saved(save_screenshot(&image));
        }
        Ok(())
    }
}

/// Converts a winit error to [`ViewerError::NoDisplay`].
fn no_display(error: impl ToString) -> ViewerError {
    // winit's message can start with a location in winit's own source code. Remove that location,
    // and keep only the cause.
    let message = error.to_string();
    let cause = message
        .strip_prefix("os error at ")
        .and_then(|rest| rest.split_once(": "))
        .map_or(message.as_str(), |(_location, cause)| cause);
    ViewerError::NoDisplay {
        cause: cause.trim_end_matches('.').into(),
    }
}
