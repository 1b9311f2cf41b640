//! One map from keys, mouse, gamepad, touch and code to named [`Control`]s.
//!
//! Looking is taken once for each frame. Presses wait in a queue until one step takes them, so that
//! none is lost when frames are faster than steps, and none is doubled when they are slower.

mod control;
mod gamepad;
mod source;
#[cfg(test)]
mod tests;
mod touch;

use std::collections::{BTreeMap, HashMap};

use glam::Vec2;
pub use winit::{event::MouseButton, keyboard::KeyCode};

pub use self::control::Control;
pub use self::source::{Pad, Source, UnknownSource};
use self::touch::Touches;
pub(crate) use self::{gamepad::Gamepads, source::Device, touch::TouchLayout};

/// Radians for each count of the mouse, and for each point of a drag, at a sensitivity of 1.
const MOUSE_TURN: f32 = 0.0022;
const DRAG_TURN: f32 = 0.005;
/// Radians a second, for a key or a stick.
const HELD_TURN: f32 = 2.4;
/// A stick or a trigger is pressed from here on.
const PRESSED_FROM: f32 = 0.5;
const MOST_QUEUED: u8 = 64;

/// What controls are bound to in place of their defaults, by name.
pub(crate) type Bindings = BTreeMap<String, Vec<Source>>;

/// The state of every control.
#[derive(Default)]
pub struct Input {
    pub(crate) controls: Vec<Control>,
    pub(crate) bindings: Bindings,
    /// The last that was touched.
    pub(crate) device: Device,
    levels: HashMap<Source, f32>,
    held_by_code: HashMap<&'static str, f32>,
    queued: HashMap<&'static str, u8>,
    /// To the left and up, at a sensitivity of 1.
    look: Vec2,
    steady_turn: Vec2,
    touches: Touches,
    listening: Listening,
}

/// A player who rebinds a control presses what it is to be.
#[derive(Clone, Copy, Default, PartialEq)]
enum Listening {
    #[default]
    No,
    Waiting,
    Heard(Source),
}

/// The controls as one step finds them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepInput {
    pressed: Vec<&'static str>,
    levels: Vec<(&'static str, f32)>,
}

impl Input {
    pub(crate) fn new(controls: Vec<Control>, bindings: Bindings) -> Self {
        Self { controls, bindings, ..Self::default() }
    }

    /// Presses a control once, as a player would.
    pub fn press(&mut self, control: Control) {
        let queued = self.queued.entry(control.name).or_default();
        *queued = (*queued + 1).min(MOST_QUEUED);
    }

    /// Holds a control at a level from 0 to 1, until it is held at another.
    pub fn hold(&mut self, control: Control, level: f32) {
        let level = if level.is_nan() { 0.0 } else { level.clamp(0.0, 1.0) };
        let before = self.held_by_code.insert(control.name, level).unwrap_or(0.0);
        if before < PRESSED_FROM && level >= PRESSED_FROM {
            self.press(control);
        }
    }

    /// Turns the view steadily to the left and up, in radians a second, until it is set again.
    pub fn set_turn(&mut self, yaw: f32, pitch: f32) {
        self.steady_turn =
            Some(Vec2::new(yaw, pitch)).filter(|it| it.is_finite()).unwrap_or_default();
    }

    /// Takes one press of a control now, so that no step gets it. It suits what opens a panel.
    pub fn take(&mut self, control: Control) -> bool {
        let queued = self.queued.get_mut(control.name).filter(|queued| **queued > 0);
        queued.map(|queued| *queued -= 1).is_some()
    }

    /// How far a control is held, from 0 to 1.
    pub fn level(&self, control: Control) -> f32 {
        let bound = self.sources(control).iter().filter_map(|source| self.levels.get(source));
        let held = bound.chain(self.held_by_code.get(control.name)).copied();
        held.fold(self.touches.level(control), f32::max)
    }

    /// What a control is bound to.
    pub fn sources(&self, control: Control) -> &[Source] {
        self.bindings.get(control.name).map_or(control.defaults, Vec::as_slice)
    }

    /// What to tell the player to press for a control, on the device that they last used.
    pub fn hint(&self, control: Control) -> String {
        let sources = self.sources(control);
        let source = sources.iter().find(|it| it.device() == self.device).or(sources.first());
        source.map_or("unbound".to_owned(), |it| it.to_string().to_uppercase())
    }

    /// A source has gone to a level from 0 to 1.
    pub(crate) fn set(&mut self, source: Source, level: f32) {
        let before = self.levels.insert(source, level).unwrap_or(0.0);
        if before >= PRESSED_FROM || level < PRESSED_FROM {
            return;
        }
        self.device = source.device();
        if self.listening == Listening::Waiting {
            if Source::all().any(|named| named == source) {
                self.listening = Listening::Heard(source);
            }
            return;
        }
        for control in self.controls.clone() {
            if self.sources(control).contains(&source) {
                self.press(control);
            }
        }
    }

    /// A source that is never held, such as the wheel, has gone off.
    pub(crate) fn pulse(&mut self, source: Source) {
        self.set(source, 1.0);
        self.set(source, 0.0);
    }

    /// The mouse has moved right and down by so many counts.
    pub(crate) fn move_mouse(&mut self, counts: Vec2) {
        self.look -= counts * MOUSE_TURN;
    }

    /// The window will not hear of releases for now.
    pub(crate) fn release_all(&mut self) {
        self.levels.clear();
        self.touches.fingers.clear();
    }

    /// There are no steps to take them, and they would be stale by the next.
    pub(crate) fn forget_presses(&mut self) {
        self.queued.clear();
    }

    /// This frame's turn to the left and up. `sensitivity` is negative in y for an inverted view.
    pub(crate) fn take_look(&mut self, dt: f32, sensitivity: Vec2) -> Vec2 {
        let axis = |more, less| self.level(more) - self.level(less);
        let held = Vec2::new(
            axis(Control::LOOK_LEFT, Control::LOOK_RIGHT),
            axis(Control::LOOK_UP, Control::LOOK_DOWN),
        );
        (std::mem::take(&mut self.look) + held * HELD_TURN * dt) * sensitivity
            + self.steady_turn * dt
    }

    /// Takes at most one press of each control.
    pub(crate) fn take_step(&mut self) -> StepInput {
        let mut step = StepInput::default();
        for control in self.controls.clone() {
            let (is_pressed, level) = (self.take(control), self.level(control));
            step.pressed.extend(is_pressed.then_some(control.name));
            // A key that went down and up between two steps is held for one.
            let level = if is_pressed && level == 0.0 { 1.0 } else { level };
            step.levels.extend((level > 0.0).then_some((control.name, level)));
        }
        step
    }

    /// Has the next press go to [`heard`](Self::heard) and to no control, or stops waiting for it.
    pub(crate) fn listen(&mut self, is_wanted: bool) {
        self.listening = if is_wanted { Listening::Waiting } else { Listening::No };
    }

    /// Binds a control to a source, in place of what it had on that device. Others lose the source.
    pub(crate) fn rebind(&mut self, control: Control, source: Source) {
        for other in self.controls.clone() {
            if self.sources(other).contains(&source) {
                let rest = self.sources(other).iter().copied().filter(|&it| it != source).collect();
                self.bindings.insert(other.name.to_owned(), rest);
            }
        }
        let others = self.sources(control).iter().filter(|it| it.device() != source.device());
        let sources = [source].into_iter().chain(others.copied()).collect();
        self.bindings.insert(control.name.to_owned(), sources);
    }

    pub(crate) fn is_listening(&self) -> bool {
        self.listening == Listening::Waiting
    }

    pub(crate) fn heard(&self) -> Option<Source> {
        if let Listening::Heard(source) = self.listening { Some(source) } else { None }
    }
}

impl StepInput {
    /// Whether this is the one step that gets a press of the control.
    pub fn is_pressed(&self, control: Control) -> bool {
        self.pressed.contains(&control.name)
    }

    /// Whether the control is at least half way down.
    pub fn is_held(&self, control: Control) -> bool {
        self.level(control) >= PRESSED_FROM
    }

    /// How far the control is held, from 0 to 1.
    pub fn level(&self, control: Control) -> f32 {
        self.levels.iter().find(|it| it.0 == control.name).map_or(0.0, |it| it.1)
    }
}
