//! Random changes to a small world.

use demesne_domains::{
    Destination, Entity, Heightfield, Input, NewEntity, Op, Rules, TypeDeclaration, Value, Vec2,
    Vec3, World,
};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::everything;

pub(super) const TYPES: [&str; 9] =
    ["character", "thing", "container", "house", "boat", "crate", "arrow", "coin", "charm"];

#[derive(Clone, Debug)]
pub(super) enum Change {
    Create(&'static str, Option<Index>, Vec3),
    Delete,
    Teleport(Vec3),
    Nudge(Vec3),
    Reparent(Option<Index>),
    Set(&'static str, Value),
    Wield(bool),
    /// So many of some stack go into the entity.
    Share(Index, u64),
    /// Some observer uses some container.
    Use(Index, &'static str),
    Steer(Vec3, Option<f32>),
}

/// Whether time passes, and each change with the entity that it is done to.
pub(super) type Round = (bool, Vec<(Index, Change)>);

pub(super) fn rules() -> Rules {
    let hills = (0..25_u8).map(|sample| f32::from(sample * 7 % 5)).collect();
    let character =
        TypeDeclaration::new("character").with("vis-dist", 12).with("score", 1).with("_mood", 1);
    Rules::builder()
        .with_terrain("hills", Heightfield::new(5, 5, 40.0, Vec2::splat(-80.0), hills).unwrap())
        .with_type(TypeDeclaration::new("world").with("terrain", "hills"))
        .with_type(character.with("__note", 1).with("reach", 40))
        .with_type(TypeDeclaration::new("house").with("domain", "physical"))
        .with_type(TypeDeclaration::new("boat").extending("house").with("open-to-view", true))
        .with_type(TypeDeclaration::new("crate").with("mass", 5).with("bbox", [-1, 0, -1, 1, 1, 1]))
        .with_type(TypeDeclaration::new("arrow").with("mode", "projectile"))
        .with_type(TypeDeclaration::new("coin").with("amount", 9))
        .with_type(TypeDeclaration::new("charm").with("modifiers", modifiers()))
        .build()
        .unwrap()
}

fn modifiers() -> Value {
    Value::map(["score", "_mood", "__note"].map(|name| (name, Value::map([("add", 10.into())]))))
}

pub(super) fn input(world: &World, entity: Index, change: Change) -> Input {
    let all = everything(world);
    let (entity, root) = (*entity.get(&all), world.root().id());
    let (id, parent) =
        (entity.id(), |index: Option<Index>| index.map_or(root, |index| index.get(&all).id()));
    let some = |index: Index, type_name| {
        let of_type = Vec::from_iter(all.iter().filter(|it| it.entity_type().is_a(type_name)));
        if of_type.is_empty() { id } else { index.get(&of_type).id() }
    };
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
        Change::Share(stack, amount) => {
            Op::move_to(some(stack, "coin"), Destination::from(id).taking(amount))
        }
        Change::Use(which, verb) => {
            Op::use_as(some(which, "container"), verb).by(some(which, "character"))
        }
        Change::Steer(propel, yaw) => return Input::Steer { entity: id, propel, yaw },
    })
}

pub(super) fn rounds() -> impl Strategy<Value = Vec<Round>> {
    let spot = |range: f32| (-range..range, 0.0..1.0_f32, -range..range).prop_map(Vec3::from);
    let parent = || proptest::option::of(any::<Index>());
    let set = |name: &'static str, mut values: Vec<Value>| {
        values.push(Value::Null);
        select(values).prop_map(move |value| Change::Set(name, value))
    };
    let cube = |half: f32| Value::from([-half, -half, -half, half, half, half]);
    let types = select(&TYPES[..]);
    let effect = Value::map([("seconds", 0.2.into()), ("modifiers", modifiers())]);
    let change = prop_oneof![
        5 => (types, parent(), spot(30.0)).prop_map(|(name, inside, pos)| Change::Create(name, inside, pos)),
        2 => Just(Change::Delete),
        3 => spot(30.0).prop_map(Change::Teleport),
        3 => spot(1.5).prop_map(Change::Nudge),
        3 => parent().prop_map(Change::Reparent),
        3 => any::<bool>().prop_map(Change::Wield),
        4 => (spot(1.0), proptest::option::of(-7.0..7.0_f32)).prop_map(|(propel, yaw)| Change::Steer(propel, yaw)),
        4 => (any::<Index>(), 1..5_u64).prop_map(|(stack, amount)| Change::Share(stack, amount)),
        3 => (any::<Index>(), select(&["open", "open", "close"][..])).prop_map(|(which, verb)| Change::Use(which, verb)),
        2 => spot(9.0).prop_map(|velocity| Change::Set("velocity", velocity.into())),
        2 => set("effects", vec![Value::map([("spell", effect)])]),
        1 => set("open-to-view", [true, false].map(Value::from).into()),
        1 => set("mode", ["planted", "projectile"].map(Value::from).into()),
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
