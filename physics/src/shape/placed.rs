//! A shape in a pose, and how a walker's cylinder meets it.

use glam::{DMat3, DQuat, DVec2, DVec3, Quat, Vec3, Vec3Swizzles};

use super::{Core, Geometry, cylinder_support, gjk};
use crate::collision::SLACK;
use crate::{Aabb, Contact, Cylinder, Hit, SKIN};

/// A path that stays this far from a solid passes it. Being less than [`SKIN`], it lets a walker
/// cross the seams of a floor or wall made of many solids.
const GRAZE: f64 = SKIN / 2.0;
/// Shapes that overlap by less than this, in metres, only touch.
const TOUCH: f64 = 1e-6;
const MAX_ADVANCES: usize = 24;

pub(super) struct Placed<'a> {
    core: &'a Core,
    rounding: f64,
    centre: DVec3,
    axes: DMat3,
    upright: bool,
}

impl<'a> Placed<'a> {
    pub(super) fn new(geometry: &'a Geometry, pos: Vec3, orientation: Quat) -> Self {
        let axes = if orientation == Quat::IDENTITY {
            DMat3::IDENTITY
        } else {
            let unit = glam::DVec4::from(orientation.as_dquat()).try_normalize();
            DMat3::from_quat(unit.map_or(DQuat::IDENTITY, DQuat::from_vec4))
        };
        Self {
            core: &geometry.core,
            rounding: f64::from(geometry.rounding),
            centre: pos.as_dvec3() + axes * geometry.centre.as_dvec3(),
            axes,
            upright: orientation.x == 0.0 && orientation.z == 0.0,
        }
    }

    pub(super) fn bounds(&self) -> Aabb {
        let corner = |sign: f64| {
            let extent = DVec3::AXES.map(|axis| self.support(axis * sign).dot(axis));
            (self.centre + DVec3::from(extent) + self.rounding * sign).as_vec3()
        };
        Aabb::new(corner(-1.0), corner(1.0))
    }

    pub(super) fn distance(&self, point: DVec3) -> f64 {
        match self.general_separation(&Cylinder { feet: point, radius: 0.0, height: 0.0 }) {
            Contact::Apart { gap, .. } => gap,
            Contact::Overlap => 0.0,
        }
    }

    /// Advances from one separating plane to the next. The solid is convex, so no advance can pass
    /// through it, however long the motion.
    pub(super) fn sweep(&self, body: &Cylinder, motion: DVec3) -> Option<Hit> {
        let mut advanced = 0.0;
        let mut hit = None;
        for _ in 0..MAX_ADVANCES {
            let moved = body.at(body.feet + motion * advanced);
            let Contact::Apart { gap, normal } = self.separation(&moved) else { break };
            let closing = -normal.dot(motion);
            if closing <= (gap * 0.25).clamp(TOUCH * 0.01, SLACK) {
                return None;
            }
            let fraction = advanced + (gap - SKIN) / closing;
            if fraction >= 1.0 {
                return None;
            }
            hit = Some(Hit::new(fraction.max(0.0), normal));
            if gap <= GRAZE + SLACK {
                break;
            }
            advanced += (gap - GRAZE) / closing;
        }
        hit
    }

    pub(super) fn separation(&self, body: &Cylinder) -> Contact {
        if !self.upright {
            return self.general_separation(body);
        }
        let offset = (body.feet - self.centre).xz();
        match *self.core {
            Core::Cuboid { half_size } if self.rounding == 0.0 => {
                let (right, back) = (self.axes.x_axis.xz(), self.axes.z_axis.xz());
                let local = DVec2::new(offset.dot(right), offset.dot(back));
                let beyond =
                    (local.abs() - half_size.xz().as_dvec2()).max(DVec2::ZERO).copysign(local);
                self.prism_separation(body, right * beyond.x + back * beyond.y, 0.0, half_size.y)
            }
            Core::Cylinder { radius, half_height } => {
                self.prism_separation(body, offset, radius, half_height)
            }
            _ => self.general_separation(body),
        }
    }

    /// Two upright prisms are parted by a level plane or a vertical one. `outwards` runs from the
    /// nearest point of this one's outline, less `radius`, to the body's axis.
    fn prism_separation(
        &self,
        body: &Cylinder,
        outwards: DVec2,
        radius: f32,
        half_height: f32,
    ) -> Contact {
        let rise = body.feet.y + body.height * 0.5 - self.centre.y;
        let vertical = rise.abs() - body.height * 0.5 - f64::from(half_height);
        let distance = outwards.length();
        let sideways = distance - f64::from(radius) - body.radius;
        if sideways > vertical && distance > 0.0 {
            contact(sideways, DVec3::new(outwards.x, 0.0, outwards.y) / distance)
        } else {
            contact(vertical, DVec3::new(0.0, 1.0_f64.copysign(rise), 0.0))
        }
    }

    fn general_separation(&self, body: &Cylinder) -> Contact {
        let half_height = body.height * 0.5;
        let offset = body.feet + DVec3::Y * half_height - self.centre;
        let difference = |direction: DVec3| {
            offset + cylinder_support(body.radius, half_height, direction)
                - self.support(-direction)
        };
        gjk::gap(difference, offset)
            .map_or(Contact::Overlap, |(gap, normal)| contact(gap - self.rounding, normal))
    }

    /// The core's furthest point along `direction`, from the centre.
    fn support(&self, direction: DVec3) -> DVec3 {
        self.axes * self.core.support(self.axes.transpose() * direction)
    }
}

fn contact(gap: f64, normal: DVec3) -> Contact {
    if gap < -TOUCH { Contact::Overlap } else { Contact::Apart { gap: gap.max(0.0), normal } }
}
