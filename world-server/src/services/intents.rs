//! Reads the intents of one play stream, and passes them to the tick thread.

use std::sync::Arc;

use demesne_domains::{Destination, EntityId, Offered, Op, TradeStep};
use demesne_protocol::v1::{self, action, intent, trade_action};
use tonic::{Status, Streaming};

use super::sessions::Session;
use crate::wire;
use crate::zone::{ClientRequest, Link, Steer, ZoneHandle};

pub(super) struct IntentReader {
    zone: ZoneHandle,
    character: EntityId,
    session: Arc<Session>,
    link: Link,
    last_steer: u64,
}

impl IntentReader {
    pub(super) fn new(
        zone: ZoneHandle,
        character: EntityId,
        session: Arc<Session>,
        link: Link,
    ) -> Self {
        Self { zone, character, session, link, last_steer: 0 }
    }

    pub(super) async fn run(mut self, intents: Streaming<v1::Intent>) {
        self.tell(ClientRequest::Join).await;
        let link = self.link.clone();
        let end = tokio::select! {
            end = self.read(intents) => end,
            () = link.ended() => Err(Status::cancelled("the client has gone")),
        };
        self.tell(ClientRequest::Close(end)).await;
    }

    async fn read(&mut self, mut intents: Streaming<v1::Intent>) -> Result<(), Status> {
        while let Some(intent) = intents.message().await? {
            match intent
                .kind
                .ok_or_else(|| Status::invalid_argument("the intent is of no known kind"))?
            {
                intent::Kind::Steer(steer) => self.steer(steer)?,
                intent::Kind::Action(action) => self.act(action).await?,
            }
            // Intents that are already buffered never wait, so a flood could keep this thread.
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    fn steer(&mut self, steer: v1::Steer) -> Result<(), Status> {
        let v1::Steer { number, propel, yaw } = steer;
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
        self.link.push_steer(Steer { number, propel, yaw });
        Ok(())
    }

    async fn act(&self, v1::Action { number, kind }: v1::Action) -> Result<(), Status> {
        let op = kind.and_then(|kind| self.op(kind));
        let op = op.ok_or_else(|| Status::invalid_argument("the action is of no known kind"))?;
        if let Err(too_fast) = self.session.charge() {
            let replies = vec![wire::reply(number, Err(too_fast))];
            return self.link.send((&v1::Frame { replies, ..Default::default() }).into());
        }
        self.tell(ClientRequest::Act { number, op }).await;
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
            action::Kind::Trade(trade) => {
                Op::trade(EntityId(trade.partner), trade_step(trade.step?))
            }
        })
    }

    async fn tell(&self, request: ClientRequest) {
        self.zone.tell(self.character, &self.link, request).await;
    }
}

fn trade_step(step: trade_action::Step) -> TradeStep {
    match step {
        trade_action::Step::Offer(offer) => {
            let offered = |it: v1::OfferedItem| Offered::new(EntityId(it.item), it.amount);
            TradeStep::Offer(offer.items.into_iter().map(offered).collect())
        }
        trade_action::Step::Confirm(revision) => TradeStep::Confirm(revision),
        trade_action::Step::Cancel(_) => TradeStep::Cancel,
    }
}
