//! Walking, teleports, changes of domain and terrain modifiers, at random.

use demesne_client_lib::Surface;
use demesne_domains::{Destination, Entity, EntityId, Input, NewEntity, Op, Value, Vec3};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{Stage, hills, mound};

/// Places are fractions of their domain's extent, so that they suit any cell size.
#[derive(Clone, Debug)]
enum Change {
    Walk(Vec3),
    Teleport(Index, Vec3),
    /// The radius is in cells.
    Mound(Option<Vec3>, f32),
    MoveMound(Index, Vec3),
    RemoveMound(Index),
    /// Of the second domain.
    Set(&'static str, Value),
    Settle,
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_replicas_ground_equals_the_servers(
        cell_size in select(&[0.01, 0.3, 1.0, 3.0, 64.0_f32][..]),
        changes in proptest::collection::vec(change(), 30..50),
    ) {
        check(cell_size, changes);
    }
}

fn check(cell_size: f32, changes: Vec<Change>) {
    let mut stage = Stage::new(hills(if cell_size < 2.0 { 500 } else { 300 }, cell_size));
    let (root, character) = (stage.server.root().id(), stage.character);
    let room = || NewEntity::of("thing").with("domain", "physical").with("solid", false);
    let inner = [
        room().with("terrain", "other"),
        room().with("bbox", [-5, -1, -5, 5, 4, 5]),
        NewEntity::of("container"),
    ];
    let [garden, cellar, chest] = inner.map(|new| stage.must(Op::create(root, new)).unwrap());
    let (domains, mut mounds) = ([root, root, root, garden, garden, cellar, chest], Vec::new());

    for change in changes {
        let me = stage.server.entity(character).unwrap();
        let (here, feet) = (me.holder(), me.pos().unwrap_or_default());
        let op = match change {
            Change::Walk(propel) => {
                stage.server.step([Input::Steer { entity: character, propel, yaw: None }]);
                (0..5).for_each(|_| _ = stage.server.step([]));
                None
            }
            Change::Teleport(to, place) => {
                let to = stage.server.entity(*to.get(&domains)).unwrap();
                let mut destination = Destination::from(to.id());
                destination.pos = within(to, place);
                Some(Op::move_to(character, destination))
            }
            Change::Mound(place, cells) => {
                let radius = cells * here.terrain().map_or(1.0, |it| it.cell_size());
                let pos = place.and_then(|place| within(here, place)).unwrap_or(feet);
                let made = stage
                    .server
                    .input(Input::Admin(Op::create(here.id(), mound(radius.min(500.0)).at(pos))));
                mounds.extend(made.ok().and_then(|made| made.entity).map(|it| it.id()));
                None
            }
            Change::MoveMound(which, place) => pick(&mounds, which).and_then(|id| {
                Some(Op::move_to(id, within(stage.server.entity(id).ok()?.holder(), place)?))
            }),
            Change::RemoveMound(which) => pick(&mounds, which).map(Op::delete),
            Change::Set(name, value) => Some(Op::set(garden, name, value)),
            Change::Settle => {
                stage.settle();
                None
            }
        };
        op.into_iter().for_each(|op| _ = stage.server.input(Input::Admin(op)));
        for frame in stage.server.take_frames(character) {
            stage.replica.apply(frame).unwrap();
        }
        compare(&stage);
    }
    stage.settle();
    compare(&stage);
}

fn compare(stage: &Stage) {
    let me = stage.server.entity(stage.character).unwrap();
    let (holder, terrain) = (me.holder(), stage.replica.terrain());
    let expected = holder.bounds().map(|bounds| (holder.id().0, bounds));
    assert_eq!(terrain.map(|it| (it.holder().0, it.bounds())), expected);
    let (Some(terrain), Some(feet)) = (terrain, me.body().pos()) else { return };

    let bits = |it: Surface| [it.height, it.normal.x, it.normal.y, it.normal.z].map(f32::to_bits);
    let ours = |at: Vec3| stage.replica.ground(at.x, at.z).map(bits);
    let theirs = |at: Vec3| holder.ground(at.x, at.z).ok().map(bits);
    assert_eq!(ours(feet), theirs(feet), "the ground underfoot never waits");
    let Some(heightfield) = holder.terrain().filter(|_| terrain.pending() == 0) else { return };

    let cell = heightfield.cell_size();
    for step in -30..=30_i8 {
        let at = feet + Vec3::new(0.97, 0.0, -0.61) * cell * f32::from(step);
        assert_eq!(ours(at), theirs(at), "at {at}");
    }
    for tile in terrain.tiles() {
        let (key, columns) = (tile.key(), tile.columns());
        for (vertex, at) in tile.vertices().zip(0..) {
            let sample =
                heightfield.sample(key.column * 32 + at % columns, key.row * 32 + at / columns);
            assert_eq!(vertex.y.to_bits(), sample.to_bits(), "in {key:?}");
            // Corners and edges, where rounding decides which tile answers.
            assert!(at % 16 != 0 || ours(vertex).is_none() || ours(vertex) == theirs(vertex));
        }
    }
}

fn within(holder: Entity<'_>, fractions: Vec3) -> Option<Vec3> {
    holder.bounds().map(|it| it.clamp((it.min + it.size() * fractions).with_y(0.0)))
}

fn pick(ids: &[EntityId], which: Index) -> Option<EntityId> {
    (!ids.is_empty()).then(|| *which.get(ids))
}

fn change() -> impl Strategy<Value = Change> {
    // Some are beyond the ends, and so come to lie on the very edge.
    let place = || (-0.05..1.05_f32, -0.05..1.05_f32).prop_map(|(x, z)| Vec3::new(x, 0.0, z));
    let set = |name: &'static str, values: Vec<Value>| {
        select(values).prop_map(move |it| Change::Set(name, it))
    };
    let boxes = vec![Value::Null, [-1, -2, -1, 1, 9, 1].into(), [-20, -3, -20, 20, 9, 20].into()];
    prop_oneof![
        3 => place().prop_map(|place| Change::Walk((place * 2.0 - 1.0).with_y(0.0))),
        4 => (any::<Index>(), place()).prop_map(|(to, place)| Change::Teleport(to, place)),
        4 => (proptest::option::of(place()), 0.5..60.0_f32).prop_map(|(at, cells)| Change::Mound(at, cells)),
        2 => (any::<Index>(), place()).prop_map(|(which, place)| Change::MoveMound(which, place)),
        1 => any::<Index>().prop_map(Change::RemoveMound),
        1 => set("terrain", vec![Value::Null, "land".into(), "other".into()]),
        1 => set("bbox", boxes),
        1 => set("domain", ["physical", "physical", "none"].map(Value::from).into()),
        4 => Just(Change::Settle),
    ]
}
