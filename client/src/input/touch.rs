//! Reads touches as gestures, and as the on-screen stick and buttons. Places are in points.

use std::collections::HashMap;

use glam::Vec2;
use winit::event::TouchPhase;

use super::{Control, DRAG_TURN, Device, Input, Source};

/// A finger that strays no further than this is still.
const SLOP: f32 = 10.0;
const HOLD_S: f64 = 0.35;
const MOST_FINGERS: usize = 16;

#[derive(Default)]
pub(super) struct Touches {
    pub(super) fingers: HashMap<u64, Finger>,
    layout: TouchLayout,
}

pub(super) struct Finger {
    start: Vec2,
    last: Vec2,
    since: f64,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It may yet be a tap, a hold or a drag.
    Still,
    Holding,
    Dragging,
    Stick,
    Button(Control),
}

/// Where the on-screen controls are.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TouchLayout {
    pub(crate) stick: Option<Vec2>,
    pub(crate) buttons: Vec<(Control, Vec2)>,
}

impl TouchLayout {
    pub(crate) const STICK_RADIUS: f32 = 56.0;
    pub(crate) const BUTTON_RADIUS: f32 = 28.0;

    /// The stick at the bottom left, and the buttons in columns of four from the bottom right.
    pub(crate) fn new(screen: Vec2, controls: impl Iterator<Item = Control>) -> Self {
        let pitch = 2.0 * Self::BUTTON_RADIUS + 10.0;
        let place =
            |at: u8| screen - Vec2::new(0.8 + f32::from(at / 4), 1.6 + f32::from(at % 4)) * pitch;
        let buttons = controls.filter(|it| it.has_button).zip((0..16).map(place)).collect();
        Self { stick: Some(Vec2::new(100.0, screen.y - 130.0)), buttons }
    }

    fn role_at(&self, place: Vec2) -> Role {
        let button = self.buttons.iter().find(|it| it.1.distance(place) <= Self::BUTTON_RADIUS);
        let is_stick = self.stick.is_some_and(|it| it.distance(place) <= 1.5 * Self::STICK_RADIUS);
        button.map_or(if is_stick { Role::Stick } else { Role::Still }, |it| Role::Button(it.0))
    }
}

impl Touches {
    pub(super) fn level(&self, control: Control) -> f32 {
        let tilt = self.tilt();
        match control {
            _ if self.fingers.is_empty() => 0.0,
            _ if self.fingers.values().any(|it| it.role == Role::Button(control)) => 1.0,
            _ if control == Control::FORWARD => (-tilt.y).max(0.0),
            _ if control == Control::BACK => tilt.y.max(0.0),
            _ if control == Control::LEFT => (-tilt.x).max(0.0),
            _ if control == Control::RIGHT => tilt.x.max(0.0),
            _ => 0.0,
        }
    }

    fn tilt(&self) -> Vec2 {
        let finger = self.fingers.values().find(|it| it.role == Role::Stick);
        let offset =
            finger.zip(self.layout.stick).map_or(Vec2::ZERO, |(it, stick)| it.last - stick);
        (offset / TouchLayout::STICK_RADIUS).clamp_length_max(1.0)
    }
}

impl Input {
    pub(crate) fn touch(&mut self, id: u64, phase: TouchPhase, place: Vec2, seconds: f64) {
        self.device = Device::Touch;
        self.age_touches(seconds);
        let Touches { fingers, layout } = &mut self.touches;
        match phase {
            TouchPhase::Started if fingers.len() < MOST_FINGERS => {
                let role = layout.role_at(place);
                fingers.insert(id, Finger { start: place, last: place, since: seconds, role });
                if let Role::Button(control) = role {
                    self.press(control);
                }
            }
            TouchPhase::Started => {}
            TouchPhase::Moved => self.move_finger(id, place),
            TouchPhase::Ended => {
                self.move_finger(id, place);
                if self.touches.fingers.remove(&id).is_some_and(|it| it.role == Role::Still) {
                    self.pulse(Source::Tap);
                }
            }
            TouchPhase::Cancelled => drop(fingers.remove(&id)),
        }
        self.age_touches(seconds);
    }

    /// A finger that has been still for long enough holds.
    pub(crate) fn age_touches(&mut self, seconds: f64) {
        let mut is_holding = false;
        for finger in self.touches.fingers.values_mut() {
            if finger.role == Role::Still && seconds - finger.since >= HOLD_S {
                finger.role = Role::Holding;
            }
            is_holding |= finger.role == Role::Holding;
        }
        self.set(Source::Hold, is_holding.into());
    }

    pub(crate) fn set_touch_layout(&mut self, layout: TouchLayout) {
        self.touches.layout = layout;
    }

    pub(crate) fn is_on_button(&self, place: Vec2) -> bool {
        matches!(self.touches.layout.role_at(place), Role::Button(_))
    }

    /// The on-screen controls, and how the stick leans.
    pub(crate) fn on_screen(&self) -> (&TouchLayout, Vec2) {
        (&self.touches.layout, self.touches.tilt())
    }

    fn move_finger(&mut self, id: u64, place: Vec2) {
        let Some(finger) = self.touches.fingers.get_mut(&id) else { return };
        if finger.role == Role::Still {
            if finger.start.distance(place) <= SLOP {
                return;
            }
            finger.role = Role::Dragging;
        }
        let moved = place - std::mem::replace(&mut finger.last, place);
        // A hold may go on to aim, as while mining.
        if matches!(finger.role, Role::Dragging | Role::Holding) {
            self.look -= moved * DRAG_TURN;
        }
    }
}
