//! What a control can be bound to, and what players call it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{KeyCode, MouseButton};

/// A key, a button, one way of a stick or of the wheel, or a gesture. It is written as
/// `w`, `shift-left`, `mouse-right`, `pad-south` or `tap`, and read in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Source {
    /// A key by its place, named as on a US keyboard.
    Key(KeyCode),
    /// A button of the mouse.
    Mouse(MouseButton),
    /// A notch of the wheel, away from the player.
    WheelUp,
    /// A notch of the wheel, towards the player.
    WheelDown,
    /// A part of any gamepad.
    Pad(Pad),
    /// A short, still touch.
    Tap,
    /// A long, still touch.
    Hold,
}

/// The text names no [`Source`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "there is no key or button {0:?}; names are such as w, space, shift-left, f3, mouse-left, \
     wheel-up, pad-south, pad-left-stick-up, tap and hold"
)]
pub struct UnknownSource(String);

macro_rules! pad {
    ($($name:ident)*) => {
        /// The parts of a gamepad.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "the names say it all")]
        #[non_exhaustive]
        pub enum Pad { $($name),* }

        const PAD: &[Pad] = &[$(Pad::$name),*];
    };
}

pad! {
    South East North West Up Down Left Right Start Select
    LeftBumper RightBumper LeftTrigger RightTrigger LeftThumb RightThumb
    LeftStickUp LeftStickDown LeftStickLeft LeftStickRight
    RightStickUp RightStickDown RightStickLeft RightStickRight
}

#[rustfmt::skip]
const KEYS: &[KeyCode] = {
    use KeyCode::*;
    &[
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO,
        KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
        Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
        F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
        Space, Enter, Escape, Tab, Backspace, CapsLock, Insert, Delete, Home, End, PageUp, PageDown,
        ShiftLeft, ShiftRight, ControlLeft, ControlRight, AltLeft, AltRight,
        ArrowUp, ArrowDown, ArrowLeft, ArrowRight, Pause, PrintScreen,
        Backquote, Minus, Equal, BracketLeft, BracketRight, Backslash, IntlBackslash,
        Semicolon, Quote, Comma, Period, Slash,
        Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9,
        NumpadAdd, NumpadSubtract, NumpadMultiply, NumpadDivide, NumpadDecimal, NumpadEnter,
    ]
};

/// What a player is holding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Device {
    #[default]
    Desk,
    Pad,
    Touch,
}

impl Source {
    /// All that have a name.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        use MouseButton::{Back, Forward, Left, Middle, Right};
        (KEYS.iter().copied().map(Self::Key))
            .chain([Left, Right, Middle, Back, Forward].map(Self::Mouse))
            .chain(PAD.iter().copied().map(Self::Pad))
            .chain([Self::WheelUp, Self::WheelDown, Self::Tap, Self::Hold])
    }

    pub(super) fn device(self) -> Device {
        match self {
            Self::Pad(_) => Device::Pad,
            Self::Tap | Self::Hold => Device::Touch,
            _ => Device::Desk,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Key(key) => format!("{key:?}").replace("Key", "").replace("Digit", ""),
            Self::Mouse(button) => format!("Mouse{button:?}"),
            Self::Pad(part) => format!("Pad{part:?}"),
            other => format!("{other:?}"),
        };
        name.char_indices().try_for_each(|(at, letter)| {
            let gap = if at > 0 && letter.is_uppercase() { "-" } else { "" };
            write!(f, "{gap}{}", letter.to_ascii_lowercase())
        })
    }
}

impl FromStr for Source {
    type Err = UnknownSource;

    fn from_str(text: &str) -> Result<Self, UnknownSource> {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let written = plain(text);
        let meant = match written.as_str() {
            "esc" => "escape",
            "return" => "enter",
            "shift" | "leftshift" => "shiftleft",
            "ctrl" | "control" | "leftctrl" => "controlleft",
            "alt" | "leftalt" => "altleft",
            other => other,
        };
        let found = Self::all().find(|source| plain(&source.to_string()) == meant);
        found.ok_or_else(|| UnknownSource(text.to_owned()))
    }
}

impl From<Source> for String {
    fn from(source: Source) -> Self {
        source.to_string()
    }
}

impl TryFrom<String> for Source {
    type Error = UnknownSource;

    fn try_from(text: String) -> Result<Self, UnknownSource> {
        text.parse()
    }
}
