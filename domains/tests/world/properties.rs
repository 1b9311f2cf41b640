//! Properties: their privacy, their patches, and the types that give them defaults.

use demesne_domains::*;

use crate::support::*;

fn with_types(types: impl IntoIterator<Item = TypeDeclaration>) -> RulesBuilder {
    types.into_iter().fold(Rules::builder(), RulesBuilder::with_type)
}

fn own_names(world: &Harness, id: EntityId) -> Vec<String> {
    let snapshot = world.get(id).snapshot();
    snapshot.own_props(Clearance::Admin).map(|(name, _)| name.to_owned()).collect()
}

#[test]
fn private_properties_reach_only_their_readers_whether_own_or_inherited() {
    let safe = TypeDeclaration::new("safe").with("a", 1).with("_a", 1).with("__a", 1);
    let mut world = Harness::new(with_types([safe]).build().unwrap());
    let create = Op::create(world.root_id(), new("safe").with("b", 2).with("_b", 2).with("__b", 2));
    let created = world.input(Input::Admin(create)).unwrap().entity.unwrap();
    for snapshot in [world.get(created.id()).snapshot(), *created] {
        for (reader, own, all) in [
            (Clearance::Anyone, "b", "a b"),
            (Clearance::Controller, "_b b", "_a _b a b"),
            (Clearance::Admin, "__b _b b", "__a __b _a _b a b"),
        ] {
            let names: Vec<_> = snapshot.own_props(reader).map(|(name, _)| name).collect();
            assert_eq!(names.join(" "), own);
            let mut names: Vec<_> = snapshot.props(reader).map(|(name, _)| name).collect();
            names.sort_unstable();
            assert_eq!(names.join(" "), all);
        }
    }
}

#[test]
fn a_player_is_not_shown_whose_account_a_character_is() {
    let mut world = world();
    let ada = world.join("Ada").unwrap();
    let snapshot = world.get(ada).snapshot();
    let shown = |reader| snapshot.props(reader).any(|(_, value)| *value == "ada".into());
    assert_eq!([Clearance::Controller, Clearance::Admin].map(shown), [false, true]);
}

#[test]
fn a_set_is_a_merge_patch() {
    let object = |name, value: Value| Value::from(map([(name, value)]));
    let both = Value::from(map([("a", "b".into()), ("b", "c".into())]));
    // From the appendix of RFC 7386: the original, the patch and the result.
    for (original, patch, result) in [
        (object("a", "b".into()), object("a", "c".into()), Some(object("a", "c".into()))),
        (object("a", "b".into()), object("b", "c".into()), Some(both.clone())),
        (both, object("a", Value::Null), Some(object("b", "c".into()))),
        (object("a", ["b"].into()), object("a", "c".into()), Some(object("a", "c".into()))),
        (["a", "b"].into(), ["c", "d"].into(), Some(["c", "d"].into())),
        (object("a", "b".into()), ["c"].into(), Some(["c"].into())),
        (object("a", "foo".into()), Value::Null, None),
        (
            map([]).into(),
            object("a", object("bb", object("ccc", Value::Null))),
            Some(object("a", object("bb", map([]).into()))),
        ),
    ] {
        let mut world = world();
        let thing = world.add(new("thing").with("x", original));
        world.must(Op::set(thing, "x", patch));
        assert_eq!(world.get(thing).prop("x"), result.as_ref());
    }
}

#[test]
fn a_patch_merges_over_the_default_of_the_type_and_leaves_that_alone() {
    let stats = map([("wit", 1.into()), ("luck", 2.into())]);
    let elf = TypeDeclaration::new("elf").with("stats", stats.clone());
    let mut world = Harness::new(with_types([elf]).build().unwrap());
    let patch = map([("wit", Value::Null), ("age", 3.into())]);
    let (old, young) = (world.add(new("elf").with("stats", patch)), world.add(new("elf")));
    let merged = map([("luck", 2.into()), ("age", 3.into())]);
    assert_eq!(world.get(old).prop("stats"), Some(&merged.into()));
    assert_eq!(world.get(young).prop("stats"), Some(&stats.into()));
}

#[test]
fn a_value_that_changes_and_changes_back_within_a_tick_sends_no_update() {
    let mut world = world();
    let thing = world.add(new("thing").with("x", 1));
    let output = world.step([2, 1].map(|x| Input::Admin(Op::set(thing, "x", x))));
    assert!(output.updates.is_empty() && output.changes.is_only_motion());
}

#[test]
fn a_type_inherits_overrides_and_removes_defaults_in_any_order_of_declaration() {
    let rules = with_types([
        TypeDeclaration::new("oak").extending("tree").with("height", 30).with("soft", Value::Null),
        TypeDeclaration::new("tree").extending("plant").with("height", 10),
        TypeDeclaration::new("plant").with("green", true).with("soft", true),
    ]);
    let rules = rules.build().unwrap();
    let oak = rules.entity_type("oak").unwrap();
    assert!(oak.props().eq([("green", &true.into()), ("height", &30.into())]));
    assert!(oak.ancestors().map(EntityType::name).eq(["tree", "plant", "thing"]));
    assert!(oak.is_a("plant") && !rules.entity_type("plant").unwrap().is_a("oak"));
}

#[test]
fn letter_case_does_not_tell_types_apart() {
    let types = [TypeDeclaration::new("Épée"), TypeDeclaration::new("Foil").extending("éPÉE")];
    let rules = with_types(types).build().unwrap();
    let foil = rules.entity_type("FOIL").unwrap();
    assert_eq!(foil.name(), "Foil");
    assert!(foil.is_a("foil") && foil.is_a("épée") && foil.is_a("Thing") && !foil.is_a("epee"));
}

#[test]
fn an_instance_stores_only_what_differs_from_its_type() {
    let oak = TypeDeclaration::new("oak").with("height", 30).with("age", 1);
    let mut world = Harness::new(with_types([oak]).build().unwrap());
    let oak = world.add(new("oak").with("height", 30).with("age", 2));
    assert_eq!(own_names(&world, oak), ["age"]);
    world.must(Op::patch(oak, map([("age", 1.into()), ("height", 31.into())])));
    assert_eq!(own_names(&world, oak), ["height"]);
    world.must(Op::set(oak, "height", Value::Null));
    assert!(own_names(&world, oak).is_empty());
    assert_eq!(world.get(oak).prop("height"), Some(&30.into()));
}

#[test]
fn a_cycle_of_types_is_one_mistake() {
    for length in 1..4 {
        let name = |at: usize| format!("t{}", at % length);
        let ring = (0..length).map(|at| TypeDeclaration::new(name(at)).extending(name(at + 1)));
        let errors = with_types(ring).build().err().unwrap();
        let [error] = &errors[..] else { panic!("{errors:?}") };
        assert_eq!(error.key.as_deref(), Some("extends"));
        assert!(error.to_string().contains("extends itself"));
    }
}

#[test]
fn every_mistake_in_the_rules_is_reported_at_once() {
    let mut settings = Settings::default();
    settings.tick_rate = 0;
    settings.players.character_type = "thing".into();
    settings.players.kit = vec![new("thing").holding(new("swrod"))];
    let types = [
        TypeDeclaration::new("a").extending("charcter"),
        TypeDeclaration::new("b").with("mode", "planet").with("solid", 3),
        TypeDeclaration::new("B"),
        TypeDeclaration::new("c").extending("b").with("outfit", 1),
    ];
    let errors = with_types(types).with_settings(settings).build().err().unwrap();
    let mut places: Vec<_> = (errors.iter())
        .map(|it| [&it.type_name, &it.key].map(|part| part.as_deref().unwrap_or("")).join(":"))
        .collect();
    places.sort_unstable();
    assert_eq!(
        places.join(" "),
        ":players.kit :players.type :tick-rate B: a:extends b:mode b:solid c:outfit"
    );
    assert!(errors.iter().any(|it| it.to_string().contains("did you mean \"character\"?")));
}
