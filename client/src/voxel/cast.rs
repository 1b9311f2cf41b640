//! Drops, projectiles and what others hold, and how creatures carry themselves.

use std::collections::HashMap;

use demesne_client_lib::{Entity, EntityId, Event};
use demesne_render::{Color, Cuboid, Material, Mesh, Transform};
use demesne_voxel::{Gait, names};
use glam::{DVec3, Quat, Vec3};

use super::bag::item_of;
use super::land::Land;
use super::{is_dead, marks};
use crate::Play;
use crate::stage::{Manner, luck, point};

const FLINCH_S: f64 = 0.3;

pub(super) struct Cast {
    arrow: Mesh,
    /// Of those that are in sight.
    states: HashMap<EntityId, State>,
}

#[derive(Default)]
struct State {
    hurt_at: Option<f64>,
    /// From 0, upright, to 1.
    fallen: f32,
    last: Option<DVec3>,
    /// Between the frames, eased.
    velocity: Vec3,
}

impl Default for Cast {
    fn default() -> Self {
        let part =
            |z, size: [f32; 3], color| Cuboid::new(Vec3::Z * z, size.into(), Color::hex(color));
        let arrow = Mesh::boxes([
            part(0.1, [0.03, 0.03, 0.6], 0x9a7444),
            part(-0.22, [0.06, 0.06, 0.1], 0xb8bcc4),
            part(0.34, [0.13, 0.012, 0.14], 0xf0ece0),
            part(0.34, [0.012, 0.13, 0.14], 0xf0ece0),
        ]);
        Self { arrow, states: HashMap::new() }
    }
}

impl Cast {
    pub(super) fn takes(entity: &Entity) -> bool {
        entity.is_a(names::ITEM) || entity.is_a(names::PROJECTILE) || entity.is_a(names::CHEST)
    }

    pub(super) fn hear(&mut self, event: &Event, play: &Play<'_>) {
        match event {
            Event::Saw { id, name, .. }
                if name == "hurt" && play.client.replica().contains(*id) =>
            {
                self.states.entry(*id).or_default().hurt_at = Some(play.seconds);
            }
            Event::Disappeared(entity) => _ = self.states.remove(&entity.id()),
            Event::Missed { .. } | Event::StreamLost(_) => self.states.clear(),
            _ => {}
        }
    }

    pub(super) fn draw(&mut self, land: &mut Land, play: &mut Play<'_>) {
        let Play { client, stage, scene, view, seconds, dt, .. } = play;
        let (replica, anchor) = (client.replica(), stage.anchor());
        for entity in replica.entities().filter(|it| it.parent() == anchor) {
            let Some(at) = stage.place(entity.id()) else { continue };
            let (id, own) = (entity.id(), f64::from(luck(entity.id().0, 3)) * 9.0);
            if let Some(item) = item_of(entity) {
                let (look, bob) = (land.item(item), 0.26 + 0.06 * (*seconds * 2.4 + own).sin());
                let foot = f64::from(stage.bounds(id).map_or(0.0, |it| it.min.y));
                let at = Transform::at(at.position + DVec3::Y * (foot + bob))
                    .with_rotation(Quat::from_rotation_y(
                        ((*seconds * 1.3 + own) % std::f64::consts::TAU) as f32,
                    ))
                    .with_scale(Vec3::splat(if look.is_cube { 0.25 } else { 0.45 }));
                for behind in 0..1 + u8::from(entity.amount() > 1) + u8::from(entity.amount() > 16)
                {
                    let position = point(&at, Vec3::new(0.16, 0.12, 0.2) * f32::from(behind));
                    scene.draw_mesh(&look.mesh, &look.material, &Transform { position, ..at });
                }
            } else if entity.is_a(names::PROJECTILE) {
                let state = self.states.entry(id).or_default();
                state.follow(at.position, *dt, 60.0);
                let way = state.velocity.try_normalize().or(entity.velocity().try_normalize());
                let turn = way.map_or(at.rotation, |it| Quat::from_rotation_arc(Vec3::NEG_Z, it));
                scene.draw_mesh(&self.arrow, &Material::default(), &at.with_rotation(turn));
            } else if entity.prop("health").is_some() {
                let state = self.states.entry(id).or_default();
                state.follow(at.position, *dt, 14.0);
                state.fallen =
                    if is_dead(entity) { (state.fallen + *dt * 4.0).min(1.0) } else { 0.0 };
                let mob = entity
                    .prop(names::MOB)
                    .and_then(|it| land.declaration().mobs.get(it.as_str()?));
                stage.set_manner(id, state.manner(mob.map(|it| it.gait), &at, *seconds, own));
                if marks::mining(entity, 0.0).is_some() {
                    stage.gesture(id, "mine");
                }
                let is_seen = replica.character().map(Entity::id) != Some(id) || view.shows_body();
                let held = entity.wielded().and_then(|it| item_of(replica.entity(it)?));
                let hand = stage.pose(id).and_then(|it| it.attachment("hand.right", &at));
                if let Some((item, hand)) = held.zip(hand).filter(|_| is_seen && !is_dead(entity)) {
                    let look = land.item(item);
                    let (ahead, size) = if look.is_cube { (0.1, 0.26) } else { (0.24, 0.62) };
                    let turn = Quat::from_rotation_y(1.57)
                        * Quat::from_rotation_z(if look.is_cube { 0.0 } else { -0.6 });
                    let held = Transform::at(point(&hand, Vec3::NEG_Z * ahead))
                        .with_rotation(hand.rotation * turn);
                    scene.draw_mesh(
                        &look.mesh,
                        &look.material,
                        &held.with_scale(Vec3::splat(size)),
                    );
                }
            }
        }
    }
}

impl State {
    fn follow(&mut self, position: DVec3, dt: f32, rate: f32) {
        let moved = self.last.replace(position).map(|last| (position - last).as_vec3() / dt);
        if let Some(velocity) = moved.filter(|it| (0.0..200.0).contains(&it.length())) {
            self.velocity = self.velocity.lerp(velocity, 1.0 - (-rate * dt).exp());
        }
    }

    /// A hopper stretches as it flies and squats as it lands, and a flier leans into its way.
    fn manner(&self, gait: Option<Gait>, at: &Transform, seconds: f64, own: f64) -> Manner {
        let mut manner = Manner::default();
        match gait {
            Some(Gait::Hop) => {
                let stretch = 0.88 + (self.velocity.y.abs() * 0.07).min(0.34);
                manner.scale = Vec3::splat(stretch.sqrt().recip()).with_y(stretch);
            }
            Some(Gait::Fly) => {
                let lean = Vec3::Y.cross(at.rotation.inverse() * self.velocity) * 0.08;
                let rock = Vec3::Z * 0.12 * (seconds * 7.0 + own).sin() as f32;
                manner.turn = Quat::from_scaled_axis(lean.clamp_length_max(0.5) + rock);
            }
            _ => {}
        }
        manner.turn *= Quat::from_rotation_z(1.5 * self.fallen);
        if self.fallen > 0.0 || self.hurt_at.is_some_and(|it| seconds < it + FLINCH_S) {
            manner.tint = Color::linear(2.4, 0.45, 0.4);
        }
        manner
    }
}
