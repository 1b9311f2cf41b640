//! Things that a character does once.

use demesne_protocol::v1::{self, action::Kind, intent};
use glam::Vec3;
use tonic::Code;

use super::Player;
use crate::{EntityId, Error, HAND, Value, wire};

/// Each action returns once it is on the server's disk, with the replica already showing its
/// effects. One that is refused returns [`Error::Refused`], changes nothing, and leaves the stream
/// open. Dropping an action's future does not take the action back: only its reply is ignored.
impl Player {
    /// Takes a portable entity within reach into the character's inventory.
    pub async fn pick_up(&mut self, item: EntityId) -> Result<(), Error> {
        self.move_entity(item, self.character, None).await
    }

    /// Puts an item down at a place within reach, or else at the character's feet.
    pub async fn put_down(&mut self, item: EntityId, pos: Option<Vec3>) -> Result<(), Error> {
        let surroundings = self.replica.character().and_then(|character| character.parent());
        self.move_entity(item, surroundings.ok_or(Error::NoPlace)?, pos).await
    }

    /// Moves a portable entity within reach into a new parent.
    pub async fn move_entity(
        &mut self,
        entity: EntityId,
        to: EntityId,
        pos: Option<Vec3>,
    ) -> Result<(), Error> {
        if pos.is_some_and(|pos| !pos.is_finite()) {
            return Err(Error::NotFinite("a position"));
        }
        let pos = pos.map(wire::write_vec3);
        self.act(Kind::Move(v1::MoveAction { entity: entity.0, to: to.0, pos })).await
    }

    /// Takes an item from the inventory in hand, where others can see it.
    pub async fn wield(&mut self, item: EntityId) -> Result<(), Error> {
        self.outfit(HAND, item).await
    }

    /// Puts an item from the inventory in a slot, where others can see it.
    pub async fn outfit(&mut self, slot: &str, item: EntityId) -> Result<(), Error> {
        self.act(Kind::Wield(v1::WieldAction { slot: slot.to_owned(), item: Some(item.0) })).await
    }

    /// Empties a slot, such as [`HAND`]. Its item stays in the inventory.
    pub async fn unequip(&mut self, slot: &str) -> Result<(), Error> {
        self.act(Kind::Wield(v1::WieldAction { slot: slot.to_owned(), item: None })).await
    }

    /// Speaks to those within the character's `talk-range`.
    pub async fn say(&mut self, text: &str) -> Result<(), Error> {
        self.act(Kind::Talk(v1::TalkAction { text: text.to_owned() })).await
    }

    /// Uses an entity within reach. The world's rulesets decide what the verb does.
    pub async fn use_entity(&mut self, target: EntityId, verb: &str) -> Result<(), Error> {
        self.act(Kind::Use(v1::UseAction { target: target.0, verb: verb.to_owned() })).await
    }

    /// Sends an op that a ruleset names, to an entity within reach or else to the character.
    pub async fn named_op(
        &mut self,
        name: &str,
        target: Option<EntityId>,
        data: Value,
    ) -> Result<(), Error> {
        let (name, target) = (name.to_owned(), target.map(|id| id.0));
        self.act(Kind::Named(v1::NamedAction { target, name, data: Some(data) })).await
    }

    async fn act(&mut self, kind: Kind) -> Result<(), Error> {
        let number = self.last_action.saturating_add(1);
        self.send(intent::Kind::Action(v1::Action { number, kind: Some(kind) }))?;
        self.last_action = number;
        loop {
            let replies = self.receive().await?;
            if let Some(reply) = replies.into_iter().find(|reply| reply.number == number) {
                return reply.refusal.map_or(Ok(()), |v1::Refusal { code, message }| {
                    Err(Error::Refused { code: Code::from_i32(code), message })
                });
            }
        }
    }
}
