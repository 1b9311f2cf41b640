//! Tests of collision and the mover through the public API, and what they share.

mod casts;
mod crowds;
mod flying;
mod meshes;
mod numbers;
mod oracle;
mod queries;
mod random_walks;
mod reshaping;
mod scenes;
mod shapes;
mod slopes;
mod swimming;
mod terrain;
mod walking;

use std::sync::Arc;

use crate::*;

pub(crate) const DT: f32 = 1.0 / 30.0;
pub(crate) const EVERYWHERE: Aabb =
    Aabb::new(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE));

/// One walker in a scene.
struct Course {
    scene: Scene,
    settings: MoverSettings,
    state: MoverState,
    walker: WalkerHandle,
    next_id: u64,
}

impl Course {
    fn flat() -> Self {
        Self::new(Ground::Flat(0.0), Vec3::ZERO)
    }

    fn new(ground: Ground, pos: Vec3) -> Self {
        let mut scene = Scene::new(ground, EVERYWHERE);
        let settings = MoverSettings::default();
        let walker = scene.insert_walker(0, pos, &settings);
        Self { scene, settings, state: MoverState::at(pos), walker, next_id: 0 }
    }

    fn block(&mut self, min: [f32; 3], max: [f32; 3]) -> StaticHandle {
        self.add(Shape::cuboid(Aabb::new(min.into(), max.into())), Vec3::ZERO, Quat::IDENTITY)
    }

    fn add(&mut self, shape: Shape, pos: Vec3, orientation: Quat) -> StaticHandle {
        self.next_id += 1;
        self.scene.insert_static(self.next_id, shape, pos, orientation)
    }

    fn step(&mut self, propel: Vec3) -> Stepped {
        let stepped = self.scene.step_walker(self.walker, &self.state, &self.settings, propel, DT);
        self.state = stepped.state;
        self.scene.move_walker(self.walker, self.state.pos);
        stepped
    }

    /// The state after each of `ticks` steps.
    fn run(&mut self, propel: Vec3, ticks: usize) -> Vec<MoverState> {
        (0..ticks).map(|_| self.step(propel).state).collect()
    }

    /// Where the walker comes to rest.
    #[track_caller]
    fn settle(&mut self) -> Vec3 {
        assert!((0..600).any(|_| self.step(Vec3::ZERO).at_rest), "restless: {:?}", self.state);
        self.state.pos
    }
}

/// 64 m square about the origin, with 1 m cells.
fn terrain(mut height: impl FnMut(f32, f32) -> f32) -> Ground {
    let heights =
        (0..65 * 65).map(|i| height((i % 65 - 32) as f32, (i / 65 - 32) as f32)).collect();
    Ground::Terrain(Arc::new(Heightfield::new(65, 65, 1.0, Vec2::splat(-32.0), heights).unwrap()))
}

pub(crate) fn centred(x: f32, y: f32, z: f32) -> Aabb {
    Aabb::new(Vec3::new(x, y, z) * -0.5, Vec3::new(x, y, z) * 0.5)
}

fn heading(yaw: f32) -> Vec3 {
    math::yaw_rotation(yaw) * Vec3::NEG_Z
}

fn highest(states: &[MoverState]) -> f32 {
    states.iter().map(|state| state.pos.y).fold(f32::MIN, f32::max)
}

#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

/// SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let x = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((x ^ (x >> 31)) % limit as u64) as usize
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.below(1 << 24) as f32 / (1 << 24) as f32)
    }

    pub(crate) fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::new(self.between(low, high), self.between(low, high), self.between(low, high))
    }

    fn heading(&mut self) -> Vec3 {
        heading(self.between(-3.2, 3.2))
    }

    /// Unturned, turned or tilted, equally often.
    fn orientation(&mut self) -> Quat {
        match self.below(3) {
            0 => Quat::IDENTITY,
            1 => math::yaw_rotation(self.between(-3.2, 3.2)),
            _ => Quat::from_scaled_axis(self.vector(-2.0, 2.0)),
        }
    }
}
