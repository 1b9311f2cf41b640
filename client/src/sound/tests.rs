use std::f32::consts::PI;
use std::num::NonZero;

use glam::Quat;
use rodio::mixer::MixerSource;

use super::*;

/// With a steady tone named `hum`, and the stream that a device would play.
fn audio() -> (Audio, MixerSource) {
    let (mixer, played) =
        rodio::mixer::mixer(NonZero::new(2).unwrap(), NonZero::new(22_050).unwrap());
    let output = Some(Output { mixer, _device: Box::new(()) });
    let mut audio = Audio { volume: 1.0, output, ..Audio::default() };
    let mut hum = Tone::new(Wave::Sine, [441.0; 2], 1.0, 1.0);
    hum.hold = true;
    audio.define("Hum", Clip::synthesise(&[hum]));
    (audio, played)
}

/// The peaks of the left and right channels in the last of the next fifth of a second.
fn peaks(played: &mut MixerSource) -> [f32; 2] {
    let samples = Vec::from_iter((0..8820).map(|_| played.next().unwrap_or(0.0)));
    [0, 1].map(|side| samples[8000 + side..].iter().step_by(2).fold(0.0, |a, b| b.abs().max(a)))
}

fn wav(channels: u16, samples: &[i16]) -> Vec<u8> {
    let (length, block) = (2 * samples.len() as u32, 2 * u32::from(channels));
    let format = [16, 1 | u32::from(channels) << 16, 8000, 8000 * block, block | 16 << 16];
    let mut file = [b"RIFF", &(36 + length).to_le_bytes()[..], b"WAVEfmt "].concat();
    file.extend(format.into_iter().flat_map(u32::to_le_bytes));
    file.extend([b"data", &length.to_le_bytes()[..]].concat());
    file.extend(samples.iter().flat_map(|it| it.to_le_bytes()));
    file
}

#[test]
fn a_sound_is_louder_in_the_nearer_ear_and_follows_the_head() {
    let (mut audio, mut played) = audio();
    audio.play_at("hum", DVec3::X * 3.0);
    let [left, right] = peaks(&mut played);
    assert!(right > 4.0 * left && left > 0.0, "{left} {right}");
    audio.listen_from(Camera::new(DVec3::ZERO, Quat::from_rotation_y(PI)));
    let turned = peaks(&mut played);
    assert!((turned[0] - right).abs() < 0.01 && (turned[1] - left).abs() < 0.01, "{turned:?}");
}

#[test]
fn a_sound_is_half_as_loud_from_twice_as_far_and_silent_out_of_earshot() {
    let [near, far, gone] = [5.0, 10.0, 41.0].map(|metres| {
        let (mut audio, mut played) = audio();
        audio.play_at("hum", DVec3::NEG_Z * metres);
        peaks(&mut played)[0]
    });
    assert!((near / far - 2.0).abs() < 0.01 && gone == 0.0, "{near} {far} {gone}");
}

#[test]
fn a_loop_plays_past_its_end_while_it_is_asked_for_and_then_stops() {
    let (mut audio, mut played) = audio();
    for _ in 0..8 {
        audio.keep_playing(1, "hum", DVec3::ZERO);
        audio.listen_from(Camera::default());
        assert!((peaks(&mut played)[0] - FRAC_PI_4.cos()).abs() < 0.01);
    }
    audio.listen_from(Camera::default());
    assert_eq!(peaks(&mut played), [0.0; 2]);
}

#[test]
fn a_recipe_has_its_pitch_and_its_length() {
    let clip = Clip::synthesise(&[Tone::new(Wave::Sine, [300.0; 2], 1.0, 1.0).after(0.5)]);
    let cycles = clip.samples.windows(2).filter(|it| it[0] < 0.0 && it[1] >= 0.0).count();
    assert!(clip.seconds() == 1.5 && cycles.abs_diff(300) <= 1, "{cycles}");
}

#[test]
fn wav_and_ogg_files_are_decoded_into_one_channel() {
    let clip = Clip::decode(wav(2, &[16384, 0, -8192, -8192])).unwrap();
    assert_eq!((&*clip.samples, clip.rate), (&[0.25, -0.25][..], 8000));
    // A quarter of a second at 440 Hz.
    let clip = Clip::decode(include_bytes!("tone.ogg").into()).unwrap();
    let cycles = clip.samples[..1600].windows(2).filter(|it| it[0] < 0.0 && it[1] >= 0.0).count();
    assert!(clip.rate == 8000 && cycles.abs_diff(88) <= 1, "{cycles}");
}

#[test]
fn no_damage_to_a_file_gives_more_than_an_error() {
    let whole = wav(1, &[1000; 8]);
    let damaged =
        (0..whole.len()).flat_map(|at| [0, 255].map(|byte| (at, byte))).map(|(at, byte)| {
            let mut file = whole.clone();
            file[at] = byte;
            Clip::decode(file)
        });
    assert!(damaged.filter(Result::is_err).count() > 20);
}
