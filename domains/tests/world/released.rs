//! The stored form of all that waits in a save: each verb, timer and perception, letters and groups.
//! Rows hold fields by position and variants by name, so a change to a private type can break them.
//! The fixture is never made again: a change that fails here needs a migration.

use demesne_domains::*;
use serde_bytes::ByteBuf;

use crate::support::{Rows, builder, json, map, new};

/// The rows of [`busy`], as MessagePack.
const FORMAT_1: &[u8] = include_bytes!("../fixtures/format-1.rows");

/// Queues one of everything when the root is hit.
struct Hoarder;

impl Ruleset for Hoarder {
    fn name(&self) -> &str {
        "hoarder"
    }

    fn attends(&self, _observer: Entity<'_>) -> bool {
        true
    }

    fn schedule(&self, schedule: &mut Schedule) {
        // So late in a step that they are still queued at its end.
        schedule.add(Phase::Placement, |context| {
            let ada = context.online()[0];
            if context.root().prop("loud").is_some() {
                context.apply(Op::set(context.holder(), "loud", Value::Null))?;
                context.tell(vec![ada], Message::new("kit", "kind", vec![1, 2]))?;
                context.apply(Op::talk(ada, "Hello"))?;
            }
            Ok(())
        });
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        match op.verb {
            Verb::Hit(Value::Null) => {
                let ada = context.online()[0];
                verbs(op.to, ada).into_iter().try_for_each(|op| context.send_after(5, op))?;
                context.broadcast(5, ada, "waves", 3)?;
                context.post("east", Some(ada), "note", "text")?;
                Ok(Flow::Handled)
            }
            Verb::Use(_) => Ok(Flow::Handled),
            _ => Ok(Flow::Continue),
        }
    }
}

/// No two fields of one type have the same value. They need not succeed.
fn verbs(root: EntityId, ada: EntityId) -> Vec<Op> {
    let (gone, turn) = (EntityId(9999), Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    let thing = new("crate").at([1.0, 2.0, 3.0]).facing(turn).with("mass", 4).in_slot("belt");
    let values = json(r#"[true, 1, 2.5, "text", {"key": null}]"#);
    let mut seen = Op::look(root).by(ada);
    seen.seen_tick = Some(1.5);
    let mut passage = Passage::to("south").at([4.0, 5.0, 6.0]);
    passage.yaw = Some(0.5);
    let bare = [Verb::Enter, Verb::Leave].map(|verb| {
        let mut op = Op::update(root).by(ada);
        op.verb = verb;
        op
    });
    let steps = [
        TradeStep::Offer(vec![Offered::new(gone, Some(2))]),
        TradeStep::Confirm(3),
        TradeStep::Cancel,
    ];
    let ops = [
        Op::create(gone, thing.holding(new("cube"))),
        Op::delete(gone),
        Op::move_to(gone, Destination::from(root).at([7.0, 8.0, 9.0]).facing(turn).taking(20)),
        Op::patch(gone, map([("a", values), ("b", Value::Bytes(vec![7])), ("c", ada.into())])),
        Op::update(root),
        seen,
        Op::talk(gone, "words"),
        Op::use_as(gone, "verb"),
        Op::wield(gone, "hand", Some(ada)),
        Op::hit(gone, 6),
        Op::tick(root, "alarm"),
        Op::named(gone, "name", "data"),
        Op::message(gone, Message::new("kit", "kind", vec![3])),
        Op::travel(ada, passage),
    ];
    ops.into_iter().chain(bare).chain(steps.map(|step| Op::trade(gone, step))).collect()
}

fn rules() -> Rules {
    let uses = json(r#"{"chop": {"duration": 1}, "shake": {"cooldown": 1}}"#);
    let root = TypeDeclaration::new("world").with("rulesets", ["hoarder"]);
    let tree = TypeDeclaration::new("tree").with("uses", uses);
    builder().with_ruleset(Hoarder).with_type(root).with_type(tree).build().unwrap()
}

fn camp() -> Input {
    let tent = Member::new("tent", new("container").at([9.0, 0.0, 2.0]).with("name", "Tent"));
    let mut peg = Member::new("peg", new("thing"));
    peg.parent = Some("tent".into());
    Input::Place(Group::new("camp", vec![tent, peg]).into())
}

fn busy() -> Harness {
    let mut world = Harness::new(rules());
    world.input(Input::Zones(Zones::new("west", ["west", "east"]).into())).unwrap();
    let [ada, bo, cy] = ["Ada", "Bo", "Cy"].map(|name| world.join(name).unwrap());
    let (root, tree) = (world.root().id(), world.create(new("tree").at([1.0, 0.0, 0.0])).unwrap());
    let leaf = world.create(new("cube").at([0.0, 1.0, 5.0])).unwrap();
    let haste = json(r#"{"haste": {"seconds": 1}}"#);
    world.input(camp()).unwrap();
    world.admin(Op::create(bo, new("thing").with("name", "ring").in_slot("hand"))).unwrap();
    for character in [ada, bo] {
        world.admin(Op::set(character, "effects", haste.clone())).unwrap();
    }
    world.admin(Op::travel(bo, Passage::to("east").at([1.0, 0.0, 2.0]))).unwrap();
    for verb in ["shake", "chop"] {
        world.act(ada, Op::use_as(tree, verb)).unwrap();
    }
    let last = [
        Op::hit(root, Value::Null),
        Op::set(root, "loud", true),
        Op::delete(leaf),
        Op::delete(cy),
        Op::create(root, new("cube").at([5.0, 1.0, 0.0])),
    ];
    assert!(world.step(last.map(Input::Admin)).outcomes.iter().all(Result::is_ok));
    world
}

/// Its letters, and the ops and perceptions of its next two seconds.
fn future_of(rows: &Rows) -> (Vec<Letter>, Vec<Op>, Vec<Delivery>) {
    let mut world = rows.open(&rules().into()).unwrap();
    world.trace_ops(true);
    let letters = world.outbox(0).map(Result::unwrap).collect();
    let outputs = Vec::from_iter((0..60).map(|_| world.step([])));
    let placings = world.apply([camp()]).outcomes.remove(0).unwrap().placings;
    assert!(placings.is_empty(), "the camp was forgotten: {placings:?}");
    let ops = outputs.iter().flat_map(|it| &it.tracing.ops).map(|it| it.op.clone()).collect();
    (letters, ops, outputs.into_iter().flat_map(|it| it.deliveries).collect())
}

#[test]
fn all_that_waited_in_a_save_of_format_1_happens_as_it_does_in_a_new_one() {
    let world = busy();
    let rows: Vec<(ByteBuf, ByteBuf)> = rmp_serde::from_slice(FORMAT_1).unwrap();
    let future =
        future_of(&Rows(rows.into_iter().map(|it| (it.0.into_vec(), it.1.into_vec())).collect()));
    assert_eq!(future, future_of(&Rows::of(&world)));

    let (letters, ops, deliveries) = future;
    assert_eq!(letters.iter().filter(|it| it.to.as_deref() == Some("east")).count(), 2);
    assert!(letters.iter().any(|it| it.to.is_none()), "there is no news of Cy's end");
    for op in verbs(world.root().id(), world.online()[0]) {
        assert!(ops.contains(&op), "{op:?}");
    }
    let perceived = format!("{deliveries:?}");
    assert!(["Hello", "waves", "kit"].iter().all(|it| perceived.contains(it)), "{perceived}");
}
