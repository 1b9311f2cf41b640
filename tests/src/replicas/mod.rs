//! Whatever happens, each observer's view equals the oracle's, on the server and in its replica, and
//! the replica holds exactly what that observer may know of each entity.

mod changes;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use demesne_client_lib::{self as client, Replica};
use demesne_domains::{Clearance, Entity, EntityId, Input, NewEntity, Op, Random, Value, Vec3};
use demesne_server::Harness;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::changes::{Round, TYPES, input, rounds, rules};
use crate::oracle::Oracle;

/// Whether an observer's copy of an entity is of a kind that the runs must meet.
type Case = (&'static str, fn(Entity<'_>, Entity<'_>) -> bool);

const CASES: [Case; 8] = [
    ("a tumbling body", |it, _| it.spin().length() > 0.0),
    ("a projectile in flight", |it, _| is(it, "arrow") && it.velocity().length() > 0.0),
    ("its own modified number", |it, observer| it == observer && is_modified(it)),
    ("another's modified number", |it, observer| it != observer && is_modified(it)),
    ("what an open container holds", |it, observer| {
        it.parent().is_some_and(|it| it.openers().any(|id| id == observer.id()))
    }),
    ("what is on a deck", |it, observer| {
        it.parent().is_some_and(|it| is(it, "boat") && !observer.is_inside(it))
    }),
    ("a stack that was split", |it, _| is(it, "coin") && it.amount() < 9),
    ("stacks that merged", |it, _| is(it, "coin") && it.amount() > 9),
];

#[test]
fn views_equal_the_oracle_on_the_server_and_in_the_replica() {
    check_random_runs(false);
}

#[test]
fn replicas_that_stall_and_are_short_of_bytes_catch_up_with_the_oracle() {
    check_random_runs(true);
}

fn check_random_runs(is_starved: bool) {
    let config = Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let unmet = RefCell::new(BTreeSet::from(CASES.map(|(name, _)| name)));
    let run = |rounds| {
        check(rounds, is_starved, &mut unmet.borrow_mut());
        Ok(())
    };
    TestRunner::new(config).run(&rounds(), run).unwrap();
    assert_eq!(unmet.into_inner(), BTreeSet::new());
}

fn check(rounds: Vec<Round>, is_starved: bool, unmet: &mut BTreeSet<&str>) {
    let (mut server, mut random) = (Harness::new(rules()), Random::new(rounds.len() as u64));
    server.set_budget(if is_starved { 1500 } else { u32::MAX });
    let (mut oracle, mut replicas) = (Oracle::default(), BTreeMap::<EntityId, Replica>::new());
    let root = server.root().id();
    for step in 0..18_u8 {
        let type_name = if step % 2 == 0 { "character" } else { TYPES[usize::from(step / 2)] };
        let mut new = NewEntity::of(type_name).at([f32::from(step) * 3.0 - 25.0, 6.0, 0.0]);
        if step % 4 == 0 {
            new =
                new.holding(NewEntity::of("coin")).holding(NewEntity::of("charm").in_slot("neck"));
        }
        server.input(Input::Admin(Op::create(root, new))).unwrap();
        oracle.look(&server);
    }

    for (time_passes, changes) in rounds {
        let inputs: Vec<Input> =
            changes.into_iter().map(|(entity, change)| input(&server, entity, change)).collect();
        if time_passes {
            server.step(inputs);
            oracle.look(&server);
        } else {
            for input in inputs {
                _ = server.input(input);
                oracle.look(&server);
            }
        }
        for &observer in oracle.views.keys() {
            replicas.entry(observer).or_insert_with(|| {
                server.connect(observer);
                Replica::default()
            });
        }
        let is_settled = random.below(6) == 0;
        for &observer in replicas.keys() {
            server.set_reading(observer, !is_starved || is_settled || random.below(3) > 0);
        }
        if is_settled {
            server.idle();
            while server.owes_any() {
                server.idle();
            }
        }
        for (&observer, replica) in &mut replicas {
            for frame in server.take_frames(observer) {
                replica.apply(frame).unwrap();
            }
            if is_starved && !is_settled {
                continue;
            }
            let expected =
                Vec::from_iter(oracle.views.get(&observer).into_iter().flatten().copied());
            assert_eq!(server.entity(observer).map(Entity::view).unwrap_or_default(), expected);
            assert_eq!(
                Vec::from_iter(replica.entities().map(|copy| EntityId(copy.id().0))),
                expected
            );
            for copy in replica.entities() {
                let [original, viewer] =
                    [EntityId(copy.id().0), observer].map(|id| server.entity(id).unwrap());
                check_copy(copy, original, observer, is_settled);
                for (name, _) in CASES.iter().filter(|(_, is_met)| is_met(original, viewer)) {
                    unmet.remove(name);
                }
            }
        }
    }
}

pub(crate) fn check_copy(
    copy: &client::Entity,
    original: Entity<'_>,
    observer: EntityId,
    is_settled: bool,
) {
    assert_eq!(copy.type_name(), original.entity_type().name());
    assert_eq!(copy.parent().map(|id| id.0), original.parent().map(|parent| parent.id().0));
    // What is on the move is rounded. With `is_settled` it has had a turn in which to stop.
    let [pos, exact] = [copy.pos(), original.pos()].map(|it| it.unwrap_or(Vec3::splat(9e9)));
    let (turn, exact_turn) = (copy.orientation(), original.orientation());
    let is_near = pos.abs_diff_eq(exact, 0.5 / 1024.0) && turn.dot(exact_turn).abs() > 0.999_99;
    let is_right = if is_settled { (pos, turn) == (exact, exact_turn) } else { is_near };
    assert!(is_right, "{copy:?} is not {original:?}");
    assert!(original.velocity() != Vec3::ZERO || copy.velocity() == Vec3::ZERO, "{copy:?}");
    assert_eq!(copy.wielded().map(|id| id.0), original.equipped("hand").map(|id| id.0));
    let readable = [("score", true), ("_mood", original.id() == observer), ("__note", false)];
    for (name, readable) in readable {
        let expected = original.prop(name).filter(|_| readable).and_then(Value::as_i64);
        assert_eq!(
            copy.prop(name).and_then(client::Value::as_i64),
            expected,
            "{name} of {original:?}"
        );
    }
    let reader = if original.id() == observer { Clearance::Controller } else { Clearance::Anyone };
    let snapshot = original.snapshot();
    let readable = snapshot.props(reader).filter(|(name, _)| *name != "propel");
    assert_eq!(
        BTreeMap::from_iter(copy.props().map(|(name, value)| (name, value.clone()))),
        BTreeMap::from_iter(readable.map(|(name, value)| (name, on_the_wire(&value)))),
        "{original:?}"
    );
    assert!(copy.props().all(|(name, _)| !name.starts_with("__")));
}

fn on_the_wire(value: &Value) -> client::Value {
    match value {
        Value::Null => client::Value::NULL,
        Value::Bool(value) => (*value).into(),
        Value::Int(value) => (*value).into(),
        Value::Float(value) => (*value).into(),
        Value::String(text) => text.as_str().into(),
        Value::Entity(id) => client::Value::entity(id.0),
        Value::List(items) => Vec::from_iter(items.iter().map(on_the_wire)).into(),
        Value::Map(entries) => {
            client::Props::from_iter(entries.iter().map(|(key, it)| (key.clone(), on_the_wire(it))))
                .into()
        }
        Value::Bytes(_) => unreachable!("no change writes bytes"),
    }
}

fn is(entity: Entity<'_>, type_name: &str) -> bool {
    entity.entity_type().is_a(type_name)
}

fn is_modified(entity: Entity<'_>) -> bool {
    entity.prop("_mood") != entity.base_prop("_mood")
}
