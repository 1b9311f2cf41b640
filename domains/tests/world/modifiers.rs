//! Modifiers from outfits and from timed effects.

use demesne_domains::*;

use crate::support::*;

fn boots() -> NewEntity {
    new("thing")
        .with("modifiers", json(r#"{"speed-ground": {"add-fraction": 0.5}, "armour": {"add": 2}}"#))
}

fn speed(world: &Harness, id: EntityId) -> f32 {
    world.get(id).number("speed-ground").unwrap()
}

#[test]
fn worn_boots_speed_their_wearer_and_observers_see_the_result() {
    let mut world = world();
    let walker = world.add(new("character").with("propel", [1, 0, 0]));
    let boots = world.add_in(walker, boots());
    assert_eq!(speed(&world, walker), 4.0);
    let output = world.step([Input::Admin(Op::wield(walker, "feet", Some(boots)))]);
    let update = output.updates.iter().find(|it| it.entity == walker).unwrap();
    assert_eq!(update.props().collect::<Vec<_>>(), ["armour", "outfit", "speed-ground"]);
    world.run(29);
    assert_near(world.pos(walker).x, 6.0, 0.05);

    let snapshot = world.get(walker).snapshot();
    assert!(snapshot.own_props(Clearance::Anyone).any(|it| it == ("armour", &2.into())));
    let (_, base) = snapshot.props(Clearance::Admin).find(|it| it.0 == "__base").unwrap();
    assert_eq!(*base, json(r#"{"armour": null, "speed-ground": 4.0}"#));
}

#[test]
fn the_base_is_what_is_set_and_stored_and_the_modifier_ends_with_its_source() {
    for way in 0..4 {
        let mut world = world();
        let walker = world.add(new("character"));
        let boots = world.add_in(walker, boots().in_slot("feet"));
        world.must(Op::set(walker, "speed-ground", 2));
        for _ in 0..2 {
            assert_eq!(
                (speed(&world, walker), world.get(walker).base_prop("speed-ground")),
                (3.0, Some(&2.into()))
            );
            world.crash();
        }
        let ends = [
            Op::wield(walker, "feet", None),
            Op::delete(boots),
            Op::move_to(boots, world.root_id()),
            Op::set(boots, "modifiers", Value::Null),
        ];
        world.must(ends[way].clone());
        assert_eq!((speed(&world, walker), world.get(walker).prop("armour")), (2.0, None));
    }
}

#[test]
fn fractions_count_from_the_base_or_the_default_and_the_result_stays_in_range() {
    let mut world = world();
    let walker = world.add(new("character").holding(boots().in_slot("feet")));
    let spell = r#"{"a": {"modifiers": {"speed-ground": {"add": 1, "add-fraction": 0.25},
        "gravity": {"add-fraction": -0.5}, "reach": {"add": -9}}}}"#;
    world.must(Op::set(walker, "effects", json(spell)));
    let numbers =
        ["speed-ground", "gravity", "reach"].map(|name| world.get(walker).number(name).unwrap());
    assert_eq!(numbers, [4.0 + 1.0 + 4.0 * 0.75, 4.905, 0.0]);
    for bad in
        [r#"{"solid": {"add": 1}}"#, r#"{"amount": {"add": 1}}"#, r#"{"mass": {"times": 2}}"#]
    {
        assert_eq!(code(world.admin(Op::set(walker, "modifiers", json(bad)))), Code::Invalid);
    }
}

#[test]
fn an_effect_ends_on_its_tick_across_a_crash_and_later_if_it_is_renewed() {
    let mut world = world();
    let walker = world.add(new("character"));
    let haste = json(r#"{"haste": {"seconds": 1, "modifiers": {"speed-ground": {"add": 3}}}}"#);
    world.must(Op::set(walker, "effects", haste));
    world.run(10);
    world.must(Op::set(walker, "effects", json(r#"{"haste": {"seconds": 1}}"#)));
    world.crash();
    world.run(29);
    assert_eq!(speed(&world, walker), 7.0);
    world.run(1);
    assert_eq!((speed(&world, walker), world.get(walker).prop("effects")), (4.0, None));
}
