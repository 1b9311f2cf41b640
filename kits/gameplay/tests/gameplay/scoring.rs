use demesne_domains::{Input, Vec3};
use demesne_gameplay::{Automap, Scoring};

use crate::health::hit;
use crate::support::*;

#[test]
fn kills_in_quick_succession_make_a_combo_and_statistics_count_what_is_named() {
    let mut world = world();
    let (root, ada) = (world.root().id(), player(&mut world, "Ada", [0.0; 3]));
    let combo = table!("window" = 2, "step" = 0.5, "most" = 2);
    set(&mut world, root, "scoring", table!("points" = table!("died" = 100), "combo" = combo));
    let kills = table!("event" = "died", "of" = "walker");
    set(
        &mut world,
        root,
        "statistics",
        table!("kills" = kills, "deaths" = "died", "secrets" = "secret"),
    );
    for (pause, bounty, score) in
        [(0, None, 100), (60, None, 250), (1, Some(10), 270), (1, None, 470), (61, None, 570)]
    {
        world.run(pause);
        let victim = walker(&mut world, [9.0, 0.0, score as f32]);
        bounty.into_iter().for_each(|it| set(&mut world, victim, "bounty", it));
        hit(&mut world, victim, ada, 100.0);
        assert_eq!(number(&world, ada, "score"), score as f32);
    }
    hit(&mut world, ada, ada, 100.0);
    world.restart(world.rules().clone()).unwrap();
    assert_eq!(number(&world, ada, "score"), 570.0);
    let counts = |world: &demesne_domains::Harness| {
        Vec::from_iter(Scoring::statistics(world.root()).into_values())
    };
    assert_eq!(counts(&world), [6, 5, 0]);
    world.admin(Scoring::new_run(root)).unwrap();
    assert_eq!(counts(&world), [0, 0, 0]);
}

#[test]
fn an_automap_shows_what_is_around_its_player_and_nothing_behind_a_wall() {
    let mut world = world();
    world.create(block("thing", [5.0, 0.0, -80.0, 5.5, 3.0, 80.0])).unwrap();
    let (ada, bob) =
        (player(&mut world, "Ada", [1.0, 0.0, 1.0]), player(&mut world, "Bob", [9.0, 0.0, 1.0]));
    world.run(10);
    let far = Vec3::new(1.0, 1.0, -35.0);
    assert!(!Automap::of(world.entity(ada).unwrap()).is_revealed(far));
    world.step([Input::Steer { entity: ada, propel: Vec3::NEG_Z, yaw: None }]);
    world.run(240);
    world.restart(world.rules().clone()).unwrap();
    let [hers, his] = [ada, bob].map(|it| Automap::of(world.entity(it).unwrap()));
    assert!(
        hers.is_revealed(far)
            && hers.is_revealed(Vec3::new(-7.0, 1.0, 1.0))
            && !his.is_revealed(far)
    );
    assert!(hers.cells().all(|it| it.centre.x < 6.0 && (!it.has_wall || it.centre.x == 5.0)));
    assert!(hers.cells().filter(|it| it.has_wall).count() > 15);
    assert_eq!(Automap::decode(&[7; 21]), Automap::default());
}
