use demesne_domains::{Code, Input, Message, Op, Vec3};
use demesne_shooter::Mode;
use demesne_shooter::wire::{self, event::Kind, intent};

use crate::support::*;

#[test]
fn a_pellet_does_11_at_6_m_and_falls_to_6_6_at_16_and_2_2_at_40() {
    let shotgun = &roster().weapons["shotgun"];
    for (distance, damage) in
        [(0.0, 11.0), (6.0, 11.0), (16.0, 6.6), (26.0, 2.2), (40.0, 2.2), (61.0, 0.0)]
    {
        assert!((shotgun.damage_at(distance) - damage).abs() < 1e-5);
        let mut game = Game::with(|it| it.weapons.get_mut("shotgun").unwrap().spread = 0.0);
        let x = distance.max(1.0) + 1.0;
        let tank = game.put("tank", [x, 0.0, 0.0]);
        game.select("shotgun");
        game.shoot([x, 1.62, 0.0]);
        assert!(
            (100_000.0 - game.health(tank) - 8.0 * damage).abs() < 0.03,
            "{distance}: {}",
            game.health(tank)
        );
    }
}

#[test]
fn pellets_scatter_within_the_spread_and_mark_the_wall_that_shields_a_monster() {
    let mut game = Game::new();
    game.block("thing", [10.0, 0.0, -9.0, 11.0, 9.0, 9.0]);
    let dummy = game.put("dummy", [12.0, 0.0, 0.0]);
    game.select("shotgun");
    game.shoot([10.0, 1.62, 0.0]);
    let [news] = game.news([game.ada]);
    let Some(Kind::Shot(shot)) = news.iter().find(|it| matches!(it, Kind::Shot(_))) else {
        panic!("{news:?}")
    };
    let strays = Vec::from_iter(
        shot.impacts
            .iter()
            .map(|it| Vec3::from(it.pos.unwrap()).distance(Vec3::new(10.0, 1.62, 0.0))),
    );
    assert!(
        strays.len() == 8
            && strays.iter().all(|&it| it < 1.01)
            && strays.iter().any(|&it| it > 0.4),
        "{strays:?}"
    );
    assert_eq!(game.health(dummy), 1000.0);
}

#[test]
fn the_head_takes_double_and_the_legs_three_quarters() {
    for (y, damage) in [(1.7, 20.0), (1.0, 10.0), (0.3, 7.5), (1.9, 0.0)] {
        let mut game = Game::new();
        let dummy = game.put("dummy", [8.0, 0.0, 0.0]);
        game.shoot([8.0, y, 0.0]);
        assert_eq!(game.health(dummy), 1000.0 - damage);
    }
}

#[test]
fn a_lagging_player_hits_a_runner_where_it_was_seen_and_not_where_it_is() {
    for (weapon, x) in [("pistol", 10.0), ("fists", 1.5)] {
        for (is_lagging, aims_at_past, hits) in
            [(true, true, true), (true, false, false), (false, true, false), (false, false, true)]
        {
            let mut game = Game::with(|it| it.game.mode = Mode::Deathmatch);
            let bob = game.join("Bob", [x, 0.0, -2.5]);
            game.set(bob, "speed-ground", 6);
            game.select(weapon);
            game.step([Input::Steer { entity: bob, propel: Vec3::Z, yaw: None }]);
            game.run(18);
            let (seen, then) = (game.world.tick() as f64, game.pos(bob));
            game.run(11);
            let place = if aims_at_past { then } else { game.pos(bob) + Vec3::Z * 0.1 };
            let mut op = Op::message(
                game.ada,
                intent::Kind::Fire(game.aim(game.ada, place.with_y(1.1).into())).into_message(),
            );
            op.seen_tick = is_lagging.then_some(seen);
            game.step([Input::Act { character: game.ada, number: None, op }]);
            assert_eq!(
                game.health(bob),
                if hits { 90.0 } else { 100.0 },
                "{weapon} {is_lagging} {aims_at_past}"
            );
        }
    }
}

#[test]
fn a_shot_starts_at_the_clients_eye_only_if_that_is_near_and_on_this_side_of_a_wall() {
    for (origin, is_taken) in
        [([0.0, 1.62, 0.8], true), ([0.0, 1.62, 1.5], false), ([0.9, 1.62, 0.0], false)]
    {
        let mut game = Game::new();
        game.block("thing", [0.5, 0.0, -3.0, 0.6, 3.0, 3.0]);
        let fire = wire::Fire {
            origin: Some(Vec3::from(origin).into()),
            ..game.aim(game.ada, [9.0, 1.62, 0.0])
        };
        game.step([ask(game.ada, intent::Kind::Fire(fire))]);
        let [news] = game.news([game.ada]);
        let Some(Kind::Shot(shot)) = news.first() else { panic!("{news:?}") };
        assert_eq!(shot.origin == fire.origin, is_taken);
    }
}

#[test]
fn knockback_slides_a_walker_up_to_a_wall_and_throws_a_crate() {
    for (wall_at, ends_at) in [(20.0, 4.0), (3.8, 3.45)] {
        let mut game = Game::with(|it| it.weapons.get_mut("pistol").unwrap().knockback = 10.0);
        game.block("thing", [wall_at, 0.0, -3.0, wall_at + 0.1, 3.0, 3.0]);
        let dummy = game.put("dummy", [3.0, 0.0, 0.0]);
        let chest = demesne_domains::NewEntity::of("thing")
            .with("mass", 20)
            .with("bbox", [-0.5, 0.0, -0.5, 0.5, 1.0, 0.5]);
        let chest = game.world.create(chest.at([-6.0, 0.0, 0.0])).unwrap();
        game.shoot([3.0, 1.62, 0.0]);
        game.shoot([-6.0, 0.5, 0.0]);
        assert!((game.pos(dummy).x - ends_at).abs() < 0.03, "{}", game.pos(dummy));
        assert!(game.pos(chest).x < -7.0);
    }
}

#[test]
fn events_reach_only_those_who_could_perceive_them() {
    let mut game = Game::with(|it| it.game.mode = Mode::Deathmatch);
    let [bob, near, far] = [("Bob", 90.0), ("Cy", 200.0), ("Di", 900.0)]
        .map(|(name, x)| game.join(name, [x, 0.0, 0.0]));
    game.run(1);
    game.shoot([90.0, 1.1, 0.0]);
    let [ada, victim, near, far] = game.news([game.ada, bob, near, far]);
    assert_eq!(kinds(&ada), ["Shot", "Hit", "Hurt"]);
    assert_eq!(kinds(&victim), ["Shot", "Hit", "DamageTaken", "Hurt"]);
    assert_eq!((kinds(&near), kinds(&far).len()), (vec!["Hit".to_owned(), "Hurt".to_owned()], 0));
    assert!(near.contains(&Kind::Hurt(wire::Hurt { target: bob.0, by: 0 })));
    assert!(victim.contains(&Kind::Hurt(wire::Hurt { target: bob.0, by: game.ada.0 })));
}

#[test]
fn bad_intents_are_refused_and_change_nothing() {
    let mut game = Game::new();
    let fire = |direction: Vec3| {
        intent::Kind::Fire(wire::Fire { direction: Some(direction.into()), ..Default::default() })
            .into_message()
    };
    let unowned = intent::Kind::Select(wire::Select {
        choice: Some(wire::select::Choice::Weapon("claws".into())),
    });
    for (message, code) in [
        (fire(Vec3::ZERO), Code::Invalid),
        (fire(Vec3::NAN), Code::Invalid),
        (fire(Vec3::MAX), Code::Invalid),
        (Message::new(wire::KIT, wire::INTENT, vec![255; 9]), Code::Invalid),
        (Message::new(wire::KIT, wire::EVENT, vec![]), Code::Conflict),
        (unowned.into_message(), Code::NotFound),
    ] {
        assert_eq!(
            game.world.act(game.ada, Op::message(game.ada, message)).unwrap_err().code,
            code
        );
    }
    let flood =
        (0..40).filter(|_| game.world.act(game.ada, Op::message(game.ada, fire(Vec3::X))).is_ok());
    assert_eq!(flood.count(), 32);
    game.run(1);
    assert_eq!(game.arsenal().ammo("bullets"), 19);
}
