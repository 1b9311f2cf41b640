//! Stacks.

use std::collections::BTreeMap;

use demesne_domains::*;

use crate::support::*;

fn coins(amount: i64) -> NewEntity {
    new("thing").with("amount", amount)
}

#[test]
fn three_of_ten_join_the_five_in_an_inventory() {
    let mut world = world();
    let ada = world.join("Ada").unwrap();
    let (pile, purse) = (world.add(coins(10)), world.add_in(ada, coins(5)));
    world.act(ada, Op::move_to(pile, Destination::from(ada).taking(3))).unwrap();
    world.crash();
    assert_eq!([pile, purse].map(|id| world.get(id).amount()), [7, 8]);
    assert_eq!(world.get(ada).children().len(), 1);
}

#[test]
fn only_like_things_stack_and_a_full_inventory_still_takes_more_of_what_it_has() {
    let mut world = world();
    let bag = world.add(new("container").with("capacity", 3));
    let purse = world.add_in(bag, coins(1));
    world.add_in(bag, coins(1).with("mint", "old"));
    world.add_in(bag, new("crate").with("amount", 1));
    assert_eq!(world.add_in(bag, coins(4)), purse);
    assert_eq!(world.get(purse).amount(), 5);
    assert_eq!(code(world.admin(Op::create(bag, new("thing")))), Code::Conflict);
    assert_eq!(
        code(world.admin(Op::move_to(purse, Destination::default().taking(2)))),
        Code::Conflict
    );
}

#[test]
fn an_amount_that_cannot_be_is_refused() {
    let mut world = world();
    let pile = world.add(coins(10));
    let take = |amount| Op::move_to(pile, Destination::default().taking(amount));
    assert_eq!(code(world.admin(take(0))), Code::Invalid);
    assert_eq!(code(world.admin(take(11))), Code::Conflict);
    for amount in [0.0, -1.0, 1.5, 1e16] {
        assert_eq!(code(world.admin(Op::set(pile, "amount", amount))), Code::Invalid);
    }
    let bag = world.add(new("container").holding(coins(limits::AMOUNT as i64)));
    world.must(Op::move_to(pile, bag));
    assert_eq!(world.get(bag).children().len(), 2);
}

#[test]
fn totals_are_conserved_whatever_is_moved_split_spilled_or_crashed() {
    let totals = |world: &Harness| {
        let mut totals = BTreeMap::new();
        for stack in everything(world).into_iter().filter(|it| it.prop("amount").is_some()) {
            *totals.entry(stack.prop("mint").unwrap().as_i64()).or_insert(0) += stack.amount();
        }
        totals
    };
    let (mut splits, mut merges) = (0, 0);
    for seed in seeds(10) {
        let (random, mut world) = (&mut Random::new(seed), world());
        for at in 0..9 {
            world.add(
                new(["container", "character", "thing"][at % 3]).with("capacity", 2 + at as i64),
            );
            world.add(coins(50).with("mint", at as i64 % 3));
        }
        let expected = totals(&world);
        for _ in 0..200 {
            let all = everything(&world);
            let (entity, other) = (pick(random, &all), pick(random, &all));
            let stores: Vec<_> =
                all.iter().filter(|it| it.domain().is_some()).map(|it| it.id()).collect();
            let (store, mut to) = (Some(pick(random, &stores)), Destination::default());
            to.parent = pick(
                random,
                &[store, store, store, Some(other.id()), other.parent().map(Entity::id), None],
            );
            to.amount = pick(random, &[None, Some(1), Some(7), Some(entity.amount())]);
            match (random.below(40), entity.prop("amount")) {
                (0, _) => world.crash(),
                (1, None) => _ = world.admin(Op::delete(entity.id())),
                _ => _ = world.admin(Op::move_to(entity.id(), to)),
            }
            assert_eq!(totals(&world), expected);
        }
        let events = world.take_events();
        splits += events.iter().filter(|it| matches!(it, Event::Split { .. })).count();
        merges += events.iter().filter(|it| matches!(it, Event::Merged { .. })).count();
    }
    assert!(splits > 100 && merges > 30, "{splits} splits, {merges} merges");
}

#[test]
fn how_a_property_was_spelt_keeps_no_stacks_apart() {
    let mut world = world();
    let bag = world.add(new("container"));
    let purse = world.add_in(bag, coins(1).with("worth", 1));
    assert_eq!(world.add_in(bag, coins(1).with("worth", 1.0).with("mode", "free")), purse);
}

#[test]
fn neither_a_stack_nor_a_part_of_it_can_be_moved_into_that_stack() {
    let mut world = world();
    let pile = world.add(coins(10));
    for amount in [3, 10] {
        let op = Op::move_to(pile, Destination::from(pile).taking(amount));
        assert_eq!(code(world.admin(op)), Code::Invalid);
    }
}
