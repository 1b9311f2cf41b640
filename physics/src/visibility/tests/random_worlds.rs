//! Seeded worlds in which everything that can happen does, checked after every update.

use glam::Vec3;

use super::model::Model;
use crate::visibility::margin;

#[test]
fn a_crowd_with_one_radius_is_exact() {
    check(Scene { radii: &[64.0], ..Scene::BUSY });
}

#[test]
fn radii_from_nothing_to_the_whole_world_mix_exactly() {
    let radii = &[0.0, 0.5, 10.0, 10.0, 25.0, 50.0, 64.0, 130.0, 700.0, 1e6];
    check(Scene { radii, ..Scene::BUSY });
}

#[test]
fn a_tight_huddle_of_small_spheres_is_exact() {
    check(Scene { half_size: Vec3::splat(12.0), radii: &[0.0, 1.0, 4.0, 10.0], ..Scene::BUSY });
}

#[test]
fn a_wide_scatter_of_small_spheres_is_exact() {
    check(Scene { half_size: Vec3::new(400.0, 2.0, 400.0), radii: &[20.0, 25.0], ..Scene::BUSY });
}

#[test]
fn rounding_at_the_corners_of_the_world_loses_nothing() {
    for corner in [-32_700.0, 32_700.0] {
        check(Scene { centre: Vec3::splat(corner), seeds: 1, ..Scene::BUSY });
    }
}

#[test]
fn rounding_across_the_whole_world_loses_nothing() {
    let radii = &[10.0, 5_000.0, 30_000.0, 60_000.0, 90_000.0];
    check(Scene { half_size: Vec3::splat(32_768.0), radii, ..Scene::BUSY });
}

#[test]
fn a_quiet_world_of_a_few_entries_is_exact() {
    let half_size = Vec3::splat(30.0);
    check(Scene { half_size, keys: 8, events_per_update: 0.3, seeds: 40, ..Scene::BUSY });
}

struct Scene {
    centre: Vec3,
    half_size: Vec3,
    radii: &'static [f32],
    keys: u32,
    events_per_update: f32,
    seeds: u64,
}

impl Scene {
    const BUSY: Self = Self {
        centre: Vec3::ZERO,
        half_size: Vec3::new(120.0, 20.0, 120.0),
        radii: &[10.0, 25.0, 64.0],
        keys: 160,
        events_per_update: 4.0,
        seeds: 2,
    };
}

const UPDATES: usize = 200;

/// Metres per update: from a creep that rounding swallows to well over 100 m/s.
const SPEEDS: [f32; 10] = [1e-4, 0.01, 0.133, 0.133, 0.133, 0.5, 1.9, 3.9, 7.9, 12.0];

fn check(scene: Scene) {
    let mut crossed = 0;
    for seed in 0..scene.seeds {
        // Shown only if the test fails.
        println!("seed {seed}");
        let velocities = vec![Vec3::ZERO; scene.keys as usize];
        let mut run = Run { scene: &scene, model: Model::default(), velocities, random: seed };
        for key in 0..scene.keys {
            run.spawn(key);
        }
        for _ in 0..UPDATES {
            run.change_things();
            run.check_queries();
            crossed += run.model.check_update();
        }
    }
    assert!(crossed > 1000, "only {crossed} crossings: the scene tests too little");
}

struct Run<'a> {
    scene: &'a Scene,
    model: Model,
    velocities: Vec<Vec3>,
    random: u64,
}

impl Run<'_> {
    fn change_things(&mut self) {
        for key in 0..self.scene.keys {
            let pos = self.model.entries[&key].pos + self.velocities[key as usize];
            self.model.move_to(key, in_world(pos));
        }
        let events = self.scene.events_per_update + self.fraction();
        for _ in 0..events as usize {
            let key = self.any_key();
            self.disturb(key);
            while self.below(3) == 0 {
                self.disturb(key);
            }
        }
    }

    fn disturb(&mut self, key: u32) {
        let entry = self.model.entries[&key];
        match self.below(12) {
            0 | 1 => self.set_off(key),
            2..=4 => self.velocities[key as usize] = Vec3::ZERO,
            5 => {
                let pos = self.any_place();
                self.model.move_to(key, pos);
            }
            6 => {
                let radius = self.any_radius();
                self.model.set_radius(key, radius);
            }
            7 => self.model.set_observes(key, !entry.observes),
            8 => {
                self.model.remove(key);
                self.spawn(key);
            }
            9 => {
                let away = self.any_place();
                self.model.move_to(key, away);
                self.check_queries();
                self.model.move_to(key, entry.pos);
            }
            10 => {
                let pos = self.on_an_edge();
                self.model.move_to(key, pos);
                self.velocities[key as usize] = self.direction() * 1e-3;
            }
            _ => {
                // Puts this entry's inner edge through another entry, to within rounding.
                let other = self.any_key();
                self.model.set_radius(key, entry.pos.distance(self.model.entries[&other].pos));
            }
        }
    }

    fn spawn(&mut self, key: u32) {
        let (pos, radius, observes) = (self.any_place(), self.any_radius(), self.below(4) == 0);
        self.model.insert(key, pos, radius, observes);
        self.velocities[key as usize] = Vec3::ZERO;
        if self.below(if observes { 2 } else { 8 }) == 0 {
            self.set_off(key);
        }
    }

    fn set_off(&mut self, key: u32) {
        self.velocities[key as usize] = self.direction() * SPEEDS[self.below(SPEEDS.len())];
    }

    fn check_queries(&mut self) {
        let (point, key) = (self.on_an_edge(), self.any_key());
        self.model.check_queries(point, point.distance(self.model.entries[&key].pos));
    }

    /// A point on either edge of some entry, to within rounding.
    fn on_an_edge(&mut self) -> Vec3 {
        let key = self.any_key();
        let entry = self.model.entries[&key];
        let distance = entry.radius + [0.0, margin(entry.radius)][self.below(2)];
        let direction = [Vec3::X, Vec3::NEG_Z, Vec3::Y, self.direction()][self.below(4)];
        let point = entry.pos + direction * distance;
        if point == in_world(point) { point } else { entry.pos }
    }

    fn any_key(&mut self) -> u32 {
        self.below(self.scene.keys as usize) as u32
    }

    fn any_radius(&mut self) -> f32 {
        self.scene.radii[self.below(self.scene.radii.len())]
    }

    fn any_place(&mut self) -> Vec3 {
        in_world(self.scene.centre + self.in_cube() * self.scene.half_size)
    }

    fn direction(&mut self) -> Vec3 {
        (self.in_cube() * self.scene.half_size).normalize_or(Vec3::X)
    }

    fn in_cube(&mut self) -> Vec3 {
        Vec3::new(self.fraction(), self.fraction(), self.fraction()) * 2.0 - 1.0
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.fraction() * limit as f32) as usize
    }

    /// From 0 up to 1, by the top bits of a linear congruential generator.
    fn fraction(&mut self) -> f32 {
        self.random = self.random.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7f);
        (self.random >> 41) as f32 / (1 << 23) as f32
    }
}

fn in_world(pos: Vec3) -> Vec3 {
    pos.clamp(Vec3::splat(-32_768.0), Vec3::splat(32_768.0))
}
