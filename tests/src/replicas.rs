//! Whatever happens, each observer's view equals the oracle's, on the server and in its replica, and
//! the replica holds exactly what that observer may know of each entity.

use std::collections::BTreeMap;

use demesne_client_lib::{self as client, Replica};
use demesne_domains::{
    Clearance, Destination, Entity, EntityId, Heightfield, Input, NewEntity, Op, Rules,
    TypeDeclaration, Value, Vec2, Vec3, World,
};
use demesne_server::Harness;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::oracle::Oracle;
use crate::support::everything;

#[derive(Clone, Debug)]
enum Change {
    Create(&'static str, Option<Index>, Vec3),
    Delete,
    Teleport(Vec3),
    Nudge(Vec3),
    Reparent(Option<Index>),
    Set(&'static str, Value),
    Wield(bool),
    Steer(Vec3, Option<f32>),
}

/// Whether time passes, and each change with the entity that it is done to.
type Round = (bool, Vec<(Index, Change)>);

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn views_equal_the_oracle_on_the_server_and_in_the_replica(rounds in rounds()) {
        check(rounds);
    }
}

fn check(rounds: Vec<Round>) {
    let mut server = Harness::new(rules());
    let (mut oracle, mut replicas) = (Oracle::default(), BTreeMap::<EntityId, Replica>::new());
    let root = server.root().id();
    for step in 0..12_u8 {
        let new = NewEntity::of(["character", "thing"][usize::from(step % 2)]).at([
            f32::from(step) * 4.0 - 20.0,
            0.0,
            0.0,
        ]);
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
        for (&observer, replica) in &mut replicas {
            for frame in server.take_frames(observer) {
                replica.apply(frame).unwrap();
            }
            let expected =
                Vec::from_iter(oracle.views.get(&observer).into_iter().flatten().copied());
            assert_eq!(server.entity(observer).map(Entity::view).unwrap_or_default(), expected);
            assert_eq!(
                Vec::from_iter(replica.entities().map(|copy| EntityId(copy.id().0))),
                expected
            );
            for copy in replica.entities() {
                check_copy(copy, server.entity(EntityId(copy.id().0)).unwrap(), observer);
            }
        }
    }
}

fn check_copy(copy: &client::Entity, original: Entity<'_>, observer: EntityId) {
    assert_eq!(copy.type_name(), original.entity_type().name());
    assert_eq!(copy.parent().map(|id| id.0), original.parent().map(|parent| parent.id().0));
    assert_eq!(
        (copy.pos(), copy.orientation(), copy.velocity()),
        (original.pos(), original.orientation(), original.velocity()),
        "{original:?}"
    );
    assert_eq!(copy.wielded().map(|id| id.0), original.equipped("hand").map(|id| id.0));
    let readable = [("score", true), ("_mood", original.id() == observer), ("__note", false)];
    for (name, readable) in readable {
        let expected = original.prop(name).filter(|_| readable).and_then(Value::as_int);
        assert_eq!(
            copy.prop(name).and_then(client::Value::as_i64),
            expected,
            "{name} of {original:?}"
        );
    }
    let snapshot = original.snapshot();
    let public = snapshot.props(Clearance::Anyone).filter(|(name, _)| *name != "propel").count();
    assert_eq!(copy.props().filter(|(name, _)| !name.starts_with('_')).count(), public);
}

fn rules() -> Rules {
    let hills = (0..25_u8).map(|sample| f32::from(sample * 7 % 5)).collect();
    let character =
        TypeDeclaration::new("character").with("vis-dist", 12).with("score", 1).with("_mood", 1);
    Rules::builder()
        .with_terrain("hills", Heightfield::new(5, 5, 40.0, Vec2::splat(-80.0), hills).unwrap())
        .with_type(TypeDeclaration::new("world").with("terrain", "hills"))
        .with_type(character.with("__note", 1))
        .with_type(TypeDeclaration::new("house").with("domain", "physical"))
        .build()
        .unwrap()
}

fn input(world: &World, entity: Index, change: Change) -> Input {
    let all = everything(world);
    let (entity, root) = (*entity.get(&all), world.root().id());
    let (id, parent) =
        (entity.id(), |index: Option<Index>| index.map_or(root, |index| index.get(&all).id()));
    Input::Admin(match change {
        Change::Create(type_name, None, pos) => Op::create(root, NewEntity::of(type_name).at(pos)),
        Change::Create(type_name, inside, _) => {
            Op::create(parent(inside), NewEntity::of(type_name))
        }
        Change::Delete => Op::delete(id),
        Change::Teleport(pos) => Op::move_to(id, Destination::from(root).at(pos)),
        Change::Nudge(by) => Op::move_to(id, entity.pos().unwrap_or_default() + by),
        Change::Reparent(to) => Op::move_to(id, parent(to)),
        // A root with no spheres would leave little to test.
        Change::Set("domain" | "bbox", _) if id == root => Op::update(id),
        Change::Set(name, value) => Op::set(id, name, value),
        Change::Wield(filled) => {
            Op::wield(entity.parent().map_or(root, Entity::id), "hand", filled.then_some(id))
        }
        Change::Steer(propel, yaw) => return Input::Steer { entity: id, propel, yaw },
    })
}

fn rounds() -> impl Strategy<Value = Vec<Round>> {
    let spot = |range: f32| (-range..range, 0.0..1.0_f32, -range..range).prop_map(Vec3::from);
    let parent = || proptest::option::of(any::<Index>());
    let set = |name: &'static str, mut values: Vec<Value>| {
        values.push(Value::Null);
        select(values).prop_map(move |value| Change::Set(name, value))
    };
    let cube = |half: f32| Value::from([-half, -half, -half, half, half, half]);
    let types = select(&["character", "thing", "container", "house"][..]);
    let change = prop_oneof![
        3 => (types, parent(), spot(30.0)).prop_map(|(name, inside, pos)| Change::Create(name, inside, pos)),
        2 => Just(Change::Delete),
        3 => spot(30.0).prop_map(Change::Teleport),
        3 => spot(1.5).prop_map(Change::Nudge),
        3 => parent().prop_map(Change::Reparent),
        3 => any::<bool>().prop_map(Change::Wield),
        4 => (spot(1.0), proptest::option::of(-7.0..7.0_f32)).prop_map(|(propel, yaw)| Change::Steer(propel, yaw)),
        2 => set("bbox", [0.05, 0.2, 1.0, 12.0].map(cube).into()),
        2 => set("vis-dist", [10, 15, 40, 100_000].map(Value::from).into()),
        1 => set("domain", ["physical", "inventory", "void", "none"].map(Value::from).into()),
        1 => set("visibility", ["protected", "private"].map(Value::from).into()),
        1 => set("perceptive", [true, false].map(Value::from).into()),
        4 => select(&["score", "_mood", "__note"][..]).prop_flat_map(move |name| set(name, [1, 2].map(Value::from).into())),
    ];
    let round =
        (proptest::bool::weighted(0.85), proptest::collection::vec((any::<Index>(), change), 0..6));
    proptest::collection::vec(round, 60..100)
}
