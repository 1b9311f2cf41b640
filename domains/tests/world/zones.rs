//! Two zones, whose letters are carried by hand.

use demesne_domains::{
    Code, Context, EntityId, Error, Event, Flow, Harness, Input, Letter, NewEntity, Op, Passage,
    Rules, Ruleset, TypeDeclaration, Value, Vec3, Verb, Zones,
};

const NAMES: [&str; 2] = ["west", "east"];

/// Notes each op `note`, sends each `relay` on as one, and lets in nothing that is `cursed`.
struct Clerk;

impl Ruleset for Clerk {
    fn name(&self) -> &str {
        "clerk"
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        match &op.verb {
            Verb::Named { name, data, .. } if name == "relay" => {
                context.post(data.as_str().unwrap_or("east"), None, "note", data.clone())?
            }
            Verb::Named { data, .. } => {
                let notes =
                    context.root().prop("notes").and_then(Value::as_list).unwrap_or_default();
                context.apply(Op::set(
                    op.to,
                    "notes",
                    [notes, std::slice::from_ref(data)].concat(),
                ))?;
            }
            _ => return Ok(Flow::Continue),
        }
        Ok(Flow::Handled)
    }

    fn on_hook(
        &self,
        context: &mut Context<'_>,
        hook: &demesne_domains::Hook<'_>,
    ) -> Result<(), Error> {
        match hook.name == demesne_domains::Hook::ARRIVED
            && context.entity(hook.subject)?.prop("cursed").is_some()
        {
            true => Err(Error::new(Code::Forbidden, "it is cursed")),
            false => Ok(()),
        }
    }
}

fn rules(zone: &str) -> Rules {
    let edges =
        Value::map([if zone == "west" { ("+x", "east".into()) } else { ("-x", "west".into()) }]);
    let root = TypeDeclaration::new("world")
        .with("bbox", [-10, 0, -10, 10, 10, 10])
        .with("edges", edges)
        .with("rulesets", ["clerk"]);
    let rules = Rules::builder().with_ruleset(Clerk).with_type(root);
    if zone == "west" { rules.with_type(TypeDeclaration::new("heirloom")) } else { rules }
        .build()
        .unwrap()
}

/// Ada is in the west, with an heirloom in a bag. Each restart takes another block of ids.
fn world() -> ([Harness; 2], [EntityId; 2]) {
    let [mut west, mut east] = NAMES.map(|name| {
        let mut zone = Harness::new(rules(name));
        zone.input(Input::Zones(Zones::new(name, NAMES).into())).unwrap();
        zone
    });
    west.restart(rules("west")).unwrap();
    let ada = west.join("Ada").unwrap();
    let bag = west.admin(Op::create(ada, NewEntity::of("container"))).unwrap();
    let heirloom =
        west.admin(Op::create(bag, NewEntity::of("heirloom").with("name", "ring"))).unwrap();
    east.run(1);
    ([west, east], [ada, heirloom])
}

/// Takes over all that has not been forgotten, so each letter comes again and again.
fn carry(from: &Harness, to: &mut Harness) {
    let letters = from.outbox(0).map(|it| Letter::from_bytes(&it.unwrap().to_bytes()).unwrap());
    to.input(Input::Receive(letters.filter(|it| it.to.is_some()).collect())).unwrap();
}

/// It is 2 m wide.
fn gate(pos: [f32; 3], portal: Value) -> NewEntity {
    let fixed = NewEntity::of("thing").at(pos).with("mode", "fixed");
    fixed.with("trigger", true).with("bbox", [-1, 0, -1, 1, 2, 1]).with("portal", portal)
}

fn excuses(zone: &mut Harness) -> Vec<String> {
    let excuse = |it| match it {
        Event::Named { name, data, .. } if name == "turned-back" => Some(data.as_str()?.to_owned()),
        _ => None,
    };
    zone.take_outputs().into_iter().flat_map(|it| it.events).filter_map(excuse).collect()
}

#[test]
fn a_portal_takes_a_character_with_all_it_holds_once_whatever_crashes_and_repeats() {
    let ([mut west, mut east], [ada, heirloom]) = world();
    let portal = Value::map([("zone", "East".into()), ("pos", [3, 0, 4].into())]);
    west.create(gate([0.0, 0.0, -2.0], portal)).unwrap();
    west.act(ada, Op::talk(ada, "Farewell")).unwrap();
    west.step([Input::Steer { entity: ada, propel: Vec3::NEG_Z, yaw: None }]);
    west.run(30);
    for _ in 0..2 {
        west.restart(rules("west")).unwrap();
        carry(&west, &mut east);
        east.restart(rules("east")).unwrap();
    }
    assert!(west.entity(ada).is_err() && west.characters("Ada").is_empty());
    assert_eq!(
        (east.entity(ada).unwrap().pos(), east.last_action(ada), east.entity_count()),
        (Some(Vec3::new(3.0, 0.0, 4.0)), 1, 4)
    );
    assert!(east.entity(heirloom).unwrap().is_inert());

    east.admin(Op::travel(ada, Passage::to("west").at([5.0, 0.0, 5.0]))).unwrap();
    carry(&east, &mut west);
    carry(&west, &mut east);
    assert_eq!(
        (west.entity(heirloom).unwrap().prop("name"), east.entity_count()),
        (Some(&"ring".into()), 1)
    );
}

/// Ada has come to the east at `x`, where two portals to the west overlap about the origin.
fn arrival_at(x: f32) -> (Harness, EntityId) {
    let ([mut west, mut east], [ada, _]) = world();
    for z in [0.0, 0.5] {
        east.create(gate([0.0, 0.0, z], Value::map([("zone", "west".into())]))).unwrap();
    }
    west.admin(Op::travel(ada, Passage::to("east").at([x, 0.0, 0.0]))).unwrap();
    carry(&west, &mut east);
    east.join("Ada").unwrap();
    east.run(3);
    (east, ada)
}

fn walk(zone: &mut Harness, entity: EntityId, propel: Vec3) {
    zone.step([Input::Steer { entity, propel, yaw: None }]);
    zone.run(20);
}

#[test]
fn one_who_arrives_in_portals_stays_through_any_login_until_it_steps_out_and_in() {
    let (mut east, ada) = arrival_at(0.0);
    east.restart(rules("east")).unwrap();
    east.join("Ada").unwrap();
    east.run(3);
    walk(&mut east, ada, Vec3::X);
    assert!(east.entity(ada).unwrap().pos().unwrap().x > 2.0);
    walk(&mut east, ada, Vec3::NEG_X);
    assert!(east.entity(ada).is_err());
}

#[test]
fn one_who_arrives_beside_a_portal_is_taken_at_its_first_step_in() {
    let (mut east, ada) = arrival_at(1.4);
    assert!(east.entity(ada).is_ok());
    walk(&mut east, ada, Vec3::NEG_X);
    assert!(east.entity(ada).is_err());
}

#[test]
fn a_thing_that_is_turned_back_in_a_portal_goes_at_its_next_entry() {
    let ([mut west, _], _) = world();
    let portal = Value::map([("zone", "east".into()), ("takes", "all".into())]);
    let (inside, outside) = ([5.0, 0.0, 5.0], [-5.0, 0.0, 5.0]);
    west.create(gate(inside, portal)).unwrap();
    let stone = west.create(NewEntity::of("thing").at(inside)).unwrap();
    west.run(3);
    west.input(Input::Recall(west.letters_sent())).unwrap();
    for pos in [outside, inside] {
        west.run(3);
        west.admin(Op::move_to(stone, pos)).unwrap();
    }
    west.run(3);
    assert!(west.entity(stone).is_err());
}

#[test]
fn letters_that_wait_for_one_zone_hold_up_none_for_another() {
    let ([mut west, _], _) = world();
    west.input(Input::Zones(Zones::new("west", ["west", "east", "north"]).into())).unwrap();
    let root = west.root().id();
    let relay = |zone: &str| Op::named(root, "relay", zone);
    west.step((0..10_000).map(|_| Input::Admin(relay("east"))));
    assert_eq!(west.admin(relay("east")).unwrap_err().code, Code::Limit);
    let last = west.letters_sent();
    west.admin(relay("north")).unwrap();
    west.input(Input::Forget(vec![last])).unwrap();
    assert_eq!([(); 2].map(|()| west.admin(relay("east")).is_ok()), [true, false]);
}

#[test]
fn a_walker_that_crosses_an_edge_comes_in_at_the_opposite_one() {
    let ([mut west, mut east], [ada, _]) = world();
    west.admin(Op::move_to(ada, [8.0, 0.0, 3.0])).unwrap();
    west.step([Input::Steer { entity: ada, propel: Vec3::X, yaw: None }]);
    west.run(30);
    carry(&west, &mut east);
    assert!(east.entity(ada).unwrap().pos().unwrap().abs_diff_eq(Vec3::new(-9.0, 0.0, 3.0), 0.02));
}

#[test]
fn a_traveller_stays_and_is_told_why_if_its_target_is_down_silent_or_unwilling() {
    for cause in ["is not running", "does not answer", "it is cursed"] {
        let ([mut west, mut east], [ada, heirloom]) = world();
        let (mut zones, edge) = (Zones::new("west", NAMES), Vec3::new(9.6, 0.0, 3.0));
        zones.down.extend((cause == "is not running").then(|| "east".to_owned()));
        west.input(Input::Zones(zones.into())).unwrap();
        west.admin(Op::set(ada, "cursed", true)).unwrap();
        west.admin(Op::move_to(ada, edge)).unwrap();
        west.step([Input::Steer { entity: ada, propel: Vec3::X, yaw: None }]);
        west.run(60);
        if cause == "does not answer" {
            west.input(Input::Recall(west.letters_sent())).unwrap();
        }
        carry(&west, &mut east);
        carry(&east, &mut west);
        west.join("Ada").unwrap();
        assert!(
            west.entity(ada).unwrap().pos().unwrap().abs_diff_eq(edge, 0.5)
                && west.entity(heirloom).is_ok()
        );
        let told = excuses(&mut west);
        assert!(
            told.len() == 1 && told[0].contains(cause) && east.entity_count() == 1,
            "{cause}: {told:?}"
        );
    }
}

#[test]
fn ops_arrive_once_and_in_order() {
    let ([mut west, mut east], _) = world();
    let root = west.root().id();
    for number in 0..5 {
        west.admin(Op::named(root, "relay", number)).unwrap();
        carry(&west, &mut east);
        east.restart(rules("east")).unwrap();
    }
    assert_eq!(east.root().prop("notes"), Some(&[0, 1, 2, 3, 4].into()));
    west.input(Input::Forget((1..=west.letters_sent()).collect())).unwrap();
    assert_eq!(west.outbox(0).count(), 0);
}

#[test]
fn a_journey_that_makes_no_sense_is_refused() {
    let ([mut west, _], [ada, _]) = world();
    let root = west.root().id();
    for (id, zone, cause) in
        [(ada, "eats", "east"), (ada, "west", "already"), (root, "east", "root")]
    {
        let refusal = west.admin(Op::travel(id, Passage::to(zone))).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(
        west.act(ada, Op::travel(ada, Passage::to("east"))).unwrap_err().code,
        Code::Forbidden
    );
}
