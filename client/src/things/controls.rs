//! The controls for things.

use crate::input::KeyCode::*;
use crate::input::Source::{Hold, Key, Mouse, Pad as P, Tap, WheelDown, WheelUp};
use crate::input::{Control, MouseButton, Pad};

pub(super) const USE: Control =
    Control::new("use", "Use", &[Key(KeyE), Mouse(MouseButton::Left), P(Pad::West), Tap]);
pub(super) const OTHER_USE: Control = Control::new(
    "other-use",
    "Other use",
    &[Key(KeyF), Mouse(MouseButton::Right), P(Pad::RightTrigger), Hold],
);
pub(super) const INVENTORY: Control =
    Control::new("inventory", "Items", &[Key(Tab), Key(KeyI), P(Pad::North)]).with_button();
pub(crate) const DROP: Control = Control::new("drop", "Drop", &[Key(KeyQ), P(Pad::Down)]);
pub(crate) const NEXT: Control =
    Control::new("wield-next", "Wield the next", &[WheelDown, P(Pad::RightBumper)]);
pub(crate) const PREVIOUS: Control =
    Control::new("wield-previous", "Wield the last", &[WheelUp, P(Pad::LeftBumper)]);
pub(crate) const BELT: [Control; 8] = [
    Control::new("wield-1", "Wield 1", &[Key(Digit1)]),
    Control::new("wield-2", "Wield 2", &[Key(Digit2)]),
    Control::new("wield-3", "Wield 3", &[Key(Digit3)]),
    Control::new("wield-4", "Wield 4", &[Key(Digit4)]),
    Control::new("wield-5", "Wield 5", &[Key(Digit5)]),
    Control::new("wield-6", "Wield 6", &[Key(Digit6)]),
    Control::new("wield-7", "Wield 7", &[Key(Digit7)]),
    Control::new("wield-8", "Wield 8", &[Key(Digit8)]),
];

pub(super) const ALL: &[Control] = &[
    USE, OTHER_USE, INVENTORY, DROP, NEXT, PREVIOUS, BELT[0], BELT[1], BELT[2], BELT[3], BELT[4],
    BELT[5], BELT[6], BELT[7],
];
