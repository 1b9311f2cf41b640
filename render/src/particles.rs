//! Sparks, smoke and spray.

use glam::{DVec3, Vec3};

use crate::Color;

/// How particles are born and how they live. Each is a soft disc that faces the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// They start within this many metres of the place given.
    pub radius: f32,
    /// Their mean velocity at birth.
    pub velocity: Vec3,
    /// The most by which one's velocity differs from that.
    pub spread: f32,
    /// Gravity, buoyancy or wind.
    pub acceleration: Vec3,
    /// The rate at which the air slows them, each second.
    pub drag: f32,
    /// The least and the most seconds that one lives.
    pub lifetime: [f32; 2],
    /// Their diameter at birth and at death.
    pub size: [f32; 2],
    /// Their colour at birth and at death.
    pub color: [Color; 2],
    /// Whether they add their own light, as fire does. Otherwise they are lit, and hide what is
    /// behind them.
    pub glows: bool,
}

impl Default for Emitter {
    /// A puff of white dust.
    fn default() -> Self {
        Self {
            radius: 0.0,
            velocity: Vec3::ZERO,
            spread: 1.0,
            acceleration: Vec3::ZERO,
            drag: 0.0,
            lifetime: [0.6, 1.0],
            size: [0.1, 0.3],
            color: [Color::WHITE, Color::WHITE.with_alpha(0.0)],
            glows: false,
        }
    }
}

/// Live particles of any number of emitters.
#[derive(Clone, Debug)]
pub struct Particles {
    pub(crate) live: Vec<Particle>,
    capacity: usize,
    random: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Particle {
    pub(crate) position: DVec3,
    /// From 0 at birth to 1 at death.
    pub(crate) age: f32,
    pub(crate) emitter: Emitter,
    velocity: Vec3,
    lifetime: f32,
}

impl Particles {
    /// Room for `capacity` particles. While it is full, no more are born.
    pub fn new(capacity: usize) -> Self {
        Self { live: Vec::with_capacity(capacity), capacity, random: 0x9e37_79b9_7f4a_7c15 }
    }

    /// Gives birth to `count` particles about `position`.
    pub fn emit(&mut self, emitter: &Emitter, position: impl Into<DVec3>, count: usize) {
        let centre = position.into();
        for _ in 0..count.min(self.capacity - self.live.len()) {
            let [least, most] = emitter.lifetime;
            let particle = Particle {
                position: centre + (self.in_ball() * emitter.radius).as_dvec3(),
                age: 0.0,
                emitter: *emitter,
                velocity: emitter.velocity + self.in_ball() * emitter.spread,
                lifetime: (least + (most - least) * self.unit()).max(1e-3),
            };
            self.live.push(particle);
        }
    }

    /// Moves them on by `dt` seconds, and drops those whose time is up.
    pub fn advance(&mut self, dt: f32) {
        self.live.retain_mut(|particle| {
            let Emitter { acceleration, drag, .. } = particle.emitter;
            let before = particle.velocity;
            particle.velocity = (before + acceleration * dt) / (1.0 + drag * dt);
            particle.position += ((before + particle.velocity) * (dt / 2.0)).as_dvec3();
            particle.age += dt / particle.lifetime;
            particle.age < 1.0
        });
    }

    /// How many are alive.
    pub fn len(&self) -> usize {
        self.live.len()
    }

    /// Whether none is alive.
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    fn in_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0;
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }

    fn unit(&mut self) -> f32 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 7;
        self.random ^= self.random << 17;
        (self.random >> 40) as f32 / (1 << 24) as f32
    }
}
