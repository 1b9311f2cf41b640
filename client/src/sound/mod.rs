//! Positional sound, from files or from recipes. With no device, all of it works in silence.

mod clip;
#[cfg(test)]
mod tests;
mod voice;

use std::any::Any;
use std::collections::HashMap;
use std::f32::consts::FRAC_PI_4;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub use demesne_protocol::look::{Tone, Wave};
use demesne_render::Camera;
use glam::DVec3;
use rodio::mixer::Mixer;

pub use self::clip::{Clip, ClipError};
use self::voice::{Knobs, Voice};

const MOST_VOICES: usize = 32;
/// A sound is at its full within the first, falls with distance, and has gone at the second.
const FULL_WITHIN_M: f32 = 2.0;
pub(crate) const EARSHOT_M: f32 = 40.0;

/// What the library itself plays. A world or a bridge may define any of them again.
const BUILT_IN: &[(&str, &[Tone])] = {
    use Wave::{Noise, Sine, Square};
    &[
        ("step", &[Tone::new(Noise, [900.0, 250.0], 0.11, 0.22)]),
        ("swim", &[Tone::new(Noise, [500.0, 1400.0], 0.45, 0.16)]),
        ("splash", &[Tone::new(Noise, [3000.0, 500.0], 0.7, 0.5)]),
        ("take", &[Tone::new(Sine, [520.0, 880.0], 0.12, 0.35)]),
        ("drop", &[Tone::new(Sine, [190.0, 80.0], 0.14, 0.5)]),
        ("wield", &[Tone::new(Noise, [1200.0, 3500.0], 0.16, 0.18)]),
        (
            "open",
            &[
                Tone::new(Sine, [150.0, 90.0], 0.12, 0.5),
                Tone::new(Square, [70.0, 120.0], 0.3, 0.06),
            ],
        ),
        (
            "chat",
            &[
                Tone::new(Sine, [880.0; 2], 0.1, 0.15),
                Tone::new(Sine, [1320.0; 2], 0.2, 0.15).after(0.08),
            ],
        ),
        ("refused", &[Tone::new(Square, [140.0, 110.0], 0.16, 0.08)]),
    ]
};

/// Plays sounds by name, as the camera hears them. A name that is not defined is silent, and so is
/// a sound that starts while 32 are playing.
#[derive(Default)]
pub struct Audio {
    pub(crate) volume: f32,
    output: Option<Output>,
    clips: HashMap<String, Clip>,
    playing: Vec<Playing>,
    ear: Camera,
}

struct Output {
    mixer: Mixer,
    /// Closes when it is dropped.
    _device: Box<dyn Any>,
}

struct Playing {
    knobs: Arc<Knobs>,
    place: Option<DVec3>,
    /// Of a loop: its key and name, and whether it has been asked for in this frame.
    looped: Option<(u64, String, bool)>,
}

impl Audio {
    #[cfg(any(feature = "sound", not(target_os = "linux")))]
    pub(crate) fn open() -> Self {
        let device = rodio::DeviceSinkBuilder::open_default_sink();
        let device = device.inspect_err(|error| tracing::info!("there is no sound: {error}"));
        let output = device.ok().map(|mut device| {
            device.log_on_drop(false);
            Output { mixer: device.mixer().clone(), _device: Box::new(device) }
        });
        Self { output, ..Self::default() }
    }

    #[cfg(not(any(feature = "sound", not(target_os = "linux"))))]
    pub(crate) fn open() -> Self {
        tracing::info!("there is no sound: on Linux that needs `--features sound`");
        Self::default()
    }

    /// Gives a sound a name, in place of any that has it. Letter case does not matter.
    pub fn define(&mut self, name: &str, clip: Clip) {
        self.clips.insert(name.to_lowercase(), clip);
    }

    /// Whether a sound has this name.
    pub fn is_defined(&self, name: &str) -> bool {
        self.clips.contains_key(&name.to_lowercase())
    }

    /// Plays a sound once, in both ears alike.
    pub fn play(&mut self, name: &str) {
        self.start(name, None, None);
    }

    /// Plays a sound once, from a place in the scene.
    pub fn play_at(&mut self, name: &str, place: DVec3) {
        self.start(name, Some(place), None);
    }

    /// Loops a sound for as long as this is called in every frame. `key` tells its sources apart.
    pub fn keep_playing(&mut self, key: u64, name: &str, place: DVec3) {
        for playing in &mut self.playing {
            if let Some(looped) = playing.looped.as_mut().filter(|it| it.0 == key && it.1 == name) {
                (looped.2, playing.place) = (true, Some(place));
                return;
            }
        }
        self.start(name, Some(place), Some(key));
    }

    /// Forgets the sounds of the last world.
    pub(crate) fn reset(&mut self) {
        self.clips.clear();
        BUILT_IN.iter().for_each(|(name, tones)| self.define(name, Clip::synthesise(tones)));
    }

    /// Ends a frame that was seen through `ear`.
    pub(crate) fn listen_from(&mut self, ear: Camera) {
        self.ear = ear;
        self.playing.retain_mut(|playing| {
            let is_wanted = playing.looped.as_mut().is_none_or(|it| std::mem::take(&mut it.2));
            playing.knobs.is_stopped.store(!is_wanted, Relaxed);
            playing.knobs.set_gains(gains(&ear, playing.place, self.volume));
            // The device drops its voice at the end.
            is_wanted && Arc::strong_count(&playing.knobs) > 1
        });
    }

    fn start(&mut self, name: &str, place: Option<DVec3>, key: Option<u64>) {
        let Some(output) = self.output.as_ref().filter(|_| self.playing.len() < MOST_VOICES) else {
            return;
        };
        let gains = gains(&self.ear, place, self.volume);
        if let Some(clip) = self.clips.get(&name.to_lowercase()).filter(|_| gains != [0.0; 2]) {
            let knobs = Arc::new(Knobs::default());
            knobs.set_gains(gains);
            output.mixer.add(Voice::new(clip.clone(), knobs.clone(), key.is_some()));
            let looped = key.map(|key| (key, name.to_owned(), true));
            self.playing.push(Playing { knobs, place, looped });
        }
    }
}

/// Left and right, whose powers add up to the same from any side.
fn gains(ear: &Camera, place: Option<DVec3>, volume: f32) -> [f32; 2] {
    let offset = (place.unwrap_or(ear.position) - ear.position).as_vec3();
    let distance = offset.length().max(FULL_WITHIN_M);
    if !offset.is_finite() || distance >= EARSHOT_M {
        return [0.0; 2];
    }
    let gain = volume * FULL_WITHIN_M / distance * ((EARSHOT_M - distance) / 10.0).min(1.0);
    // The far ear always hears a little.
    let side = (ear.rotation.inverse() * offset).x / distance * 0.85;
    let (right, left) = ((side + 1.0) * FRAC_PI_4).sin_cos();
    [left * gain, right * gain]
}
