//! What collides with what.

use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, Group, InteractionGroups, InteractionTestMode,
    SharedShape,
};

use super::body::Body;

/// Statics and flat ground.
pub(super) const STATIC: Group = Group::GROUP_29;
pub(super) const WALKER: Group = Group::GROUP_30;
/// A walker inside the hull of a mesh.
pub(super) const PASSENGER: Group = Group::GROUP_28;
const SOLID_BODY: Group = Group::GROUP_31;
const GHOST_BODY: Group = Group::GROUP_32;
/// The levels of terrain take the groups below the others.
pub(super) const LEVELS: u8 = 27;

pub(super) fn terrain(level: u8) -> Group {
    Group::from_bits_retain(1 << level)
}

/// For a body that meets the terrain at `level` of detail.
pub(super) fn body(body: &Body, level: u8) -> InteractionGroups {
    let (group, others) = match (body.settings.solid, body.form.is_hollow) {
        (true, false) => (SOLID_BODY, SOLID_BODY | WALKER | PASSENGER),
        // A passenger in a modelled boat is inside its hull, and must not push it away.
        (true, true) => (SOLID_BODY, SOLID_BODY | WALKER),
        (false, _) => (GHOST_BODY, Group::NONE),
    };
    InteractionGroups::new(group, STATIC | terrain(level) | others, InteractionTestMode::And)
}

/// An immovable collider, on which a body's own friction and restitution apply.
pub(super) fn obstacle(shape: SharedShape, group: Group) -> ColliderBuilder {
    ColliderBuilder::new(shape)
        .collision_groups(of_obstacle(group))
        .friction(1.0)
        .friction_combine_rule(CoefficientCombineRule::Multiply)
        .restitution(1.0)
        .restitution_combine_rule(CoefficientCombineRule::Multiply)
}

pub(super) fn of_obstacle(group: Group) -> InteractionGroups {
    InteractionGroups::new(group, SOLID_BODY | GHOST_BODY, InteractionTestMode::And)
}
