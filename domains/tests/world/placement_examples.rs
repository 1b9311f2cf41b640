//! The worked examples of transforms, supports, water and terrain modifiers.

use demesne_domains::*;
use demesne_physics::math::{sin_cos, yaw_rotation};

use crate::support::*;

fn about_x(angle: f32) -> Quat {
    let (sin, cos) = sin_cos(angle / 2.0);
    Quat::from_xyzw(sin, 0.0, 0.0, cos)
}

fn entry(name: &str, key: &str, value: impl Into<Value>) -> Value {
    Value::map([(name, Value::map([(key, value.into())]))])
}

#[test]
fn a_planted_rotation_is_applied_once_however_often_it_is_planted_or_loaded() {
    let (q, r, mut world) = (yaw_rotation(1.0), about_x(0.5), world());
    let id = world.add(new("crate").facing(q).with("planted-rotation", r));
    assert_turn(world.get(id).orientation(), q);
    for _ in 0..2 {
        world.must(Op::set(id, "mode", "planted"));
        assert_turn(world.get(id).orientation(), q * r);
    }
    world.crash();
    assert_turn(world.get(id).orientation(), q * r);
    assert_eq!(world.get(id).prop("active-rotation"), Some(&r.into()));
    world.must(Op::set(id, "active-rotation", r));
    assert_eq!(code(world.admin(Op::set(id, "active-rotation", q))), Code::Invalid);
    world.must(Op::set(id, "mode", "free"));
    assert_turn(world.get(id).orientation(), q);
    assert_eq!(world.get(id).prop("active-rotation"), Some(&Quat::IDENTITY.into()));
}

#[test]
fn translations_add_up_and_a_move_reads_back_as_sent() {
    let entries = r#""lift": {"translate": [0, 1, 0]}, "sink": {"translate-scaled": [0, -0.5, 0]}"#;
    for own in ["", r#""own": {"translate": [1, 2, 3]}, "#] {
        let mut world = world();
        let tall = new("thing").with("bbox", [-1, 0, -1, 1, 4, 1]);
        let id = world.add(if own.is_empty() { tall.at([1.0, 2.0, 3.0]) } else { tall });
        world.must(Op::set(id, "transforms", json(&format!("{{{own}{entries}}}"))));
        assert_close(world.pos(id), [1.0, 1.0, 3.0]);
        world.must(Op::move_to(id, [10.0, 5.0, 10.0]));
        assert_close(world.pos(id), [10.0, 5.0, 10.0]);
        world.crash();
        world.must(Op::set(id, "transforms", json(r#"{"lift": null, "sink": null}"#)));
        assert_close(world.pos(id), [10.0, 6.0, 10.0]);
    }
}

#[test]
fn rotations_compose_in_order_of_name_and_an_orientation_reads_back_as_sent() {
    let (a, b, q, mut world) = (about_x(0.7), yaw_rotation(1.1), about_x(-2.0), world());
    let id = world.add(new("thing"));
    world.must(Op::set(id, "transforms", entry("b", "rotate", b)));
    world.must(Op::set(id, "transforms", entry("a", "rotate", a)));
    assert_turn(world.get(id).orientation(), a * b);
    world.must(Op::move_to(id, Destination::default().facing(q)));
    assert_eq!(world.get(id).orientation(), q);
    world.must(Op::set(id, "transforms", Value::Null));
    assert_turn(world.get(id).orientation(), q * b.inverse() * a.inverse());
}

#[test]
fn any_transforms_give_back_what_was_sent_and_leave_nothing_behind() {
    for seed in seeds(40) {
        let (mut random, mut world) = (Random::new(seed), world());
        let mut vector = || Vec3::from_array([(); 3].map(|()| random.between(-3.0, 3.0)));
        let turn = |angles: Vec3| yaw_rotation(angles.y) * about_x(angles.x);
        let (pos, orientation) = (vector(), turn(vector()));
        let id = world.add(new("crate").with("mode", "fixed").at(pos).facing(orientation));
        let (mut sum, mut product) = (pos, orientation);
        for name in ["a", "b", "c"] {
            let (plain, scaled, rotate) = (vector(), vector(), turn(vector()));
            let keys = [
                ("translate", plain.into()),
                ("translate-scaled", scaled.into()),
                ("rotate", rotate.into()),
            ];
            world.must(Op::set(id, "transforms", Value::map([(name, Value::map(keys))])));
            (sum, product) = (sum + plain + scaled * Vec3::new(2.0, 1.0, 2.0), product * rotate);
        }
        assert_close(world.pos(id), sum.into());
        assert_turn(world.get(id).orientation(), product);

        let snapshot = world.get(id).snapshot();
        let (_, shown) = snapshot.props(Clearance::Admin).find(|it| it.0 == "transforms").unwrap();
        assert_close(
            shown.get("own").unwrap().get("translate").unwrap().as_vec3().unwrap(),
            pos.into(),
        );

        let sent = Destination::from(vector()).facing(turn(vector()));
        world.must(Op::move_to(id, sent));
        assert_eq!(
            (world.get(id).pos(), Some(world.get(id).orientation())),
            (sent.pos, sent.orientation)
        );
        world.must(Op::move_to(id, Destination::from(sum).facing(product)));
        world.must(Op::set(id, "transforms", Value::Null));
        assert_close(world.pos(id), pos.into());
        assert_turn(world.get(id).orientation(), orientation);
    }
}

#[test]
fn what_floats_is_planted_on_the_water_unless_the_ground_is_higher() {
    let planted = || new("crate").with("mode", "planted");
    for (ground, entity, y, is_on_water) in [
        (-5.0, planted().with("floats", true), 0.0, true),
        (-5.0, planted(), -5.0, false),
        (3.0, planted().with("floats", true), 3.0, false),
        (-5.0, new("crate").with("floats", true), 0.0, true),
    ] {
        let mut world = Harness::new(ground_at(ground));
        let sea = world.add(new("water").at(Vec3::ZERO));
        let id = world.add(entity.at([5.0, -2.0, 5.0]));
        for _ in 0..2 {
            assert_eq!(world.pos(id).y, y);
            assert_eq!(world.get(id).planted_on(), is_on_water.then_some(sea));
            assert_eq!(world.get(id).prop("mode"), Some(&"planted".into()));
            world.crash();
        }
    }
}

#[test]
fn slabs_stack_and_close_the_gap_when_one_goes() {
    let mut world = world();
    let slab = new("thing").with("bbox", [-2, 0, -2, 2, 1, 2]).with("mode", "planted");
    let slabs = [1.0, 2.0, 4.0, 6.0].map(|y| world.add(slab.clone().at([0.0, y, 0.0])));
    assert_eq!(slabs.map(|id| world.pos(id).y), [0.0, 1.0, 2.0, 3.0]);
    world.crash();
    world.must(Op::delete(slabs[2]));
    assert_eq!((world.pos(slabs[3]).y, world.get(slabs[3]).planted_on()), (2.0, Some(slabs[1])));
}

#[test]
fn a_base_carries_what_is_planted_on_it_as_it_moves_and_turns() {
    let mut world = world();
    let base = world.add(new("thing").with("bbox", [-2, -1, -2, 2, 1, 2]).with("mode", "fixed"));
    let p = world.add(new("thing").with("mode", "planted").at([1.0, 1.0, 0.0]));
    world.must(Op::move_to(base, [10.0; 3]));
    assert_close(world.pos(p), [11.0, 11.0, 10.0]);
    let quarter = yaw_rotation(std::f32::consts::FRAC_PI_2);
    world.must(Op::move_to(base, Destination::default().facing(quarter)));
    assert_close(world.pos(p), [10.0, 11.0, 9.0]);
    assert_turn(world.get(p).orientation(), quarter);
}

#[test]
fn a_terrain_modifier_follows_its_owner_while_that_is_planted() {
    let mut world = Harness::new(ground_at(10.0));
    let heights =
        |world: &Harness| [32.0, 10.0].map(|at| world.root().ground(at, at).unwrap().height);
    let level = json(r#"{"type": "level", "height": -5, "box": [-10, -10, 10, 10]}"#);
    let owner = world.add(
        new("thing").with("mode", "planted").with("terrain-mod", level).at([32.0, 10.0, 32.0]),
    );
    assert_eq!((heights(&world), world.pos(owner).y), ([5.0, 10.0], 5.0));
    world.must(Op::move_to(owner, [10.0; 3]));
    assert_eq!(heights(&world), [10.0, 5.0]);
    world.crash();
    assert_eq!(heights(&world), [10.0, 5.0]);
    world.must(Op::set(owner, "mode", "free"));
    assert_eq!((heights(&world), world.pos(owner).y), ([10.0, 10.0], 10.0));
}

#[test]
fn a_thing_that_a_transform_sinks_into_the_ground_comes_back_to_where_it_lay() {
    let mut world = world();
    let id = world.add(new("thing"));
    for (transforms, y) in [(entry("a", "translate", [0, -1, 0]), -1.0), (Value::Null, 0.0)] {
        world.must(Op::set(id, "transforms", transforms));
        assert_eq!(world.pos(id).y, y);
    }
}
