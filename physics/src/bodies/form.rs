//! A shape as parry holds it, and what a body needs to know of it.

use glam::{Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::query;
use rapier3d::prelude::{MassProperties, Shape as ParryShape, ShapeType, SharedShape};
use serde::{Deserialize, Serialize};

use super::convert;
use crate::Aabb;
use crate::shape::Geometry;

/// Nothing is thinner than twice this, in metres.
pub(super) const MIN_HALF_SIZE: f32 = 0.005;
/// The rate at which anything but a box loses spin, per second. Rapier has no rolling friction.
const ROLLING_DRAG: f32 = 1.5;
/// The least moment of inertia as a share of the greatest. A needle would upset the solver.
const MIN_INERTIA_SHARE: f32 = 0.002;

/// A parry shape whose origin is at `offset` from the entity's.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Solid {
    pub(super) shape: SharedShape,
    pub(super) offset: Vec3,
}

/// The shape of a body: convex, or made of convex parts.
#[derive(Serialize, Deserialize)]
pub(super) struct Form {
    pub(super) solid: Solid,
    /// The same for equal shapes. Addresses would not survive a checkpoint.
    pub(super) fingerprint: u64,
    pub(super) half_size: Vec3,
    /// The furthest that any of it is from the centre of mass.
    pub(super) radius: f32,
    /// Whether it is round and long along y, and so floats on its side.
    pub(super) is_log: bool,
    /// Whether it is the hull of a mesh, which walkers can be inside.
    pub(super) is_hollow: bool,
    /// A point well inside it, from the entity's origin. An arch's centre of mass is not.
    pub(super) core: Vec3,
    /// The centre of mass, from the entity's origin.
    centre: Vec3,
    inertia_per_kg: Vec3,
    inertia_frame: Quat,
}

impl Solid {
    /// The pose of the parry shape when its entity has `pose`.
    pub(super) fn pose(&self, pose: &Pose) -> Pose {
        pose.prepend_translation(self.offset)
    }

    pub(super) fn bounds(&self, pose: &Pose) -> Aabb {
        let bounds = self.shape.compute_aabb(&self.pose(pose));
        Aabb::new(bounds.mins, bounds.maxs)
    }

    /// Its furthest point along `direction`.
    #[inline]
    pub(super) fn furthest(&self, pose: &Pose, direction: Vec3) -> Vec3 {
        let local = furthest(&*self.shape, pose.rotation.inverse() * direction);
        *pose * (self.offset + local)
    }

    pub(super) fn is_within(&self, pose: &Pose, gap: f32, other: &Self, other_pose: &Pose) -> bool {
        query::distance(&self.pose(pose), &*self.shape, &other.pose(other_pose), &*other.shape)
            .is_ok_and(|found| found.distance <= gap)
    }
}

impl Form {
    pub(super) fn new(geometry: &Geometry) -> Self {
        let solid = convert::body(geometry);
        let bounds = solid.shape.compute_local_aabb();
        let half_size = bounds.half_extents().max(Vec3::splat(MIN_HALF_SIZE));
        let mut mass = solid.shape.mass_properties(1.0);
        let per_kg = |mass: &MassProperties| mass.principal_inertia() * mass.inv_mass;
        let sound = per_kg(&mass).is_finite()
            && per_kg(&mass).max_element() > 0.0
            && mass.principal_inertia_local_frame.is_normalized()
            && bounds.contains_local_point(mass.local_com);
        if !sound {
            mass = MassProperties::from_cuboid(1.0, half_size);
            mass.local_com = bounds.center();
        }
        let kind = solid.shape.shape_type();
        let radius = match kind {
            ShapeType::Ball | ShapeType::Capsule => half_size.y,
            _ => (half_size + (mass.local_com - bounds.center()).abs()).length(),
        };
        let inertia = per_kg(&mass);
        let core = parts(&*solid.shape)
            .iter()
            .max_by(|a, b| a.1.ccd_thickness().total_cmp(&b.1.ccd_thickness()))
            .map(|(pose, part)| *pose * part.mass_properties(1.0).local_com)
            .filter(|core| core.is_finite());
        Self {
            fingerprint: convert::fingerprint(geometry),
            is_hollow: matches!(geometry, Geometry::Mesh(_)),
            half_size,
            radius,
            is_log: matches!(kind, ShapeType::Capsule | ShapeType::Cylinder)
                && half_size.y > 1.5 * half_size.x,
            core: solid.offset + core.unwrap_or(mass.local_com),
            centre: solid.offset + mass.local_com,
            inertia_per_kg: inertia.max(Vec3::splat(inertia.max_element() * MIN_INERTIA_SHARE)),
            inertia_frame: mass.principal_inertia_local_frame,
            solid,
        }
    }

    pub(super) fn centre(&self) -> Vec3 {
        self.centre
    }

    /// About the entity's origin.
    pub(super) fn mass_properties(&self, mass: f32) -> MassProperties {
        let inertia = self.inertia_per_kg * mass;
        MassProperties::with_principal_inertia_frame(self.centre, mass, inertia, self.inertia_frame)
    }

    pub(super) fn is(&self, kind: ShapeType) -> bool {
        self.solid.shape.shape_type() == kind
    }

    pub(super) fn rolling_drag(&self) -> f32 {
        if self.is(ShapeType::Cuboid) { 0.0 } else { ROLLING_DRAG }
    }
}

fn furthest(shape: &dyn ParryShape, direction: Vec3) -> Vec3 {
    if let Some(convex) = shape.as_support_map() {
        return convex.local_support_point(direction);
    }
    parts(shape)
        .iter()
        .map(|(pose, part)| *pose * furthest(&**part, pose.rotation.inverse() * direction))
        .max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        .unwrap_or_default()
}

fn parts(shape: &dyn ParryShape) -> &[(Pose, SharedShape)] {
    shape.as_compound().map_or(&[], |compound| compound.shapes())
}
