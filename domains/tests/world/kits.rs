//! What the core offers a kit.

use demesne_domains::kit::Field;
use demesne_domains::{
    Aabb, Code, Context, Error, Flow, Harness, Message, NewEntity, Op, Perception, Rules, Ruleset,
    Shape, TypeDeclaration, Value, Vec3, Verb, limits,
};

/// Lists what has a `bell`, and answers a message with its bytes reversed.
struct Echo;

impl Ruleset for Echo {
    fn name(&self) -> &str {
        "echo"
    }

    fn indexes(&self) -> &'static [&'static str] {
        &["bell"]
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        let Verb::Message(message) = &op.verb else { return Ok(Flow::Continue) };
        if message.kit != "echo" {
            return Ok(Flow::Continue);
        }
        let reply = Message::new("echo", "reply", message.bytes.iter().rev().copied().collect());
        context.tell(vec![op.to, op.to], reply).map(|()| Flow::Handled)
    }
}

fn rules() -> Rules {
    let rules = Rules::builder()
        .with_ruleset(Echo)
        .with_collider("slab", Shape::cuboid(Aabb::new(Vec3::ZERO, Vec3::ONE)))
        .with_base_type(TypeDeclaration::new("cow").with("bell", true).with("legs", 4))
        .with_type(TypeDeclaration::new("COW").with("legs", 3))
        .with_type(TypeDeclaration::new("world").with("rulesets", ["echo"]));
    rules.build().unwrap()
}

#[test]
fn bearers_are_listed_through_writes_deletions_and_a_restart() {
    let mut world = Harness::new(rules());
    let [cow, post, gone] =
        ["cow", "thing", "cow"].map(|it| world.create(NewEntity::of(it)).unwrap());
    let listed = |world: &Harness| Vec::from_iter(world.having("bell").map(|it| it.id()));
    assert_eq!(listed(&world), [cow, gone]);
    world.admin(Op::set(post, "bell", 1)).unwrap();
    world.admin(Op::delete(gone)).unwrap();
    world.restart(rules()).unwrap();
    assert_eq!(listed(&world), [cow, post]);
    world.admin(Op::set(post, "bell", Value::Null)).unwrap();
    assert_eq!(listed(&world), [cow]);
    assert_eq!(world.entity(cow).unwrap().number("legs"), Some(3.0));
}

#[test]
fn a_player_messages_a_kit_only_through_its_own_character() {
    let mut world = Harness::new(rules());
    let [ada, bob] = ["Ada", "Bob"].map(|name| world.join(name).unwrap());
    let mut send =
        |to, kit, bytes| world.act(ada, Op::message(to, Message::new(kit, "ask", bytes)));
    assert_eq!(send(bob, "echo", vec![]).unwrap_err().code, Code::Forbidden);
    assert_eq!(send(ada, "other", vec![]).unwrap_err().code, Code::Conflict);
    assert_eq!(
        send(ada, "echo", vec![0; limits::MESSAGE_BYTES + 1]).unwrap_err().code,
        Code::Limit
    );
    send(ada, "echo", vec![1, 2]).unwrap();
    let told = world.take_outputs().into_iter().flat_map(|it| it.deliveries);
    let reply = Perception::Message(Message::new("echo", "reply", vec![2, 1]));
    assert_eq!(Vec::from_iter(told.map(|it| (it.audience, it.perception))), [(vec![ada], reply)]);
}

#[test]
fn a_named_collider_is_solid_and_an_unknown_one_is_refused() {
    let mut world = Harness::new(rules());
    let slab = |name| NewEntity::of("thing").at([2.0, 0.0, 0.0]).with("collider", name);
    assert_eq!(world.create(slab("slob")).unwrap_err().code, Code::Invalid);
    let id = world.create(slab("slab")).unwrap();
    let hit = world.root().cast_ray(Vec3::splat(0.5), Vec3::X, 9.0, |it| it.is_solid());
    assert_eq!(hit.unwrap().map(|it| (it.entity, it.distance)), Some((Some(id), 1.5)));
}

#[test]
fn a_field_reads_keys_as_people_write_them_and_names_the_place_of_a_mistake() {
    let read = |value: Value| {
        Field::check(&Value::map([("Top_Speed", value)]), |table| {
            table.table(&["top-speed"])?.need("top-speed")?.items(2).last()?.within(0.0..=9.0)
        })
    };
    assert_eq!(read(4.into()), Ok(Some(4.0)));
    let message = |value: Value| read(value).unwrap_err().message;
    assert_eq!(message([1, 10].into()), "Top_Speed.2: expected a number from 0 to 9, not 10");
    assert_eq!(message([1, 2, 3].into()), "Top_Speed: there are 3, which is over the limit of 2");
}
