//! The property `sounds`.

use std::collections::BTreeMap;

use super::table::{Result, entries, keyword, list, number, table, text};
use crate::v1::Value;

const MOST_SOUNDS: usize = 256;
const MOST_TONES: usize = 16;

/// Where a sound comes from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sound {
    /// The path of an OGG or WAV file in the world's folder.
    File(String),
    /// Tones that are added together.
    Recipe(Vec<Tone>),
}

/// One ingredient of a synthesised sound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tone {
    /// Its timbre.
    pub wave: Wave,
    /// In hertz, at its start and at its end. For noise, it is how high the hiss goes.
    pub pitch: [f32; 2],
    /// How long it lasts.
    pub seconds: f32,
    /// The seconds before it starts.
    pub delay_s: f32,
    /// The seconds over which it swells.
    pub attack_s: f32,
    /// Whether it then stays level, as a loop should. Otherwise it dies away.
    pub hold: bool,
    /// From 0 to 1.
    pub volume: f32,
    /// How many times a second its loudness wavers, or 0.
    pub tremolo_hz: f32,
}

/// The timbres of a [`Tone`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Wave {
    Sine,
    Square,
    Saw,
    Noise,
    /// Sparse clicks, as of a fire. The pitch is how many there are a second.
    Crackle,
}

/// Reads the property `sounds`. Their names come in lower case.
pub fn read_sounds(value: &Value) -> Result<BTreeMap<String, Sound>> {
    let entries = entries(value)?;
    if entries.len() > MOST_SOUNDS {
        return Err(super::LookError::new(format!("there are over {MOST_SOUNDS} sounds")));
    }
    let sound = |(name, value): (&String, &Value)| {
        let recipe = |_| list(value, MOST_TONES, tone).map(Sound::Recipe);
        let sound = text(value).map(Sound::File).or_else(recipe);
        Ok((name.trim().to_lowercase(), sound.map_err(|error| error.under(name))?))
    };
    entries.iter().map(sound).collect()
}

impl Tone {
    /// A tone that starts at once, and dies away as it slides from one pitch to the other.
    pub const fn new(wave: Wave, pitch: [f32; 2], seconds: f32, volume: f32) -> Self {
        let (delay_s, attack_s, tremolo_hz) = (0.0, 0.005, 0.0);
        Self { wave, pitch, seconds, delay_s, attack_s, hold: false, volume, tremolo_hz }
    }

    /// The same tone, starting later.
    #[must_use]
    pub const fn after(self, delay_s: f32) -> Self {
        Self { delay_s, ..self }
    }
}

fn tone(value: &Value) -> Result<Tone> {
    const WAVES: [(&str, Wave); 5] = [
        ("sine", Wave::Sine),
        ("square", Wave::Square),
        ("saw", Wave::Saw),
        ("noise", Wave::Noise),
        ("crackle", Wave::Crackle),
    ];
    let pitches = |value: &Value| list(value, 2, |it| number(it, 1.0..=20_000.0));
    table(value, |it| {
        let usual = Tone::new(Wave::Sine, [440.0; 2], 0.2, 0.5);
        Ok(Tone {
            wave: it.read("wave", |it| keyword(it, &WAVES))?.unwrap_or(usual.wave),
            pitch: match it.read("pitch", pitches)?.as_deref() {
                Some(&[level]) => [level; 2],
                Some(&[from, to]) => [from, to],
                _ => usual.pitch,
            },
            seconds: it.number("seconds", 0.001..=5.0)?.unwrap_or(usual.seconds),
            delay_s: it.number("delay", 0.0..=5.0)?.unwrap_or(usual.delay_s),
            attack_s: it.number("attack", 0.0..=5.0)?.unwrap_or(usual.attack_s),
            hold: it.flag("hold")?,
            volume: it.number("volume", 0.0..=1.0)?.unwrap_or(usual.volume),
            tremolo_hz: it.number("tremolo", 0.0..=100.0)?.unwrap_or(usual.tremolo_hz),
        })
    })
}
