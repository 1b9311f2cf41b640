//! Spends a client's budget on the entities that it most needs to hear of.

use std::sync::Arc;

use demesne_domains::{Collider, Entity, EntityId, State};
use demesne_protocol::motion;

use super::Viewer;
use crate::replication::debts::{Claim, Owed};
use crate::replication::news::{Item, News};
use crate::replication::parts;
use crate::replication::states::{Payment, States};

/// About what an entity that is owed costs to send.
const USUAL_PAYMENT_BYTES: i64 = 64;
/// News ranks as if it had waited this long: it costs less now than it will as a debt.
const HEAD_START_TURNS: u64 = 8;

pub(super) struct Draft<'a> {
    viewer: &'a mut Viewer,
    world: &'a State,
    news: &'a News,
    states: &'a States,
    turn: u64,
    /// The items that the frame takes.
    taken: Vec<u32>,
    placed: Vec<(EntityId, Arc<Payment>)>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        viewer: &'a mut Viewer,
        world: &'a State,
        news: &'a News,
        states: &'a States,
        turn: u64,
    ) -> Self {
        Self { viewer, world, news, states, turn, taken: Vec::new(), placed: Vec::new() }
    }

    /// Afterwards each item of the inbox is either taken or owed.
    pub(super) fn fill(&mut self) {
        let mut fresh = std::mem::take(&mut self.viewer.inbox);
        let (is_reading, character) = (self.viewer.is_reading, self.viewer.character);
        if !is_reading || !self.viewer.debts.is_empty() {
            // News of what is owed already only adds to that debt.
            fresh.retain(|&at| {
                let is_fresh = is_reading && self.viewer.debts.owed(self.item(at).id).is_none();
                is_fresh || self.defer(at)
            });
        }
        let private = std::mem::take(&mut self.viewer.private);
        if !private.is_empty() && (!is_reading || self.viewer.debts.owed(character).is_some()) {
            self.viewer.debts.add(character, Owed::Refresh, 0.0, self.turn);
        } else {
            self.add_part(&private);
        }
        if !is_reading {
            return;
        }

        self.add_perceptions();
        let credit = self.viewer.budget.entities;
        let reserve = (USUAL_PAYMENT_BYTES * self.viewer.debts.len() as i64).min(credit / 2);
        let cost: i64 = fresh.iter().map(|&at| self.item(at).cost()).sum();
        if cost <= credit - reserve {
            self.taken = std::mem::take(&mut fresh);
            self.viewer.budget.entities -= cost;
        } else {
            // An entity's new parent must not wait while the entity goes, so both become debts.
            fresh.retain(|&at| !self.item(at).has_needs || self.defer(at));
            let own = fresh.binary_search_by_key(&character, |&at| self.item(at).id);
            own.into_iter().for_each(|own| self.take(fresh.remove(own)));
        }
        // Whatever the budget, a player hears of its own character.
        self.pay(character);
        self.spend(fresh);
    }

    /// Writes what was chosen.
    pub(super) fn finish(mut self) {
        let (mut taken, mut previous) = (std::mem::take(&mut self.taken), 0);
        taken.sort_unstable();
        for &at in &taken {
            let (item, news) = (self.item(at), self.news);
            if item.has_needs
                && let Ok(entity) = self.world.entity(item.id)
            {
                self.pay_ancestors(entity);
                self.add_model(entity.collider());
            }
            self.viewer.parts.extend_from_slice(news.update(item));
            if !news.motion(item).is_empty() {
                motion::append(&mut self.viewer.own.moved, previous, item.id.0, news.motion(item));
                previous = item.id.0;
            }
        }
        self.placed.sort_unstable_by_key(|&(id, _)| id);
        previous = 0;
        for (id, payment) in &self.placed {
            let (Payment::Motion(bytes) | Payment::Part(bytes)) = &**payment;
            motion::append(&mut self.viewer.own.placed, previous, id.0, bytes);
            previous = id.0;
        }
        taken.clear();
        self.viewer.inbox = taken;
    }

    /// Pays debts and takes `fresh` items, the most urgent first, while there is credit.
    fn spend(&mut self, fresh: Vec<u32>) {
        if self.viewer.budget.entities <= 0 {
            return fresh.into_iter().for_each(|at| _ = self.defer(at));
        }
        let claim =
            |at| Claim::new(self.item(at).id, HEAD_START_TURNS, self.distance(at), Some(at));
        let mut claims = self.viewer.debts.claims(self.turn, fresh.into_iter().map(claim));
        while self.viewer.budget.entities > 0
            && let Some(claim) = claims.pop()
        {
            match claim.item {
                Some(at) => self.take(at),
                None => self.pay(claim.id.0),
            }
        }
        claims.into_iter().filter_map(|claim| claim.item).for_each(|at| _ = self.defer(at));
    }

    fn take(&mut self, at: u32) {
        self.viewer.budget.entities -= self.item(at).cost();
        self.taken.push(at);
    }

    /// Returns false, for `retain`.
    fn defer(&mut self, at: u32) -> bool {
        let (item, distance) = (self.item(at), self.distance(at));
        self.viewer.debts.add(item.id, item.owed, distance, self.turn);
        false
    }

    /// Does nothing if the entity is not owed.
    fn pay(&mut self, id: EntityId) {
        let Some(owed) = self.viewer.debts.remove(id) else { return };
        let Ok(entity) = self.world.entity(id) else { return };
        if owed > Owed::Place {
            self.pay_ancestors(entity);
            self.add_type(entity);
            self.add_model(entity.collider());
        }
        let payment = self.states.payment(entity, owed, self.news);
        match &*payment {
            Payment::Part(part) => self.add_part(part),
            Payment::Motion(bytes) => {
                self.viewer.budget.entities -= bytes.len() as i64 + 1;
                self.placed.push((id, payment));
            }
        }
        if id == self.viewer.character && owed > Owed::Place {
            self.add_part(&parts::private_appearance(entity));
        }
    }

    /// So that parents arrive before children, and no mix of old and new parents makes a cycle.
    fn pay_ancestors(&mut self, entity: Entity<'_>) {
        let debts = &self.viewer.debts;
        if let Some(nearest) =
            entity.ancestors().find(|it| debts.owed(it.id()) > Some(Owed::Refresh))
        {
            self.pay(nearest.id());
        }
    }

    fn add_type(&mut self, entity: Entity<'_>) {
        let entity_type = entity.entity_type();
        if !self.viewer.sent.types.contains(entity_type.name()) {
            self.viewer.sent.types.insert(entity_type.name().to_owned());
            self.add_model(entity_type.collider());
            self.add_part(&self.states.entity_type(entity_type, self.world.rules()));
        }
    }

    fn add_model(&mut self, collider: Collider<'_>) {
        if let Collider::Solid(shape) = collider
            && let Some(number) = self.world.rules().model_number(shape)
            && self.viewer.sent.models.insert(number)
        {
            self.add_part(&self.states.model(number, shape));
        }
    }

    /// They may take half the credit, and the last of them more.
    fn add_perceptions(&mut self) {
        let floor = (self.viewer.budget.entities / 2).max(0);
        while self.viewer.budget.entities > floor
            && let Some(part) = self.viewer.perceptions.pop_front()
        {
            self.viewer.perception_bytes -= part.len();
            self.add_part(&part);
        }
    }

    fn add_part(&mut self, part: &[u8]) {
        self.viewer.budget.entities -= part.len() as i64;
        self.viewer.parts.extend_from_slice(part);
    }

    fn item(&self, at: u32) -> &'a Item {
        &self.news.items[at as usize]
    }

    fn distance(&self, at: u32) -> f32 {
        let item = self.item(at);
        self.viewer.debts.standpoint().distance(self.world, item.id, item.place)
    }
}
