//! The parts of a frame, each encoded as a partial `Frame` so that parts can be joined as bytes.
//!
//! Private properties have parts of their own, which only the controller's frame takes.

use demesne_domains::{Clearance, Entity, EntityId, EntityType, Moved, Perception, Update};
use demesne_physics::quantise;
use demesne_protocol::v1::{self, Frame, perception};
use prost::Message;

use crate::wire;

pub(super) type Part = Vec<u8>;

pub(super) fn entity_type(entity_type: &EntityType) -> Part {
    let public =
        entity_type.props().filter(|(name, _)| Clearance::needed_for(name) == Clearance::Anyone);
    let types = vec![v1::EntityType {
        name: entity_type.name().to_owned(),
        extends: entity_type.ancestors().map(|ancestor| ancestor.name().to_owned()).collect(),
        props: wire::write_props(public),
    }];
    Frame { types, ..Frame::default() }.encode_to_vec()
}

pub(super) fn appearance(entity: Entity<'_>) -> Part {
    let entity = entity.snapshot();
    let props = wire::write_props(entity.own_props(Clearance::Anyone));
    let appeared = vec![v1::Entity { props, ..wire::outline(&entity) }];
    Frame { appeared, ..Frame::default() }.encode_to_vec()
}

/// What an entity's controller gets on top of its appearance.
pub(super) fn private_appearance(entity: Entity<'_>) -> Part {
    let snapshot = entity.snapshot();
    private(entity, snapshot.props(Clearance::Controller).map(|(name, _)| name))
}

/// Empty if all that changed is private.
pub(super) fn update(entity: Entity<'_>, update: &Update) -> Part {
    let entity = entity.snapshot();
    let changed: Vec<&str> =
        update.props().filter(|name| Clearance::needed_for(name) == Clearance::Anyone).collect();
    let own =
        entity.own_props(Clearance::Anyone).filter(|(name, _)| changed.binary_search(name).is_ok());
    let props = wire::write_props(own);
    let removed = changed
        .iter()
        .filter(|&&name| !props.contains_key(name))
        .map(|&name| name.to_owned())
        .collect();
    let location = update.relocated.then(|| wire::location(&entity));
    updated(v1::EntityUpdate { id: entity.id().0, props, removed, location })
}

/// Those of `names` that only the controller may read. Their defaults are not in the type that
/// clients get, so a property that falls back to one is sent with that value.
pub(super) fn private<'a>(entity: Entity<'_>, names: impl Iterator<Item = &'a str>) -> Part {
    let mut update = v1::EntityUpdate { id: entity.id().0, ..Default::default() };
    for name in names.filter(|name| Clearance::needed_for(name) == Clearance::Controller) {
        match entity.prop(name) {
            Some(value) => _ = update.props.insert(name.to_owned(), wire::write_value(value)),
            None => update.removed.push(name.to_owned()),
        }
    }
    updated(update)
}

pub(super) fn motion(moved: &Moved) -> Part {
    let [x, y, z] = quantise::position_to_steps(moved.pos);
    let [velocity_x, velocity_y, velocity_z] = quantise::velocity_to_steps(moved.velocity);
    let yaw = moved.yaw.map(|yaw| quantise::yaw_to_steps(yaw).into());
    let moved =
        vec![v1::Motion { id: moved.entity.0, x, y, z, velocity_x, velocity_y, velocity_z, yaw }];
    Frame { moved, ..Frame::default() }.encode_to_vec()
}

pub(super) fn perception(perception: &Perception) -> Part {
    let kind = match perception {
        Perception::Sound { speaker, text, .. } => perception::Kind::Sound(v1::Sound {
            speaker: speaker.map(|EntityId(id)| id),
            text: text.clone(),
        }),
        Perception::Sight { entity, name, data, .. } => perception::Kind::Sight(v1::Sight {
            entity: entity.0,
            name: name.clone(),
            data: Some(wire::write_value(data)),
        }),
        _ => return Part::new(),
    };
    Frame { perceptions: vec![v1::Perception { kind: Some(kind) }], ..Frame::default() }
        .encode_to_vec()
}

/// An entity that is no walker gets one too, so that its client learns which inputs were used up.
pub(super) fn mover(entity: Entity<'_>, last_input: u64) -> v1::Mover {
    let state = entity.mover_state().unwrap_or_default();
    v1::Mover {
        last_input,
        pos: entity.pos().map(wire::write_vec3),
        velocity: Some(wire::write_vec3(state.velocity)),
        grounded: state.grounded,
        ground_normal: Some(wire::write_vec3(state.ground_normal)),
        jump_buffer: state.jump_buffer.into(),
    }
}

fn updated(update: v1::EntityUpdate) -> Part {
    if update.props.is_empty() && update.removed.is_empty() && update.location.is_none() {
        return Part::new();
    }
    Frame { updated: vec![update], ..Frame::default() }.encode_to_vec()
}
