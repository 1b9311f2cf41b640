//! What a body is, apart from rapier.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};
use rapier3d::math::Pose;
use serde::{Deserialize, Serialize};

use super::form::Form;
use crate::{Aabb, MAX_COORDINATE};

/// In m/s.
pub(super) const MAX_SPEED: f32 = 200.0;
/// In rad/s.
pub(super) const MAX_SPIN: f32 = 200.0;

/// How a rigid body behaves. Values outside the ranges given act as the nearest inside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodySettings {
    /// In kg, from 0.001 to 1e9. The default is 1.
    pub mass: f32,
    /// From 0 to 100; two bodies use their mean. The default is 0.6.
    pub friction: f32,
    /// The share of its speed that a bounce keeps, from 0 (the default) to 1; two bodies use their
    /// mean.
    pub restitution: f32,
    /// The downward acceleration in m/s², within 1,000 of zero. The default is 9.81.
    pub gravity: f32,
    /// Whether it rises in water. By default it sinks.
    pub floats: bool,
    /// Whether it meets walkers and other bodies, as it does by default. Every body meets the
    /// ground and statics.
    pub solid: bool,
}

/// Where a rigid body is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyState {
    /// The entity's origin.
    pub pos: Vec3,
    /// The entity's orientation.
    pub orientation: Quat,
    /// The velocity of its centre of mass, up to 200 m/s.
    pub velocity: Vec3,
    /// Its angular velocity about the world's axes, up to 200 rad/s.
    pub spin: Vec3,
    /// Whether it is at rest until something disturbs it.
    pub asleep: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Body {
    pub(super) form: Arc<Form>,
    pub(super) settings: BodySettings,
    /// As the caller last gave or was told it.
    pub(super) state: BodyState,
}

impl Default for BodySettings {
    fn default() -> Self {
        Self {
            mass: 1.0,
            friction: 0.6,
            restitution: 0.0,
            gravity: 9.81,
            floats: false,
            solid: true,
        }
    }
}

impl BodyState {
    pub(super) fn pose(&self) -> Pose {
        Pose::from_parts(self.pos, self.orientation)
    }

    pub(super) fn sleeping(self) -> Self {
        Self { velocity: Vec3::ZERO, spin: Vec3::ZERO, asleep: true, ..self }
    }
}

impl Body {
    /// Brings every number into a range in which the solver's `f32` products stay finite.
    pub(super) fn new(form: Arc<Form>, settings: &BodySettings, state: &BodyState) -> Self {
        let within = |value: f32, low: f32, high: f32| value.max(low).min(high);
        let settings = BodySettings {
            mass: within(settings.mass, 1e-3, 1e9),
            friction: within(settings.friction, 0.0, 100.0),
            restitution: within(settings.restitution, 0.0, 1.0),
            gravity: within(settings.gravity, -1e3, 1e3),
            ..*settings
        };
        let state = BodyState {
            pos: state.pos.map(|value| within(value, -MAX_COORDINATE, MAX_COORDINATE)),
            orientation: unit(state.orientation),
            velocity: limited(state.velocity, MAX_SPEED),
            spin: limited(state.spin, MAX_SPIN),
            asleep: state.asleep,
        };
        Self { form, settings, state: if state.asleep { state.sleeping() } else { state } }
    }

    pub(super) fn centre(&self) -> Vec3 {
        self.state.pose() * self.form.centre()
    }

    pub(super) fn core(&self) -> Vec3 {
        self.state.pose() * self.form.core
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.form.solid.bounds(&self.state.pose())
    }

    /// Whether putting `other` in its place takes nothing from under its neighbours.
    pub(super) fn fills_same_space(&self, other: &Self) -> bool {
        self.form.fingerprint == other.form.fingerprint
            && self.settings.solid == other.settings.solid
            && self.state.pose() == other.state.pose()
    }
}

/// Leaves alone what is already of unit length, so that a reported state can be given back.
pub(super) fn unit(orientation: Quat) -> Quat {
    if (orientation.length_squared() - 1.0).abs() < 2e-6 {
        return orientation;
    }
    let scaled = Vec4::from(orientation).as_dvec4().try_normalize();
    scaled.map_or(Quat::IDENTITY, |unit| Quat::from_vec4(unit.as_vec4()))
}

pub(super) fn limited(vector: Vec3, max_length: f32) -> Vec3 {
    if vector.length_squared() <= max_length * max_length {
        return vector;
    }
    // A little short, so that rounding cannot leave it over the limit.
    vector.as_dvec3().normalize_or_zero().as_vec3() * (max_length * 0.999_999)
}
