//! The eye, and how far it sees.

use std::ops::Range;

use glam::{DVec3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::geometry::within;

/// A perspective camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The eye.
    pub position: DVec3,
    /// Unturned, it looks along -z with y up.
    pub rotation: Quat,
    /// The angle from the bottom of the picture to its top, in radians.
    pub field_of_view: f32,
    /// The distance to the near plane, in metres.
    pub near: f32,
    /// The distance at which fog hides everything, in metres.
    pub view_distance: f32,
    /// The share of that at which fog begins, in place of the [usual](Self::fog_band).
    pub fog_start: Option<f32>,
}

impl Default for Camera {
    fn default() -> Self {
        Self::new(DVec3::ZERO, Quat::IDENTITY)
    }
}

impl Camera {
    /// A camera that takes in 60 degrees, from 5 cm to 400 m.
    pub fn new(position: impl Into<DVec3>, rotation: Quat) -> Self {
        let field_of_view = 60_f32.to_radians();
        Self {
            position: position.into(),
            rotation,
            field_of_view,
            near: 0.05,
            view_distance: 400.0,
            fog_start: None,
        }
    }

    /// An upright camera at `position` with `target` in the middle of its picture.
    pub fn looking_at(position: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        let position = position.into();
        let way = (target.into() - position).as_vec3();
        // Subtracting from zero keeps -0.0 from turning a vertical view half round.
        let yaw = (0.0 - way.x).atan2(0.0 - way.z);
        let pitch = way.y.atan2(way.x.hypot(way.z));
        Self::new(position, Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch))
    }

    /// The distances over which fog rises evenly from nothing to full. Usually that is the last tenth
    /// of the view distance, but from 4 to 64 m.
    pub fn fog_band(&self) -> Range<f32> {
        let edge = within(self.view_distance, 4.0, 100_000.0);
        let usual = edge - (edge / 10.0).clamp(4.0, 64.0);
        self.fog_start.map_or(usual, |share| edge * within(share, 0.0, 0.999))..edge
    }

    /// The distance to the far plane, a metre past the fog.
    pub fn far(&self) -> f32 {
        self.fog_band().end + 1.0
    }

    /// Where a point falls on a picture of this size, from its top left corner. `None` if the
    /// point is behind the near plane.
    pub fn project(&self, point: impl Into<DVec3>, size: Vec2) -> Option<Vec2> {
        let lens = self.lens(size.x / size.y);
        let clip = lens.projection() * (point.into() - self.position).as_vec3().extend(1.0);
        (clip.w >= lens.near).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * size)
    }

    /// The direction through a place on a picture of this size, from its top left corner.
    pub fn ray(&self, place: Vec2, size: Vec2) -> Vec3 {
        let lens = self.lens(size.x / size.y);
        let aside = (place / size * 2.0 - 1.0) * lens.tangents;
        (lens.forward + lens.right * aside.x - lens.up * aside.y).normalize()
    }

    pub(crate) fn lens(&self, aspect: f32) -> Lens {
        let tangent = (within(self.field_of_view, 0.001, 3.0) / 2.0).tan();
        let rotation = self.rotation.normalize();
        Lens {
            right: rotation * Vec3::X,
            up: rotation * Vec3::Y,
            forward: rotation * Vec3::NEG_Z,
            tangents: Vec2::new(tangent * aspect, tangent),
            near: within(self.near, 0.001, self.far() / 2.0),
            far: self.far(),
        }
    }
}

/// A camera at the origin, fitted to a picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    pub(crate) right: Vec3,
    pub(crate) up: Vec3,
    pub(crate) forward: Vec3,
    /// Of half the angles across and up the picture.
    pub(crate) tangents: Vec2,
    pub(crate) near: f32,
    pub(crate) far: f32,
}

impl Lens {
    /// Depth runs from 1 at the near plane to 0 at the far one, where floats are densest.
    pub(crate) fn projection(&self) -> Mat4 {
        let depth = self.near / (self.far - self.near);
        let rows: [Vec4; 4] = [
            (self.right / self.tangents.x).extend(0.0),
            (self.up / self.tangents.y).extend(0.0),
            (self.forward * -depth).extend(self.far * depth),
            self.forward.extend(0.0),
        ];
        Mat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose()
    }
}
