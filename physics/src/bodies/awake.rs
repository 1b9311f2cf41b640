//! One body while rapier holds it.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, ContactPair, InteractionGroups, PhysicsWorld,
    RigidBodyBuilder, RigidBodyHandle, ShapeType,
};
use serde::{Deserialize, Serialize};

use super::body::{Body, BodyState, MAX_SPEED, MAX_SPIN, limited, unit};
use super::ground::Patches;
use super::rest::{self, Rest};
use super::roster::{Place, Roster};
use super::{confine, escape, groups, parting, water};
use crate::{Aabb, Scene};

/// Rapier makes contacts across gaps of up to 0.02 m.
const CONTACT_RANGE: f32 = 0.03;
/// Above this speed, in m/s, a body is swept against other bodies as well as against obstacles.
const BULLET_SPEED: f32 = 10.0;
/// The steps of travel that a survey looks ahead.
const LOOKAHEAD: f32 = 8.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Awake {
    pub(super) body: Body,
    pub(super) handle: RigidBodyHandle,
    pub(super) collider: ColliderHandle,
    pub(super) rest: Rest,
    /// The centre of mass in `body.state`.
    centre: Vec3,
    /// Rapier has every static and patch of ground in this box.
    pub(super) surveyed: Aabb,
    /// The solid sleepers in that box.
    pub(super) sleepers: Vec<(u64, Aabb)>,
    /// The statics in that box.
    pub(super) statics: Vec<(ColliderHandle, Aabb)>,
    /// The level of detail at which it meets terrain.
    pub(super) level: u8,
    wet: bool,
    /// What is left of its way out of a static. Until then it meets nothing and ignores forces.
    escape: Option<Vec3>,
}

impl Awake {
    pub(super) fn new(world: &mut PhysicsWorld, id: u64, body: Body) -> Self {
        let Body { form, settings, state } = &body;
        let mut rigid = RigidBodyBuilder::dynamic()
            .pose(state.pose())
            .linvel(state.velocity)
            .angvel(state.spin)
            .gravity_scale(settings.gravity)
            .angular_damping(form.rolling_drag())
            .additional_mass_properties(form.mass_properties(settings.mass))
            .allow_fast_rotation(form.is(ShapeType::Ball))
            .user_data(u128::from(id))
            .build();
        rest::allow_sleep(&mut rigid, false);
        let collider = ColliderBuilder::new(form.solid.shape.clone())
            .translation(form.solid.offset)
            .density(0.0)
            .friction(settings.friction)
            .restitution(settings.restitution)
            .collision_groups(groups::body(&body, 0));
        let (handle, collider) = world.insert(rigid, collider);
        Self {
            handle,
            collider,
            rest: Rest::new(&body),
            centre: body.centre(),
            surveyed: Aabb::default(),
            sleepers: Vec::new(),
            statics: Vec::new(),
            level: 0,
            wet: false,
            escape: None,
            body,
        }
    }

    pub(super) fn id(&self, world: &PhysicsWorld) -> u64 {
        world.bodies[self.handle].user_data as u64
    }

    pub(super) fn set_state(&mut self, world: &mut PhysicsWorld, state: BodyState) {
        let rigid = &mut world.bodies[self.handle];
        if state.pose() != self.body.state.pose() {
            rigid.set_position(state.pose(), false);
        }
        rigid.set_linvel(state.velocity, false);
        rigid.set_angvel(state.spin, false);
        self.body.state = state;
        self.centre = self.body.centre();
    }

    /// Puts it in a new place, where it has yet to meet the statics.
    pub(super) fn teleport(&mut self, world: &mut PhysicsWorld, state: BodyState) {
        self.set_state(world, state);
        self.set_escape(world, None);
        self.surveyed = Aabb::default();
        self.statics.clear();
    }

    pub(super) fn set_escape(&mut self, world: &mut PhysicsWorld, escape: Option<Vec3>) {
        self.escape = escape;
        world.colliders[self.collider].set_collision_groups(match escape {
            Some(_) => InteractionGroups::none(),
            None => groups::body(&self.body, self.level),
        });
    }

    pub(super) fn meets_bodies(&self) -> bool {
        self.body.settings.solid && self.escape.is_none()
    }

    /// A box around all that it can touch in the next step, unless it is hit.
    #[inline]
    pub(super) fn reach(&self, dt: f32) -> Aabb {
        let end = self.centre + self.travel(dt);
        Aabb::new(self.centre.min(end), self.centre.max(end))
            .grown(self.body.form.radius + CONTACT_RANGE)
    }

    /// Chooses the box to survey next, and how the body collides while it is there.
    pub(super) fn plan_survey(&mut self, world: &mut PhysicsWorld, patches: &Patches, dt: f32) {
        let (radius, travel) = (self.body.form.radius, self.travel(dt));
        let (level, cell) = patches.level_for((2.0 * radius).max(travel.xz().length()));
        if std::mem::replace(&mut self.level, level) != level {
            self.set_escape(world, self.escape);
        }
        let bullet = self.body.state.velocity.length() > BULLET_SPEED;
        if world.bodies[self.handle].is_ccd_enabled() != bullet {
            world.bodies[self.handle].enable_ccd(bullet);
        }
        // Fine terrain is costly by the metre, so the margins shrink with its cells.
        let limit = Vec3::new(8.0 * cell, f32::INFINITY, 8.0 * cell);
        let ahead = (travel * LOOKAHEAD).clamp(-limit, limit);
        let reach = self.reach(dt).grown((4.0 * cell).min(0.5));
        self.surveyed =
            Aabb::new(reach.min + ahead.min(Vec3::ZERO), reach.max + ahead.max(Vec3::ZERO));
    }

    /// Wakes the sleepers that it touches, or may touch in the next step, and lists them in `woken`.
    #[inline]
    pub(super) fn wake_neighbours(&self, roster: &mut Roster, dt: f32, woken: &mut Vec<u64>) {
        // If still bodies woke others, two neighbours could take turns for ever.
        if self.sleepers.is_empty() || self.rest.is_calm() {
            return;
        }
        let Body { form, state, .. } = &self.body;
        let turn = (state.spin.length() * dt).min(1.0) * form.radius;
        let (reach, gap) = (self.reach(dt), CONTACT_RANGE + self.travel(dt).length() + turn);
        for &(id, _) in self.sleepers.iter().filter(|(_, bounds)| bounds.intersects(&reach)) {
            if let Some(Place::Asleep(other)) = roster.place(id)
                && form.solid.is_within(&state.pose(), gap, &other.form.solid, &other.state.pose())
            {
                roster.wake(id);
                woken.push(id);
            }
        }
    }

    /// Tells rapier what the water does to it and whether it may sleep, for the next step.
    #[inline]
    pub(super) fn prepare(&mut self, world: &mut PhysicsWorld, scene: &Scene, dt: f32) {
        let immersion =
            scene.has_water().then(|| water::immersion(scene, &self.body, self.centre, dt));
        let immersion = immersion.flatten();
        if std::mem::replace(&mut self.wet, immersion.is_some()) || self.wet {
            water::apply(&mut world.bodies[self.handle], &self.body, immersion.unwrap_or(0.0), dt);
        }
        if rest::may_sleep(&world.bodies[self.handle]) != self.rest.is_ready() {
            rest::allow_sleep(&mut world.bodies[self.handle], self.rest.is_ready());
        }
    }

    /// Takes the result of a step from rapier, and corrects it where it breaks a rule.
    #[inline]
    pub(super) fn finish(
        &mut self,
        world: &mut PhysicsWorld,
        scene: &Scene,
        patches: &Patches,
        is_parting: bool,
        dt: f32,
    ) {
        let (rigid, before) = (&world.bodies[self.handle], self.body.state);
        // Rapier disables a body whose numbers overflow. It stays where it last was.
        if rigid.is_sleeping() || !rigid.is_enabled() || !rigid.position().is_finite() {
            self.body.state = before.sleeping();
            return;
        }
        if let Some(left) = self.escape {
            let shift = limited(left, escape::SPEED * dt);
            let pos = scene.bounds().clamp(before.pos + shift);
            self.set_state(world, BodyState { pos, asleep: false, ..before.sleeping() });
            self.set_escape(world, (shift != left).then_some(left - shift));
            self.rest.restart();
            return;
        }
        let solved = BodyState {
            pos: rigid.translation(),
            orientation: unit(*rigid.rotation()),
            velocity: limited(rigid.linvel(), MAX_SPEED),
            spin: rigid.angvel(),
            asleep: false,
        };
        self.body.state = BodyState { spin: limited(solved.spin, MAX_SPIN), ..solved };
        if is_parting {
            parting::restrain(&mut self.body.state, &before, self.body.settings.gravity * dt);
        }
        confine::to_surveyed(&mut self.body, self.centre, &self.surveyed);
        confine::out_of_statics(&mut self.body, &before, &self.statics, &world.colliders);
        confine::above_ground(&mut self.body, scene.ground(), patches, self.level);
        confine::to_bounds(&mut self.body.state, &before, &scene.bounds());
        let state = std::mem::replace(&mut self.body.state, solved);
        if state != solved {
            self.set_state(world, state);
        }
        self.centre = self.body.centre();
        self.rest.observe(&self.body, self.centre, self.wet, dt);
    }

    #[inline]
    fn travel(&self, dt: f32) -> Vec3 {
        (self.body.state.velocity - Vec3::Y * (self.body.settings.gravity * dt)) * dt
    }
}

/// The ids of the one or two bodies in a contact.
pub(super) fn body_ids(world: &PhysicsWorld, pair: &ContactPair) -> impl Iterator<Item = u64> {
    let parents = [pair.collider1, pair.collider2].map(|it| world.colliders.get(it)?.parent());
    parents.into_iter().flatten().map(|handle| world.bodies[handle].user_data as u64)
}
