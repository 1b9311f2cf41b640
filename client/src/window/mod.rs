//! Runs in a window.

mod events;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use demesne_render::WindowSurface;
use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize, Size};
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowId};

use self::events::Router;
use crate::hud::one_line;
use crate::input::{Control, Gamepads};
use crate::screen::Screen;
use crate::script::Script;
use crate::shell::{Clock, Shell, Trip};
use crate::sound::Audio;

/// A hidden window gets no frames, but its character must still be kept up with the world.
const UNSEEN_FRAME: Duration = Duration::from_millis(100);

struct Windowed {
    shell: Shell,
    script: Script,
    /// From the command line, until the window is open.
    trip: Option<Trip>,
    /// Until that trip has arrived, its failure is the command's.
    is_setting_out: bool,
    size: Option<UVec2>,
    open: Option<Open>,
    gamepads: Gamepads,
    started: Instant,
    last_frame: Instant,
    outcome: Result<()>,
}

struct Open {
    screen: Screen,
    surface: WindowSurface,
    router: Router,
    window: Arc<Window>,
}

pub(crate) fn run(
    mut shell: Shell,
    script: Script,
    trip: Option<Trip>,
    size: Option<UVec2>,
) -> Result<()> {
    let events = EventLoop::new().map_err(|error| {
        // winit puts the place in its own source first.
        let cause = error.to_string();
        let cause = cause.split_once(": ").map_or(cause.as_str(), |(_, cause)| cause);
        anyhow!("cannot open a window: {cause}; with no display, use --headless")
    })?;
    shell.seat.audio = Audio::open();
    let mut windowed = Windowed {
        shell,
        script,
        is_setting_out: trip.is_some(),
        trip,
        size,
        open: None,
        gamepads: Gamepads::open(),
        started: Instant::now(),
        last_frame: Instant::now(),
        outcome: Ok(()),
    };
    events.run_app(&mut windowed).context("the window system failed")?;
    windowed.outcome.and(windowed.shell.leave())
}

impl ApplicationHandler for Windowed {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none()
            && let Err(error) = self.open_window(events)
        {
            self.outcome = Err(error);
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.end(events, Ok(())),
            WindowEvent::RedrawRequested => self.frame(events, true),
            event => open.router.window_event(&open.window, &event, &mut self.shell),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(open), DeviceEvent::MouseMotion { delta }) = (&self.open, event) {
            open.router.mouse_motion(delta, &mut self.shell);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.last_frame.elapsed() >= 2 * UNSEEN_FRAME && !self.script.is_unattended() {
            self.frame(events, false);
        }
        self.open.iter().for_each(|open| open.window.request_redraw());
        events.set_control_flow(ControlFlow::wait_duration(UNSEEN_FRAME));
    }

    /// The surface must go while the window system is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}

impl Windowed {
    fn open_window(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let usual = Size::from(LogicalSize::new(1280, 720));
        let size = self.size.map_or(usual, |it| PhysicalSize::new(it.x, it.y).into());
        let wanted = Window::default_attributes().with_title(&self.shell.app.title);
        let window = events.create_window(wanted.with_inner_size(size));
        let window = Arc::new(window.context("cannot open a window")?);
        let surface = WindowSurface::open(window.clone()).map_err(|error| anyhow!("{error}"))?;
        let screen = Screen::new(surface.gpu(), surface.format(), &mut self.shell);
        tracing::info!("drawing with {}", screen.adapter_name());
        let router = Router::new(&window, &self.shell);
        self.open = Some(Open { screen, surface, router, window });
        self.trip.take().into_iter().for_each(|trip| self.shell.go(trip));
        Ok(())
    }

    fn frame(&mut self, events: &ActiveEventLoop, is_seen: bool) {
        match self.try_frame(is_seen) {
            Ok(false) if !self.shell.wants_to_quit => {}
            outcome => self.end(events, outcome.map(drop)),
        }
    }

    /// Returns whether the script has ended.
    fn try_frame(&mut self, is_seen: bool) -> Result<bool> {
        let Self { shell, open: Some(open), .. } = self else { return Ok(false) };
        let (PhysicalSize { width, height }, began) = (open.window.inner_size(), self.last_frame);
        open.surface.set_vsync(shell.seat.settings.vsync);
        // The wait for the display comes first, so that the frame shows the time after it.
        let size = if is_seen { UVec2::new(width, height) } else { UVec2::ZERO };
        let picture = open.surface.next_frame(size)?;
        if is_seen && picture.is_none() {
            std::thread::sleep(UNSEEN_FRAME / 4);
        }
        open.router.catch_up(&open.window, shell);
        open.router.gamepad(self.gamepads.poll(), shell);
        while shell.seat.input.take(Control::FULLSCREEN) {
            let is_windowed = open.window.fullscreen().is_none();
            open.window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
        }
        let wants_screenshot = shell.seat.input.take(Control::SCREENSHOT);

        let input = open.router.egui.take_egui_input(&open.window);
        if let Some(output) = shell.frame(Clock::Real(self.started.elapsed()), input) {
            open.router.egui.handle_platform_output(&open.window, output);
        }
        self.is_setting_out &= !shell.has_arrived();
        match shell.take_failure() {
            Err(error) if self.is_setting_out || self.script.is_unattended() => return Err(error),
            Err(error) => tracing::warn!("{}", one_line(&format!("{error:#}"), 2000)),
            Ok(()) => {}
        }
        open.hold_mouse(shell.has_arrived() && !shell.overlay.has_panel());
        self.last_frame = Instant::now();

        let Some(picture) = picture else { return Ok(false) };
        let stats = open.screen.draw(shell, picture.target(open.window.scale_factor() as f32))?;
        open.window.pre_present_notify();
        picture.present();
        self.last_frame = Instant::now();
        shell.record(self.last_frame - began, &stats);
        if wants_screenshot {
            let path = shell.seat.home.next_screenshot();
            let saved =
                open.screen.save(shell, &path).map(|()| format!("Saved {}", path.display()));
            shell.tell(&saved.unwrap_or_else(|error| format!("{error:#}")));
        }
        Ok(self.script.advance(shell))
    }

    fn end(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if let Some(mut open) = self.open.take() {
            self.outcome =
                outcome.and_then(|()| self.script.finish(&mut self.shell, &mut open.screen));
        }
        events.exit();
    }
}

impl Open {
    /// A held mouse is hidden, and turns the view.
    fn hold_mouse(&mut self, is_wanted: bool) {
        let (window, is_held) = (&self.window, is_wanted && self.router.is_focused);
        if std::mem::replace(&mut self.router.holds_mouse, is_held) == is_held {
            return;
        }
        if is_held {
            // macOS can only lock it, and X11 only confine it.
            let grabbed = (window.set_cursor_grab(CursorGrabMode::Locked))
                .or_else(|_| window.set_cursor_grab(CursorGrabMode::Confined));
            let handle = window.window_handle().map(|it| it.as_raw());
            let is_x11 = matches!(handle, Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)));
            self.router.hears_motion_twice = is_x11 && grabbed.is_ok();
        } else {
            let PhysicalSize { width, height } = window.inner_size();
            if self.router.is_focused {
                _ = window.set_cursor_position(PhysicalPosition::new(width / 2, height / 2));
            }
            _ = window.set_cursor_grab(CursorGrabMode::None);
        }
        window.set_cursor_visible(!is_held);
    }
}
