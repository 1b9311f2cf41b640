//! Sounds in memory, from files or from recipes.

use std::f32::consts::TAU;
use std::io::Cursor;
use std::sync::Arc;

use rodio::{Decoder, Source};

use super::{Tone, Wave};

const RECIPE_RATE: u32 = 22_050;
const LONGEST_RECIPE_S: f32 = 10.0;
/// Over three minutes at 44,100 samples a second.
const MOST_SAMPLES: usize = 1 << 23;
/// Even a held tone ends on a ramp this long, or it would click.
const RELEASE_S: f32 = 0.005;

/// A sound of one channel. Clones share it.
#[derive(Clone, Debug)]
pub struct Clip {
    pub(super) samples: Arc<[f32]>,
    pub(super) rate: u32,
}

/// Why a file gave no [`Clip`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClipError {
    /// It is damaged, or of another format.
    #[error("it is not a sound OGG Vorbis or WAV file: {0}")]
    Undecodable(String),
    /// It has too many samples.
    #[error("it is over the limit of {MOST_SAMPLES} samples")]
    TooLong,
}

impl Clip {
    /// Decodes an OGG Vorbis or WAV file, and mixes its channels into one.
    pub fn decode(file: Vec<u8>) -> Result<Self, ClipError> {
        let undecodable = |cause: &dyn ToString| ClipError::Undecodable(cause.to_string());
        // The decoders assert on some damaged headers.
        let decoded = std::panic::catch_unwind(|| {
            let mut decoder =
                Decoder::try_from(Cursor::new(file)).map_err(|it| undecodable(&it))?;
            let (channels, rate) = (decoder.channels().get(), decoder.sample_rate().get());
            let mixed = std::iter::from_fn(|| {
                let sum: f32 = (0..channels).map(|_| decoder.next()).sum::<Option<_>>()?;
                Some(if sum.is_finite() {
                    (sum / f32::from(channels)).clamp(-1.0, 1.0)
                } else {
                    0.0
                })
            });
            Ok(Self { samples: mixed.take(MOST_SAMPLES + 1).collect(), rate })
        });
        match decoded.unwrap_or_else(|_| Err(undecodable(&"its header is damaged")))? {
            clip if clip.samples.len() > MOST_SAMPLES => Err(ClipError::TooLong),
            clip if clip.samples.is_empty() => Err(undecodable(&"it has no samples")),
            clip if !(1000..=384_000).contains(&clip.rate) => {
                Err(undecodable(&"its rate is absurd"))
            }
            clip => Ok(clip),
        }
    }

    /// Adds tones together. What would come after ten seconds is cut.
    pub fn synthesise(tones: &[Tone]) -> Self {
        let count = |seconds: f32| (seconds.min(LONGEST_RECIPE_S) * RECIPE_RATE as f32) as usize;
        let length = tones.iter().map(|it| count(it.delay_s + it.seconds)).max().unwrap_or(0);
        let mut samples = vec![0.0; length];
        for tone in tones {
            let mut oscillator = Oscillator { phase: 0.0, smoothed: 0.0, random: 0x2545_f491 };
            let span = samples.iter_mut().skip(count(tone.delay_s)).take(count(tone.seconds));
            for (at, sample) in span.enumerate() {
                let time = at as f32 / RECIPE_RATE as f32;
                let [from, to] = tone.pitch;
                let pitch = from * (to / from).powf(time / tone.seconds);
                *sample += oscillator.next(tone.wave, pitch) * loudness(tone, time);
            }
        }
        let bounded =
            samples.into_iter().map(|it| if it.is_nan() { 0.0 } else { it.clamp(-1.0, 1.0) });
        Self { samples: bounded.collect(), rate: RECIPE_RATE }
    }

    /// How long it lasts.
    pub fn seconds(&self) -> f32 {
        self.samples.len() as f32 / self.rate as f32
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.samples)
    }
}

fn loudness(tone: &Tone, time: f32) -> f32 {
    let left = tone.seconds - time;
    let fading =
        if tone.hold { (left / RELEASE_S).min(1.0) } else { (left / tone.seconds).powi(2) };
    let wavering = 0.7 + 0.3 * (time * tone.tremolo_hz * TAU).cos();
    tone.volume * (time / tone.attack_s).min(1.0) * fading * wavering
}

struct Oscillator {
    /// In turns.
    phase: f32,
    smoothed: f32,
    random: u32,
}

impl Oscillator {
    fn next(&mut self, wave: Wave, pitch: f32) -> f32 {
        let turn = pitch / RECIPE_RATE as f32;
        self.phase = (self.phase + turn).fract();
        match wave {
            Wave::Square => (0.5 - self.phase).signum(),
            Wave::Saw => 2.0 * self.phase - 1.0,
            Wave::Noise => {
                // A low-pass filter, with what it takes in loudness given back.
                let share = 1.0 - (-TAU * turn).exp();
                self.smoothed += (self.white() - self.smoothed) * share;
                self.smoothed * ((2.0 - share) / share).sqrt() * 0.6
            }
            Wave::Crackle => {
                let pops = self.white().abs() < turn;
                self.smoothed = if pops { self.white() } else { self.smoothed * 0.97 };
                self.smoothed * self.white()
            }
            _ => (self.phase * TAU).sin(),
        }
    }

    fn white(&mut self) -> f32 {
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.random.cast_signed() as f32 / i32::MAX as f32
    }
}
