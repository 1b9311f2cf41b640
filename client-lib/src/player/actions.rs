//! Things that a character does once.

use demesne_protocol::v1::intent;
use glam::Vec3;

use super::Player;
use crate::{Action, Code, EntityId, Error, HAND, Value, action};

/// Each action returns once it is on the server's disk, with the replica already showing its
/// effects. One that is refused returns [`Error::Refused`], changes nothing, and leaves the stream
/// open. Dropping an action's future does not take the action back: only its reply is ignored.
///
/// An action that moves a thing returns the entity that results, if the character sees it. For a
/// stack that may be another id: the part that was split off, or the stack that it joined.
impl Player {
    /// Takes a portable entity within reach into the character's inventory.
    pub async fn pick_up(&mut self, item: EntityId) -> Result<Option<EntityId>, Error> {
        self.move_entity(item, self.character, None, None).await
    }

    /// Takes so many of a stack within reach into the character's inventory.
    pub async fn take(&mut self, stack: EntityId, amount: u64) -> Result<Option<EntityId>, Error> {
        self.move_entity(stack, self.character, None, Some(amount)).await
    }

    /// Puts an item, or so many of a stack, in a container that the character has open.
    pub async fn put_in(
        &mut self,
        item: EntityId,
        container: EntityId,
        amount: Option<u64>,
    ) -> Result<Option<EntityId>, Error> {
        self.move_entity(item, container, None, amount).await
    }

    /// Puts an item down at a place within reach, or else at the character's feet.
    pub async fn put_down(
        &mut self,
        item: EntityId,
        pos: Option<Vec3>,
    ) -> Result<Option<EntityId>, Error> {
        let surroundings = self.replica.character().and_then(|character| character.parent());
        self.move_entity(item, surroundings.ok_or(Error::NoPlace)?, pos, None).await
    }

    /// Moves a portable entity within reach, or so many of a stack, into a new parent.
    pub async fn move_entity(
        &mut self,
        entity: EntityId,
        to: EntityId,
        pos: Option<Vec3>,
        amount: Option<u64>,
    ) -> Result<Option<EntityId>, Error> {
        self.act(Action::move_entity(entity, to, pos, amount)).await
    }

    /// Takes an item from the inventory in hand, where others can see it.
    pub async fn wield(&mut self, item: EntityId) -> Result<(), Error> {
        self.equip(HAND, item).await
    }

    /// Puts an item from the inventory in a slot, where others can see it.
    pub async fn equip(&mut self, slot: &str, item: EntityId) -> Result<(), Error> {
        self.act(Action::equip(slot, Some(item))).await.map(drop)
    }

    /// Empties a slot, such as [`HAND`]. Its item stays in the inventory.
    pub async fn unequip(&mut self, slot: &str) -> Result<(), Error> {
        self.act(Action::equip(slot, None)).await.map(drop)
    }

    /// Speaks to those within the character's `talk-range`.
    pub async fn say(&mut self, text: &str) -> Result<(), Error> {
        self.act(Action::say(text)).await.map(drop)
    }

    /// Uses an entity within reach, by one of the verbs that [`uses`](Self::uses) lists. A use with
    /// a duration returns once it has begun, as the character's [`task`](crate::Entity::task).
    pub async fn use_entity(&mut self, target: EntityId, verb: &str) -> Result<(), Error> {
        self.act(Action::use_entity(target, verb)).await.map(drop)
    }

    /// Opens a container within reach, whose contents then appear.
    pub async fn open(&mut self, container: EntityId) -> Result<(), Error> {
        self.use_entity(container, "open").await
    }

    /// Closes a container, whose contents then disappear.
    pub async fn close(&mut self, container: EntityId) -> Result<(), Error> {
        self.use_entity(container, "close").await
    }

    /// Opens a [trade](crate::Replica::trade) with a character within reach, or replaces what is
    /// offered in it. Each item is from the inventory, with an amount for a part of a stack.
    pub async fn offer(
        &mut self,
        partner: EntityId,
        items: &[(EntityId, Option<u64>)],
    ) -> Result<(), Error> {
        self.act(Action::offer(partner, items)).await.map(drop)
    }

    /// Agrees to a trade as it is at this revision. The second confirmation carries it out.
    pub async fn confirm_trade(&mut self, partner: EntityId, revision: u64) -> Result<(), Error> {
        self.act(Action::confirm_trade(partner, revision)).await.map(drop)
    }

    /// Ends a trade, with nothing changing hands.
    pub async fn cancel_trade(&mut self, partner: EntityId) -> Result<(), Error> {
        self.act(Action::cancel_trade(partner)).await.map(drop)
    }

    /// Sends an op that a ruleset names, to an entity within reach or else to the character.
    pub async fn named_op(
        &mut self,
        name: &str,
        target: Option<EntityId>,
        data: Value,
    ) -> Result<(), Error> {
        self.act(Action::named_op(name, target, data)).await.map(drop)
    }

    /// Does any action.
    pub async fn act(&mut self, action: Action) -> Result<Option<EntityId>, Error> {
        let number = self.last_action.saturating_add(1);
        let action = action.numbered(number, None)?;
        // First, as sending may apply the welcome of a stream on which it must be sent again.
        (self.last_action, self.unanswered) = (number, Some(action.clone()));
        self.send(intent::Kind::Action(action)).inspect_err(|_| self.unanswered = None)?;
        loop {
            let replies = self.receive().await?;
            if let Some(reply) = replies.into_iter().find(|reply| reply.number == number) {
                let is_again = self.replica.welcome().is_some_and(|it| number <= it.last_action);
                return action::outcome(reply).or_else(|refusal| {
                    let was_applied = is_again && refusal.code() == Some(Code::AlreadyExists);
                    if was_applied { Ok(None) } else { Err(refusal) }
                });
            }
        }
    }
}
