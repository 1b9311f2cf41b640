//! A trade between two entities, which both confirm and which happens whole or not at all.
//!
//! Each party's `_trades` holds its own side, with a description of what the other offers, since it
//! cannot see into the other's inventory.

use serde::{Deserialize, Serialize};

use super::{check_capacity, check_may_take};
use crate::props::Visibility;
use crate::props::known::{self, TRADES};
use crate::router::is_portable;
use crate::rules::DomainIndex;
use crate::tree::Slot;
use crate::{Clearance, Context, Entity, EntityId, Error, Event, Perception, Value, limits};

/// What an actor does in a trade.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TradeStep {
    /// Opens the trade, or replaces what the actor offers in it. Both confirmations are withdrawn.
    Offer(Vec<Offered>),
    /// Agrees to the trade as it is at this revision. The second confirmation carries it out.
    Confirm(u64),
    /// Ends the trade.
    Cancel,
}

/// Something from the actor's inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Offered {
    /// The thing.
    pub item: EntityId,
    /// How many of a stack. Without one, all that it has when it is offered.
    pub amount: Option<u64>,
}

impl Offered {
    /// `amount` of `item`, or all of it.
    pub fn new(item: EntityId, amount: Option<u64>) -> Self {
        Self { item, amount }
    }
}

impl TradeStep {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self::Offer(things) = self else { return Ok(()) };
        if things.len() > limits::OFFERED {
            return Err(Error::limit("the offer", limits::OFFERED, "things"));
        }
        for (at, Offered { item, amount }) in things.iter().enumerate() {
            if *amount == Some(0) {
                return Err(Error::invalid(format!("the amount of {item} is 0")));
            }
            if things[..at].iter().any(|earlier| earlier.item == *item) {
                return Err(Error::invalid(format!("entity {item} is offered twice")));
            }
        }
        Ok(())
    }
}

/// One party's side of a trade.
#[derive(Default)]
struct Side {
    revision: u64,
    give: Vec<(EntityId, u64)>,
    get: Vec<Value>,
    confirmed: bool,
    partner_confirmed: bool,
}

impl Side {
    fn of(party: Entity<'_>, partner: EntityId) -> Option<Self> {
        let side = party.stored().get(TRADES)?.get(&partner.to_string())?;
        let given =
            |it: &Value| Some((it.get("item")?.as_entity()?, it.get("amount")?.as_i64()? as u64));
        Some(Self {
            revision: side.get("revision")?.as_i64()? as u64,
            give: side.get("give")?.as_list()?.iter().map(given).collect::<Option<_>>()?,
            get: side.get("get")?.as_list()?.to_vec(),
            confirmed: side.get("confirmed")?.as_bool()?,
            partner_confirmed: side.get("partner-confirmed")?.as_bool()?,
        })
    }

    fn into_value(self) -> Value {
        let given = |(item, amount): (EntityId, u64)| {
            Value::map([("item", item.into()), ("amount", Value::Int(amount as i64))])
        };
        Value::map([
            ("revision", Value::Int(self.revision as i64)),
            ("give", Value::List(self.give.into_iter().map(given).collect())),
            ("get", self.get.into()),
            ("confirmed", self.confirmed.into()),
            ("partner-confirmed", self.partner_confirmed.into()),
        ])
    }
}

impl Entity<'_> {
    pub(super) fn trade_partners(self) -> impl Iterator<Item = EntityId> {
        let trades = self.stored().get(TRADES).and_then(Value::as_map).into_iter().flatten();
        trades.filter_map(|(partner, _)| partner.parse().ok().map(EntityId))
    }

    pub(crate) fn trades_with(self, partner: EntityId) -> bool {
        self.trade_partners().any(|known| known == partner)
    }
}

impl Context<'_> {
    /// The built-in handler of Trade.
    pub(crate) fn trade(
        &mut self,
        actor: EntityId,
        partner: EntityId,
        step: TradeStep,
    ) -> Result<(), Error> {
        let parties = [self.entity(actor)?, self.entity(partner)?];
        let slots = parties.map(|party| party.slot);
        let sides = Side::of(parties[0], partner).zip(Side::of(parties[1], actor));
        match (step, sides) {
            (TradeStep::Offer(things), sides) => {
                self.offer(slots, sides.unwrap_or_default(), &things)
            }
            (_, None) => Err(Error::conflict(format!("there is no trade with entity {partner}"))),
            (TradeStep::Cancel, _) => self.end_trade(slots[0], partner, "trade-ended"),
            (TradeStep::Confirm(revision), Some((own, _))) if revision != own.revision => {
                Err(Error::conflict(format!("the trade has changed since revision {revision}"))
                    .with_hint("look at it again, and confirm its present revision"))
            }
            (TradeStep::Confirm(_), Some((own, other))) if other.confirmed => {
                self.exchange(slots, [own, other])
            }
            (TradeStep::Confirm(_), Some((mut own, mut other))) => {
                (own.confirmed, other.partner_confirmed) = (true, true);
                self.write_sides(slots, [own, other])
            }
        }
    }

    /// Removes the trade from both parties, and shows each that is left the sight `name`.
    pub(super) fn end_trade(
        &mut self,
        slot: Slot,
        partner: EntityId,
        name: &str,
    ) -> Result<(), Error> {
        let id = self.at(slot).id();
        for (entity, other) in [(id, partner), (partner, id)] {
            if let Some(party) = self.entity(entity).ok().filter(|it| it.trades_with(other)) {
                self.mark_entry(party.slot, TRADES, &other.to_string(), None)?;
                let sight = Perception::Sight { entity, name: name.to_owned(), data: other.into() };
                self.deliver(0, vec![entity], sight)?;
            }
        }
        Ok(())
    }

    fn offer(
        &mut self,
        slots: [Slot; 2],
        (own, other): (Side, Side),
        things: &[Offered],
    ) -> Result<(), Error> {
        let [actor, partner] = slots.map(|slot| self.at(slot));
        if actor == partner {
            return Err(Error::invalid("an entity cannot trade with itself"));
        }
        for (party, with) in [(actor, partner), (partner, actor)] {
            if party.profile().domain != Some(DomainIndex::INVENTORY) || !party.is_attending() {
                return Err(Error::conflict(format!("entity {} cannot trade", party.id()))
                    .with_hint(
                        "each party must be perceptive, have an inventory, and be logged in",
                    ));
            }
            if party.trade_partners().filter(|&it| it != with.id()).count() >= limits::TRADES {
                let what = format!("the number of trades of entity {}", party.id());
                return Err(Error::limit(what, limits::TRADES, "at once"));
            }
        }
        let whole = |it: &Offered| actor.look_at(it.item).map(Entity::amount);
        let give = things.iter().map(|it| Ok((it.item, it.amount.map_or_else(|| whole(it), Ok)?)));
        let give: Vec<_> = give.collect::<Result<_, Error>>()?;
        let get = describe_all(actor, &give)?;
        // This counter never repeats, so no old confirmation fits a trade that was opened again.
        self.state.clock.arrivals += 1;
        let revision = self.state.clock.arrivals;
        let own = Side { revision, give, get: own.get, ..Side::default() };
        self.write_sides(slots, [own, Side { revision, give: other.give, get, ..Side::default() }])
    }

    fn exchange(&mut self, slots: [Slot; 2], sides: [Side; 2]) -> Result<(), Error> {
        let ids = slots.map(|slot| self.at(slot).id());
        for (giver, taker) in [(0, 1), (1, 0)] {
            let shown = describe_all(self.at(slots[giver]), &sides[giver].give);
            if shown.ok().as_ref() != Some(&sides[taker].get) {
                let message =
                    format!("what entity {} offered is no longer as it was shown", ids[giver]);
                return Err(Error::conflict(message).with_hint("it must be offered again"));
            }
        }
        let mut arrivals = Vec::new();
        for (giver, taker) in [(0, 1), (1, 0)] {
            for &(item, amount) in &sides[giver].give {
                let part = self.split(self.entity(item)?.slot, amount)?;
                self.hand_over(part, ids[giver], slots[taker])?;
                arrivals.push((part, slots[taker]));
            }
        }
        // Only now, so that two full inventories can swap.
        let merged = arrivals.iter().map(|&(part, _)| self.merge(part));
        let merged: Vec<Slot> = merged.collect::<Result<_, _>>()?;
        for ((part, taker), stack) in arrivals.into_iter().zip(merged) {
            if part == stack {
                check_capacity(self.at(taker))?;
            }
        }
        self.log.events.push(Event::Traded(ids));
        self.end_trade(slots[0], ids[1], "traded")
    }

    fn hand_over(&mut self, slot: Slot, giver: EntityId, taker: Slot) -> Result<(), Error> {
        let item = self.at(slot);
        let owned =
            std::iter::once(item).chain(item.descendants()).filter(|it| it.owner() == Some(giver));
        for thing in owned.map(|it| it.slot).collect::<Vec<_>>() {
            self.write_props(thing, [(known::OWNER, Some(self.at(taker).id().into()))])?;
        }
        self.transfer(slot, taker, None, None)
    }

    fn write_sides(&mut self, slots: [Slot; 2], sides: [Side; 2]) -> Result<(), Error> {
        let partners = [slots[1], slots[0]].map(|slot| self.at(slot).id().to_string());
        for ((slot, partner), side) in slots.into_iter().zip(partners).zip(sides) {
            self.mark_entry(slot, TRADES, &partner, Some(side.into_value()))?;
        }
        Ok(())
    }
}

/// What the partner is shown of these things, if `giver` may give them.
fn describe_all(giver: Entity<'_>, things: &[(EntityId, u64)]) -> Result<Vec<Value>, Error> {
    let described = things.iter().map(|&(id, amount)| {
        let item = giver.look_at(id)?;
        if item.parent() != Some(giver) || !is_portable(item) {
            return Err(Error::forbidden(format!(
                "entity {id} is not a portable thing in the inventory"
            )));
        }
        check_may_take(giver, item)?;
        if amount > item.amount() {
            return Err(Error::conflict(format!(
                "entity {id} has only {}, not {amount}",
                item.amount()
            )));
        }
        // A locked box stays a surprise, and what is hidden stays hidden.
        let shows = |it: &Entity<'_>| it.profile().visibility == Visibility::Public;
        let is_shown = |it: &Entity<'_>| {
            let mut around = it.ancestors().take_while(|&holder| holder != giver);
            shows(it)
                && around.all(|holder| (holder == item || shows(&holder)) && shows_contents(holder))
        };
        let contents =
            item.descendants().filter(is_shown).map(|it| describe(it, it.amount(), None));
        Ok(describe(item, amount, Some(contents.collect())))
    });
    described.collect()
}

fn shows_contents(holder: Entity<'_>) -> bool {
    !holder.is_locked() && matches!(holder.profile().domain, None | Some(DomainIndex::CONTAINER))
}

fn describe(item: Entity<'_>, amount: u64, contents: Option<Vec<Value>>) -> Value {
    let snapshot = item.snapshot();
    let props = snapshot.props(Clearance::Anyone).filter(|&(name, _)| name != known::AMOUNT);
    let entries = [
        ("type", item.entity_type().name().into()),
        ("amount", Value::Int(amount as i64)),
        ("props", Value::map(props.map(|(name, value)| (name, value.into_owned())))),
    ];
    Value::map(entries.into_iter().chain(contents.map(|all| ("contents", all.into()))))
}
