//! What a player sees through 150 ms of round trip and 30 ms of jitter each way.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use demesne_client_lib::{self as client, Action, Event, Replica, Steering};
use demesne_domains::{
    Code, Context, Error, Flow, Input, NewEntity, Op, Random, Rules, Ruleset, TypeDeclaration,
    Value, Vec3, Verb,
};
use demesne_protocol::v1::{self, intent};

use super::rig::{Rig, builder, heading, scenery};

const STILL: [f32; 3] = [0.0; 3];
const EAST: [f32; 3] = [1.0, 0.0, 0.0];

fn flat() -> Rig {
    Rig::new(Rules::builder(), 1, Vec::new())
}

#[test]
fn walking_jumping_and_swimming_among_statics_needs_no_correction() {
    let (mut hindered, mut wet) = (0, 0);
    for seed in 0..3 {
        let mut random = Random::new(seed);
        let mut rig = Rig::new(builder(), seed, scenery(&mut random));
        let settled = rig.game.stats().corrections;
        for leg in 0..40 {
            let jump = if leg % 5 == 4 { 0.3 } else { 0.0 };
            let way = [random.between(-1.0, 1.0), jump, random.between(-0.6, 1.0)];
            let (way, before) = (Vec3::from(way).normalize(), rig.drawn(rig.ada).pos);
            rig.run(0.7, heading(if leg % 7 == 6 { STILL } else { way.into() }));
            hindered +=
                usize::from(leg % 7 != 6 && (rig.drawn(rig.ada).pos - before).dot(way) < 2.2);
            wet += usize::from(
                rig.server.entity(rig.ada).unwrap().prop("submerged") == Some(&true.into()),
            );
        }
        assert_eq!(rig.game.stats().corrections, settled, "{:?}", rig.game.stats());
    }
    assert!(hindered > 10 && wet > 0, "{hindered} legs met something, and {wet} water");
}

#[test]
fn the_character_moves_at_once_and_evenly_and_then_costs_nothing() {
    let mut rig = flat();
    rig.run(0.07, heading(EAST));
    assert!(rig.drawn(rig.ada).pos.x > 0.1 && rig.truth(rig.ada).x == 0.0);
    for _ in 0..600 {
        let before = rig.drawn(rig.ada).pos;
        rig.frame(heading(EAST));
        let speed = rig.drawn(rig.ada).pos.distance(before) * 120.0;
        assert!((3.5..4.1).contains(&speed), "{speed} m/s");
    }
    rig.run(1.0, Steering::default());
    assert_eq!(rig.drawn(rig.ada).pos, rig.truth(rig.ada));
    let last_input = rig.game.replica().last_input();
    rig.run(1.0, Steering::default());
    assert_eq!(rig.game.replica().last_input(), last_input);
}

#[test]
fn a_correction_is_blended_in_and_a_teleport_is_not() {
    let mut rig = flat();
    rig.admin(Op::move_to(rig.ada, [0.0, 0.0, 0.8]));
    for _ in 0..120 {
        let before = rig.drawn(rig.ada).pos;
        rig.frame(Steering::default());
        assert!(rig.drawn(rig.ada).pos.distance(before) < 0.1);
    }
    assert!((rig.drawn(rig.ada).pos.z - 0.8).abs() < 0.002);

    let other = rig.create(NewEntity::of("character").at([3.0, 0.0, 0.0]));
    rig.run(0.5, Steering::default());
    [(rig.ada, 0.0), (other, 3.0)]
        .into_iter()
        .for_each(|(id, x)| rig.admin(Op::move_to(id, [x, 0.0, -1.5])));
    for _ in 0..60 {
        rig.frame(Steering::default());
        let [own, others] = [rig.ada, other].map(|id| rig.drawn(id).pos.z);
        assert!((own == -1.5 || own > 0.79) && [0.0, -1.5].contains(&others), "{own}, {others}");
    }
    assert_eq!(rig.drawn(other).pos.z, -1.5);
}

#[test]
fn a_client_that_sends_inputs_too_fast_moves_no_faster() {
    let mut rig = flat();
    let flood = (1001..=4000).map(|number| v1::Steer {
        number,
        propel: Some(EAST.into()),
        yaw: None,
        paced: true,
    });
    for steers in Vec::from_iter(flood).chunks(100) {
        let kind = Some(intent::Kind::Steers(v1::SteerBatch { steers: steers.into() }));
        rig.server.send(&mut rig.stream, v1::Intent { kind });
        rig.server.step();
    }
    assert!((rig.truth(rig.ada).x - 4.0).abs() < 0.02, "{}", rig.truth(rig.ada));
}

#[test]
fn inputs_do_not_pile_up_after_a_hitch_or_under_a_drifting_clock() {
    for clock_rate in [0.98, 1.02] {
        let mut rig = flat();
        rig.clock_rate = clock_rate;
        rig.run(1.0, heading(EAST));
        rig.delay_ms = (350, 0);
        rig.run(0.3, heading(EAST));
        rig.delay_ms = (60, 30);
        rig.run(20.0, heading(EAST));
        let stats = rig.game.stats();
        assert!(stats.inputs_in_flight <= 8 && stats.corrections == 0, "{stats:?}");
    }
}

#[test]
fn others_move_evenly_and_turn_the_short_way() {
    let mut rig = flat();
    let entity = rig.create(NewEntity::of("character").at([-20.0, 0.0, 5.0]));
    rig.server.call(Input::Steer { entity, propel: Vec3::X, yaw: Some(PI - 0.2) });
    rig.run(4.0, Steering::default());
    rig.server.call(Input::Steer { entity, propel: Vec3::X, yaw: Some(0.2 - PI) });
    let mut facings = Vec::new();
    for _ in 0..480 {
        let before = rig.drawn(entity).pos;
        rig.frame(Steering::default());
        let speed = rig.drawn(entity).pos.distance(before) * 120.0;
        assert!((3.75..4.25).contains(&speed), "{speed} m/s");
        facings.push(rig.drawn(entity).orientation * Vec3::NEG_Z);
    }
    assert!(facings.iter().all(|facing| facing.z > 0.97));
    assert!(facings.iter().any(|facing| facing.x.abs() < 0.15), "it turns by degrees");
    let behind_s = (rig.truth(entity).x - rig.drawn(entity).pos.x) / 4.0;
    assert!((0.06..0.17).contains(&behind_s), "{behind_s} s");
}

#[test]
fn the_clock_finds_the_round_trip_and_the_server_tick() {
    let mut rig = flat();
    rig.run(8.0, heading(EAST));
    let round_trip_ms = rig.game.stats().round_trip.unwrap().as_millis();
    assert!((120..190).contains(&round_trip_ms), "{round_trip_ms}");
    assert!((rig.game.server_tick() - rig.server.tick() as f64).abs() < 1.5);
}

#[test]
fn nobody_walks_onto_ground_that_has_not_arrived() {
    let mut rig = Rig::new(builder(), 1, Vec::new());
    // The tiles are 32 m from x = -100, so this is all from x = 28 on.
    rig.tamper = Box::new(|frame| {
        frame.ground.iter_mut().for_each(|it| it.tiles.retain(|tile| tile.key.unwrap().column < 4));
    });
    rig.reconnect(false);
    for _ in 0..1500 {
        rig.frame(heading(EAST));
        let Vec3 { x, y, z } = rig.drawn(rig.ada).pos;
        assert!(x < 28.0 && y > rig.server.root().ground(x, z).unwrap().height - 0.05, "{x}, {y}");
    }
    assert!(rig.truth(rig.ada).x > 26.0);
}

/// `count` adds one to a property that its number names, and refuses multiples of five. `aim` notes
/// where the first sheep was when its player aimed.
struct Counter;

impl Ruleset for Counter {
    fn name(&self) -> &str {
        "counter"
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        let Verb::Named { name, data, .. } = &op.verb else { return Ok(Flow::Continue) };
        let (key, value) = match (name.as_str(), data.as_i64()) {
            ("count", Some(number)) if number % 5 == 0 => {
                return Err(Error::new(Code::Conflict, "no"));
            }
            ("count", Some(number)) => {
                let count = context.entity(op.to)?.number(&format!("n{number}")).unwrap_or(0.0);
                (format!("n{number}"), Value::from(count + 1.0))
            }
            _ => {
                let sheep = context.entity(data.as_entity().unwrap())?;
                (name.clone(), sheep.pose_at(op.seen_tick.unwrap()).unwrap().0.into())
            }
        };
        context.apply(Op::set(op.to, key, value)).map(|_| Flow::Handled)
    }
}

fn counting(seed: u64) -> Rig {
    let root = TypeDeclaration::new("world").with("rulesets", ["counter"]);
    Rig::new(Rules::builder().with_ruleset(Counter).with_type(root), seed, Vec::new())
}

#[test]
fn a_ruleset_finds_a_target_where_its_player_saw_it_up_to_a_quarter_second_back() {
    let mut rig = counting(1);
    let entity = rig.create(NewEntity::of("character").at([-20.0, 0.0, 5.0]));
    rig.server.call(Input::Steer { entity, propel: Vec3::X, yaw: None });
    let mut aim = |delay_ms| {
        rig.delay_ms = delay_ms;
        rig.run(4.0, Steering::default());
        let (seen, actions) = (rig.drawn(entity).pos, rig.server.last_action(rig.ada));
        rig.game.act(Action::named_op("aim", None, client::Value::entity(entity.0))).unwrap();
        while rig.server.last_action(rig.ada) == actions {
            rig.frame(Steering::default());
        }
        let found = rig.server.entity(rig.ada).unwrap().prop("aim").unwrap().as_vec3().unwrap();
        (seen.x, found.x, rig.truth(entity).x)
    };
    let (seen, found, now) = aim((50, 20));
    assert!((found - seen).abs() < 0.002 && now - seen > 0.5, "{seen}, {found}, {now}");
    let (seen, found, now) = aim((200, 0));
    assert!((now - found - 1.0).abs() < 0.01 && now - seen > 1.5, "{seen}, {found}, {now}");
}

#[test]
fn each_action_applies_once_and_gets_its_true_reply_through_lost_streams_and_crashes() {
    for seed in 0..6 {
        let (mut rig, mut random) = (counting(seed), Random::new(seed));
        let mut replies = BTreeMap::new();
        for number in 1..=150_i64 {
            assert_eq!(
                rig.game.act(Action::named_op("count", None, number.into())),
                Ok(number as u64)
            );
            match random.below(40) {
                0..3 => rig.reconnect(false),
                3 | 4 => rig.reconnect(true),
                5..9 => rig.server.store().set_fault(Some("full")),
                _ => rig.server.store().set_fault(None),
            }
            rig.run(0.05, heading(EAST));
        }
        rig.server.store().set_fault(None);
        rig.run(2.0, Steering::default());
        for event in rig.game.drain_events() {
            if let Event::Replied { number, outcome } = event {
                assert_eq!(replies.insert(number, outcome.is_ok()), None);
            }
        }
        let ada = rig.server.entity(rig.ada).unwrap();
        let counts = (1..=150).map(|number| (number, ada.number(&format!("n{number}"))));
        assert!(
            counts.eq(replies.iter().map(|(&number, ok)| (number, ok.then_some(1.0)))),
            "seed {seed}"
        );
        assert!(replies.values().filter(|&&ok| ok).count() > 60);

        let view = |replica: &Replica| Vec::from_iter(replica.entities().cloned());
        let after_all_that = view(rig.game.replica());
        rig.game = Default::default();
        rig.reconnect(false);
        rig.run(1.0, Steering::default());
        assert_eq!(after_all_that, view(rig.game.replica()), "a fresh login's view");
    }
}

#[test]
fn opening_stream_after_stream_is_no_way_to_hover() {
    let mut rig = Rig::new(builder(), 1, Vec::new());
    rig.admin(Op::move_to(rig.ada, [0.0, 300.0, 0.0]));
    for _ in 0..10 {
        let mut stream = rig.server.connect(rig.ada);
        let steer = demesne_protocol::v1::Steer { number: 1, paced: true, ..Default::default() };
        let kind = Some(demesne_protocol::v1::intent::Kind::Steer(steer));
        rig.server.send(&mut stream, demesne_protocol::v1::Intent { kind });
        (0..13).for_each(|_| rig.server.step());
    }
    // Of 4.3 s it may wait for 0.5 s and a tenth of the rest, which leaves a fall of over 50 m.
    assert!(rig.truth(rig.ada).y < 255.0, "{}", rig.truth(rig.ada));
}
