//! Checks the intents of one play stream, and turns them into what the tick thread takes.

use demesne_domains::{Destination, EntityId, Message, Offered, Op, TradeStep};
use demesne_protocol::v1::{self, action, intent, trade_action};
use tonic::Status;

use super::pacing::Steer;
use super::{ClientRequest, Link};
use crate::wire;

pub(crate) struct Intents {
    pub(crate) character: EntityId,
    pub(crate) link: Link,
    last_steer: u64,
}

impl Intents {
    pub(crate) fn new(character: EntityId, link: Link) -> Self {
        Self { character, link, last_steer: 0 }
    }

    /// Movement and pings go straight to the link, and need no request. An error ends the stream.
    pub(crate) fn read(&mut self, intent: v1::Intent) -> Result<Option<ClientRequest>, Status> {
        let unknown = |what| Status::invalid_argument(format!("the {what} is of no known kind"));
        match intent.kind.ok_or_else(|| unknown("intent"))? {
            intent::Kind::Steer(steer) => self.steer(steer).map(|()| None),
            intent::Kind::Steers(batch) => {
                batch.steers.into_iter().try_for_each(|steer| self.steer(steer)).map(|()| None)
            }
            intent::Kind::Action(v1::Action { number, kind, seen_tick }) => {
                let mut op =
                    kind.and_then(|kind| self.op(kind)).ok_or_else(|| unknown("action"))?;
                op.seen_tick = seen_tick;
                Ok(Some(ClientRequest::Act { number, op, barred: None }))
            }
            intent::Kind::Preferences(wanted) => Ok(Some(ClientRequest::Prefer(wanted))),
            intent::Kind::Ping(ping) => {
                self.link.ping(ping);
                Ok(None)
            }
            _ => Err(unknown("intent")),
        }
    }

    fn steer(&mut self, steer: v1::Steer) -> Result<(), Status> {
        let v1::Steer { number, propel, yaw, paced } = steer;
        let propel = propel.map(wire::read_vec3).unwrap_or_default();
        if !propel.is_finite() {
            return Err(Status::invalid_argument(format!("propel {propel} is not finite")));
        }
        if let Some(yaw) = yaw.filter(|yaw| !yaw.is_finite()) {
            return Err(Status::invalid_argument(format!("the yaw {yaw} is not finite")));
        }
        if number <= self.last_steer {
            let last = self.last_steer;
            return Err(Status::invalid_argument(format!(
                "input number {number} is not above {last}"
            )));
        }
        self.last_steer = number;
        self.link.push_steer(Steer { number, propel, yaw, paced });
        Ok(())
    }

    fn op(&self, kind: action::Kind) -> Option<Op> {
        Some(match kind {
            action::Kind::Move(v1::MoveAction { entity, to, pos, amount }) => {
                let mut destination = Destination::from(EntityId(to));
                destination.pos = pos.map(wire::read_vec3);
                destination.amount = amount;
                Op::move_to(EntityId(entity), destination)
            }
            action::Kind::Wield(wield) => {
                Op::wield(self.character, wield.slot, wield.item.map(EntityId))
            }
            action::Kind::Talk(talk) => Op::talk(self.character, talk.text),
            action::Kind::Use(used) => Op::use_as(EntityId(used.target), used.verb),
            action::Kind::Named(v1::NamedAction { target, name, data }) => {
                let data = data.map(wire::read_value).unwrap_or_default();
                Op::named(target.map_or(self.character, EntityId), name, data)
            }
            action::Kind::KitMessage(v1::KitMessage { kit, kind, bytes }) => {
                Op::message(self.character, Message::new(kit, kind, bytes))
            }
            action::Kind::Trade(trade) => {
                Op::trade(EntityId(trade.partner), trade_step(trade.step?)?)
            }
            _ => return None,
        })
    }
}

fn trade_step(step: trade_action::Step) -> Option<TradeStep> {
    Some(match step {
        trade_action::Step::Offer(offer) => {
            let offered = |it: v1::OfferedItem| Offered::new(EntityId(it.item), it.amount);
            TradeStep::Offer(offer.items.into_iter().map(offered).collect())
        }
        trade_action::Step::Confirm(revision) => TradeStep::Confirm(revision),
        trade_action::Step::Cancel(_) => TradeStep::Cancel,
        _ => return None,
    })
}
