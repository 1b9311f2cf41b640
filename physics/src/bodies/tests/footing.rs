//! Boxes on smooth terrain, where their contacts are ours, and where it meets creased terrain.

use super::*;

/// How far the underside of a box is above the ground at its lowest, by sampling all its faces.
fn clearance(yard: &Yard, id: u64, size: Vec3) -> f32 {
    let BodyState { pos, orientation, .. } = yard.state(id);
    let along = |step: usize| step as f32 / 40.0 - 0.5;
    let grid = (0..41 * 41).map(|at| (along(at % 41), along(at / 41)));
    let faces = grid.flat_map(|(u, v)| [-0.5, 0.5].map(|w| [[w, u, v], [u, w, v], [u, v, w]]));
    let points = faces.flatten().map(|point| pos + orientation * (Vec3::from(point) * size));
    points.map(|at| at.y - yard.scene.ground().height(at.x, at.z)).fold(f32::MAX, f32::min)
}

#[test]
fn boxes_of_any_size_come_to_rest_touching_smooth_or_bumpy_terrain() {
    let mut random = Random(5);
    for bumps in [0.0, 0.02, 0.1] {
        let bumpy = |x, z| 0.5 * hills(x, z) + bumps * math::sin(2.0 * x) * math::sin(1.7 * z);
        let mut yard = Yard::new(terrain(96, 1.0, bumpy));
        let drop = |index: usize| {
            let size = Vec3::from([(); 3].map(|()| random.pick(&[0.3, 1.0, 3.0])));
            // Multiples of 8 m are where patches meet.
            let pos = Vec3::new((index % 6) as f32 * 8.0, 4.0, (index / 6) as f32 * 7.0);
            let state = BodyState { orientation: random.tilt(), ..at(pos) };
            (yard.add(&Shape::cuboid(centred(size.x, size.y, size.z)), weighing(20.0), state), size)
        };
        let boxes: Vec<_> = (0..30).map(drop).collect();
        yard.settle(20);
        for (id, size) in boxes {
            assert_near(clearance(&yard, id, size), 0.0, 0.02);
        }
    }
}

#[test]
fn a_slab_balances_on_a_low_ridge_or_summit_that_none_of_its_corners_touches() {
    for (along_x, along_z, middle) in [(0.03, 0.0, 3.0), (0.03, 0.03, 3.0), (0.03, 0.0, 0.0)] {
        let height = |x: f32, z: f32| -(x - middle).abs() * along_x - (z - middle).abs() * along_z;
        let mut yard = Yard::new(terrain(32, 1.0, height));
        let size = Vec3::new(4.0, 0.2, 4.0);
        let slab = Shape::cuboid(centred(size.x, size.y, size.z));
        let id = yard.add(&slab, weighing(50.0), at([middle, 0.1, middle]));
        yard.settle(10);
        // On its corners it would be 6 cm lower.
        assert_near(yard.pos(id).y, 0.1, 0.01);
    }
}

#[test]
fn a_crate_slides_down_a_ramp_and_over_its_foot_without_sinking_in() {
    let mut yard = Yard::new(terrain(64, 1.0, |x, _| (3.0 - x).max(0.0) * 0.2));
    let (size, slippery) = (Vec3::ONE, BodySettings { friction: 0.0, ..weighing(20.0) });
    let orientation = Quat::from_rotation_z(-math::atan(0.2));
    let state = BodyState { orientation, ..at([-2.0, 1.51, 0.3]) };
    let id = yard.add(&Shape::cuboid(centred(1.0, 1.0, 1.0)), slippery, state);
    for _ in 0..120 {
        yard.step();
        assert_near(clearance(&yard, id, size), 0.0, 0.035);
    }
    // It has dropped 1 m, and lost a little at the bend.
    assert_near(yard.state(id).velocity.x, (2.0 * GRAVITY).sqrt() - 0.15, 0.15);
}
