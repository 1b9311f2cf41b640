//! The parts of a frame, each encoded as a partial `Frame` so that parts can be joined as bytes.
//!
//! Private properties have parts of their own, which only the controller's frame takes.

use demesne_domains::{
    Clearance, Collider, Entity, EntityId, EntityType, Perception, Rules, Shape, Update, Vec3,
};
use demesne_physics::math::{yaw_of, yaw_rotation};
use demesne_physics::quantise;
use demesne_protocol::motion::{Motion, Rotation, Turn};
use demesne_protocol::v1::{self, Frame, perception};
use prost::Message;

use super::colliders;
use crate::wire;

pub(super) type Part = Vec<u8>;

pub(super) fn entity_type(entity_type: &EntityType, rules: &Rules) -> Part {
    let public =
        entity_type.props().filter(|(name, _)| Clearance::needed_for(name) == Clearance::Anyone);
    let types = vec![v1::EntityType {
        name: entity_type.name().to_owned(),
        extends: entity_type.ancestors().map(|ancestor| ancestor.name().to_owned()).collect(),
        props: wire::write_props(public),
        collider: Some(entity_type.collider())
            .filter(|&collider| collider != Collider::None)
            .map(|collider| colliders::collider(collider, rules)),
    }];
    Frame { types, ..Frame::default() }.encode_to_vec()
}

pub(super) fn model(number: u32, shape: &Shape) -> Part {
    let models = vec![v1::Model { number, shape: Some(colliders::shape(shape)) }];
    Frame { models, ..Frame::default() }.encode_to_vec()
}

pub(super) fn appearance(entity: Entity<'_>) -> Part {
    Frame { appeared: vec![whole(entity)], ..Frame::default() }.encode_to_vec()
}

pub(super) fn refresh(entity: Entity<'_>, teleported: bool) -> Part {
    let mut part = Frame { refreshed: vec![whole(entity)], ..Frame::default() }.encode_to_vec();
    if teleported {
        update(entity, None, Some(true), &mut part);
    }
    part
}

fn whole(entity: Entity<'_>) -> v1::Entity {
    let snapshot = entity.snapshot();
    let props = wire::write_props(snapshot.own_props(Clearance::Anyone));
    let collider = (entity.collider() != entity.entity_type().collider()).then(|| collider(entity));
    v1::Entity { props, collider, ..wire::outline(&snapshot) }
}

fn collider(entity: Entity<'_>) -> v1::Collider {
    colliders::collider(entity.collider(), entity.world().rules())
}

/// What an entity's controller gets on top of its appearance.
pub(super) fn private_appearance(entity: Entity<'_>) -> Part {
    let snapshot = entity.snapshot();
    private(entity, snapshot.props(Clearance::Controller).map(|(name, _)| name))
}

/// Appends what is public in `update`, and with `teleported` the entity's location. Returns whether
/// there was any of the former.
pub(super) fn update(
    entity: Entity<'_>,
    update: Option<&Update>,
    teleported: Option<bool>,
    bytes: &mut Vec<u8>,
) -> bool {
    if update.is_none() && teleported.is_none() {
        return false;
    }
    let snapshot = entity.snapshot();
    let names = update.into_iter().flat_map(Update::props);
    let changed: Vec<&str> =
        names.filter(|name| Clearance::needed_for(name) == Clearance::Anyone).collect();
    let own = snapshot.own_props(Clearance::Anyone);
    let props = wire::write_props(own.filter(|(name, _)| changed.binary_search(name).is_ok()));
    let removed = changed.iter().filter(|&&name| !props.contains_key(name));
    let removed = removed.map(|&name| name.to_owned()).collect();
    let location =
        teleported.map(|teleported| v1::Location { teleported, ..wire::location(&snapshot) });
    let collider = update.filter(|it| it.collider_changed).map(|_| collider(entity));
    let has_more = !changed.is_empty() || collider.is_some();
    bytes.extend(updated(v1::EntityUpdate {
        id: entity.id().0,
        props,
        removed,
        location,
        collider,
    }));
    has_more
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

/// The record that takes an entity from `from` to where it is, and whether that is exactly there.
pub(super) fn motion(entity: Entity<'_>, from: Vec3, turned: bool) -> Option<(Motion, bool)> {
    let (pos, orientation) = (entity.pos()?, entity.orientation());
    let [from, to] = [from, pos].map(quantise::position_to_steps);
    let turn = turned.then(|| {
        let yaw = quantise::yaw_to_steps(yaw_of(orientation));
        match yaw_rotation(quantise::yaw_from_steps(yaw)) == orientation {
            true => Turn::Yaw(yaw),
            false => Turn::Rotation(Rotation::new(orientation.to_array())),
        }
    });
    let is_exact =
        quantise::position_from_steps(to) == pos && !matches!(turn, Some(Turn::Rotation(_)));
    let steps = [0, 1, 2].map(|axis| to[axis] - from[axis]);
    Some((Motion { steps, turn, stopped: entity.velocity() == Vec3::ZERO }, is_exact))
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
        Perception::Message(message) => perception::Kind::KitMessage(v1::KitMessage {
            kit: message.kit.clone(),
            kind: message.kind.clone(),
            bytes: message.bytes.clone(),
        }),
        _ => return Part::new(),
    };
    Frame { perceptions: vec![v1::Perception { kind: Some(kind) }], ..Frame::default() }
        .encode_to_vec()
}

pub(super) fn announcement(root: EntityId, text: String) -> Part {
    let name = demesne_protocol::ANNOUNCEMENT.to_owned();
    let sight =
        perception::Kind::Sight(v1::Sight { entity: root.0, name, data: Some(text.into()) });
    Frame { perceptions: vec![v1::Perception { kind: Some(sight) }], ..Frame::default() }
        .encode_to_vec()
}

/// An entity that is no walker gets one too, so that its client learns which inputs were used up.
pub(super) fn mover(entity: Entity<'_>, (last_input, inputs_waiting): (u64, u32)) -> v1::Mover {
    let state = entity.mover_state().unwrap_or_default();
    let unless = |usual: Vec3, vector: Vec3, to_steps: fn(Vec3) -> [i32; 3]| match vector == usual {
        true => Vec::new(),
        false => to_steps(vector).into(),
    };
    v1::Mover {
        last_input,
        velocity: unless(Vec3::ZERO, state.velocity, quantise::velocity_to_steps),
        grounded: state.grounded,
        ground_normal: unless(Vec3::Y, state.ground_normal, quantise::normal_to_steps),
        jump_buffer: state.jump_buffer.into(),
        inputs_waiting,
    }
}

fn updated(update: v1::EntityUpdate) -> Part {
    if update == (v1::EntityUpdate { id: update.id, ..Default::default() }) {
        return Part::new();
    }
    Frame { updated: vec![update], ..Frame::default() }.encode_to_vec()
}
