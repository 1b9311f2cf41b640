//! Casts and overlaps between two shapes.

use parry3d::query::{self, Ray, ShapeCastOptions};

use super::oracle::Solid;
use super::*;

const UNTURNED: Quat = Quat::IDENTITY;

fn at(shape: &Shape, x: f32, y: f32, z: f32) -> Posed<'_> {
    Posed { shape: Some(shape), pos: Vec3::new(x, y, z), orientation: UNTURNED }
}

fn distance(target: Posed<'_>, moving: Posed<'_>, direction: Vec3) -> Option<f32> {
    let impact = target.shape?.cast(target.pos, target.orientation, moving, direction, 100.0);
    impact.map(|impact| impact.distance)
}

fn crate_of(height: f32) -> Shape {
    Shape::cuboid(Aabb::new(Vec3::new(-1.0, 0.0, -1.0), Vec3::new(1.0, height, 1.0)))
}

#[test]
fn rays_distances_and_bounds_agree_with_parry() {
    let (mut random, mut hits) = (Random(11), 0);
    for case in 0..1500 {
        let Solid { shape, pos, orientation, twin, twin_pose } = Solid::any(&mut random, Vec3::ONE);
        let origin = random.vector(-1.0, 1.0).normalize() * 9.0;
        let direction = (random.vector(0.0, 2.0) - origin).normalize();
        let found = shape.cast_ray(pos, orientation, origin, direction, 30.0);
        let expected =
            twin.cast_ray_and_get_normal(&twin_pose, &Ray::new(origin, direction), 30.0, true);
        assert_eq!(found.is_some(), expected.is_some(), "case {case}");
        if let Some((found, expected)) = found.zip(expected) {
            let closing = -found.normal.dot(direction);
            assert_near(found.distance, expected.time_of_impact, 2e-3 / closing);
            assert!(closing > 0.0 && found.normal.dot(expected.normal) > 0.99, "case {case}");
            assert!(shape.distance(pos, orientation, origin + direction * found.distance) < 1e-5);
            assert_eq!(
                shape.cast_ray(pos, orientation, origin, direction, found.distance - 0.01),
                None
            );
            hits += 1;
        }
        let expected = twin.distance_to_point(&twin_pose, origin, true);
        assert_near(shape.distance(pos, orientation, origin), expected, expected * 2e-3);
    }
    assert!(hits > 400, "{hits}");
}

#[test]
fn casts_and_overlaps_agree_with_parry() {
    let (mut random, mut hits) = (Random(12), 0);
    for case in 0..1200 {
        let target = Solid::any(&mut random, Vec3::ZERO);
        let start = random.vector(-4.0, 4.0);
        let moving = if case % 4 == 0 {
            Solid::compound(&mut random, start)
        } else {
            Solid::random(&mut random, start)
        };
        let (a, b) = ((&moving.twin_pose, &*moving.twin), (&target.twin_pose, &*target.twin));
        let gap = query::contact(a.0, a.1, b.0, b.1, 1.0).unwrap().map_or(1.0, |found| found.dist);
        if gap.abs() > 2e-3 {
            let overlaps = |a: &Solid, b: &Solid| a.shape.overlaps(a.pos, a.orientation, b.posed());
            assert_eq!([overlaps(&target, &moving), overlaps(&moving, &target)], [gap < 0.0; 2]);
        }
        if gap < 0.01 {
            continue;
        }
        let direction = (random.vector(-2.0, 2.0) - start).normalize();
        let options = ShapeCastOptions::with_max_time_of_impact(30.0);
        let expected =
            query::cast_shapes(a.0, direction, a.1, b.0, Vec3::ZERO, b.1, options).unwrap();
        let found =
            target.shape.cast(target.pos, target.orientation, moving.posed(), direction, 30.0);
        assert_eq!(found.is_some(), expected.is_some(), "case {case}");
        if let Some((found, expected)) = found.zip(expected) {
            let closing = -found.normal.dot(direction);
            assert_near(found.distance, expected.time_of_impact, 5e-3 / closing);
            // Parry is not exact enough to check the last tenth of a millimetre.
            let meets = |beyond: f32| {
                let pos = start + direction * (found.distance + beyond / closing);
                target.shape.overlaps(
                    target.pos,
                    target.orientation,
                    Posed { pos, ..moving.posed() },
                )
            };
            assert!(!meets(-1e-5) && (meets(1e-4) || closing < 0.05), "case {case}");
            hits += 1;
        }
    }
    assert!(hits > 400, "{hits}");
}

#[test]
fn a_compound_has_the_least_box_and_a_mesh_one_that_holds_it() {
    let mut random = Random(13);
    for _ in 0..200 {
        let Solid { shape, pos, orientation, twin, twin_pose } =
            Solid::compound(&mut random, Vec3::ONE);
        let parts = twin.as_compound().unwrap().shapes().iter();
        let boxes = parts.map(|(pose, part)| part.compute_aabb(&(twin_pose * *pose)));
        let least = boxes.map(|b| Aabb::new(b.mins, b.maxs)).reduce(|a, b| a.union(&b)).unwrap();
        let bounds = shape.bounds_at(pos, orientation);
        assert!(bounds.min.abs_diff_eq(least.min, 1e-4) && bounds.max.abs_diff_eq(least.max, 1e-4));

        let mesh = Solid::mesh(&mut random, Vec3::ONE);
        let bounds = mesh.posed().bounds().grown(1e-5);
        let vertices = mesh.twin.as_trimesh().unwrap().vertices();
        assert!(vertices.iter().all(|&vertex| bounds.contains(mesh.twin_pose * vertex)));
    }
}

#[test]
fn a_drop_on_an_upright_box_is_exact() {
    let mut random = Random(14);
    for _ in 0..500 {
        let bbox = Aabb::new(random.vector(-3.0, -1.0), random.vector(1.0, 3.0));
        let (base, pos) = (Shape::cuboid(bbox), random.vector(-900.0, 900.0));
        let start = pos + random.vector(-0.5, 0.5).with_y(random.between(3.1, 50.0));
        let expected = (f64::from(start.y) - f64::from(pos.y) - f64::from(bbox.max.y)) as f32;
        for shape in [None, Some(crate_of(0.0)), Some(crate_of(0.7))] {
            let [turn, orientation] = [0; 2].map(|_| math::yaw_rotation(random.between(-3.0, 3.0)));
            let moving = Posed { shape: shape.as_ref(), pos: start, orientation };
            let impact = base.cast(pos, turn, moving, Vec3::NEG_Y, expected).unwrap();
            assert_eq!((impact.distance, impact.normal), (expected, Vec3::Y));
        }
    }
}

#[test]
fn what_is_touched_is_met_at_once_and_what_is_penetrated_is_ignored() {
    let (base, flat, ball) = (crate_of(1.0), crate_of(0.0), Shape::ball(centred(2.0, 2.0, 2.0)));
    let hull = Shape::hull(&[Vec3::ZERO, Vec3::X + Vec3::Y, Vec3::Y, Vec3::ONE]).unwrap();
    for (shape, y) in [
        (None, 1.0),
        (Some(&flat), 1.0),
        (Some(&base), 1.0),
        (Some(&ball), 2.0),
        (Some(&hull), 1.0),
    ] {
        let from = |rise: f32, direction: Vec3| {
            let moving = Posed { shape, ..Posed::point(Vec3::Y * (y + rise)) };
            distance(at(&base, 0.0, 0.0, 0.0), moving, direction)
        };
        assert_eq!([from(0.0, Vec3::NEG_Y), from(-1e-6, Vec3::NEG_Y)], [Some(0.0); 2]);
        assert_eq!(from(0.0, Vec3::new(0.8, -0.6, 0.0)), Some(0.0));
        assert_eq!([from(0.0, Vec3::Y), from(0.0, Vec3::X), from(0.0, Vec3::ZERO)], [None; 3]);
        assert_eq!(from(-0.001, Vec3::NEG_Y), None);
    }
}

#[test]
fn a_box_drops_past_a_neighbour_that_it_only_brushes() {
    let block = crate_of(1.0);
    for x in [0.0, 0.1, 1000.1] {
        let drop =
            |apart| distance(at(&block, x, 0.0, 0.0), at(&block, x + apart, 3.0, 0.0), Vec3::NEG_Y);
        assert_eq!([drop(2.0), drop(-2.0), drop(1.999)], [None, None, Some(2.0)]);
    }
}

#[test]
fn only_the_penetrated_part_of_a_compound_is_ignored() {
    let (block, flat) = (crate_of(1.0), crate_of(0.0));
    let pair = Shape::compound([0.0, 3.0].map(|y| (block.clone(), Vec3::Y * y, UNTURNED))).unwrap();
    assert_eq!(
        distance(at(&pair, 0.0, 0.0, 0.0), at(&flat, 0.0, 3.5, 0.0), Vec3::NEG_Y),
        Some(2.5)
    );
    assert_eq!(distance(at(&block, 0.0, 0.0, 0.0), at(&pair, 0.0, 0.5, 0.0), Vec3::NEG_Y), None);
}

#[test]
fn a_mesh_moves_as_its_box_and_bears_what_rests_on_it() {
    let slope =
        Shape::mesh(&[Vec3::ZERO, Vec3::new(9.0, 9.0, 0.0), Vec3::Z], &[[0, 1, 2]]).unwrap();
    let floor = Shape::mesh(&[Vec3::ZERO, Vec3::X, Vec3::Z], &[[0, 1, 2]]).unwrap();
    let (block, flat) = (crate_of(1.0), crate_of(0.0));
    assert_eq!(
        distance(at(&block, 8.0, -3.0, 0.0), at(&slope, 0.0, 0.0, 0.0), Vec3::NEG_Y),
        Some(2.0)
    );
    for shape in [&block, &flat] {
        let from = |y, way| distance(at(&floor, 0.0, 0.0, 0.0), at(shape, 0.0, y, 0.0), way);
        assert_eq!([from(2.0, Vec3::NEG_Y), from(0.0, Vec3::NEG_Y)], [Some(2.0), Some(0.0)]);
        assert_eq!(from(0.0, Vec3::X), None);
    }
}
