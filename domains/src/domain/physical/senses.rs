//! What an entity's place tells it: whether it is under water, and which triggers it is in.

use super::Stance;
use crate::props::{Mode, known};
use crate::tree::Slot;
use crate::{Context, Entity, EntityId, Error, Event, Op, Perception, Value, Verb, limits};

#[derive(Default, PartialEq)]
struct Sensed {
    /// `None` until it has been in water in this domain.
    submerged: Option<bool>,
    triggers: Vec<EntityId>,
    /// The triggers in which it came from another zone, and that it has not left since. It is `true`
    /// for a traveller that has not had a place here yet.
    arrived_in: Option<Value>,
}

impl Sensed {
    fn stored(entity: Entity<'_>) -> Self {
        let props = entity.stored();
        let inside = props.get(known::INSIDE).and_then(Value::as_list).unwrap_or_default();
        Self {
            submerged: props.get(known::SUBMERGED).and_then(Value::as_bool),
            triggers: inside.iter().filter_map(Value::as_entity).collect(),
            arrived_in: props.get(known::ARRIVED_IN).cloned(),
        }
    }

    fn now(entity: Entity<'_>, stored: &Self) -> Self {
        let stance = Stance::now(&entity.state.tree, entity.slot);
        let scene = stance.as_ref().and_then(|it| entity.state.scenes.get(it.holder));
        let (Some(stance), Some(scene)) = (stance, scene) else {
            let arrived_in = stored.arrived_in.clone().filter(|_| entity.profile().parked);
            return Self { arrived_in, ..Self::default() };
        };
        let (profile, mut sensed) = (entity.profile(), Self::default());
        let is_wet =
            scene.has_water() && !profile.water && scene.water_at(stance.centre()).is_some();
        sensed.submerged = (is_wet || stored.submerged.is_some()).then_some(is_wet);
        if scene.has_triggers()
            && matches!(profile.mode, Mode::Free | Mode::Projectile)
            && !profile.trigger
        {
            let touched = scene.triggers_touching(stance.posed());
            sensed.triggers = touched.into_iter().take(limits::TRIGGERS).map(EntityId).collect();
        }
        if let Some(before) = &stored.arrived_in {
            let now = sensed.triggers.iter().map(|&id| Value::from(id));
            let still = now.filter(|it| before.as_list().is_none_or(|before| before.contains(it)));
            sensed.arrived_in =
                Some(Vec::from_iter(still)).filter(|it| !it.is_empty()).map(Value::from);
        }
        sensed
    }
}

impl Entity<'_> {
    /// Whether plain motion has taken it into or out of water or a trigger.
    pub(super) fn senses_news(self) -> bool {
        let stored = Sensed::stored(self);
        Sensed::now(self, &stored) != stored
    }
}

impl Context<'_> {
    /// Brings an entity's marks up to date with its place, and tells the triggers concerned.
    pub(crate) fn sense(&mut self, slot: Slot) -> Result<(), Error> {
        let entity = self.at(slot);
        let stored = Sensed::stored(entity);
        let (id, sensed) = (entity.id(), Sensed::now(entity, &stored));
        if sensed == stored || entity.is_inert() {
            return Ok(());
        }
        if entity.node().alive {
            let inside: Vec<Value> = sensed.triggers.iter().map(|&id| id.into()).collect();
            let marks = [
                (known::SUBMERGED, sensed.submerged.map(Value::from)),
                (known::INSIDE, (!inside.is_empty()).then(|| inside.into())),
                (known::ARRIVED_IN, sensed.arrived_in.clone()),
            ];
            self.mark(slot, marks)?;
        }
        for (verb, these, those) in
            [(Verb::Leave, &stored, &sensed), (Verb::Enter, &sensed, &stored)]
        {
            for &trigger in these.triggers.iter().filter(|it| !those.triggers.contains(it)) {
                self.send(Op::new(trigger, verb.clone()).by(id))?;
            }
        }
        Ok(())
    }

    /// The built-in handler of Enter and Leave.
    pub(crate) fn triggered(
        &mut self,
        trigger: EntityId,
        entity: EntityId,
        entered: bool,
    ) -> Result<(), Error> {
        self.log.events.push(Event::Triggered { trigger, entity, entered });
        let (volume, Ok(visitor)) = (self.entity(trigger)?, self.entity(entity)) else {
            return Ok(());
        };
        let mut audience = visitor.seen_by();
        audience.retain(|&id| self.entity(id).is_ok_and(|observer| observer.sees(volume)));
        let name = if entered { "enter" } else { "leave" }.to_owned();
        self.deliver(0, audience, Perception::Sight { entity, name, data: trigger.into() })?;
        if entered { self.step_into(trigger, entity) } else { Ok(()) }
    }
}
