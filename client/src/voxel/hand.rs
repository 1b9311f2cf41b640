//! The arm and what it holds, in first person.

use std::f32::consts::PI;

use demesne_render::rig::Biped;
use demesne_render::{Color, Cuboid, Material, Mesh, ShadowCasting, Transform};
use glam::{EulerRot, Quat, Vec3};

use super::land::Land;
use crate::Play;
use crate::stage::point;

/// It is drawn this much smaller and nearer than it looks, so that it never reaches into a wall.
const SHRINK: f32 = 0.2;
const SWING_S: f32 = 0.28;

pub(super) struct Hand {
    arm: Mesh,
    shown: Option<String>,
    /// From 1, out of sight, to 0.
    lowered: f32,
    /// How far through a swing it is, with 1 at rest.
    swing: f32,
}

impl Default for Hand {
    fn default() -> Self {
        let Biped { skin, shirt, .. } = Biped::default();
        let part = |z, side, length, color: Color| {
            Cuboid::new(Vec3::Z * z, Vec3::new(side, side, length), color)
        };
        let arm = Mesh::boxes([part(0.12, 0.15, 0.4, skin), part(0.6, 0.17, 0.6, shirt)]);
        Self { arm, shown: None, lowered: 1.0, swing: 1.0 }
    }
}

impl Hand {
    /// Returns whether a swing has just landed.
    pub(super) fn advance(
        &mut self,
        held: Option<String>,
        starts: bool,
        goes_on: bool,
        dt: f32,
    ) -> bool {
        if std::mem::replace(&mut self.shown, held) != self.shown {
            self.lowered = 1.0;
        }
        self.lowered *= (-14.0 * dt).exp();
        if starts && self.swing > 0.5 || goes_on && self.swing >= 1.0 {
            self.swing = 0.0;
        }
        let before = self.swing;
        self.swing = (before + dt / SWING_S).min(1.0);
        before < 0.4 && self.swing >= 0.4
    }

    pub(super) fn draw(&self, land: &mut Land, play: &mut Play<'_>) {
        let camera = play.scene.camera();
        let eye = Transform::at(camera.position)
            .with_rotation(camera.rotation)
            .with_scale(Vec3::splat(SHRINK));
        let (blow, sweep) = ((self.swing.sqrt() * PI).sin(), (self.swing * PI).sin());
        let wrist = Vec3::new(
            0.52 - 0.26 * blow,
            -0.42 + 0.1 * blow - 0.14 * sweep - 0.5 * self.lowered,
            -0.85 - 0.18 * sweep,
        );
        let within = |frame: &Transform, at, [yaw, pitch, roll]: [f32; 3], size: f32| Transform {
            position: point(frame, at),
            rotation: frame.rotation * Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll),
            scale: frame.scale * size,
        };
        let sway = play.view.sway().extend(0.0) * 0.7;
        let wrist = within(&eye, wrist + sway, [0.35 * blow, -0.8 * sweep, 0.0], 1.0);
        let look = self.shown.as_deref().map(|it| land.item(it));
        let (mesh, mut material, at) = match &look {
            Some(it) if it.is_cube => {
                (&it.mesh, it.material.clone(), within(&wrist, Vec3::ZERO, [-0.25, 0.1, 0.0], 0.3))
            }
            Some(it) => {
                let at = within(&wrist, Vec3::new(0.04, 0.13, -0.04), [1.85, -0.1, 0.4], 0.58);
                (&it.mesh, it.material.clone(), at)
            }
            None => (
                &self.arm,
                Material::default(),
                within(&wrist, Vec3::Y * 0.04, [0.2, 0.65, -0.3], 1.0),
            ),
        };
        material.shadow = ShadowCasting::Off;
        play.scene.draw_mesh(mesh, &material, &at);
    }
}
