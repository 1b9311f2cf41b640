use std::sync::Arc;

use demesne_domains::{Harness, Rules, TypeDeclaration};

use super::*;

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

fn rules() -> Arc<Rules> {
    let rules = Rules::builder()
        .with_ruleset(Harvest)
        .with_type(TypeDeclaration::new("world").with("rulesets", ["harvest"]))
        .with_type(TypeDeclaration::new("bush").with("uses", map([("pick", map([]))])))
        .with_type(TypeDeclaration::new("berry").with("amount", 1))
        .with_type(TypeDeclaration::new("twig"));
    Arc::new(rules.build().unwrap())
}

/// A world, a character at the origin, and a bush in front of it that has this to pick.
fn garden<const N: usize>(crop: [(&str, Value); N]) -> (Harness, EntityId, EntityId) {
    let mut world = Harness::new(rules());
    let bush = NewEntity::of("bush").at([0.0, 0.0, -1.0]).with(YIELDS, map([("pick", map(crop))]));
    let bush = world.create(bush).unwrap();
    let ada = world.join("Ada").unwrap();
    (world, ada, bush)
}

/// The amount of each thing of a type in `holder`.
fn held(world: &Harness, holder: EntityId, type_name: &str) -> Vec<f32> {
    let children = world.entity(holder).unwrap().children();
    let things = children.filter(|it| it.entity_type().is_a(type_name));
    things.map(|it| it.number("amount").unwrap_or(1.0)).collect()
}

#[test]
fn a_yield_of_a_stack_adds_to_the_one_in_the_inventory() {
    let (mut world, ada, bush) = garden([("type", "berry".into()), ("amount", 3.into())]);
    for _ in 0..4 {
        world.act(ada, Op::use_as(bush, "pick")).unwrap();
    }
    assert_eq!(held(&world, ada, "berry"), [12.0]);
}

#[test]
fn a_stock_runs_out_and_each_harvest_grows_back_in_its_own_time_across_a_restart() {
    let crop = [("type", "twig".into()), ("stock", 2.into()), ("regrow", 2.into())];
    let (mut world, ada, bush) = garden(crop);
    let pick = |world: &mut Harness| world.act(ada, Op::use_as(bush, "pick")).map_err(|it| it.code);
    assert_eq!(pick(&mut world), Ok(()));
    world.run(30);
    assert_eq!([pick(&mut world), pick(&mut world)], [Ok(()), Err(Code::Conflict)]);

    world.restart(rules()).unwrap();
    world.join("Ada").unwrap();
    world.run(29);
    assert_eq!(pick(&mut world), Err(Code::Conflict));
    world.run(1);
    assert_eq!([pick(&mut world), pick(&mut world)], [Ok(()), Err(Code::Conflict)]);
    assert_eq!(held(&world, ada, "twig").len(), 3);
}

#[test]
fn with_no_regrow_a_stock_stays_empty() {
    let (mut world, ada, bush) = garden([("type", "twig".into()), ("stock", 1.into())]);
    world.act(ada, Op::use_as(bush, "pick")).unwrap();
    world.run(600);
    assert!(world.act(ada, Op::use_as(bush, "pick")).is_err());
}

#[test]
fn what_is_dropped_lands_within_reach() {
    let crop = [("type", "twig".into()), ("amount", 5.into()), ("into", "ground".into())];
    let (mut world, ada, bush) = garden(crop);
    world.act(ada, Op::use_as(bush, "pick")).unwrap();
    let twigs = world.root().children().filter(|it| it.entity_type().is_a("twig"));
    let distances: Vec<f32> = twigs.map(|it| it.pos().unwrap().length()).collect();
    assert_eq!(distances.len(), 5);
    assert!(distances.iter().all(|metres| (0.5..2.0).contains(metres)), "{distances:?}");
}

#[test]
fn what_a_full_inventory_cannot_take_lands_on_the_ground() {
    let (mut world, ada, bush) = garden([("type", "twig".into()), ("amount", 3.into())]);
    world.admin(Op::set(ada, "capacity", 2)).unwrap();
    world.act(ada, Op::use_as(bush, "pick")).unwrap();
    let root = world.root().id();
    assert_eq!([ada, root].map(|holder| held(&world, holder, "twig").len()), [2, 1]);
}

#[test]
fn a_yield_of_an_unknown_type_takes_nothing_from_the_stock() {
    let (mut world, ada, bush) = garden([("type", "twigg".into()), ("stock", 1.into())]);
    let error = world.act(ada, Op::use_as(bush, "pick")).unwrap_err();
    assert!(error.hint.unwrap().contains("twig"));
    assert_eq!(world.entity(bush).unwrap().prop(HARVESTED), None);
}

#[test]
fn a_faulty_yield_is_refused_when_it_is_written() {
    let twig = || ("type", Value::from("twig"));
    for (crop, words) in [
        (map([]), "needs a `type`"),
        (map([twig(), ("stok", 1.into())]), "no key \"stok\""),
        (map([twig(), ("amount", 0.into())]), "from 1 to 100"),
        (map([twig(), ("regrow", (-1).into())]), "seconds"),
        (map([twig(), ("into", "sky".into())]), "\"ground\""),
        ("twig".into(), "a map"),
    ] {
        let error = rules().check_property(YIELDS, &map([("pick", crop)])).unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}
