//! What the demo world promises near its camp, done by a character.

use demesne_domains::{Code, Entity, EntityId, Input, Op, Vec2, Vec3};

use super::*;

const LAKE: Vec2 = Vec2::new(-68.0, 116.0);
const HOUSE: Vec2 = Vec2::new(-101.0, 84.0);

struct Visit {
    world: Harness,
    ada: EntityId,
}

impl Visit {
    fn new() -> Self {
        let mut world = seeded(&sound(load(&Source::parse("bundled:demo").unwrap(), builder())));
        let ada = world.join("Ada").unwrap();
        Self { world, ada }
    }

    fn entity(&self, id: EntityId) -> Entity<'_> {
        self.world.entity(id).unwrap()
    }

    fn pos(&self, id: EntityId) -> Vec3 {
        self.entity(id).pos().unwrap()
    }

    /// The children of `holder` that are of a type, oldest first.
    fn all_in(&self, holder: EntityId, type_name: &str) -> Vec<EntityId> {
        let children = self.entity(holder).children();
        let mut ids: Vec<_> =
            children.filter(|it| it.entity_type().is_a(type_name)).map(Entity::id).collect();
        ids.sort();
        ids
    }

    fn first(&self, type_name: &str) -> EntityId {
        self.all_in(self.world.root().id(), type_name)[0]
    }

    fn ground(&self, place: Vec2) -> f32 {
        self.world.root().ground(place.x, place.y).unwrap().height
    }

    fn lake_level(&self) -> f32 {
        let lake = self.entity(self.all_in(self.world.root().id(), "water")[1]);
        lake.pos().unwrap().y + lake.bbox().unwrap().max.y
    }

    /// Puts her on the ground this far from `place`.
    fn stand(&mut self, place: Vec2, offset: [f32; 2]) {
        let place = place + Vec2::from(offset);
        let pos = Vec3::new(place.x, self.ground(place), place.y);
        self.world.admin(Op::move_to(self.ada, pos)).unwrap();
    }

    fn stand_by(&mut self, id: EntityId, offset: [f32; 2]) {
        self.stand(flat(self.pos(id)), offset);
    }

    fn walk(&mut self, [x, z]: [f32; 2], seconds: u64) {
        let steer = |propel| Input::Steer { entity: self.ada, propel, yaw: None };
        self.world.step([steer(Vec3::new(x, 0.0, z))]);
        self.world.run(30 * seconds - 1);
        self.world.step([steer(Vec3::ZERO)]);
    }

    fn act(&mut self, op: Op) -> Result<(), Code> {
        self.world.act(self.ada, op).map_err(|error| error.code)
    }

    fn sees(&self, id: EntityId) -> bool {
        self.entity(self.ada).sees(self.entity(id))
    }
}

fn flat(pos: Vec3) -> Vec2 {
    Vec2::new(pos.x, pos.z)
}

#[test]
fn a_character_walks_into_the_house_by_its_door_and_not_through_a_wall() {
    let mut visit = Visit::new();
    let floor = visit.pos(visit.first("house")).y;
    for corner in [[-3.5, -2.5], [3.5, -2.5], [-3.5, 2.5], [3.5, 2.5]] {
        assert!((visit.ground(HOUSE + Vec2::from(corner)) - floor).abs() < 1e-3);
    }
    // The walls are 2.3 to 2.5 m from its middle, and she is 0.3 m in radius.
    for (across, stops_at) in [(0.0, -2.0), (2.0, 2.8)] {
        visit.stand(HOUSE, [across, 7.0]);
        visit.walk([0.0, -1.0], 4);
        let reached = flat(visit.pos(visit.ada)) - HOUSE;
        assert!(reached.abs_diff_eq(Vec2::new(across, stops_at), 0.1), "{reached}");
    }
    let lantern = visit.all_in(visit.world.root().id(), "lantern")[1];
    assert!((visit.pos(lantern).y - floor - 0.8).abs() < 1e-3);
}

#[test]
fn with_the_axe_in_hand_a_tree_gives_six_logs_and_no_more() {
    let mut visit = Visit::new();
    let (ada, axe, oak) = (visit.ada, visit.first("axe"), visit.first("oak"));
    visit.stand_by(axe, [0.0, 1.0]);
    visit.act(Op::move_to(axe, ada)).unwrap();
    visit.stand_by(oak, [1.5, 0.0]);
    assert!(visit.act(Op::use_as(oak, "chop")).is_err());

    visit.act(Op::wield(ada, "hand", Some(axe))).unwrap();
    for expected in [2.0, 4.0, 6.0] {
        visit.act(Op::use_as(oak, "chop")).unwrap();
        visit.world.run(62);
        let logs: Vec<_> =
            visit.all_in(ada, "log").iter().map(|&it| visit.entity(it).number("amount")).collect();
        assert_eq!(logs, [Some(expected)]);
    }
    assert_eq!(visit.act(Op::use_as(oak, "chop")), Err(Code::Forbidden));
}

#[test]
fn the_trader_greets_a_newcomer_and_pays_for_logs() {
    let mut visit = Visit::new();
    let (ada, maud) = (visit.ada, visit.first("trader"));
    visit.world.run(3);
    assert!(visit.entity(ada).prop("__met-trader").is_some());
    visit.world.admin(Op::create(ada, NewEntity::of("log"))).unwrap();
    visit.stand_by(maud, [2.0, 0.0]);
    visit.act(Op::use_as(maud, "talk")).unwrap();
    for verb in ["choose", "sell"] {
        let number = visit.entity(ada).prop("_dialog").unwrap().get("number").unwrap().clone();
        let answer = demesne_domains::Value::map([("number", number), (verb, 1.into())]);
        visit.act(Op::named(ada, "dialog", answer)).unwrap();
    }
    assert_eq!(visit.all_in(ada, "log"), []);
    assert_eq!(visit.entity(visit.all_in(ada, "coin")[0]).amount(), 3);
}

#[test]
fn the_chest_shows_its_things_once_it_is_open() {
    let mut visit = Visit::new();
    let chest = visit.first("chest");
    let coins = visit.all_in(chest, "coin")[0];
    visit.stand_by(chest, [0.0, 1.2]);
    assert!(!visit.sees(coins));
    visit.act(Op::use_as(chest, "open")).unwrap();
    assert!(visit.sees(coins));
    visit.act(Op::move_to(coins, visit.ada)).unwrap();
    assert_eq!(visit.entity(visit.all_in(visit.ada, "coin")[0]).number("amount"), Some(40.0));
}

#[test]
fn a_crate_stays_where_it_is_until_it_is_shoved() {
    let mut visit = Visit::new();
    let it = visit.first("crate");
    visit.world.run(90);
    let start = visit.pos(it);
    assert!(flat(start).distance(Vec2::new(-84.0, 105.0)) < 0.2, "{start}");
    visit.stand_by(it, [-1.5, 0.0]);
    visit.walk([1.0, 0.0], 2);
    assert!(visit.pos(it).x > start.x + 1.0, "{}", visit.pos(it));
}

#[test]
fn the_lake_lies_above_the_sea_within_its_banks_and_things_float_on_it() {
    let mut visit = Visit::new();
    let level = visit.lake_level();
    assert!(visit.ground(LAKE) > 0.0 && visit.ground(LAKE) < level - 1.8);
    for along in -12..=12 {
        let along = along as f32;
        for edge in [[along, 12.0], [along, -12.0], [12.0, along], [-12.0, along]] {
            assert!(visit.ground(LAKE + Vec2::from(edge)) > level, "it spills at {edge:?}");
        }
    }
    visit.world.run(300);
    assert!((visit.pos(visit.first("boat")).y - level).abs() < 1e-3);
    for wood in visit.all_in(visit.world.root().id(), "driftwood") {
        assert!((visit.pos(wood).y - level).abs() < 0.25, "{} at {level}", visit.pos(wood));
    }
}

#[test]
fn a_character_swims_across_the_lake_and_climbs_out() {
    let mut visit = Visit::new();
    visit.stand(LAKE, [-13.0, 1.0]);
    let mut has_swum = false;
    while visit.pos(visit.ada).x < LAKE.x + 13.0 {
        visit.walk([1.0, 0.0], 1);
        let pos = visit.pos(visit.ada);
        has_swum |= pos.y > visit.ground(flat(pos)) + 0.3 && pos.y < visit.lake_level();
        assert!(visit.world.tick() < 900, "she is stuck at {pos}");
    }
    assert!(has_swum);
}

#[test]
fn a_character_boards_the_boat_is_seen_from_the_shore_and_leaves_it() {
    let mut visit = Visit::new();
    let (ada, boat) = (visit.ada, visit.first("boat"));
    assert_eq!(visit.act(Op::use_as(boat, "enter")), Err(Code::OutOfReach));
    visit.stand_by(boat, [-2.0, 1.5]);
    visit.act(Op::use_as(boat, "enter")).unwrap();
    visit.world.run(10);
    assert_eq!(visit.all_in(boat, "character"), [ada]);

    let bob = visit.world.join("Bob").unwrap();
    assert!(visit.entity(bob).sees(visit.entity(ada)));
    visit.act(Op::use_as(boat, "exit")).unwrap();
    assert_eq!(visit.entity(ada).parent(), Some(visit.world.root()));
}
