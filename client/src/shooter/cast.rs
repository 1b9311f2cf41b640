//! Draws what the stage cannot know how to: the hurt and the dead, pickups and projectiles.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use demesne_client_lib::{Entity, EntityId, Value};
use demesne_render::{Color, PointLight, Transform};
use egui::Rgba;
use glam::{DVec3, Quat, Vec3};

use super::arsenal::Weapon;
use super::effects::{self, Effects};
use super::models::{Gun, Models, Shape};
use super::{has_look, is_dead};
use crate::Play;
use crate::level::key_color;
use crate::stage::{luck, point, walks};

const FLINCH_S: f64 = 0.12;
const FALL_S: f64 = 0.45;
/// A trail has a puff this often.
const PUFF_M: f32 = 0.22;

#[derive(Default)]
pub(super) struct Cast {
    /// When each was last hurt, and when each died.
    hurt: HashMap<EntityId, f64>,
    died: HashMap<EntityId, f64>,
    /// Where each projectile's trail has got to.
    trails: HashMap<EntityId, DVec3>,
    /// The stage draws it even when it is dead, so as to leave it out in first person.
    own: Option<EntityId>,
}

impl Cast {
    pub(super) fn hurt(&mut self, id: EntityId, now: f64) {
        self.hurt.insert(id, now);
    }

    pub(super) fn died(&mut self, id: EntityId, now: f64) {
        self.died.insert(id, now);
    }

    pub(super) fn takes(&self, entity: &Entity) -> bool {
        let is_plain = || {
            ["gift", "shot", "weapon"].iter().any(|it| entity.prop(it).is_some())
                && !has_look(entity)
        };
        Some(entity.id()) != self.own
            && (is_dead(entity) || self.hurt.contains_key(&entity.id()) || is_plain())
    }

    pub(super) fn draw(&mut self, models: &mut Models, effects: &Effects, play: &mut Play<'_>) {
        let (replica, now) = (play.client.replica(), play.seconds);
        for (entity, at) in Vec::from_iter(
            replica.entities().filter_map(|it| Some((it, play.stage.place(it.id())?))),
        ) {
            let id = entity.id();
            let room = play.stage.bounds(id).map_or(Vec3::splat(0.5), |it| it.size());
            if Some(id) == self.own && !play.view.shows_body() {
                continue;
            }
            if walks(entity) && !is_dead(entity) {
                let drop =
                    effects::scenery_along(at.position + DVec3::Y * 0.3, Vec3::NEG_Y, 3.0, play);
                let floor =
                    drop.filter(|_| play.scene.baked.is_some()).map(|it| f64::from(0.3 - it.0));
                floor
                    .into_iter()
                    .for_each(|up| effects.shade(at.position + DVec3::Y * up, room.x, play.scene));
                let wielded =
                    entity.wielded().and_then(|it| replica.entity(it)).filter(|it| !has_look(it));
                if let Some(weapon) = wielded.and_then(Weapon::of) {
                    let position = point(&at, Vec3::new(0.28, room.y * 0.52, -0.12));
                    models.draw(
                        Shape::Gun(weapon.gun),
                        &Transform { position, ..at },
                        Color::WHITE,
                        play.scene,
                    );
                }
            }
            if !self.takes(entity) {
                continue;
            }
            if let Some((shape, tint)) = gift(entity) {
                let phase = now + f64::from(luck(id.0, 3)) * 9.0;
                let turn = Quat::from_rotation_y((phase * 1.6 % std::f64::consts::TAU) as f32);
                let middle = at.position + DVec3::Y * (0.5 + 0.06 * (phase * 2.2).sin());
                let (size, ahead) = if let Shape::Gun(gun) = shape {
                    (1.3, gun.muzzle().z * 0.4)
                } else {
                    (1.0, 0.0)
                };
                let place =
                    Transform::at(middle - (turn * Vec3::Z * ahead).as_dvec3()).with_rotation(turn);
                models.draw(shape, &place.with_scale(Vec3::splat(size)), tint, play.scene);
                effects.shade(at.position, 0.35, play.scene);
                if matches!(shape, Shape::Key | Shape::Orb) {
                    play.scene.draw_light(PointLight::new(middle, tint.scaled(1.2), 4.0));
                }
            } else if let Some(weapon) = entity.prop("shot").and_then(Value::as_str) {
                let way = entity.velocity().normalize_or(Vec3::NEG_Z);
                let place = at.with_rotation(Quat::from_rotation_arc(Vec3::NEG_Z, way));
                let is_rocket = ["rocket", "launch", "missile"]
                    .iter()
                    .any(|it| weapon.to_lowercase().contains(it));
                let (shape, tint) = if is_rocket {
                    (Shape::Rocket, Color::WHITE)
                } else {
                    (Shape::Orb, Color::hex(0xff9030))
                };
                // One's own leaves from the eye, where it would fill the screen.
                let eye = play.scene.camera().position;
                if at.position.distance(eye) > 1.2 {
                    models.draw(shape, &place, tint, play.scene);
                }
                play.scene.draw_light(PointLight::new(
                    at.position,
                    Color::linear(4.0, 1.8, 0.5),
                    7.0,
                ));
                let last = self.trails.entry(id).or_insert(at.position);
                let puff = if is_rocket {
                    effects::smoke(0.6, 0.3, [0.5, 1.0])
                } else {
                    effects::fire(0.4, 0.8, [0.15, 0.35])
                };
                for _ in 0..((at.position.distance(*last) as f32 / PUFF_M) as usize).min(32) {
                    *last = last.move_towards(at.position, PUFF_M.into());
                    play.stage.particles.emit(&puff, *last, usize::from(last.distance(eye) > 1.5));
                }
            } else if is_dead(entity) {
                let fall = self
                    .died
                    .get(&id)
                    .map_or(1.0, |at| ((now - at) / FALL_S).min(1.0).powi(2) as f32);
                // What stands upright falls on its back, and a beast on its side.
                let (axis, lift) =
                    if room.y > 1.5 * room.x { (Vec3::X, 0.14) } else { (Vec3::Z, room.x / 4.0) };
                let rotation = at.rotation * Quat::from_axis_angle(axis, fall * FRAC_PI_2);
                let lying = Transform {
                    position: at.position + DVec3::Y * f64::from(lift * fall),
                    rotation,
                    ..at
                };
                play.stage.draw_entity(
                    id,
                    &lying,
                    Color::WHITE.scaled(1.0 - 0.45 * fall),
                    play.scene,
                );
            } else {
                play.stage.draw_entity(id, &at, Color::linear(4.0, 1.3, 1.1), play.scene);
            }
        }
        self.own = replica.character().map(Entity::id);
        self.hurt.retain(|_, at| now - *at < FLINCH_S);
        self.died.retain(|_, at| now - *at < FALL_S);
        self.trails.retain(|&id, _| replica.contains(id));
    }
}

fn gift(entity: &Entity) -> Option<(Shape, Color)> {
    let table = entity.prop("gift")?.as_map()?;
    let [kind, of] =
        ["kind", "of"].map(|key| table.get(key).and_then(Value::as_str).unwrap_or_default());
    let tint = |color| {
        let [r, g, b, _] = Rgba::from(color).to_array();
        Color::linear(r, g, b)
    };
    Some(match kind.to_lowercase().as_str() {
        "health" => (Shape::Medkit, Color::WHITE),
        "armour" => (Shape::Armour, Color::WHITE),
        "ammo" => (Shape::Ammo, Color::WHITE),
        "weapon" if Gun::guess(of) != Gun::Fists => (Shape::Gun(Gun::guess(of)), Color::WHITE),
        "key" => (Shape::Key, tint(key_color(of))),
        _ => (Shape::Orb, tint(super::readouts::power_color(of))),
    })
}
