//! The one tiling texture from which ground, waves and clouds get their detail.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::UVec2;

use crate::{Texture, TextureOptions};

const SIDE: usize = 256;

/// Red and green are two cloudy patterns about a half. Blue and alpha are the slope of red, across
/// and down.
pub(super) fn texture() -> Texture {
    static NOISE: LazyLock<Texture> = LazyLock::new(|| {
        let (first, second) = (cloudy(1), cloudy(2));
        let at = |x: usize, y: usize| first[y % SIDE * SIDE + x % SIDE];
        let pixels = (0..SIDE * SIDE).flat_map(|index| {
            let (x, y) = (SIDE + index % SIDE, SIDE + index / SIDE);
            let slope = [at(x + 1, y) - at(x - 1, y), at(x, y + 1) - at(x, y - 1)];
            [first[index] * 0.7, second[index] * 0.7, slope[0] * 3.0, slope[1] * 3.0]
                .map(|value| (value * 255.0 + 128.0) as u8)
        });
        let options = TextureOptions { is_data: true, ..TextureOptions::default() };
        Texture::with_mipmaps(UVec2::splat(SIDE as u32), pixels.collect(), options)
    });
    NOISE.clone()
}

/// Five octaves of gradient noise.
fn cloudy(seed: u32) -> Vec<f32> {
    let mut sum = vec![0.0; SIDE * SIDE];
    for octave in 0..5 {
        let (cells, weight) = (4 << octave, 0.55_f32.powi(octave));
        let gradients: Vec<(f32, f32)> = (0..(cells * cells) as u32)
            .map(|index| (random(index + (seed * 8 + octave as u32) * 65_536) * TAU).sin_cos())
            .collect();
        let width = SIDE / cells;
        let ease = |t: f32| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        for (index, value) in sum.iter_mut().enumerate() {
            // Each octave is shifted, or all would pass through zero at the same points.
            let (x, y) = (index % SIDE + 37 * octave as usize, index / SIDE + 23 * octave as usize);
            let (u, v) = ((x % width) as f32 / width as f32, (y % width) as f32 / width as f32);
            let corner = |dx: usize, dy: usize| {
                let (a, b) = gradients[(y / width + dy) % cells * cells + (x / width + dx) % cells];
                a * (u - dx as f32) + b * (v - dy as f32)
            };
            let mix = |a: f32, b: f32, t: f32| a + (b - a) * ease(t);
            *value += weight
                * mix(mix(corner(0, 0), corner(1, 0), u), mix(corner(0, 1), corner(1, 1), u), v);
        }
    }
    sum
}

fn random(index: u32) -> f32 {
    let mixed = (0..3).fold(index, |bits, _| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d));
    (mixed >> 8) as f32 / (1 << 24) as f32
}
