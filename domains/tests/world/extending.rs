//! What a game can add from outside: a kind of domain, narrower sight, and its own properties.

use demesne_domains::*;

use crate::support::*;

/// Holds one thing, which all see while it is `lit` and only its holder reaches.
struct Showcase;

impl Domain for Showcase {
    fn name(&self) -> &str {
        "showcase"
    }

    fn sees(&self, holder: Entity<'_>, _: Entity<'_>, _: Entity<'_>) -> Verdict {
        if holder.prop("lit").is_some() { Verdict::allow("lit") } else { Verdict::refuse("dark") }
    }

    fn reaches(&self, holder: Entity<'_>, actor: Entity<'_>, _: Entity<'_>) -> Verdict {
        if actor == holder { Verdict::allow("its own") } else { Verdict::refuse("behind glass") }
    }

    fn admits(&self, holder: Entity<'_>, _: Entity<'_>) -> Result<(), Error> {
        if holder.children().len() > 1 { Err(veto()) } else { Ok(()) }
    }
}

#[test]
fn a_custom_domain_decides_sight_reach_and_entry() {
    let mut world = Harness::new(builder().with_domain(Showcase).build().unwrap());
    let ada = world.join("Ada").unwrap();
    let case = world.add(new("thing").with("domain", "showcase"));
    let (gem, pebble) = (world.add_in(case, new("thing")), world.add(new("thing")));
    let why = world.get(ada).why(world.get(gem));
    let last = why.steps.last().unwrap();
    assert_eq!((last.verdict.rule, last.domain.clone()), ("dark", Some((case, "showcase".into()))));

    world.take_outputs();
    world.must(Op::set(case, "lit", true));
    assert_eq!(world.take_sightings(ada), [(gem, true)]);
    let refusal = world.act(ada, Op::move_to(gem, ada)).unwrap_err();
    assert!(refusal.code == Code::OutOfReach && refusal.message.contains("behind glass"));
    assert_eq!(world.admin(Op::move_to(pebble, case)), Err(veto()));
    assert_eq!(world.parent(pebble), world.root_id());
}

/// A wall along x = 0, with a gate that a record opens.
fn wall() -> Script {
    Script {
        hides: Some(|observer, child| {
            let side = |entity: Entity<'_>| entity.body().pos().is_some_and(|pos| pos.x > 0.0);
            side(observer) != side(child) && child.world().record("script", "open").is_none()
        }),
        on_op: |context, op| {
            let Verb::Use(_) = op.verb else { return Ok(Flow::Continue) };
            context.put_record("open", Record::encode(1, &())?)?;
            context.recheck_sight(op.to).map(|()| Flow::Handled)
        },
        ..Script::default()
    }
}

#[test]
fn a_ruleset_narrows_sight_as_either_party_walks() {
    let mut world = wall().world();
    let eye = world.add(new("eye").at([5.0, 0.0, 0.0]));
    let walker = world.add(new("character").at([-1.0, 0.0, 0.0]).with("propel", [1, 0, 0]));
    for _ in 0..15 {
        world.run(1);
        let crossed = world.pos(walker).x > 0.0;
        assert_eq!((world.sees(eye, walker), world.sees(walker, eye)), (crossed, crossed));
    }
    assert_eq!(world.get(walker).seen_by(), [eye, walker]);
}

#[test]
fn a_ruleset_has_sight_rechecked_when_something_else_changes_its_answer() {
    let mut world = wall().world();
    let eye = world.add(new("eye").at([5.0, 0.0, 0.0]));
    let [near, _far] = [-5.0, -500.0].map(|x| world.add(new("thing").at([x, 0.0, 0.0])));
    assert_eq!(world.others_seen(eye), []);
    world.must(Op::use_as(world.root_id(), "open"));
    assert_eq!(world.others_seen(eye), [near]);
}

#[test]
fn sight_stays_narrowed_inside_a_parked_holder_whose_systems_rest() {
    let count: System = |context| {
        context.emit("ran", context.holder(), 0);
        Ok(())
    };
    let script = Script { systems: vec![(Phase::Rulesets, count)], ..wall() };
    let mut world = Harness::new(builder().with_ruleset(script).build().unwrap());
    let ship = world.join("Ship").unwrap();
    let hold = [("domain", "physical".into()), ("rulesets", ["script"].into())];
    world.must(Op::patch(ship, map(hold)));
    let [eye, rat] = ["eye", "thing"].map(|it| world.add_in(ship, new(it).at([0.2, 0.0, 0.0])));
    world.input(Input::Leave(ship)).unwrap();
    assert!(world.sees(eye, rat));
    world.step([Input::Admin(Op::move_to(rat, [-0.2, 0.0, 0.0]))]);
    assert!(!world.sees(eye, rat));
    assert_eq!(world.take_emitted(), []);
}

pub(crate) struct Health;

impl Ruleset for Health {
    fn name(&self) -> &str {
        "health"
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        if name == "health" && value.as_i64().is_none() { Err(veto()) } else { Ok(()) }
    }
}

#[test]
fn a_ruleset_checks_its_properties_on_types_and_entities() {
    let sickly = TypeDeclaration::new("sickly").with("health", "poor");
    let (rules, errors) = builder().with_ruleset(Health).with_type(sickly).build_partial();
    assert!(matches!(&errors[..], [error] if error.key.as_deref() == Some("health")));
    let mut world = Harness::new(rules);
    let thing = world.add(new("thing").with("health", 3));
    assert_eq!(code(world.admin(Op::set(thing, "health", "poor"))), veto().code);
}
