//! Trades.

use demesne_domains::*;

use crate::support::*;

/// Ada has 10 coins and Bob a sword, and each has offered: 4 coins for the sword.
struct Market {
    world: Harness,
    ada: EntityId,
    bob: EntityId,
    coins: EntityId,
    sword: EntityId,
}

fn offer(to: EntityId, item: EntityId, amount: Option<u64>) -> Op {
    Op::trade(to, TradeStep::Offer(vec![Offered::new(item, amount)]))
}

impl Market {
    fn open() -> Self {
        let mut world = world();
        let [ada, bob] = ["Ada", "Bob"].map(|name| world.join(name).unwrap());
        let coins = world.add_in(ada, new("thing").with("amount", 10));
        let sword = new("crate").with("edge", 9).with("_curse", 1).with("owner", bob);
        let sword = world.add_in(bob, sword.in_slot("hand"));
        world.act(ada, offer(bob, coins, Some(4))).unwrap();
        world.act(bob, offer(ada, sword, None)).unwrap();
        Self { world, ada, bob, coins, sword }
    }

    fn side(&self) -> Option<&Value> {
        self.world.get(self.ada).prop("_trades")?.get(&self.bob.to_string())
    }

    fn confirm(&self, partner: EntityId) -> Op {
        let revision = self.side().unwrap().get("revision").unwrap().as_i64().unwrap();
        Op::trade(partner, TradeStep::Confirm(revision as u64))
    }

    fn amounts(&self, id: EntityId) -> Vec<u64> {
        self.world.get(id).children().map(Entity::amount).collect()
    }
}

#[test]
fn everything_changes_hands_at_the_second_confirmation() {
    let mut market = Market::open();
    let Market { ada, bob, sword, .. } = market;
    let shown =
        market.side().unwrap().get("get").unwrap().as_list().unwrap()[0].get("props").unwrap();
    assert_eq!((shown.get("edge"), shown.get("_curse")), (Some(&9.into()), None));
    for _ in 0..2 {
        market.world.act(ada, market.confirm(bob)).unwrap();
        assert_eq!(market.world.parent(sword), bob);
    }
    market.world.act(bob, market.confirm(ada)).unwrap();
    assert_eq!(market.world.take_sights(ada), ["traded"]);
    market.world.crash();
    assert_eq!(
        (market.amounts(ada), market.amounts(bob), market.side()),
        (vec![6, 1], vec![4], None)
    );
    assert_eq!(
        (market.world.get(sword).owner(), market.world.get(bob).equipped("hand")),
        (Some(ada), None)
    );
}

#[test]
fn nobody_is_held_to_a_trade_that_has_changed() {
    let mut market = Market::open();
    let Market { ada, bob, coins, .. } = market;
    let stale = market.confirm(ada);
    market.world.act(bob, stale.clone()).unwrap();
    market.world.act(ada, offer(bob, coins, Some(1))).unwrap();
    market.world.act(ada, market.confirm(bob)).unwrap();
    market.world.refuses(bob, stale, "has changed");
    assert_eq!(market.amounts(ada), [10]);
}

#[test]
fn nothing_changes_hands_if_a_thing_is_not_as_shown_or_does_not_fit() {
    for way in 0..4 {
        let mut market = Market::open();
        let Market { ada, bob, coins, sword, .. } = market;
        market.world.act(bob, market.confirm(ada)).unwrap();
        let (change, words) = [
            (Op::set(sword, "edge", 1), "no longer as it was shown"),
            (Op::set(coins, "amount", 3), "no longer as it was shown"),
            (Op::move_to(sword, market.world.root_id()), "no longer as it was shown"),
            (Op::set(ada, "capacity", 1), "is full"),
        ][way]
            .clone();
        market.world.must(change);
        market.world.refuses(ada, market.confirm(bob), words);
    }
}

#[test]
fn two_full_inventories_can_swap() {
    let mut market = Market::open();
    let Market { ada, bob, coins, .. } = market;
    [ada, bob].into_iter().for_each(|id| market.world.must(Op::set(id, "capacity", 1)));
    market.world.act(ada, offer(bob, coins, None)).unwrap();
    market.world.act(ada, market.confirm(bob)).unwrap();
    market.world.act(bob, market.confirm(ada)).unwrap();
    assert_eq!((market.amounts(ada), market.amounts(bob)), (vec![1], vec![10]));
}

#[test]
fn a_trade_ends_for_both_when_either_cancels_walks_off_logs_out_or_is_deleted() {
    for way in 0..4 {
        let mut market = Market::open();
        let Market { ada, bob, .. } = market;
        match way {
            0 => market.world.act(bob, Op::trade(ada, TradeStep::Cancel)).unwrap(),
            1 => market.world.must(Op::move_to(bob, [9.0, 0.0, 0.0])),
            2 => _ = market.world.input(Input::Leave(bob)).unwrap(),
            _ => market.world.must(Op::delete(bob)),
        }
        assert_eq!(market.side(), None);
        assert_eq!(market.world.take_sights(ada), ["trade-ended"]);
    }
}

#[test]
fn only_ones_own_portable_things_can_be_offered() {
    let Market { mut world, ada, bob, coins, sword } = Market::open();
    let hidden = world.add_in(bob, new("thing"));
    let bound = world.add_in(ada, new("thing").with("portable", false));
    let borrowed = world.add_in(ada, new("thing").with("owner", bob));
    for (op, words) in [
        (offer(bob, hidden, Some(1)), "there is no entity"),
        (offer(bob, sword, None), "not a portable thing in the inventory"),
        (offer(bob, bound, None), "not a portable thing"),
        (offer(bob, borrowed, None), "someone else"),
        (offer(bob, coins, Some(11)), "only 10"),
        (offer(ada, coins, None), "with itself"),
        (Op::trade(bob, TradeStep::Offer(vec![Offered::new(coins, Some(6)); 2])), "twice"),
    ] {
        world.refuses(ada, op, words);
    }
}

#[test]
fn nobody_is_given_what_it_sits_in() {
    let mut market = Market::open();
    let Market { ada, bob, .. } = market;
    let seat = market.world.add(new("thing").with("owner", ada));
    market.world.must(Op::move_to(bob, seat));
    market.world.act(ada, Op::move_to(seat, ada)).unwrap();
    market.world.act(ada, offer(bob, seat, None)).unwrap();
    market.world.act(bob, market.confirm(ada)).unwrap();
    market.world.refuses(ada, market.confirm(bob), "cycle");
}
