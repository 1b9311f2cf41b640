//! A subtree's way out of one zone, into another, and back if that will not have it.

use serde::{Deserialize, Serialize};

use super::letter::Content;
use super::{Letter, Passage};
use crate::context::{CORE, Terms};
use crate::players::put;
use crate::{
    Context, Destination, EntityId, Error, Event, Hook, Perception, State, Subtree, Value, limits,
};

/// The Sight by which a traveller learns why it has stayed.
const TURNED_BACK: &str = "turned-back";
const LEAVING: &str = "leaving/";
const STRANDED: &str = "stranded/";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Traveller {
    subtree: Subtree,
    passage: Passage,
    /// Where it was, and the tick rate there.
    origin: Destination,
    tick_rate: u32,
    /// Why it is on its way back.
    pub(super) refusal: Option<String>,
}

impl State {
    /// Those that are to leave at the end of this turn.
    pub(crate) fn leaving(&self) -> Vec<EntityId> {
        let keys = self.records(CORE, LEAVING).map(|it| &it.0[LEAVING.len()..]);
        keys.filter_map(|id| id.parse().ok().map(EntityId)).collect()
    }
}

impl Context<'_> {
    /// The built-in handler of Travel. Others may still be at work on the entity, so it stays for now.
    pub(crate) fn book_passage(&mut self, id: EntityId, mut passage: Passage) -> Result<(), Error> {
        if !self.has_zones() {
            return Err(Error::conflict("this world has no zones"));
        }
        let zones = self.zones();
        passage.zone = zones.find(&passage.zone)?.to_owned();
        let refusal = match &passage.zone {
            _ if id == self.root().id() => "the root cannot travel".to_owned(),
            zone if *zone == zones.here => format!("it is in the zone {zone:?} already"),
            zone if zones.down.contains(zone) => {
                format!("the zone {zone:?} is not running; try again soon")
            }
            // Ops that piled up while it was down must not keep travellers out.
            zone => {
                return self
                    .check_outbox(zone, 2 * limits::LETTERS)
                    .and_then(|()| put(self, &format!("{LEAVING}{id}"), &passage));
            }
        };
        Err(Error::conflict(refusal))
    }

    pub(crate) fn depart(&mut self, id: EntityId) -> Result<(), Error> {
        let key = format!("{LEAVING}{id}");
        let passage = self.core_record(&key).filter(|_| self.entity(id).is_ok());
        self.remove_record(&key);
        let Some(passage) = passage else { return Ok(()) };
        self.attempt(|it| it.set_out(id, passage)).or_else(|error| {
            let told = self.turn_back(id, &error.message);
            self.log.events.push(Event::Failed { subject: id, error });
            told
        })
    }

    fn set_out(&mut self, id: EntityId, passage: Passage) -> Result<(), Error> {
        let entity = self.entity(id)?;
        let (parent, pos) = (entity.parent().map(|it| it.id()), entity.pos());
        let origin =
            Destination { parent, pos, orientation: Some(entity.orientation()), amount: None };
        let (subtree, tick_rate) = (self.detach(id)?, self.rules.settings().tick_rate);
        let (zone, traveller) = (
            passage.zone.clone(),
            Traveller { subtree, passage, origin, tick_rate, refusal: None },
        );
        if crate::store::encode(&traveller).len() > limits::TRAVELLER_BYTES {
            return Err(Error::limit("what travels at once", limits::TRAVELLER_BYTES, "bytes"));
        }
        self.send_traveller(&zone, traveller)
    }

    fn send_traveller(&mut self, zone: &str, mut traveller: Traveller) -> Result<(), Error> {
        let passports = traveller.subtree.stamp(zone);
        self.log.events.extend(passports.iter().map(|it| Event::Departed(it.id)));
        self.write_letter(Some(zone), passports, Content::Traveller(Box::new(traveller)))
    }

    pub(super) fn arrive(&mut self, from: &str, mut traveller: Traveller) -> Result<(), Error> {
        if traveller.refusal.is_some() {
            return self.come_back(traveller);
        }
        let arrived = self.attempt(|context| {
            let to = traveller.passage.destination(context);
            let id = context.put_down(&traveller, to, Terms::Guest)?;
            context.publish(Hook::ARRIVED, id, &Value::map([("from", from.into())]))
        });
        arrived.or_else(|error| {
            let zone = &traveller.passage.zone;
            traveller.refusal =
                Some(format!("the zone {zone:?} cannot take it: {}", error.message));
            self.send_traveller(from, traveller)
        })
    }

    /// Whoever carries letters must have made sure that this one has not arrived, and never will.
    pub(crate) fn recall(&mut self, number: u64) -> Result<(), Error> {
        let Some(record) = self.forget(number)? else { return Ok(()) };
        let Content::Traveller(mut traveller) = record.decode::<Letter>()?.content else {
            return Err(Error::conflict(format!("letter {number} holds no traveller")));
        };
        traveller.refusal =
            Some(format!("the zone {:?} does not answer; try again soon", traveller.passage.zone));
        let passports = traveller.subtree.stamp(&self.zones().here);
        self.give_notice(passports)?;
        self.come_back(*traveller)
    }

    /// It is kept as a record if nothing will do, such as when another has taken its name.
    fn come_back(&mut self, traveller: Traveller) -> Result<(), Error> {
        let subject = traveller.subtree.top();
        let back = self.attempt(|it| it.put_down(&traveller, traveller.origin, Terms::Native));
        match back.or_else(|_| {
            self.attempt(|it| it.put_down(&traveller, Destination::default(), Terms::Native))
        }) {
            Ok(id) if self.entity(id)?.is_player() => {
                put(self, &format!("{TURNED_BACK}/{id}"), &traveller.refusal)
            }
            Ok(id) => self.turn_back(id, &traveller.refusal.unwrap_or_default()),
            Err(error) => {
                self.log.events.push(Event::Failed { subject, error });
                put(self, &format!("{STRANDED}{subject}"), &traveller)
            }
        }
    }

    pub(super) fn free_the_stranded(&mut self) {
        let all = self
            .records(CORE, STRANDED)
            .filter_map(|(key, it)| Some((key.to_owned(), it.decode().ok()?)));
        for (key, traveller) in Vec::from_iter(all) {
            _ = self.attempt(|context| {
                context.remove_record(&key);
                context.come_back(traveller)
            });
        }
    }

    fn put_down(
        &mut self,
        traveller: &Traveller,
        to: Destination,
        terms: Terms,
    ) -> Result<EntityId, Error> {
        let (mut subtree, rate) = (traveller.subtree.clone(), self.rules.settings().tick_rate);
        for (ticks, _) in &mut subtree.ops {
            *ticks = ticks.saturating_mul(rate.into()).div_ceil(traveller.tick_rate.max(1).into());
        }
        self.attach(subtree, to, terms)
    }

    /// Tells a traveller, and the rulesets around it, why it is still here.
    pub(super) fn turn_back(&mut self, entity: EntityId, why: &str) -> Result<(), Error> {
        let Ok(traveller) = self.entity(entity) else { return Ok(()) };
        let audience = Vec::from_iter(traveller.is_observer().then_some(entity));
        self.emit(TURNED_BACK, entity, why);
        _ = self.publish(TURNED_BACK, entity, &why.into());
        self.deliver(
            0,
            audience,
            Perception::Sight { entity, name: TURNED_BACK.to_owned(), data: why.into() },
        )
    }

    /// A player's character that has come back is told as it joins.
    pub(crate) fn tell_if_turned_back(&mut self, id: EntityId) -> Result<(), Error> {
        let key = format!("{TURNED_BACK}/{id}");
        let Some(why) = self.core_record::<String>(&key) else { return Ok(()) };
        self.remove_record(&key);
        self.turn_back(id, &why)
    }
}
