//! The player's own hand, in first person.

use std::f32::consts::PI;

use demesne_render::rig::Biped;
use demesne_render::{Color, Cuboid, Material, Mesh, Scene, ShadowCasting, Transform};
use glam::{Quat, Vec2, Vec3};

use super::body::{Body, point};
use super::facets::rotation;

/// It is drawn this much smaller and nearer than it looks, so that it never reaches into a wall.
const SHRINK: f32 = 0.25;

pub(super) struct Hand {
    arm: Mesh,
    /// These two ease between 0 and 1.
    raised: f32,
    striking: f32,
    /// In blows.
    cycle: f32,
}

impl Hand {
    /// An empty hand shows only while it acts.
    pub(super) fn draw(
        &mut self,
        owner: &Body,
        item: Option<&Body>,
        sway: Vec2,
        scene: &mut Scene,
        dt: f32,
    ) {
        let ease = 1.0 - (-14.0 * dt).exp();
        self.raised += (f32::from(item.is_some() || owner.is_acting()) - self.raised) * ease;
        self.striking += (f32::from(owner.is_acting()) - self.striking) * ease;
        self.cycle = if self.striking < 0.01 { 0.0 } else { (self.cycle + 2.0 * dt).fract() };
        if self.raised < 0.01 {
            return;
        }
        let blow = (self.cycle * PI).sin().powi(2) * self.striking;
        let camera = scene.camera();
        let eye = Transform::at(camera.position)
            .with_rotation(camera.rotation)
            .with_scale(Vec3::splat(SHRINK));
        // Something long points up and ahead. Anything else keeps upright, and is held up to be seen.
        let size =
            item.and_then(|it| Some(rotation(it.dress.look.grip.turn) * it.bounds()?.size()));
        let is_long = size.map(Vec3::abs).is_some_and(|it| it.z > 2.0 * it.x.max(it.y));
        let (tilt, lift) = if is_long { (1.05, 0.0) } else { (0.0, 0.08) };
        let rest =
            Vec3::new(0.5, lift - 0.4 - 0.4 * (1.0 - self.raised), -0.8) + sway.extend(0.0) * 0.6;
        let position = point(&eye, rest + Vec3::new(-0.16, 0.02, -0.14) * blow);
        let turned = |pitch: f32, yaw: f32| {
            let turn = Quat::from_rotation_y(yaw + 0.3 * blow) * Quat::from_rotation_x(pitch);
            Transform { position, rotation: eye.rotation * turn, ..eye }
        };
        let mut material = Material::default();
        material.shadow = ShadowCasting::Off;
        scene.draw_mesh(&self.arm, &material, &turned(0.55 - 0.3 * blow, 0.35));
        if let Some(item) = item {
            // It is rolled a little, to show a blade from the side.
            let held = turned(tilt - blow, 0.15);
            let roll = Quat::from_rotation_z(if is_long { -0.7 } else { 0.0 });
            item.draw(
                &item.hung_on(&held.with_rotation(held.rotation * roll)),
                Color::WHITE,
                scene,
            );
        }
    }
}

impl Default for Hand {
    fn default() -> Self {
        let skin = Biped::default().skin;
        let part = |z: f32, side: f32, length: f32, color| {
            Cuboid::new(Vec3::Z * z, Vec3::new(side, side, length), color)
        };
        let arm = Mesh::boxes([
            part(0.0, 0.085, 0.1, skin),
            part(0.12, 0.065, 0.2, skin),
            part(0.42, 0.1, 0.55, Color::hex(0x6b5a44)),
        ]);
        Self { arm, raised: 0.0, striking: 0.0, cycle: 0.0 }
    }
}
