//! What one caller owns and has done, and the check of that against a world.

use anyhow::{Context, Result, ensure};
use demesne_domains::{Destination, EntityId, Input, NewEntity, Op, Vec3, World};

use crate::landscape::SIGHT_M;

/// More than a caller can take in the longest run.
const COINS: u64 = 1_000_000;

/// A character and the heap of coins at its feet. Each of its actions takes one coin.
pub(super) struct Account {
    pub(super) name: String,
    pub(super) character: EntityId,
    pub(super) heap: EntityId,
    pub(super) sent: u64,
    pub(super) acknowledged: u64,
}

impl Account {
    pub(super) fn open(world: &mut World, number: usize, place: Vec3) -> Result<Self> {
        let (name, root) = (format!("caller-{number}"), world.root().id());
        let mut apply = |input| -> Result<EntityId> {
            let outcome = world.apply([input]).outcomes.remove(0)?;
            Ok(outcome.entity.context("an input returned no entity")?.id())
        };
        let character = apply(Input::TakeCharacter { account: name.clone(), name: name.clone() })?;
        apply(Input::Admin(Op::move_to(character, Destination::from(root).at(place))))?;
        let heap = NewEntity::of("thing").with("amount", COINS as i64).with("vis-dist", SIGHT_M);
        let heap = apply(Input::Admin(Op::create(root, heap.at(place))))?;
        Ok(Self { name, character, heap, sent: 0, acknowledged: 0 })
    }

    /// Each acknowledged action must be there, and each that is there must be there whole and once.
    pub(super) fn check(&self, world: &World) -> Result<()> {
        let Self { name, sent, acknowledged, .. } = self;
        let applied = world.last_action(self.character);
        ensure!(
            (acknowledged..=sent).contains(&&applied),
            "{name} sent {sent} actions and had {acknowledged} acknowledged, but {applied} are stored"
        );
        let carried: u64 = world.entity(self.character)?.children().map(|it| it.amount()).sum();
        let left = world.entity(self.heap)?.amount();
        ensure!(
            (carried, left) == (applied, COINS - applied),
            "{name} took {applied} of {COINS} coins, but carries {carried} and has left {left}"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use demesne_domains::Rules;

    use super::*;
    use crate::assert_fails;

    #[test]
    fn a_lost_action_and_a_doubled_coin_fail_the_check() {
        let mut world = World::new(Rules::builder().build().unwrap(), 1..100).unwrap();
        let account = Account::open(&mut world, 0, Vec3::X).unwrap();
        let Account { character, heap, .. } = account;
        let op = Op::move_to(heap, Destination::from(character).taking(1));
        world.apply([Input::Join(character), Input::Act { character, number: Some(1), op }]);

        let mut account = Account { sent: 2, acknowledged: 2, ..account };
        assert_fails(account.check(&world), "2 acknowledged, but 1 are stored");
        account.acknowledged = 1;
        account.check(&world).unwrap();
        world.apply([Input::Admin(Op::set(heap, "amount", COINS as i64))]);
        assert_fails(account.check(&world), "carries 1 and has left 1000000");
    }
}
