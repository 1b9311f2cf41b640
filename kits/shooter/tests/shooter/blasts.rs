use demesne_domains::{Input, NewEntity, TypeDeclaration, Vec3};
use demesne_level::{Brush, Form, Level, Levels, Material, Scenery};
use demesne_shooter::Shooter;
use demesne_shooter::wire::event::Kind;

use crate::support::*;

#[test]
fn a_blast_falls_linearly_to_nothing_and_a_wall_blocks_it() {
    let mut game = Game::new();
    game.block("thing", [10.0, 0.0, -9.0, 10.2, 4.0, 9.0]);
    // Each is 0.35 m in radius, so their surfaces are 1, 2 and 4.1 m from the blast.
    let places = [[9.5, 1.254], [9.5, -2.296], [9.5, 4.422], [11.0, 0.0]];
    let dummies = places.map(|[x, z]| game.put("dummy", [x, 0.0, z]));
    game.select("launcher");
    game.shoot([10.0, 1.0, 0.0]);
    for (dummy, damage) in dummies.into_iter().zip([60.0, 40.0, 0.0, 0.0]) {
        assert!((1000.0 - game.health(dummy) - damage).abs() < 0.1, "{}", game.health(dummy));
    }
    assert!(game.pos(dummies[0]).z > 1.8 && game.pos(dummies[1]).z < -2.6);
    assert_eq!(
        game.world.root().children().filter(|it| it.entity_type().is_a("rocket")).count(),
        0
    );
}

#[test]
fn a_direct_hit_adds_its_damage_to_the_whole_blast() {
    let mut game = Game::new();
    let dummy = game.put("dummy", [10.0, 0.0, 0.0]);
    game.select("launcher");
    game.shoot([10.0, 1.0, 0.0]);
    assert_eq!(game.health(dummy), 900.0);
    assert_eq!(kinds(&game.news([game.ada])[0]), ["Shot", "Detonation", "Hit", "Hurt"]);
}

#[test]
fn a_blast_at_zero_distance_hurts_and_throws_its_shooter_and_spares_a_friend() {
    let mut game = Game::new();
    let bob = game.join("Bob", [1.0, 0.0, 0.0]);
    let chest =
        NewEntity::of("thing").with("mass", 20).with("bbox", [-0.4, 0.0, -0.4, 0.4, 0.8, 0.4]);
    let chest = game.world.create(chest.at([-2.0, 0.0, 0.0])).unwrap();
    game.select("launcher");
    game.step([game.shot_at([0.0; 3])]);
    game.run(30);
    assert_eq!((game.health(game.ada), game.health(bob)), (20.0, 100.0));
    assert!(
        game.pos(game.ada).y > 2.0 && game.pos(game.ada).is_finite() && game.pos(chest).x < -3.0
    );
}

#[test]
fn a_rocket_that_meets_nothing_ends_at_its_range() {
    let mut game = Game::new();
    game.select("launcher");
    game.shoot([9.0, 3.0, 0.0]);
    game.run(185);
    let [news] = game.news([game.ada]);
    let Some(Kind::Detonation(it)) = news.iter().find(|it| matches!(it, Kind::Detonation(_)))
    else {
        panic!("{news:?}")
    };
    assert!((Vec3::from(it.pos.unwrap()).distance(Vec3::Y * 1.62) - 100.0).abs() < 1.0);
}

#[test]
fn a_rocket_breaches_a_breakable_wall_for_good_unless_the_game_has_no_breaches() {
    for breaches in [true, false] {
        let (mut level, mut roster, mut plaster) =
            (Level::default(), roster(), Material::default());
        (plaster.breakable, roster.game.breaches) = (true, breaches);
        level.materials.insert("plaster".into(), plaster);
        level.brushes.push(Brush::new(Form::Box([-20.0, -1.0, -20.0, 20.0, 0.0, 20.0])));
        level.brushes.push(Brush::new(Form::Box([8.0, 0.0, -9.0, 8.5, 4.0, 9.0])).of("plaster"));
        let (rules, seeds) =
            Levels::install(builder(&Shooter::default(), roster), Scenery::new(level).unwrap());
        let names = Vec::from_iter(RULESETS.into_iter().chain(["level"]).map(Into::into));
        let mut game = Game::of(rules.with_type(
            TypeDeclaration::new("world").with("rulesets", demesne_domains::Value::List(names)),
        ));
        seeds.into_iter().for_each(|it| _ = game.world.create(it).unwrap());
        game.world.admin(demesne_domains::Op::move_to(game.ada, Vec3::Y * 0.01)).unwrap();
        game.select("launcher");
        game.shoot([8.0, 1.0, 0.0]);
        game.restart();
        game.step([Input::Steer { entity: game.ada, propel: Vec3::X, yaw: None }]);
        game.run(180);
        assert_eq!((game.pos(game.ada).x > 10.0, game.arsenal().ammo("rockets")), (breaches, 4));
    }
}
