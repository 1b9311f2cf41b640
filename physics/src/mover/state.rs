//! What the mover is given, and what it gives back.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Aabb, Cylinder};

/// All that a walker carries from one step to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MoverState {
    /// The entity's origin.
    pub pos: Vec3,
    /// In metres a second. x and z tell how the last step went. y is the speed of a jump, fall,
    /// dive or flight, and zero on the ground; a positive y launches a grounded walker.
    pub velocity: Vec3,
    /// Whether it stands on something.
    pub grounded: bool,
    /// The normal of what it stands on; straight up while in the air.
    pub ground_normal: Vec3,
    /// For how many more steps a jump asked for in the air is kept.
    pub jump_buffer: u8,
}

impl MoverState {
    /// A walker just put at `pos`, which has yet to find its footing.
    pub fn at(pos: Vec3) -> Self {
        Self { pos, velocity: Vec3::ZERO, grounded: false, ground_normal: Vec3::Y, jump_buffer: 0 }
    }
}

impl Default for MoverState {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

/// How a walker is built and what it can do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MoverSettings {
    /// Its collider; by default 0.6 m wide and 1.8 m tall, with the origin at the feet.
    pub body: WalkerBody,
    /// Its speed across the map at full propel, in m/s; 4 by default and 128 at most.
    pub speed_ground: f32,
    /// Its speed in any direction at full propel while its centre is in water, in m/s; 2 by default
    /// and 128 at most.
    pub speed_water: f32,
    /// Its speed in any direction at full propel as it flies, in m/s; 128 at most. With the default
    /// of 0 it cannot fly, and with any more it never falls.
    pub speed_flight: f32,
    /// Its upward speed as it jumps, in m/s; 5 by default and 128 at most.
    pub speed_jump: f32,
    /// Its downward acceleration, in m/s²; 9.81 by default.
    pub gravity: f32,
    /// The tallest ledge that it walks up or down, in metres; 0.4 by default.
    pub step_height: f32,
    /// The steepest slope that it stands on, in radians; 0.698 by default and 1.5 at most.
    pub max_slope: f32,
    /// If false, it ignores other walkers and they ignore it. True by default.
    pub solid: bool,
}

impl Default for MoverSettings {
    fn default() -> Self {
        Self {
            body: WalkerBody::default(),
            speed_ground: 4.0,
            speed_water: 2.0,
            speed_flight: 0.0,
            speed_jump: 5.0,
            gravity: 9.81,
            step_height: 0.4,
            max_slope: 0.698,
            solid: true,
        }
    }
}

/// A walker's collider: an upright cylinder about the vertical through its origin, so that turning
/// never moves it into anything.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WalkerBody {
    /// Its radius.
    pub radius: f32,
    /// Its height.
    pub height: f32,
    /// The y of the feet less the y of the origin.
    pub feet_offset: f32,
}

impl WalkerBody {
    const MIN_SIZE: f32 = 0.02;

    /// The body as tall as `bbox` and as wide as its longer side; at least 2 cm each way.
    pub fn fitting(bbox: Aabb) -> Self {
        let size = bbox.size();
        Self {
            radius: size.x.max(size.z).max(Self::MIN_SIZE) * 0.5,
            height: size.y.max(Self::MIN_SIZE),
            feet_offset: bbox.min.y,
        }
    }

    /// The room that it takes when the entity's origin is at `pos`.
    #[inline]
    pub fn at(&self, pos: Vec3) -> Cylinder {
        Cylinder {
            feet: pos.as_dvec3() + DVec3::new(0.0, f64::from(self.feet_offset), 0.0),
            radius: f64::from(self.radius),
            height: f64::from(self.height),
        }
    }
}

impl Default for WalkerBody {
    fn default() -> Self {
        Self { radius: 0.3, height: 1.8, feet_offset: 0.0 }
    }
}

/// The outcome of one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stepped {
    /// The walker after the step.
    pub state: MoverState,
    /// Whether it may sleep: with no propel and the same scene, another step changes nothing.
    pub at_rest: bool,
}
