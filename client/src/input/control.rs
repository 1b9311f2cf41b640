//! What a player can do, by name.

use super::KeyCode::*;
use super::Pad;
use super::Source::{self, Key, Pad as P};

/// Something that a player can press or hold, whatever it is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    pub(crate) name: &'static str,
    pub(crate) label: &'static str,
    pub(crate) defaults: &'static [Source],
    pub(crate) has_button: bool,
}

#[expect(missing_docs, reason = "their labels say what they do")]
impl Control {
    pub const FORWARD: Self = Self::new("forward", "Forward", &[Key(KeyW), P(Pad::LeftStickUp)]);
    pub const BACK: Self = Self::new("back", "Back", &[Key(KeyS), P(Pad::LeftStickDown)]);
    pub const LEFT: Self = Self::new("left", "Left", &[Key(KeyA), P(Pad::LeftStickLeft)]);
    pub const RIGHT: Self = Self::new("right", "Right", &[Key(KeyD), P(Pad::LeftStickRight)]);
    pub const JUMP: Self = Self::new("jump", "Jump", &[Key(Space), P(Pad::South)]).with_button();
    pub const DIVE: Self = Self::new("dive", "Dive", &[Key(KeyC), P(Pad::East)]).with_button();
    pub const STROLL: Self = Self::new("stroll", "Stroll", &[Key(ShiftLeft)]);
    pub const LOOK_LEFT: Self =
        Self::new("look-left", "Look left", &[Key(ArrowLeft), P(Pad::RightStickLeft)]);
    pub const LOOK_RIGHT: Self =
        Self::new("look-right", "Look right", &[Key(ArrowRight), P(Pad::RightStickRight)]);
    pub const LOOK_UP: Self =
        Self::new("look-up", "Look up", &[Key(ArrowUp), P(Pad::RightStickUp)]);
    pub const LOOK_DOWN: Self =
        Self::new("look-down", "Look down", &[Key(ArrowDown), P(Pad::RightStickDown)]);
    pub const VIEW: Self =
        Self::new("view", "View", &[Key(KeyV), P(Pad::RightThumb)]).with_button();
    pub const CHAT: Self = Self::new("chat", "Chat", &[Key(Enter), Key(KeyT)]);
    pub const MENU: Self = Self::new("menu", "Menu", &[Key(Escape), P(Pad::Start)]).with_button();
    pub const OVERLAY: Self = Self::new("overlay", "Debug overlay", &[Key(F3)]);
    pub const FULLSCREEN: Self = Self::new("fullscreen", "Full screen", &[Key(F11)]);
    pub const SCREENSHOT: Self = Self::new("screenshot", "Screenshot", &[Key(F12)]);
}

impl Control {
    pub(crate) const BUILT_IN: [Self; 17] = [
        Self::FORWARD,
        Self::BACK,
        Self::LEFT,
        Self::RIGHT,
        Self::JUMP,
        Self::DIVE,
        Self::STROLL,
        Self::LOOK_LEFT,
        Self::LOOK_RIGHT,
        Self::LOOK_UP,
        Self::LOOK_DOWN,
        Self::VIEW,
        Self::CHAT,
        Self::MENU,
        Self::OVERLAY,
        Self::FULLSCREEN,
        Self::SCREENSHOT,
    ];

    /// `name` is its key in the settings file, in lower case with `-` between words. `label` is what
    /// players read, and `defaults` what it is bound to until they say otherwise.
    pub const fn new(name: &'static str, label: &'static str, defaults: &'static [Source]) -> Self {
        Self { name, label, defaults, has_button: false }
    }

    /// The same control, with a button among the on-screen ones.
    #[must_use]
    pub const fn with_button(self) -> Self {
        Self { has_button: true, ..self }
    }
}
