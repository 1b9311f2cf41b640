//! The shooter's sounds. A world may define any of these names again.

use super::models::Gun;
use crate::sound::Wave::{Crackle, Noise, Saw, Sine, Square};
use crate::sound::{Audio, Clip, Tone};

const SOUNDS: &[(&str, &[Tone])] = &[
    ("swing", &[Tone::new(Noise, [500.0, 1800.0], 0.16, 0.3)]),
    (
        "shot",
        &[Tone::new(Noise, [6000.0, 500.0], 0.2, 0.7), Tone::new(Sine, [260.0, 60.0], 0.12, 0.6)],
    ),
    (
        "scatter-shot",
        &[
            Tone::new(Noise, [4200.0, 160.0], 0.5, 0.85),
            Tone::new(Sine, [140.0, 38.0], 0.28, 0.8),
            Tone::new(Noise, [2400.0, 1200.0], 0.05, 0.25).after(0.42),
            Tone::new(Noise, [3200.0, 1600.0], 0.05, 0.25).after(0.54),
        ],
    ),
    (
        "launch",
        &[Tone::new(Noise, [400.0, 2400.0], 0.55, 0.6), Tone::new(Sine, [120.0, 50.0], 0.2, 0.7)],
    ),
    ("dry", &[Tone::new(Square, [1500.0, 700.0], 0.03, 0.15)]),
    ("impact", &[Tone::new(Noise, [5000.0, 1500.0], 0.06, 0.3)]),
    (
        "explosion",
        &[
            Tone::new(Noise, [1800.0, 50.0], 1.3, 1.0),
            Tone::new(Sine, [90.0, 26.0], 0.8, 0.9),
            Tone::new(Crackle, [900.0, 60.0], 1.0, 0.5),
        ],
    ),
    ("hit", &[Tone::new(Sine, [1500.0, 1300.0], 0.05, 0.25)]),
    (
        "kill",
        &[
            Tone::new(Sine, [900.0; 2], 0.08, 0.3),
            Tone::new(Sine, [1350.0; 2], 0.16, 0.3).after(0.06),
        ],
    ),
    (
        "pain",
        &[Tone::new(Saw, [190.0, 110.0], 0.2, 0.3), Tone::new(Noise, [700.0, 200.0], 0.14, 0.4)],
    ),
    (
        "death",
        &[Tone::new(Saw, [170.0, 45.0], 0.8, 0.4), Tone::new(Noise, [600.0, 90.0], 0.6, 0.4)],
    ),
    (
        "alert",
        &[Tone::new(Saw, [70.0, 150.0], 0.5, 0.45), Tone::new(Noise, [300.0, 900.0], 0.45, 0.3)],
    ),
    (
        "pickup",
        &[
            Tone::new(Square, [520.0; 2], 0.07, 0.1),
            Tone::new(Square, [780.0; 2], 0.16, 0.1).after(0.06),
        ],
    ),
    (
        "respawn",
        &[Tone::new(Sine, [200.0, 900.0], 0.5, 0.35), Tone::new(Noise, [400.0, 4000.0], 0.5, 0.15)],
    ),
    (
        "round-over",
        &[
            Tone::new(Square, [392.0; 2], 0.3, 0.1),
            Tone::new(Square, [523.0; 2], 0.3, 0.1).after(0.15),
            Tone::new(Square, [659.0; 2], 0.3, 0.1).after(0.3),
            Tone::new(Square, [784.0; 2], 0.9, 0.1).after(0.45),
        ],
    ),
];

pub(super) fn define(audio: &mut Audio) {
    SOUNDS.iter().for_each(|(name, tones)| audio.define(name, Clip::synthesise(tones)));
}

/// The world's own sound of the weapon's name, or else the one for its kind.
pub(super) fn of_shot<'a>(weapon: &'a str, gun: Gun, audio: &Audio) -> &'a str {
    match gun {
        _ if audio.is_defined(weapon) => weapon,
        Gun::Fists => "swing",
        Gun::Pistol | Gun::Rifle => "shot",
        Gun::Shotgun => "scatter-shot",
        Gun::Launcher => "launch",
    }
}
