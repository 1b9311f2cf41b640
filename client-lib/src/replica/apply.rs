//! Applying a frame that has passed its check.

use std::sync::Arc;

use demesne_physics::{math, quantise};
use demesne_protocol::v1::{self, perception};

use super::{Entity, MoverState, Replica, Welcome, terrain};
use crate::{EntityId, Event, Value, Vec3, wire};

const CHECKED: &str = "the frame was checked against the replica";

impl Replica {
    pub(super) fn apply_checked(&mut self, frame: v1::Frame) -> Vec<Event> {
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
            self.define(entity_type);
        }
        events.extend(frame.disappeared.into_iter().map(|id| self.disappear(EntityId(id))));
        events.extend(frame.appeared.into_iter().map(|entity| self.appear(entity)));
        for update in frame.updated {
            self.update(update, &mut events);
        }
        events.extend(frame.moved.into_iter().map(|motion| self.walk(motion)));
        self.mover = frame.mover.map(read_mover).or(self.mover);
        events.extend(frame.perceptions.into_iter().filter_map(read_perception));
        events
    }

    fn define(&mut self, entity_type: v1::EntityType) {
        let new = Arc::new(entity_type);
        let Some(old) = self.types.insert(new.name.clone(), Arc::clone(&new)) else { return };
        for entity in self.entities.values_mut() {
            if Arc::ptr_eq(&entity.entity_type, &old) {
                Arc::make_mut(entity).entity_type = Arc::clone(&new);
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
        });
        self.relink(entity.id, None, entity.parent);
        self.entities.insert(entity.id, Arc::clone(&entity));
        Event::Appeared(entity)
    }

    fn update(&mut self, update: v1::EntityUpdate, events: &mut Vec<Event>) {
        let id = EntityId(update.id);
        let entity = self.entity_mut(id);

        let mut names: Vec<String> = update.props.keys().cloned().collect();
        entity.own_props.extend(update.props);
        for name in update.removed {
            entity.own_props.remove(&name);
            names.push(name);
        }
        if !names.is_empty() {
            names.sort_unstable();
            names.dedup();
            events.push(Event::Updated { id, names });
        }

        let Some(location) = update.location else { return };
        let (from, to) = (entity.parent, location.parent.map(EntityId));
        entity.parent = to;
        entity.pos = location.pos.map(wire::read_vec3);
        entity.orientation = wire::read_orientation(location.orientation);
        entity.velocity = wire::read_vec3_or_zero(location.velocity);
        self.relink(id, from, to);
        events.push(Event::Moved { id, reparented: from != to });
    }

    fn walk(&mut self, motion: v1::Motion) -> Event {
        let id = EntityId(motion.id);
        let entity = self.entity_mut(id);
        entity.pos = Some(quantise::position_from_steps([motion.x, motion.y, motion.z]));
        entity.velocity = quantise::velocity_from_steps([
            motion.velocity_x,
            motion.velocity_y,
            motion.velocity_z,
        ]);
        if let Some(yaw) = motion.yaw {
            // The cast drops whole turns.
            entity.orientation = math::yaw_rotation(quantise::yaw_from_steps(yaw as u16));
        }
        Event::Moved { id, reparented: false }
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

fn read_welcome(welcome: v1::Welcome) -> Welcome {
    let v1::Welcome { character, tick_rate, last_action, epoch, world } = welcome;
    Welcome { character: EntityId(character), world, tick_rate, last_action, epoch }
}

fn read_mover(mover: v1::Mover) -> MoverState {
    MoverState {
        last_input: mover.last_input,
        pos: wire::read_vec3_or_zero(mover.pos),
        velocity: wire::read_vec3_or_zero(mover.velocity),
        grounded: mover.grounded,
        ground_normal: wire::read_vec3_or_zero(mover.ground_normal),
        jump_buffer: mover.jump_buffer,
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
