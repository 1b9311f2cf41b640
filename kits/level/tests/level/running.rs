use demesne_domains::{EntityId, Harness, Input, NewEntity, Op, Vec3};
use demesne_level::{Brush, Form, Level, LevelEntity, Rise};

use crate::support::{cuboid, room, rules, world};

/// Two rooms, with a doorway at x = 5 in the wall between them.
pub(crate) fn two_rooms() -> Level {
    let mut level = room([0.0, 0.0, 0.0, 10.0, 3.0, 6.0]);
    level.brushes.push(cuboid([4.9, 0.0, 0.0, 5.1, 3.0, 2.0]));
    level.brushes.push(cuboid([4.9, 0.0, 4.0, 5.1, 3.0, 6.0]));
    level.entities.push(LevelEntity::of("start").at([2.0, 0.0, 3.0]));
    level
}

pub(crate) const DOORWAY: [f64; 6] = [4.9, 0.0, 2.0, 5.1, 3.0, 4.0];

pub(crate) fn knows(world: &Harness, observer: EntityId, target: EntityId) -> bool {
    world.entity(observer).unwrap().view().contains(&target)
}

pub(crate) fn walk(world: &mut Harness, entity: EntityId, propel: Vec3, ticks: u64) -> Vec3 {
    world.step([Input::Steer { entity, propel, yaw: None }]);
    world.run(ticks);
    world.entity(entity).unwrap().pos().unwrap()
}

fn door(world: &Harness) -> EntityId {
    world.root().children().find(|it| it.entity_type().name() == "door").unwrap().id()
}

#[test]
fn a_client_is_told_of_an_enemy_only_while_the_door_is_not_shut() {
    let mut level = two_rooms();
    level.entities.push(LevelEntity::of("door").with_brush(cuboid(DOORWAY)));
    let mut world = world(&level);
    let (ada, door) = (world.join("Ada").unwrap(), door(&world));
    let enemy = world.create(NewEntity::of("character").at([5.45, 0.0, 3.0])).unwrap();
    let shut = world.entity(door).unwrap().pos().unwrap();
    assert!(walk(&mut world, ada, Vec3::X, 30).x < 4.61);
    assert!(!knows(&world, ada, enemy) && knows(&world, ada, door));

    for (place, is_known) in [(shut + Vec3::Y * 0.05, true), (shut, false)] {
        world.step([Input::Admin(Op::move_to(door, place))]);
        assert_eq!([knows(&world, ada, enemy), knows(&world, enemy, ada)], [is_known; 2]);
    }
    world.step([Input::Admin(Op::delete(door))]);
    assert!(knows(&world, ada, enemy));
}

#[test]
fn views_follow_walkers_round_corners() {
    let mut level = room([0.0, 0.0, 0.0, 24.0, 3.0, 24.0]);
    level.brushes.push(cuboid([0.0, 0.0, 3.0, 21.0, 3.0, 24.0]));
    level.bake.texel_size = 4.0;
    let mut world = world(&level);
    let [still, walker] = [[1.0, 0.0, 1.0], [22.5, 0.0, 22.0]]
        .map(|at| world.create(NewEntity::of("character").at(at)).unwrap());
    let mut known = Vec::new();
    for propel in [Vec3::NEG_Z, Vec3::Z] {
        for _ in 0..150 {
            world.step([Input::Steer { entity: walker, propel, yaw: None }]);
            let sees = world.entity(still).unwrap().sees(world.entity(walker).unwrap());
            assert_eq!([knows(&world, still, walker), knows(&world, walker, still)], [sees; 2]);
            known.push(sees);
        }
    }
    known.dedup();
    assert_eq!(known, [false, true, false]);
}

#[test]
fn a_walker_climbs_a_ramp_and_crosses_hundreds_of_brushes() {
    let mut level = Level::default();
    level.brushes.push(Brush::new(Form::Ramp([-4.0, -1.0, -1.0, 0.0, 1.0, 1.0], Rise::PlusX)));
    level.brushes.extend(
        (0..200).map(f64::from).map(|it| cuboid([it * 0.1, 0.0, -1.0, it * 0.1 + 0.1, 1.0, 1.0])),
    );
    level.bake.texel_size = 2.0;
    let mut world = world(&level);
    let walker = world.create(NewEntity::of("character").at([-3.9, -0.5, 0.0])).unwrap();
    let end = walk(&mut world, walker, Vec3::X, 150);
    assert!(end.x > 15.5 && (end.y - 1.0).abs() < 0.01, "{end}");
}

#[test]
fn a_saved_world_takes_on_an_edited_level_and_keeps_the_fixtures_that_are_as_they_were() {
    let mut level = two_rooms();
    level.entities.push(LevelEntity::of("door").with_brush(cuboid(DOORWAY)));
    let mut world = world(&level);
    let (count, door) = (world.entity_count(), door(&world));
    world.admin(Op::set(door, "name", "Kept")).unwrap();

    level.brushes.push(cuboid([3.0, 0.0, 0.0, 3.5, 3.0, 6.0]));
    world.restart(rules(&level)).unwrap();
    world.run(1);
    assert_eq!(world.entity_count(), count);
    assert_eq!(world.entity(door).unwrap().prop("name"), Some(&"Kept".into()));
    let ada = world.join("Ada").unwrap();
    assert!(walk(&mut world, ada, Vec3::X, 30).abs_diff_eq(Vec3::new(2.7, 0.0, 3.0), 0.02));
}
