use demesne_domains::{Code, Context, Error, Op};
use demesne_gameplay::Vitals;
use demesne_shooter::wire::{self, event::Kind, intent};
use demesne_shooter::{Gift, Offer, Pickup, Shooter};

use crate::support::*;

const AHEAD: [f32; 3] = [9.0, 1.0, 0.0];

fn announced(game: &mut Game) -> Vec<String> {
    let [news] = game.news([game.ada]);
    news.into_iter()
        .filter_map(|it| if let Kind::PickedUp(it) = it { Some(it.text) } else { None })
        .collect()
}

#[test]
fn a_held_trigger_fires_only_an_automatic_weapon_and_at_exactly_its_rate() {
    for (weapon, shots) in [("pistol", 0), ("rifle", 16)] {
        let mut game = Game::new();
        game.select(weapon);
        for tick in 0..120 {
            let fire = wire::Fire { held: true, ..game.aim(game.ada, AHEAD) };
            game.step((tick % 5 == 0).then(|| ask(game.ada, intent::Kind::Fire(fire))));
        }
        assert_eq!(20 - game.arsenal().ammo("bullets"), shots);
    }
}

#[test]
fn a_shot_that_is_a_little_early_waits_and_one_that_is_very_early_is_dropped() {
    // The shotgun cools in 42.9 ticks.
    for (after, fires) in [(35, true), (10, false)] {
        let mut game = Game::new();
        game.select("shotgun");
        game.step([game.shot_at(AHEAD)]);
        game.run(after - 1);
        game.step([game.shot_at(AHEAD)]);
        game.run(42 - after);
        assert_eq!(game.arsenal().ammo("shells"), 1);
        game.run(1);
        assert_eq!(game.arsenal().ammo("shells"), u32::from(!fires));
    }
}

#[test]
fn an_empty_weapon_falls_back_to_another_and_never_fires_dry() {
    let mut game = Game::new();
    game.select("shotgun");
    (0..2).for_each(|_| game.shoot(AHEAD));
    assert_eq!((game.arsenal().ammo("shells"), game.arsenal().wielded()), (0, Some("pistol")));
    game.select("shotgun");
    game.news([]);
    game.shoot(AHEAD);
    assert_eq!(
        (kinds(&game.news([game.ada])[0]).len(), game.arsenal().wielded()),
        (0, Some("pistol"))
    );
}

#[test]
fn a_slot_goes_through_its_weapons_in_turn() {
    let mut game = Game::new();
    for (slot, expected) in [(2, "rifle"), (2, "pistol"), (7, "pistol"), (1, "fists")] {
        let choice = Some(wire::select::Choice::Slot(slot));
        game.step([ask(game.ada, intent::Kind::Select(wire::Select { choice }))]);
        assert_eq!(game.arsenal().wielded(), Some(expected));
    }
}

#[test]
fn others_see_the_wielded_weapon_and_nothing_else_and_none_of_it_can_be_dropped() {
    let mut game = Game::new();
    let (ada, bob) = (game.ada, game.join("Bob", [3.0, 0.0, 0.0]));
    game.put("red-key", [0.0; 3]);
    game.run(1);
    let her = game.world.entity(ada).unwrap();
    let (carried, vitals) =
        (Vec::from_iter(her.children().map(|it| it.id())), Vitals::of(her).unwrap().keeper);
    assert!(her.prop("health").is_none() && carried.len() == 7);
    assert_eq!(
        Vec::from_iter(carried.iter().filter(|&&it| game.sees(bob, it))),
        [&her.equipped("hand").unwrap()]
    );
    let root = game.world.root().id();
    for op in carried.iter().map(|&it| Op::move_to(it, root)).chain([Op::wield(
        ada,
        "hand",
        Some(vitals),
    )]) {
        assert_eq!(game.world.act(ada, op).unwrap_err().code, Code::Forbidden);
    }
}

#[test]
fn a_pickup_that_would_give_nothing_stays_where_it_is() {
    let mut game = Game::new();
    let (ada, medkit) = (game.ada, game.put("medkit", [0.5, 0.0, 0.0]));
    let [vests, clips, keys] =
        ["vest", "clip", "red-key"].map(|name| [(); 4].map(|()| game.put(name, [0.0, 0.0, 0.5])));
    game.run(5);
    let left = |all: [_; 4]| all.iter().filter(|&&it| game.sees(ada, it)).count();
    assert_eq!((game.sees(ada, medkit), [vests, clips, keys].map(left)), (true, [2, 1, 3]));
    assert_eq!(
        announced(&mut game),
        ["A vest", "A vest", "+10 bullets", "+10 bullets", "+10 bullets", "You got the red key"]
    );
    game.hurt(ada, ada, 110.0);
    game.run(1);
    assert_eq!((game.health(ada), game.sees(ada, medkit)), (100.0, false));
    assert_eq!(announced(&mut game)[0], "+10 health");
}

#[test]
fn a_weapon_on_the_floor_is_taken_wielded_and_back_for_the_next_player() {
    let mut game = Game::with(|it| it.player.weapons.truncate(1));
    let shotgun = game.put("shotgun", [0.0; 3]);
    game.run(599);
    assert_eq!((game.arsenal().wielded(), game.sees(game.ada, shotgun)), (Some("shotgun"), false));
    game.run(10);
    assert_eq!((game.arsenal().ammo("shells"), game.sees(game.ada, shotgun)), (12, true));
}

#[test]
fn berserk_multiplies_blows_and_invulnerability_lasts_its_time() {
    let mut game = Game::new();
    let (ada, dummy) = (game.ada, game.put("dummy", [1.5, 0.0, 0.0]));
    _ = ["rage", "orb"].map(|it| game.put(it, [0.0; 3]));
    game.select("fists");
    game.shoot([1.5, 1.1, 0.0]);
    assert_eq!(game.health(dummy), 960.0);
    for (ticks, health) in [(58, 100.0), (1, 90.0)] {
        game.run(ticks);
        game.hurt(ada, dummy, 10.0);
        assert_eq!(game.health(ada), health);
    }
}

struct Coins;

impl Gift for Coins {
    fn default_amount(&self) -> f32 {
        7.0
    }

    fn give(&self, context: &mut Context<'_>, offer: &Offer<'_>) -> Result<Option<String>, Error> {
        demesne_gameplay::award(context, offer.taker, offer.amount)
            .map(|it| Some(format!("{it} coins")))
    }
}

#[test]
fn a_game_adds_a_gift_of_its_own() {
    let mut roster = roster();
    roster.pickups.insert("purse".into(), Pickup::new("coins"));
    let mut game = Game::of(builder(&Shooter::default().with_gift("coins", Coins), roster));
    game.put("purse", [0.0; 3]);
    game.run(3);
    assert_eq!(announced(&mut game), ["7 coins"]);
}
