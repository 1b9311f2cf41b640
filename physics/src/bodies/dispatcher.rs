//! Gives rapier a box's [`Footing`] on smooth terrain, and parry's answer to everything else.

use glam::Vec3;
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::math::Pose;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, TrackedContact, Unsupported,
};
use rapier3d::parry::shape::{PackedFeatureId, Shape};
use smallvec::SmallVec;

use super::footing::Footing;
use super::ground;

/// Marks a manifold as a footing, where parry's have the index of a triangle.
const NO_TRIANGLE: u32 = u32::MAX;

pub(super) struct Dispatcher;

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        range: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let flipped = ground::as_patch(second).is_some();
        let (terrain, body, pose) =
            if flipped { (second, first, pos12.inverse()) } else { (first, second, *pos12) };
        let footing = ground::as_patch(terrain)
            .and_then(|terrain| Footing::find(terrain, body.as_cuboid()?, &pose, range));

        // Parry's workspace describes parry's manifolds. It is dropped a step after them, since
        // rapier allows for a changed list of manifolds only in a pair that has one.
        if manifolds.first().is_some_and(|it| it.subshape1 == NO_TRIANGLE) {
            *workspace = None;
            if footing.is_none() {
                manifolds.clear();
            }
        } else if footing.is_some() {
            *manifolds = vec![ContactManifold::with_data(NO_TRIANGLE, 0, Default::default())];
        }
        let Some(footing) = footing else {
            return DefaultQueryDispatcher
                .contact_manifolds(pos12, first, second, range, manifolds, workspace);
        };
        fill(&mut manifolds[0], &footing, &pose, range, flipped);
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        normals1: Option<&dyn NormalConstraints>,
        normals2: Option<&dyn NormalConstraints>,
        range: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pos12, first, second, normals1, normals2, range, manifold,
        )
    }
}

/// `pose` is the box's in the terrain's frame, and the box comes first if `flipped`.
fn fill(manifold: &mut ContactManifold, footing: &Footing, pose: &Pose, range: f32, flipped: bool) {
    let (up, down) = (footing.normal, pose.rotation.inverse() * -footing.normal);
    (manifold.local_n1, manifold.local_n2) = if flipped { (down, up) } else { (up, down) };
    let mut old: SmallVec<[_; 4]> = manifold.points.drain(..).collect();
    for support in &footing.supports {
        let on_terrain = support.point - up * support.gap;
        let on_box = pose.inverse_transform_point(support.point);
        let id = PackedFeatureId::UNKNOWN;
        let mut contact = TrackedContact::flipped(on_terrain, on_box, id, id, support.gap, flipped);
        // The solver starts from the impulse that this part of the box last bore.
        let is_same = |it: &TrackedContact<_>| {
            on_box.distance_squared(if flipped { it.local_p1 } else { it.local_p2 }) < range * range
        };
        if let Some(index) = old.iter().position(is_same) {
            contact.data = old.swap_remove(index).data;
        }
        manifold.points.push(contact);
    }
}

macro_rules! leave_to_parry {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $($argument: $kind),*) -> Result<$answer, Unsupported> {
            DefaultQueryDispatcher.$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    leave_to_parry! {
        intersection_test(pos12: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        distance(pos12: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        contact(pos12: &Pose, a: &dyn Shape, b: &dyn Shape, range: f32) -> Option<Contact>;
        closest_points(pos12: &Pose, a: &dyn Shape, b: &dyn Shape, range: f32) -> ClosestPoints;
        cast_shapes(
            pos12: &Pose, velocity: Vec3, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            motion_a: &NonlinearRigidMotion, a: &dyn Shape,
            motion_b: &NonlinearRigidMotion, b: &dyn Shape,
            start: f32, end: f32, stop_at_penetration: bool
        ) -> Option<ShapeCastHit>;
    }
}
