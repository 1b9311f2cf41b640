//! A generated island.
//!
//! A saved world stands on this ground, which is made afresh at every start. So it uses only
//! arithmetic that gives the same bits everywhere, and its shape for a seed must never change.

use demesne_domains::Random;
use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};

/// Where the shore would be without noise, as a fraction of the way from the middle to an edge.
const SHORE: f32 = 0.76;

/// Heights from `low` on the sea bed, all along the edges, to `high` at the summit.
pub(super) fn heights(columns: u32, rows: u32, seed: u64, [low, high]: [f32; 2]) -> Vec<f32> {
    let mut seeds = Random::new(seed);
    let coast = noise(&mut seeds, 1.3, 4);
    let hills = noise(&mut seeds, 1.5, 4);
    let across = |index: u32, count: u32| 2.0 * index as f32 / (count - 1) as f32 - 1.0;

    let mut heights = Vec::with_capacity(columns as usize * rows as usize);
    for row in 0..rows {
        for column in 0..columns {
            let (x, z) = (across(column, columns), across(row, rows));
            let inland = 1.0 - (x * x + z * z) / (SHORE * SHORE) + 0.5 * coast.get_noise_2d(x, z);
            heights.push(if inland > 0.0 {
                // A low beach all round, and hills that rise only behind it.
                let hill = 0.5 + 0.5 * hills.get_noise_2d(x, z);
                0.12 * inland + smooth(inland) * hill * hill
            } else {
                let to_edge = 1.0 - x.abs().max(z.abs());
                (inland * 1.2).min(smooth(to_edge * 12.0) - 1.0).max(-1.0)
            });
        }
    }
    let summit = heights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    for height in &mut heights {
        *height = if *height > 0.0 { *height / summit * high } else { *height * -low };
    }
    heights
}

fn noise(seeds: &mut Random, frequency: f32, octaves: i32) -> FastNoiseLite {
    // The library adds to its seed for each octave, which must not overflow.
    let mut noise = FastNoiseLite::with_seed(seeds.below(1 << 30) as i32);
    noise.set_noise_type(Some(NoiseType::OpenSimplex2));
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_fractal_octaves(Some(octaves));
    noise.set_fractal_gain(Some(0.42));
    noise.set_frequency(Some(frequency));
    noise
}

/// Eases from 0 to 1 as `t` does.
fn smooth(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
