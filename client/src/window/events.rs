//! Decides whether an event is for the panels or for the controls.

use egui::{Key, Modifiers, ViewportId};
use glam::Vec2;
use winit::event::{MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::PhysicalKey;
use winit::window::Window;

use crate::input::{Control, KeyCode, Pad, Source};
use crate::shell::Shell;

/// On a touchpad.
const PIXELS_A_NOTCH: f32 = 50.0;
const MOST_NOTCHES: f32 = 8.0;
/// The chat's line has the focus by then, if it is going to.
const FRAMES_TO_OPEN_CHAT: u8 = 4;

pub(super) struct Router {
    pub(super) egui: egui_winit::State,
    pub(super) is_focused: bool,
    pub(super) holds_mouse: bool,
    /// An X server sends each raw motion once for a grab, and again for the root window.
    pub(super) hears_motion_twice: bool,
    /// What is left over of a notch.
    wheel: f32,
    /// While the chat opens, its frames left and the keys since, which are text and no controls.
    typed_ahead: Option<(u8, Vec<WindowEvent>)>,
}

impl Router {
    pub(super) fn new(window: &Window, shell: &Shell) -> Self {
        let (context, scale) = (shell.overlay.context().clone(), window.scale_factor() as f32);
        let egui =
            egui_winit::State::new(context, ViewportId::ROOT, window, Some(scale), None, None);
        Self {
            egui,
            is_focused: window.has_focus(),
            holds_mouse: false,
            hears_motion_twice: false,
            wheel: 0.0,
            typed_ahead: None,
        }
    }

    /// Call it before each frame.
    pub(super) fn catch_up(&mut self, window: &Window, shell: &mut Shell) {
        let due = self.typed_ahead.take_if(|(frames_left, _)| {
            *frames_left -= 1;
            *frames_left == 0 || shell.overlay.is_typing()
        });
        due.iter().flat_map(|it| &it.1).for_each(|event| self.window_event(window, event, shell));
    }

    /// A release always reaches both, so that nothing sticks.
    pub(super) fn window_event(&mut self, window: &Window, event: &WindowEvent, shell: &mut Shell) {
        if let (Some((_, keys)), WindowEvent::KeyboardInput { .. }) = (&mut self.typed_ahead, event)
        {
            return keys.push(event.clone());
        }
        let has_arrived = shell.has_arrived();
        let (has_panel, is_typing) = (shell.overlay.has_panel(), shell.overlay.is_typing());
        let (seconds, input) = (shell.seconds(), &mut shell.seat.input);
        let is_listening = input.is_listening();
        let (mut is_press, takes_mouse) = (false, !has_panel || is_listening);
        match event {
            WindowEvent::Focused(is_focused) => {
                self.is_focused = *is_focused;
                input.release_all();
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                is_press = event.state.is_pressed();
                if let PhysicalKey::Code(key) = event.physical_key {
                    let is_function = (KeyCode::F1..=KeyCode::F12).contains(&key);
                    let is_text =
                        is_typing && !(is_listening || is_function || key == KeyCode::Escape);
                    if !is_press || !(is_text || event.repeat || *is_synthetic) {
                        input.set(Source::Key(key), is_press.into());
                        let is_chat = input.sources(Control::CHAT).contains(&Source::Key(key));
                        if is_press && is_chat && has_arrived && !has_panel {
                            self.typed_ahead = Some((FRAMES_TO_OPEN_CHAT, Vec::new()));
                        }
                    }
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                is_press = state.is_pressed();
                // The click that gives the window its focus back does nothing else.
                if !is_press || takes_mouse && (self.holds_mouse || is_listening) {
                    input.set(Source::Mouse(*button), is_press.into());
                }
            }
            WindowEvent::MouseWheel { delta, .. } if takes_mouse => {
                self.wheel += match *delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_A_NOTCH,
                };
                let source = if self.wheel > 0.0 { Source::WheelUp } else { Source::WheelDown };
                (0..self.wheel.abs().min(MOST_NOTCHES) as u8).for_each(|_| input.pulse(source));
                self.wheel = self.wheel.fract();
            }
            &WindowEvent::Touch(Touch { id, phase, location, .. }) => {
                let place = location.to_logical::<f32>(window.scale_factor());
                let place = Vec2::new(place.x, place.y);
                let is_for_panel = has_panel && !input.is_on_button(place);
                if phase != TouchPhase::Started || !is_for_panel {
                    input.touch(id, phase, place, seconds);
                }
            }
            _ => {}
        }
        if !(is_press && is_listening) {
            _ = self.egui.on_window_event(window, event);
        }
    }

    pub(super) fn mouse_motion(&self, (x, y): (f64, f64), shell: &mut Shell) {
        if self.holds_mouse {
            let share = if self.hears_motion_twice { 0.5 } else { 1.0 };
            shell.seat.input.move_mouse(Vec2::new(x as f32, y as f32) * share);
        }
    }

    /// While a panel is open, the cross moves among its widgets and the south button presses one.
    pub(super) fn gamepad(&mut self, changes: Vec<(Pad, f32)>, shell: &mut Shell) {
        for (part, level) in changes.into_iter().filter(|_| self.is_focused) {
            let is_for_panel = shell.overlay.has_panel() && !shell.seat.input.is_listening();
            match key_for(part).filter(|_| is_for_panel && level == 1.0) {
                Some((key, modifiers)) => {
                    let (physical_key, repeat) = (None, false);
                    let event = |pressed| egui::Event::Key {
                        key,
                        physical_key,
                        pressed,
                        repeat,
                        modifiers,
                    };
                    self.egui.egui_input_mut().events.extend([true, false].map(event));
                }
                None => shell.seat.input.set(Source::Pad(part), level),
            }
        }
    }
}

fn key_for(part: Pad) -> Option<(Key, Modifiers)> {
    Some(match part {
        Pad::Down => (Key::Tab, Modifiers::NONE),
        Pad::Up => (Key::Tab, Modifiers::SHIFT),
        Pad::Left => (Key::ArrowLeft, Modifiers::NONE),
        Pad::Right => (Key::ArrowRight, Modifiers::NONE),
        Pad::South => (Key::Enter, Modifiers::NONE),
        _ => return None,
    })
}
