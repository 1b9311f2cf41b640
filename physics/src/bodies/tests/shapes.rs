//! Meshes, compounds and hulls.

use super::*;

#[test]
fn a_crate_slides_across_a_mesh_floor_whichever_way_that_faces() {
    let mut yard = Yard::flat();
    yard.fix(sheet(30, 30.0), Vec3::Y * 3.0);
    let (slippery, velocity) =
        (BodySettings { friction: 0.0, ..weighing(20.0) }, Vec3::new(6.0, 0.0, 2.5));
    let id = yard.add(&crate_shape(), slippery, thrown([-12.0, 3.0, -5.0], velocity));
    yard.run(100);
    assert!(yard.state(id).velocity.distance(velocity) < 0.05, "{:?}", yard.state(id));
}

#[test]
fn a_static_mesh_is_hollow_and_a_moving_one_is_its_hull() {
    let rim = [[-2.0, 2.0, -2.0], [2.0, 2.0, -2.0], [2.0, 2.0, 2.0], [-2.0, 2.0, 2.0], [0.0; 3]];
    let funnel = Shape::mesh(&rim.map(Vec3::from), &[[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]);
    let (funnel, ball) = (funnel.unwrap(), Shape::ball(centred(1.0, 1.0, 1.0)));
    for (is_static, expected) in [(true, 0.5 * 2.0_f32.sqrt()), (false, 2.5)] {
        let mut yard = Yard::flat();
        if is_static {
            yard.fix(funnel.clone(), Vec3::ZERO);
        } else {
            yard.add(&funnel, weighing(1000.0), at(Vec3::ZERO));
        }
        let id = yard.add(&ball, weighing(1.0), at([0.0, 2.6, 0.0]));
        yard.run(25);
        assert_near(yard.pos(id).y, expected, 0.02);
    }
}

#[test]
fn a_table_stands_over_what_is_under_it() {
    let part = |size: [f32; 3], pos: [f32; 3]| {
        (Shape::cuboid(centred(size[0], size[1], size[2])), pos.into(), Quat::IDENTITY)
    };
    let leg = |x: f32| part([0.2, 2.0, 2.0], [x, 1.0, 0.0]);
    let table = Shape::compound([part([3.0, 0.2, 2.0], [0.0, 2.1, 0.0]), leg(-1.4), leg(1.4)]);
    let mut yard = Yard::flat();
    yard.block([-0.5, 0.0, -0.5], [0.5, 1.9, 0.5]);
    let id = yard.add(&table.unwrap(), weighing(30.0), at([0.0, 2.0, 0.0]));
    yard.settle(5);
    assert!(yard.pos(id).length() < 0.03, "{:?}", yard.state(id));
}

#[test]
fn hulls_and_meshes_that_are_flat_or_repeat_their_points_move_and_stay_above_ground() {
    for seed in 0..60 {
        let mut random = Random(seed);
        let scale = Vec3::from([(); 3].map(|()| random.pick(&[1e-5, 0.02, 1.0, 1.0, 300.0])));
        let (turn, grain) = (random.tilt(), random.pick(&[1.0, 3.0, 1e6]));
        let turn = random.pick(&[turn, Quat::IDENTITY]);
        let points: Vec<_> = (0..random.pick(&[4, 9, 200, 900]))
            .map(|_| turn * (random.offset(grain).round() / grain * scale))
            .collect();
        let fan: Vec<_> = (2..points.len() as u32).map(|at| [0, at - 1, at]).collect();
        let Ok(shape) = Shape::hull(&points).or_else(|_| Shape::mesh(&points, &fan)) else {
            continue;
        };
        let mut yard = Yard::flat();
        let start = Vec3::Y * (0.1 - shape.bounds().min.y);
        let id = yard.add(&shape, weighing(1.0), at(start));
        yard.run(10);
        assert!(yard.state(id).pos != start && yard.bounds(id).max.y > -0.01, "seed {seed}");
    }
}
