use demesne_domains::{EntityId, Event, Harness, NewEntity, Op, Vec3};
use demesne_gameplay::{
    Actors, Difficulty, Happenings, Health, add_armour, grant_power, heal, is_dead, revive,
};

use crate::support::*;

pub(crate) fn hit(world: &mut Harness, target: EntityId, by: EntityId, damage: f32) {
    world.admin(Op::hit(target, table!("damage" = damage)).by(by)).unwrap();
}

#[test]
fn armour_absorbs_its_share_of_each_hit_while_it_lasts() {
    for (share, expected) in
        [(None, [(100.0, 10.0), (90.0, 0.0)]), (Some(0.5), [(90.0, 20.0), (80.0, 10.0)])]
    {
        let mut world = world();
        let (a, b) = (walker(&mut world, [0.0; 3]), walker(&mut world, [5.0, 0.0, 0.0]));
        set(&mut world, a, "armour", 30);
        share.into_iter().for_each(|it| set(&mut world, a, "armour-share", it));
        for expected in expected {
            hit(&mut world, a, b, 20.0);
            assert_eq!((number(&world, a, "health"), number(&world, a, "armour")), expected);
        }
    }
}

#[test]
fn hurt_and_died_come_in_the_order_of_their_causes_and_the_dead_die_once() {
    let mut world = world();
    let [a, b, c] = [0.0, 5.0, 10.0].map(|x| walker(&mut world, [x, 0.0, 0.0]));
    for (target, by, damage) in [(a, b, 60.0), (b, c, 500.0), (a, c, 60.0), (a, c, 60.0)] {
        hit(&mut world, target, by, damage);
    }
    let events = events(&mut world);
    let told = |it: &Event| match it {
        Event::Named { name, subject, data, .. } => {
            Some((name.clone(), *subject, data.get("by")?.as_entity()?))
        }
        _ => None,
    };
    let expected = [("hurt", a, b), ("hurt", b, c), ("died", b, c), ("hurt", a, c), ("died", a, c)];
    assert_eq!(
        Vec::from_iter(events.iter().filter_map(told)),
        expected.map(|it| (it.0.to_owned(), it.1, it.2))
    );
    assert_eq!(
        (events.times("hurt"), events.times_to("died", a), events.happened("healed")),
        (3, 1, false)
    );
    assert!(world.admin(Op::hit(c, table!("damage" = -5))).is_err());
}

#[test]
fn a_projectile_hurts_in_the_name_of_who_launched_it() {
    let mut world = world();
    let (archer, target) = (walker(&mut world, [0.0; 3]), walker(&mut world, [5.0, 0.0, 0.0]));
    let arrow =
        NewEntity::of("thing").with("mode", "projectile").with("velocity", [50, 0, 0]).at(Vec3::Y);
    world.create(arrow.with("damage", 7).with("launched-by", archer)).unwrap();
    world.run(10);
    assert_eq!(number(&world, target, "health"), 93.0);
    assert_eq!(events(&mut world).named("hurt").next().unwrap().by, Some(archer));
}

#[test]
fn healing_and_armour_stop_at_their_maximums_and_the_dead_need_reviving() {
    let rules = builder_with(Actors::default(), |context, id| {
        if is_dead(context.entity(id)?) {
            assert_eq!(heal(context, id, 10.0)?, 0.0);
            return revive(context, id, 25.0);
        }
        assert_eq!((heal(context, id, 50.0)?, add_armour(context, id, 80.0)?), (30.0, 50.0));
        Ok(())
    });
    let mut world = Harness::new(rules.build().unwrap());
    let id = walker(&mut world, [0.0; 3]);
    set(&mut world, id, "max-armour", 50);
    for (damage, health) in [(30.0, 100.0), (150.0, 25.0)] {
        hit(&mut world, id, id, damage);
        world.admin(Op::tick(id, "script")).unwrap();
        assert_eq!(
            (number(&world, id, "health"), is_dead(world.entity(id).unwrap())),
            (health, false)
        );
    }
}

#[test]
fn a_power_lasts_its_time_across_a_restart_and_a_second_grant_extends_it() {
    let rules = builder_with(Actors::default(), |context, id| {
        grant_power(context, id, Health::INVULNERABILITY, 2.0).map(drop)
    });
    let mut world = Harness::new(rules.build().unwrap());
    let id = walker(&mut world, [0.0; 3]);
    world.admin(Op::tick(id, "script")).unwrap();
    world.run(30);
    world.admin(Op::tick(id, "script")).unwrap();
    world.restart(world.rules().clone()).unwrap();
    for (ticks, health, ended) in [(59, 100.0, 0), (1, 90.0, 1)] {
        world.run(ticks);
        hit(&mut world, id, id, 10.0);
        assert_eq!(
            (number(&world, id, "health"), events(&mut world).times(Health::POWER_ENDED)),
            (health, ended)
        );
    }
}

#[test]
fn difficulty_scales_what_players_take_and_deal_but_not_a_duel() {
    let mut world = world();
    let (root, beast) = (world.root().id(), walker(&mut world, [0.0; 3]));
    let (ada, bob) =
        (player(&mut world, "Ada", [5.0, 0.0, 0.0]), player(&mut world, "Bob", [9.0, 0.0, 0.0]));
    set(&mut world, root, "difficulty", table!("preset" = "Hard", "damage-dealt" = 0.5));
    for (target, by) in [(ada, beast), (beast, ada), (bob, ada)] {
        hit(&mut world, target, by, 10.0);
    }
    assert_eq!([ada, beast, bob].map(|it| number(&world, it, "health")), [85.0, 95.0, 90.0]);
}

#[test]
fn a_slider_passes_through_the_presets_and_blends_between_them() {
    assert_eq!(
        [-1.0, f32::NAN, 1.0 / 3.0, 7.0].map(Difficulty::at),
        [Difficulty::EASY, Difficulty::EASY, Difficulty::NORMAL, Difficulty::NIGHTMARE]
    );
    assert_eq!(Difficulty::at(0.5), Difficulty::new(1.25, 0.95, 0.85, 0.0));
}
