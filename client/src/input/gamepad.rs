//! Gamepads, where the build has them.

pub(crate) use imp::Gamepads;

#[cfg(not(any(feature = "gamepad", not(target_os = "linux"))))]
mod imp {
    use crate::input::Pad;

    pub(crate) struct Gamepads;

    impl Gamepads {
        pub(crate) fn open() -> Self {
            tracing::info!("no gamepad is read: on Linux that needs `--features gamepad`");
            Self
        }

        pub(crate) fn poll(&mut self) -> Vec<(Pad, f32)> {
            Vec::new()
        }
    }
}

#[cfg(any(feature = "gamepad", not(target_os = "linux")))]
mod imp {
    use gilrs::{Axis, Button, EventType, Gilrs};

    use crate::input::{Pad, Source};

    const DEAD_ZONE: f32 = 0.15;

    pub(crate) struct Gamepads(Option<Gilrs>);

    impl Gamepads {
        pub(crate) fn open() -> Self {
            Self(
                Gilrs::new()
                    .inspect_err(|error| tracing::info!("no gamepad is read: {error}"))
                    .ok(),
            )
        }

        /// The levels that have changed, in order.
        pub(crate) fn poll(&mut self) -> Vec<(Pad, f32)> {
            let mut changes = Vec::new();
            while let Some(event) = self.0.as_mut().and_then(Gilrs::next_event) {
                match event.event {
                    EventType::ButtonChanged(button, level, _) => {
                        changes.extend(part(button).map(|part| (part, level)));
                    }
                    EventType::AxisChanged(axis, tilt, _) => {
                        let level = |tilt: f32| ((tilt - DEAD_ZONE) / (1.0 - DEAD_ZONE)).max(0.0);
                        let ways = ways(axis).into_iter().flatten();
                        changes.extend(ways.zip([level(-tilt), level(tilt)]));
                    }
                    EventType::Disconnected => changes.extend(Source::all().filter_map(|it| {
                        if let Source::Pad(part) = it { Some((part, 0.0)) } else { None }
                    })),
                    _ => {}
                }
            }
            changes
        }
    }

    fn part(button: Button) -> Option<Pad> {
        Some(match button {
            Button::South => Pad::South,
            Button::East => Pad::East,
            Button::North => Pad::North,
            Button::West => Pad::West,
            Button::DPadUp => Pad::Up,
            Button::DPadDown => Pad::Down,
            Button::DPadLeft => Pad::Left,
            Button::DPadRight => Pad::Right,
            Button::Start => Pad::Start,
            Button::Select => Pad::Select,
            Button::LeftTrigger => Pad::LeftBumper,
            Button::RightTrigger => Pad::RightBumper,
            Button::LeftTrigger2 => Pad::LeftTrigger,
            Button::RightTrigger2 => Pad::RightTrigger,
            Button::LeftThumb => Pad::LeftThumb,
            Button::RightThumb => Pad::RightThumb,
            _ => return None,
        })
    }

    /// Its negative way, then its positive one.
    fn ways(axis: Axis) -> Option<[Pad; 2]> {
        Some(match axis {
            Axis::LeftStickX => [Pad::LeftStickLeft, Pad::LeftStickRight],
            Axis::LeftStickY => [Pad::LeftStickDown, Pad::LeftStickUp],
            Axis::RightStickX => [Pad::RightStickLeft, Pad::RightStickRight],
            Axis::RightStickY => [Pad::RightStickDown, Pad::RightStickUp],
            _ => return None,
        })
    }
}
