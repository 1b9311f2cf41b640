//! Hashes and noise. They are our own, and use only arithmetic that is exact everywhere, because a save
//! depends on every bit of them for as long as it lives.

use glam::IVec3;

/// One stream of numbers over the lattice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise(u64);

impl Noise {
    /// The stream for one purpose.
    pub(super) fn new(seed: u64, purpose: &str) -> Self {
        Self(purpose.bytes().fold(mix(seed), |sum, byte| mix(sum ^ u64::from(byte))))
    }

    pub(super) fn bits(self, at: IVec3) -> u64 {
        let [x, y, z] = at.to_array().map(|it| u64::from(it as u32));
        mix(mix(self.0 ^ (x << 32 | z)) ^ y)
    }

    /// From 0 up to 1.
    pub(super) fn fraction(self, at: IVec3) -> f32 {
        (self.bits(at) >> 40) as f32 / (1 << 24) as f32
    }

    /// Smooth over the map, from -1 to 1, with features about one unit wide.
    pub(super) fn plane(self, x: f32, z: f32, layer: i32) -> f32 {
        let (west, north) = (x.floor(), z.floor());
        let corner = |dx, dz| self.fraction(IVec3::new(west as i32 + dx, layer, north as i32 + dz));
        let row = |dz| blend(corner(0, dz), corner(1, dz), ease(x - west));
        blend(row(0), row(1), ease(z - north)) * 2.0 - 1.0
    }

    /// The same, in space.
    pub(super) fn space(self, x: f32, y: f32, z: f32) -> f32 {
        let layer = y.floor();
        blend(self.plane(x, z, layer as i32), self.plane(x, z, layer as i32 + 1), ease(y - layer))
    }

    /// Four planes, each finer and weaker than the last, and turned so that no lattice shows.
    pub(super) fn hills(self, mut x: f32, mut z: f32) -> f32 {
        let (mut sum, mut weight) = (0.0, 1.0);
        for octave in 0..4 {
            (x, z) = (0.8 * x + 0.6 * z, 0.8 * z - 0.6 * x);
            sum += weight * self.plane(x, z, octave);
            (x, z, weight) = (x * 2.1, z * 2.1, weight * 0.45);
        }
        sum
    }
}

pub(super) fn blend(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

fn ease(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

fn mix(bits: u64) -> u64 {
    demesne_domains::Random::new(bits).bits()
}
