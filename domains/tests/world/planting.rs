//! Supports, what bases carry, and ground that changes.

use demesne_domains::*;

use crate::support::*;

fn planted(pos: [f32; 3]) -> NewEntity {
    new("crate").with("mode", "planted").at(pos)
}

fn platform(pos: [f32; 3]) -> NewEntity {
    new("thing").with("bbox", [-4, -1, -4, 4, 0, 4]).with("mode", "fixed").at(pos)
}

#[test]
fn a_support_is_solid_fixed_or_planted_and_under_the_footprint() {
    for (below, x, y) in [
        (planted([0.0; 3]), 1.5, 1.0),
        (planted([0.0; 3]), 2.0, 0.0),
        (planted([0.0; 3]).with("solid", false), 0.0, 0.0),
        (new("crate"), 0.0, 0.0),
        (platform([0.0, 9.0, 0.0]), 0.0, 0.0),
        (platform([0.0, 4.0, 0.0]), 0.0, 4.0),
    ] {
        let mut world = world();
        world.add(below);
        let id = world.add(planted([x, 5.0, 0.0]));
        assert_eq!(world.pos(id).y, y);
    }
}

#[test]
fn things_made_in_one_op_stack_on_each_other() {
    let mut world = world();
    let house =
        world.add(new("house").holding(planted([0.0; 3])).holding(planted([0.0, 5.0, 0.0])));
    let heights: Vec<f32> = world.get(house).children().map(|it| it.pos().unwrap().y).collect();
    assert_eq!(heights, [0.0, 1.0]);
}

#[test]
fn a_named_support_is_taken_and_one_that_cannot_be_is_refused() {
    let mut world = world();
    let [low, high] = [0.0, 1.0].map(|y| world.add(planted([0.0, y, 0.0])));
    let shelf = world.add(platform([0.0, 7.0, 0.0]));
    let house = world.add(new("house").at([50.0, 0.0, 0.0]));
    let indoors = world.add_in(house, planted([0.0; 3]));
    for (support, words) in
        [(high, "cycle"), (low, "cycle"), (indoors, "same domain"), (NOBODY, "no entity")]
    {
        let digest = world.digest();
        let error = world.admin(Op::set(low, "planted-on", support)).unwrap_err();
        assert!(error.message.contains(words) && world.digest() == digest, "{error}");
    }
    world.must(Op::set(low, "planted-on", shelf.to_string()));
    assert_eq!([low, high].map(|id| world.pos(id).y), [7.0, 8.0]);
    world.must(Op::set(low, "planted-on", Value::Null));
    assert_eq!([low, high].map(|id| world.pos(id).y), [0.0, 1.0]);
}

#[test]
fn a_new_offset_or_bbox_seats_the_whole_stack_again() {
    let mut world = world();
    let [low, high] = [0.0, 1.0].map(|y| world.add(planted([0.0, y, 0.0])));
    world.must(Op::set(high, "planted-offset", -0.25));
    world.must(Op::set(low, "bbox", [-1, 0, -1, 1, 3, 1]));
    assert_eq!(world.pos(high).y, 2.75);
    world.must(Op::set(low, "planted-offset", -1));
    assert_eq!(world.pos(high).y, 1.75);
    world.must(Op::move_to(high, world.pos(high) + Vec3::X * 0.5));
    assert_eq!((world.pos(high).y, world.get(high).planted_on()), (1.75, Some(low)));
}

#[test]
fn a_tall_tower_is_carried_and_a_failed_op_leaves_it_as_it_was() {
    let on_op = |context: &mut Context<'_>, op: &mut Op| match op.verb {
        Verb::Use(_) => context.apply(Op::delete(op.to)).and(Err(veto())),
        _ => Ok(Flow::Continue),
    };
    let mut world = Script { on_op, ..Script::default() }.world();
    let tower: Vec<_> = (0..300).map(|y| world.add(planted([0.0, y as f32, 0.0]))).collect();
    assert_eq!(code(world.admin(Op::use_as(tower[0], "topple"))), Code::Forbidden);
    world.must(Op::move_to(tower[0], [9.0, 0.0, 0.0]));
    assert_eq!(world.pos(tower[299]), Vec3::new(9.0, 299.0, 0.0));
    assert!(world.root().in_sphere(Vec3::ZERO, 5.0).unwrap().is_empty());
}

#[test]
fn a_lift_carries_a_walker_a_body_and_a_loose_thing_and_drops_them_when_it_goes() {
    let mut world = world();
    let lift = world.add(platform([0.0, 2.0, 0.0]));
    let riders = [
        world.add(new("character").at([-2.0, 2.0, 0.0])),
        world.add(new("crate").with("mass", 10).at([2.0, 2.0, 0.0])),
        world.add(new("thing").at([0.0, 2.0, 2.0])),
    ];
    let bystander = world.add(new("character").at([0.0, 0.0, -8.0]));
    world.run(60);
    let start = riders.map(|id| world.pos(id));
    for _ in 0..90 {
        world.step([Input::Admin(Op::move_to(lift, world.pos(lift) + Vec3::new(0.1, 0.03, 0.0)))]);
    }
    for (id, start) in riders.into_iter().zip(start) {
        assert!(
            world.pos(id).abs_diff_eq(start + Vec3::new(9.0, 2.7, 0.0), 0.05),
            "{}",
            world.pos(id)
        );
    }
    assert_eq!(world.pos(bystander), Vec3::new(0.0, 0.0, -8.0));

    world.run(90);
    world.must(Op::delete(lift));
    world.crash();
    world.run(90);
    riders.into_iter().for_each(|id| assert_near(world.pos(id).y, 0.0, 0.05));
}

#[test]
fn what_is_planted_on_a_walker_goes_with_it() {
    let mut world = world();
    let horse = world.add(new("character").with("propel", [1, 0, 0]));
    let flag = world.add(new("thing").with("mode", "planted").with("planted-on", horse));
    world.run(30);
    assert!(world.pos(horse).x > 3.9);
    assert_close(world.pos(flag), (world.pos(horse) + Vec3::Y * 1.8).into());
}

#[test]
fn what_stands_on_changed_ground_follows_it_and_observers_are_told() {
    let mut world = Harness::new(ground_at(10.0));
    let at = |x| [x, 10.0, 0.0];
    let standing = [new("character").at(at(-4.0)), planted(at(4.0)), new("thing").at(at(2.0))]
        .map(|it| world.add(it));
    let hovering = world.add(new("thing").with("mode", "fixed").at(at(0.0)));
    let body = world.add(new("crate").with("mass", 5).at([0.0, 10.0, 5.0]));
    world.run(90);
    world.take_outputs();

    let pit = json(r#"{"type": "adjust", "height": -3, "disc": 12}"#);
    let digger = world.add(new("thing").with("mode", "planted").with("terrain-mod", pit));
    let output = world.take_outputs().remove(0);
    assert!(output.reshaped[0].region.contains(Vec3::new(11.0, 0.0, 0.0)));
    assert!(
        standing.iter().all(|&id| output.updates.iter().any(|it| it.entity == id && it.relocated))
    );
    for y in [7.0, 10.0] {
        standing.into_iter().for_each(|id| assert_near(world.pos(id).y, y, 0.01));
        world.run(30);
        assert_near(world.pos(body).y, y, 0.05);
        assert_eq!(world.pos(hovering).y, 10.0);
        _ = world.admin(Op::delete(digger));
    }
}

#[test]
fn a_save_that_opens_on_other_ground_is_seated_again_and_stays_so() {
    let mut world = Harness::new(ground_at(10.0));
    let stack = [10.0, 11.0].map(|y| world.add(planted([0.0, y, 0.0])));
    for _ in 0..2 {
        world.restart(ground_at(4.0)).unwrap();
        assert_eq!(stack.map(|id| world.pos(id).y), [4.0, 5.0]);
    }
}

#[test]
fn a_mistake_in_a_shape_a_transform_or_a_modifier_is_named() {
    let mut world = world();
    for (name, value, words) in [
        ("transforms", r#"{"a": {"translat": [0, 0, 0]}}"#, "did you mean \"translate\""),
        ("transforms", r#"{"a": {"rotate": [0, 0, 0, 0]}}"#, "not a rotation"),
        ("transforms", r#"{"own": {"translate": 1}}"#, "three numbers"),
        ("terrain-mod", r#"{"disc": 3}"#, "no `type`"),
        ("terrain-mod", r#"{"type": "crater", "height": 1, "disc": 3}"#, "`depth`"),
        ("terrain-mod", r#"{"type": "level"}"#, "exactly one area"),
        ("parts", r#"[{"bbox": [0, 0, 0, 1, 1, 1]}, {"shape": "ball"}]"#, "\"2\": a part has"),
        ("shape", r#""mesh""#, "no model"),
        ("submerged", "true", "read-only"),
        ("velocity", "[1, 0, 0]", "not a walker, a rigid body or a projectile"),
    ] {
        let error = world.create(new("crate").with(name, json(value))).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_walker_goes_through_the_doorway_of_a_compound_and_of_a_model_but_not_through_the_wall() {
    let posts =
        [-3.0, 1.0].map(|x| Aabb::new(Vec3::new(x, 0.0, 0.0), Vec3::new(x + 2.0, 3.0, 0.2)));
    let corners = |post: &Aabb| {
        [post.min, post.min.with_y(3.0), post.max.with_z(0.0), post.max.with_z(0.0).with_y(0.0)]
    };
    let vertices: Vec<Vec3> = posts.iter().flat_map(corners).collect();
    let mesh = Shape::mesh(&vertices, &[[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]]).unwrap();
    let compound =
        Shape::compound(posts.map(|post| (Shape::cuboid(post), Vec3::ZERO, Quat::IDENTITY)));
    let rules = std::sync::Arc::new(
        builder().with_model("models/gate.glb", mesh, compound.unwrap()).build().unwrap(),
    );
    let parts = json(
        r#"[{"bbox": [-3, 0, 0, -1, 3, 0.2]}, {"bbox": [-1, 0, 0, 1, 3, 0.2], "translate": [2, 0, 0]}]"#,
    );
    let modelled = |shape| new("thing").with("model", "Models\\Gate.glb").with("shape", shape);
    for gate in [new("thing").with("parts", parts), modelled("mesh"), modelled("compound")] {
        let mut world = Harness::new(rules.clone());
        world.add(gate.with("mode", "fixed"));
        let walkers = [0.0, 2.0]
            .map(|x| world.add(new("character").with("propel", [0, 0, 1]).at([x, 0.0, -2.0])));
        world.run(30);
        assert_near(world.pos(walkers[0]).z, 2.0, 0.05);
        assert_near(world.pos(walkers[1]).z, -0.3, 0.05);
    }
}
