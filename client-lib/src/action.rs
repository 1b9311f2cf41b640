//! Things that a character does once, as values.

use demesne_protocol::v1::{self, action::Kind, trade_action::Step};

use crate::{EntityId, Error, Value, Vec3, wire};

/// Something for a character to do once. [`Player`](crate::Player) has methods for most.
#[derive(Clone, Debug, PartialEq)]
pub struct Action(Kind);

impl Action {
    /// Moves a portable entity within reach, or so many of a stack, into the character, into a
    /// container that it has open, or into the character's own parent to put it down.
    pub fn move_entity(
        entity: EntityId,
        to: EntityId,
        pos: Option<Vec3>,
        amount: Option<u64>,
    ) -> Self {
        let pos = pos.map(wire::write_vec3);
        Self(Kind::Move(v1::MoveAction { entity: entity.0, to: to.0, pos, amount }))
    }

    /// Puts an item from the inventory in a slot, such as [`HAND`](crate::HAND), or empties the slot.
    pub fn equip(slot: &str, item: Option<EntityId>) -> Self {
        Self(Kind::Wield(v1::WieldAction { slot: slot.to_owned(), item: item.map(|it| it.0) }))
    }

    /// Speaks to those within the character's `talk-range`.
    pub fn say(text: &str) -> Self {
        Self(Kind::Talk(v1::TalkAction { text: text.to_owned() }))
    }

    /// Uses an entity within reach.
    pub fn use_entity(target: EntityId, verb: &str) -> Self {
        Self(Kind::Use(v1::UseAction { target: target.0, verb: verb.to_owned() }))
    }

    /// Opens a trade, or replaces what is offered in it. An amount offers a part of a stack.
    pub fn offer(partner: EntityId, items: &[(EntityId, Option<u64>)]) -> Self {
        let items = items.iter().map(|&(item, amount)| v1::OfferedItem { item: item.0, amount });
        Self::trade(partner, Step::Offer(v1::TradeOffer { items: items.collect() }))
    }

    /// Agrees to a trade as it is at this revision.
    pub fn confirm_trade(partner: EntityId, revision: u64) -> Self {
        Self::trade(partner, Step::Confirm(revision))
    }

    /// Ends a trade, with nothing changing hands.
    pub fn cancel_trade(partner: EntityId) -> Self {
        Self::trade(partner, Step::Cancel(v1::TradeCancel {}))
    }

    /// An op that a ruleset names, to an entity within reach or else to the character.
    pub fn named_op(name: &str, target: Option<EntityId>, data: Value) -> Self {
        let (name, target) = (name.to_owned(), target.map(|id| id.0));
        Self(Kind::Named(v1::NamedAction { target, name, data: Some(data) }))
    }

    /// Tells a kit's ruleset something, in the kit's own form.
    pub fn message(kit: &str, kind: &str, bytes: Vec<u8>) -> Self {
        Self(Kind::KitMessage(v1::KitMessage { kit: kit.to_owned(), kind: kind.to_owned(), bytes }))
    }

    fn trade(partner: EntityId, step: Step) -> Self {
        Self(Kind::Trade(v1::TradeAction { partner: partner.0, step: Some(step) }))
    }

    pub(crate) fn numbered(self, number: u64, seen_tick: Option<f64>) -> Result<v1::Action, Error> {
        match &self.0 {
            Kind::Move(moved) if !wire::read_vec3_or_zero(moved.pos).is_finite() => {
                Err(Error::NotFinite("a position"))
            }
            _ => Ok(v1::Action { number, kind: Some(self.0), seen_tick }),
        }
    }
}

/// The entity that an action resulted in, or its refusal.
pub(crate) fn outcome(reply: v1::Reply) -> Result<Option<EntityId>, Error> {
    reply.refusal.map_or(Ok(reply.entity.map(EntityId)), |refusal| Err(refusal.into()))
}
