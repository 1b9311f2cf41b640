use demesne_domains::{Entity, Event, Op, Vec3};

use super::*;

fn bundled(name: &str) -> LoadedWorld {
    sound(load(&Source::parse(format!("bundled:{name}")).unwrap(), builder()))
}

fn all<'w>(world: &'w Harness, type_name: &'w str) -> impl Iterator<Item = Entity<'w>> {
    world.root().children().filter(move |entity| entity.entity_type().is_a(type_name))
}

#[test]
fn every_bundled_world_loads_under_its_own_name_without_a_warning() {
    for name in Source::bundled_names() {
        assert_eq!(bundled(name).name, name);
    }
}

#[test]
fn blank_is_an_empty_flat_square_of_2048_m_about_the_origin() {
    let world = seeded(&bundled("blank"));
    assert_eq!(world.entity_count(), 1);
    for (x, z) in [(-1024.0, -1024.0), (1024.0, 1024.0), (3.0, -700.0)] {
        assert_eq!(world.root().ground(x, z).unwrap().height, 0.0);
    }
    assert!(world.root().ground(1024.5, 0.0).is_err());
    assert!(world.root().ground(0.0, -1024.5).is_err());
}

#[test]
fn what_the_comments_of_blank_suggest_is_sound() {
    let files = Source::parse("bundled:blank").unwrap().files();
    let uncommented = |path| {
        let text = text::decode(&files.read(path, u64::MAX).unwrap()).0;
        let is_code = |line: &&str| line.starts_with('[') || line.split(' ').nth(1) == Some("=");
        let lines =
            text.lines().map(|line| line.strip_prefix("# ").filter(is_code).unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n")
    };
    let world = sound(load_text(&uncommented("world.toml"), &uncommented("types/things.toml")));
    assert_eq!(world.entities.len(), 51);
    assert!(world.rules.entity_type("barrel").is_ok());
}

#[test]
fn from_every_spawn_point_a_player_sees_trees_items_the_sea_the_lake_and_a_creature_that_moves() {
    let mut world = seeded(&bundled("demo"));
    let ada = world.join("Ada").unwrap();
    assert_eq!(world.entity(ada).unwrap().children().len(), 3);
    let points: Vec<Vec3> = all(&world, "spawn-point").filter_map(Entity::pos).collect();
    assert!(points.len() > 1);
    for point in points {
        let ground = world.root().ground(point.x, point.z).unwrap();
        assert!(ground.height > 1.0 && ground.slope() < 0.2, "{ground:?}");
        world.admin(Op::move_to(ada, point)).unwrap();
        let seen = |world: &Harness, kind| -> Vec<_> {
            let ada = world.entity(ada).unwrap();
            all(world, kind).filter(|&it| ada.sees(it)).map(|it| (it.id(), it.pos())).collect()
        };
        assert!(seen(&world, "tree").len() >= 20);
        assert!(seen(&world, "item").len() >= 5);
        assert_eq!(seen(&world, "water").len(), 2);
        let before = seen(&world, "creature");
        world.run(90);
        assert!(before.iter().any(|&(id, pos)| world.entity(id).unwrap().pos() != pos));
    }
}

#[test]
fn the_demos_creatures_roam_and_stay_out_of_the_sea() {
    let mut world = seeded(&bundled("demo"));
    let mut walked = vec![0.0; all(&world, "creature").count()];
    for _ in 0..120 {
        let before: Vec<Vec3> = all(&world, "creature").filter_map(Entity::pos).collect();
        world.run(30);
        for (at, pos) in all(&world, "creature").filter_map(Entity::pos).enumerate() {
            assert!(pos.y > 0.0, "a creature is in the sea at {pos}");
            walked[at] += pos.distance(before[at]);
        }
        let mut events = world.take_outputs().into_iter().flat_map(|output| output.events);
        assert!(!events.any(|event| matches!(event, Event::Failed { .. })));
    }
    assert!(walked.iter().all(|&metres| metres > 20.0), "{walked:?}");
}
