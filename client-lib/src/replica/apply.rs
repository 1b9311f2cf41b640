//! Applying a frame that has passed its check.

use std::collections::BTreeSet;
use std::sync::Arc;

use demesne_physics::{math, quantise};
use demesne_protocol::motion::{Motion, Turn};
use demesne_protocol::v1::{self, perception};

use super::check::Motions;
use super::entity::Travel;
use super::{Entity, MoverState, Replica, Welcome, terrain};
use crate::{EntityId, Event, Quat, Value, Vec3, wire};

const CHECKED: &str = "the frame was checked against the replica";

impl Replica {
    pub(super) fn apply_checked(
        &mut self,
        frame: v1::Frame,
        [moved, placed]: Motions,
    ) -> Vec<Event> {
        let mut events = Vec::new();
        if let Some(welcome) = frame.welcome {
            let fresh = Self { welcome: Some(read_welcome(welcome)), ..Self::default() };
            let mut old = std::mem::replace(self, fresh);
            events.extend(old.entities.into_values().map(Event::Disappeared));
            terrain::reset(&mut old.terrain, None, &mut events);
        }
        // A frame that only carries a late reply does not turn the clock back.
        self.tick = self.tick.max(frame.tick);
        for entity_type in frame.types {
            self.define(entity_type, &mut events);
        }
        self.models
            .extend(frame.models.into_iter().filter_map(|it| Some((it.number, it.shape?.into()))));
        events.extend(frame.disappeared.into_iter().map(|id| self.disappear(EntityId(id))));
        events.extend(frame.appeared.into_iter().map(|entity| self.appear(entity)));
        for entity in frame.refreshed {
            self.refresh(entity, &mut events);
        }
        for update in frame.updated {
            self.update(update, &mut events);
        }
        events
            .extend(moved.into_iter().map(|(id, motion)| self.travel(EntityId(id), motion, false)));
        events
            .extend(placed.into_iter().map(|(id, motion)| self.travel(EntityId(id), motion, true)));
        self.mover = frame.mover.map(read_mover).or(self.mover);
        self.correct_own_velocity();
        self.first_view_pending = frame.first_view_pending.unwrap_or(self.first_view_pending);
        events.extend(frame.perceptions.into_iter().filter_map(read_perception));
        events
    }

    fn define(&mut self, entity_type: v1::EntityType, events: &mut Vec<Event>) {
        let new = Arc::new(entity_type);
        let Some(old) = self.types.insert(new.name.clone(), Arc::clone(&new)) else { return };
        for entity in self.entities.values_mut() {
            if Arc::ptr_eq(&entity.entity_type, &old) {
                events.push(retype(Arc::make_mut(entity), &new));
            }
        }
    }

    fn disappear(&mut self, id: EntityId) -> Event {
        let entity = self.entities.remove(&id).expect(CHECKED);
        self.relink(id, entity.parent, None);
        Event::Disappeared(entity)
    }

    fn appear(&mut self, entity: v1::Entity) -> Event {
        let entity = Arc::new(Entity {
            id: EntityId(entity.id),
            entity_type: Arc::clone(self.types.get(&entity.r#type).expect(CHECKED)),
            parent: entity.parent.map(EntityId),
            pos: entity.pos.map(wire::read_vec3),
            orientation: wire::read_orientation(entity.orientation),
            velocity: wire::read_vec3_or_zero(entity.velocity),
            own_props: entity.props,
            own_collider: entity.collider.map(Box::new),
            travel: Travel { from: None, tick: self.tick, ticks: 1 },
        });
        self.relink(entity.id, None, entity.parent);
        self.entities.insert(entity.id, Arc::clone(&entity));
        Event::Appeared(entity)
    }

    /// As the update that would have had the same effect.
    fn refresh(&mut self, entity: v1::Entity, events: &mut Vec<Event>) {
        let v1::Entity { id, parent, pos, orientation, velocity, mut props, collider, .. } = entity;
        // Its type may have been renamed.
        let named = self.types.get(&entity.r#type).cloned();
        if let Some(new) =
            named.filter(|it| it.name != self.entities[&EntityId(id)].entity_type.name)
        {
            events.push(retype(self.entity_mut(EntityId(id)), &new));
        }
        let old = &self.entities[&EntityId(id)];
        let removed =
            old.own_props.keys().filter(|&name| !props.contains_key(name)).cloned().collect();
        props.retain(|name, value| old.own_props.get(name) != Some(value));
        let collider = collider.or_else(|| old.entity_type.collider.clone()).unwrap_or_default();
        let collider = Some(collider).filter(|it| it.kind.as_ref() != old.collider());
        let location = Some(v1::Location { parent, pos, orientation, velocity, teleported: false });
        self.update(v1::EntityUpdate { id, props, removed, location, collider }, events);
    }

    fn update(&mut self, update: v1::EntityUpdate, events: &mut Vec<Event>) {
        let (id, tick) = (EntityId(update.id), self.tick);
        let entity = self.entity_mut(id);

        let mut names: Vec<String> = update.props.keys().cloned().collect();
        entity.own_props.extend(update.props);
        for name in update.removed {
            entity.own_props.remove(&name);
            names.push(name);
        }
        let has_changed = !names.is_empty() || update.collider.is_some();
        if let Some(collider) = update.collider {
            entity.own_collider = Some(collider.into());
        }
        if has_changed {
            names.sort_unstable();
            names.dedup();
            events.push(Event::Updated { id, names });
        }

        let Some(location) = update.location else { return };
        let (from, to) = (entity.parent, location.parent.map(EntityId));
        entity.travel = Travel { from: entity.pose(), tick, ticks: 1 };
        entity.parent = to;
        entity.pos = location.pos.map(wire::read_vec3);
        entity.orientation = wire::read_orientation(location.orientation);
        entity.velocity = wire::read_vec3_or_zero(location.velocity);
        self.relink(id, from, to);
        let reparented = from != to;
        events.push(Event::Moved { id, reparented, teleported: reparented || location.teleported });
    }

    /// The steps of `motion` are a whole position if it `was_missed`, and else from the last.
    fn travel(&mut self, id: EntityId, motion: Motion, was_missed: bool) -> Event {
        let (tick, tick_rate) = (self.tick, self.welcome.as_ref().map_or(0, |it| it.tick_rate));
        let entity = self.entity_mut(id);
        let from = entity.pos.unwrap_or_default();
        let base = if was_missed { [0; 3] } else { quantise::position_to_steps(from) };
        let steps = [0, 1, 2].map(|axis| base[axis] + motion.steps[axis]);
        let pos = quantise::round_position(quantise::position_from_steps(steps));
        let ticks = if was_missed { (tick - entity.travel.tick).max(1) } else { 1 };
        let speed = if motion.stopped { 0.0 } else { tick_rate as f32 / ticks as f32 };
        entity.travel = Travel { from: entity.pose(), tick, ticks };
        (entity.pos, entity.velocity) = (Some(pos), (pos - from) * speed + 0.0);
        entity.orientation = match motion.turn {
            Some(Turn::Yaw(yaw)) => math::yaw_rotation(quantise::yaw_from_steps(yaw)),
            Some(Turn::Rotation(rotation)) => Quat::from_array(rotation.to_array()).normalize(),
            None => entity.orientation,
        };
        Event::Moved { id, reparented: false, teleported: false }
    }

    /// Packed motion has no velocity, but the mover does.
    fn correct_own_velocity(&mut self) {
        if let (Some(mover), Some(character)) = (self.mover, self.character())
            && matches!(character.collider(), Some(v1::collider::Kind::Walker(_)))
            && character.velocity != mover.velocity
        {
            self.entity_mut(character.id).velocity = mover.velocity;
        }
    }

    fn entity_mut(&mut self, id: EntityId) -> &mut Entity {
        Arc::make_mut(self.entities.get_mut(&id).expect(CHECKED))
    }

    fn relink(&mut self, child: EntityId, from: Option<EntityId>, to: Option<EntityId>) {
        if let Some(parent) = from {
            self.links.remove(&(parent, child));
        }
        if let Some(parent) = to {
            self.links.insert((parent, child));
        }
    }
}

/// Gives an entity the type that a reload has changed, and tells of the defaults that reach it.
fn retype(entity: &mut Entity, new: &Arc<v1::EntityType>) -> Event {
    let old = std::mem::replace(&mut entity.entity_type, Arc::clone(new));
    let differs = |name: &&String| {
        old.props.get(*name) != new.props.get(*name) && !entity.own_props.contains_key(*name)
    };
    let names = BTreeSet::from_iter(old.props.keys().chain(new.props.keys()).filter(differs));
    Event::Updated { id: entity.id, names: names.into_iter().cloned().collect() }
}

fn read_welcome(welcome: v1::Welcome) -> Welcome {
    let v1::Welcome { character, tick_rate, last_action, epoch, world, zone, claim: _ } = welcome;
    Welcome { character: EntityId(character), world, tick_rate, last_action, epoch, zone }
}

fn read_mover(mover: v1::Mover) -> MoverState {
    let steps = |list: Vec<i32>| <[i32; 3]>::try_from(list).ok();
    let velocity = steps(mover.velocity).map_or(Vec3::ZERO, quantise::velocity_from_steps);
    let normal = steps(mover.ground_normal).map_or(Vec3::Y, quantise::normal_from_steps);
    MoverState {
        last_input: mover.last_input,
        velocity: quantise::round_velocity(velocity),
        grounded: mover.grounded,
        ground_normal: quantise::round_normal(normal),
        jump_buffer: mover.jump_buffer,
        inputs_waiting: mover.inputs_waiting,
    }
}

/// `None` for a kind that a later server added.
fn read_perception(perception: v1::Perception) -> Option<Event> {
    Some(match perception.kind? {
        perception::Kind::Sound(v1::Sound { speaker, text }) => {
            Event::Heard { speaker: speaker.map(EntityId), text }
        }
        perception::Kind::Sight(v1::Sight { entity, name, data }) => {
            read_sight(EntityId(entity), name, data.unwrap_or_default())
        }
        perception::Kind::KitMessage(v1::KitMessage { kit, kind, bytes }) => {
            Event::Message { kit, kind, bytes }
        }
        _ => return None,
    })
}

/// A ruleset that borrows one of the core's names for other data still gets its `Saw`.
fn read_sight(id: EntityId, name: String, data: Value) -> Event {
    match (name.as_str(), data.as_entity().map(EntityId), data.as_str()) {
        ("enter", Some(trigger), _) => Event::Entered { id, trigger },
        ("leave", Some(trigger), _) => Event::Left { id, trigger },
        ("task-done", _, Some(verb)) => Event::TaskDone { id, verb: verb.to_owned() },
        ("task-ended", _, Some(verb)) => Event::TaskEnded { id, verb: verb.to_owned() },
        ("traded", Some(partner), _) => Event::Traded { partner },
        ("trade-ended", Some(partner), _) => Event::TradeEnded { partner },
        ("hit", ..) => read_hit(id, &data).unwrap_or(Event::Saw { id, name, data }),
        _ => Event::Saw { id, name, data },
    }
}

fn read_hit(id: EntityId, data: &Value) -> Option<Event> {
    let vector = |key: &str| {
        let [x, y, z] = data.as_map()?.get(key)?.as_list()? else { return None };
        Some(Vec3::new(x.as_f64()? as f32, y.as_f64()? as f32, z.as_f64()? as f32))
    };
    Some(Event::Hit {
        id,
        pos: vector("pos")?,
        normal: vector("normal")?,
        velocity: vector("velocity")?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Props;

    #[test]
    fn a_hit_is_typed_unless_a_ruleset_gave_it_other_data() {
        let (id, pos, normal, velocity) = (EntityId(7), Vec3::splat(2.5), Vec3::NEG_X, Vec3::X);
        let list =
            |vector: Vec3| Value::from(vector.as_dvec3().to_array().map(Value::from).to_vec());
        let fields = [("pos", pos), ("normal", normal), ("velocity", velocity)];
        let data = Props::from(fields.map(|(key, vector)| (key.to_owned(), list(vector))));
        assert_eq!(
            read_sight(id, "hit".into(), data.into()),
            Event::Hit { id, pos, normal, velocity }
        );
        assert!(matches!(read_sight(id, "hit".into(), 12.into()), Event::Saw { .. }));
    }
}
