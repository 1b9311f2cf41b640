//! The player's own weapon, in first person.

use std::f32::consts::PI;

use demesne_client_lib::EntityId;
use demesne_render::{Color, Transform};
use glam::{DVec3, EulerRot, Quat, Vec2, Vec3};

use super::arsenal::Weapon;
use super::has_look;
use super::models::{Gun, Models, Shape};
use crate::Play;
use crate::stage::point;

/// It is drawn this much smaller and nearer than it looks, so that it never reaches into a wall.
const SHRINK: f32 = 0.22;
const FLASH_S: f32 = 0.055;
const PUNCH_S: f32 = 0.32;

pub(super) struct Hands {
    shown: Option<EntityId>,
    /// From 1, out of sight, to 0.
    lowered: f32,
    since_shot: f32,
    shots: u32,
    /// How far it trails a turn, and the yaw and pitch of the last frame.
    trail: Vec2,
    aim: Vec2,
}

impl Default for Hands {
    fn default() -> Self {
        Self {
            shown: None,
            lowered: 1.0,
            since_shot: 9.0,
            shots: 0,
            trail: Vec2::ZERO,
            aim: Vec2::ZERO,
        }
    }
}

impl Hands {
    pub(super) fn fire(&mut self) {
        (self.since_shot, self.shots, self.lowered) = (0.0, self.shots.wrapping_add(1), 0.0);
    }

    /// Where a shot seems to leave from.
    pub(super) fn muzzle(gun: Gun, eye: DVec3, aim: Quat) -> DVec3 {
        eye + (aim * (rest(gun) + gun.muzzle())).as_dvec3()
    }

    pub(super) fn draw(
        &mut self,
        weapon: Option<&Weapon>,
        models: &mut Models,
        play: &mut Play<'_>,
    ) {
        let (id, aim) = (weapon.map(|it| it.id), Vec2::new(play.view.yaw, play.view.pitch));
        if std::mem::replace(&mut self.shown, id) != id && self.since_shot > 0.0 {
            (self.lowered, self.since_shot) = (1.0, 9.0);
        }
        let turned = aim - std::mem::replace(&mut self.aim, aim);
        let turned = turned.with_x((turned.x + PI).rem_euclid(2.0 * PI) - PI);
        let eased = (-13.0 * play.dt).exp();
        self.trail = ((self.trail + turned * 0.12) * eased).clamp_length_max(0.05);
        self.lowered *= eased;
        let since = self.since_shot;
        self.since_shot += play.dt;
        let Some(weapon) = weapon.filter(|_| !play.view.shows_body()) else { return };

        let (camera, gun) = (*play.scene.camera(), weapon.gun);
        let eye = Transform::at(camera.position)
            .with_rotation(camera.rotation)
            .with_scale(Vec3::splat(SHRINK));
        let sway = play.view.sway() * 0.5 + self.trail * Vec2::new(1.0, -1.0)
            - Vec2::Y * 0.4 * self.lowered;
        let within = |frame: &Transform, at: Vec3, [yaw, pitch, roll]: [f32; 3]| Transform {
            position: point(frame, at),
            rotation: frame.rotation * Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll),
            scale: frame.scale,
        };
        let has_own_look = play.client.replica().entity(weapon.id).is_some_and(has_look);
        if gun == Gun::Fists {
            for (hand, side) in [(0, 1.0), (1, -1.0)] {
                let swings = if has_own_look { hand == 0 } else { self.shots % 2 != hand };
                let blow =
                    if swings { ((since / PUNCH_S).min(1.0).sqrt() * PI).sin() } else { 0.0 };
                let at =
                    rest(gun).lerp(Vec3::new(0.05, -0.09, -0.72), blow) * Vec3::new(side, 1.0, 1.0);
                let turn = [0.3 * side, 0.6 - 0.45 * blow, (blow - 1.0) * 0.7 * side];
                let fist = within(&eye, at + sway.extend(0.0), turn);
                models.draw(
                    Shape::Arm,
                    &fist.with_scale(fist.scale.with_x(SHRINK * side)),
                    Color::WHITE,
                    play.scene,
                );
                if has_own_look && hand == 0 {
                    play.stage.draw_entity(weapon.id, &fist, Color::WHITE, play.scene);
                }
            }
            return;
        }
        let weight = (weapon.period_s as f32).clamp(0.15, 0.8);
        let kick = (0.4 + weight) * (-since * 5.0 / weight).exp() * (0.5 + since * 25.0).min(1.0);
        let at = rest(gun) + sway.extend(0.09 * kick);
        let held = within(&eye, at, [0.05, 0.02 + 0.2 * kick - 0.6 * self.lowered, 0.0]);
        match has_own_look {
            true => play.stage.draw_entity(weapon.id, &held, Color::WHITE, play.scene),
            false => models.draw(Shape::Gun(gun), &held, Color::WHITE, play.scene),
        }
        models.draw(
            Shape::Arm,
            &within(&held, Vec3::new(0.004, -0.005, 0.01), [0.3, 0.4, -1.35]),
            Color::WHITE,
            play.scene,
        );
        if let Some(fore) = gun.fore_grip() {
            models.draw(
                Shape::Arm,
                &within(&held, fore, [-0.6, 0.6, 2.6]),
                Color::WHITE,
                play.scene,
            );
        }
        if since < FLASH_S {
            let flash = within(&held, gun.muzzle(), [0.0, 0.0, self.shots as f32 * 2.4]);
            models.draw(
                Shape::Flash,
                &flash.with_scale(flash.scale * (0.45 + weight)),
                Color::WHITE,
                play.scene,
            );
        }
    }
}

/// Where the grip is from the eye.
fn rest(gun: Gun) -> Vec3 {
    match gun {
        Gun::Fists => Vec3::new(0.23, -0.2, -0.46),
        Gun::Pistol => Vec3::new(0.17, -0.2, -0.42),
        Gun::Rifle | Gun::Shotgun => Vec3::new(0.18, -0.23, -0.34),
        Gun::Launcher => Vec3::new(0.24, -0.29, -0.36),
    }
}
