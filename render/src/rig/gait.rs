//! How a rig's parts move as it travels.

use std::f32::consts::TAU;

use glam::{Quat, Vec2};

use crate::Motion;
use crate::geometry::within;
use crate::model::Local;

/// A way of walking. Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// The metres travelled while each leg takes one step, at `full_speed`. Steps lengthen with
    /// speed beyond that.
    pub stride: f32,
    /// The speed from which limbs swing their whole way.
    pub full_speed: f32,
    /// How far legs swing each way.
    pub leg_swing: f32,
    /// How far arms swing each way.
    pub arm_swing: f32,
    /// The metres by which the body sinks when the legs are apart.
    pub bob: f32,
    /// How far the body leans forward to swim.
    pub swim_lean: f32,
    /// How far the head dips during an action, as to graze or bite.
    pub action_nod: f32,
}

impl Default for Gait {
    /// A person's walk.
    fn default() -> Self {
        Self {
            stride: 1.8,
            full_speed: 2.0,
            leg_swing: 0.6,
            arm_swing: 0.55,
            bob: 0.05,
            swim_lean: 1.15,
            action_nod: 0.1,
        }
    }
}

/// What a part does in a gait. A phase is the share of a stride by which a limb leads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    /// It only follows its parent.
    Fixed,
    /// It bobs, and leans to swim.
    Body,
    /// It looks about.
    Head,
    /// It swings at this phase.
    Leg(f32),
    /// It bends while the leg of this phase comes forward.
    Shin(f32),
    /// It swings at this phase, and sweeps to swim.
    Arm(f32),
    /// An arm that also strikes during an action.
    MainArm(f32),
    /// It wags.
    Tail,
    /// It flaps. The number is 1 for a wing that spreads towards +x, and -1 for the other.
    Wing(f32),
}

/// Where one creature is in its gait.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stride {
    /// In strides, from 0 to 1.
    cycle: f32,
    /// In seconds, for what moves even at rest.
    clock: f32,
    /// These three ease between 0 and 1.
    walking: f32,
    swimming: f32,
    acting: f32,
    look: Vec2,
}

/// Each movement on the clock repeats a whole number of times in this many seconds.
const CLOCK_SECONDS: f32 = 20.0;

impl Stride {
    pub(crate) fn advance(&mut self, gait: &Gait, motion: &Motion<'_>, dt: f32) {
        let speed = within(motion.speed, 0.0, 1000.0);
        let effort = speed / gait.full_speed.max(0.01);
        let strides_a_second = speed / (gait.stride.max(0.01) * effort.max(1.0).sqrt());
        let strides_a_second = if motion.swimming { 0.7 } else { strides_a_second };
        self.cycle = (self.cycle + strides_a_second * dt).fract();
        self.clock = (self.clock + dt) % CLOCK_SECONDS;

        let ease = |value: &mut f32, to: f32, rate: f32| {
            *value += (to - *value) * (1.0 - (-rate * dt).exp());
        };
        ease(&mut self.walking, if motion.swimming { 0.6 } else { effort.min(1.0) }, 10.0);
        ease(&mut self.swimming, f32::from(motion.swimming), 5.0);
        ease(&mut self.acting, f32::from(motion.action.is_some()), 14.0);
        self.look =
            Vec2::new(within(motion.look_yaw, -1.4, 1.4), within(motion.look_pitch, -1.2, 1.2));
    }

    pub(crate) fn moved(&self, gait: &Gait, role: Role, rest: Local) -> Local {
        let swing = |phase: f32| ((self.cycle + phase) * TAU).sin() * self.walking;
        let wave = |hertz: f32| (self.clock * hertz * TAU).sin();
        let arm = |phase: f32| {
            let walk = swing(phase) * gait.arm_swing + wave(0.25) * 0.03;
            walk + (1.9 + swing(phase) * 1.6 - walk) * self.swimming
        };
        let lean = gait.swim_lean * self.swimming;
        let mut translation = rest.translation;
        let rotation = match role {
            Role::Fixed => Quat::IDENTITY,
            Role::Body => {
                translation.y -= gait.bob * swing(0.0).powi(2);
                Quat::from_rotation_x(-lean)
            }
            Role::Head => {
                let nod = gait.action_nod * self.acting * (0.9 + 0.1 * wave(2.0));
                Quat::from_rotation_y(self.look.x)
                    * Quat::from_rotation_x(self.look.y + lean * 0.8 - nod)
            }
            Role::Leg(phase) => Quat::from_rotation_x(swing(phase) * gait.leg_swing),
            Role::Shin(phase) => {
                Quat::from_rotation_x(-swing(phase + 0.3).max(0.0) * gait.leg_swing * 1.5)
            }
            Role::Arm(phase) => Quat::from_rotation_x(arm(phase)),
            Role::MainArm(phase) => {
                let strike = 1.5 + wave(2.0) * 0.8;
                Quat::from_rotation_x(arm(phase) + (strike - arm(phase)) * self.acting)
            }
            Role::Tail => Quat::from_rotation_z(wave(0.6) * 0.2 + swing(0.25) * 0.25),
            Role::Wing(side) => {
                Quat::from_rotation_z(side * wave(3.0) * (0.15 + 0.65 * self.walking))
            }
        };
        Local { translation, rotation, ..rest }
    }
}
