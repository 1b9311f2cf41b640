//! Shapes against parry's.

use super::oracle::Solid;
use super::*;

#[test]
fn distances_and_bounds_agree_with_parry() {
    let mut random = Random(4);
    for _ in 0..1000 {
        let pos = random.vector(-1.0, 1.0);
        let solid = Solid::random(&mut random, pos);
        let point = random.vector(-3.0, 3.0);
        let expected = solid.twin.distance_to_point(&solid.twin_pose, point, true);
        assert_near(solid.shape.distance(pos, solid.orientation, point), expected, 2e-3);

        let expected = solid.twin.compute_aabb(&solid.twin_pose);
        let bounds = solid.shape.bounds_at(pos, solid.orientation);
        assert!(
            bounds.min.abs_diff_eq(expected.mins, 1e-4)
                && bounds.max.abs_diff_eq(expected.maxs, 1e-4)
        );
    }
}

#[test]
fn overlaps_agree_with_parry_and_sweeps_stop_short_of_them() {
    let mut random = Random(5);
    let mut hits = 0;
    for case in 0..2000 {
        let solid = Solid::random(&mut random, Vec3::ZERO);
        let body = WalkerBody::default().at(random.vector(-3.0, 2.0));
        let gap = solid.gap(&body).unwrap_or(1.0);
        let contact = solid.shape.contact(solid.pos, solid.orientation, &body);
        if gap.abs() > 1e-3 {
            assert_eq!(contact == Some(Contact::Overlap), gap < 0.0, "case {case}");
        }
        if gap > 0.01 {
            let motion = random.vector(-1.0, 1.0).as_dvec3() - body.feet;
            let hit = solid.shape.sweep(solid.pos, solid.orientation, &body, motion);
            let free = motion * hit.map_or(1.0, |hit| hit.fraction);
            let gap_at = |share: f64| solid.gap(&body.at(body.feet + free * share)).unwrap_or(1.0);
            assert!((1..=8).all(|i| gap_at(f64::from(i) / 8.0) > 0.0), "case {case}");
            hits += usize::from(hit.is_some() && gap_at(1.0) < 0.02);
        }
    }
    assert!(hits > 800, "only {hits} sweeps ended at the surface");
}

#[test]
fn shapes_with_no_extent_are_safe() {
    for fit in [Shape::cuboid, Shape::ball, Shape::capsule, Shape::cylinder] {
        for bbox in [centred(0.0, 0.0, 0.0), centred(2.0, 0.0, 2.0), centred(0.0, 2.0, 0.0)] {
            let shape = fit(bbox);
            assert_eq!(shape.distance(Vec3::ZERO, Quat::IDENTITY, Vec3::ZERO), 0.0);
            for orientation in [Quat::IDENTITY, Quat::from_rotation_z(0.3)] {
                let mut course = Course::flat();
                course.add(shape.clone(), Vec3::new(0.0, 1.0, 3.0), orientation);
                assert!(course.run(Vec3::Z, 30).iter().all(|state| state.pos.z < 2.71));
            }
        }
    }
}

#[test]
fn hulls_without_volume_are_refused() {
    let tilt = Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.7));
    let square = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z];
    let line = [0.0, 1.0, 2.0, 3.0].map(Vec3::splat);
    for points in [[Vec3::ONE; 4], line, square, square.map(|point| tilt * point)] {
        assert_eq!(Shape::hull(&points), Err(ShapeError::Flat));
    }
    assert_eq!(Shape::hull(&square[..3]), Err(ShapeError::PointCount(3)));
    assert_eq!(Shape::hull(&[Vec3::ZERO; 257]), Err(ShapeError::PointCount(257)));
    assert_eq!(
        Shape::hull(&[Vec3::X, Vec3::NAN, Vec3::Y, Vec3::Z]),
        Err(ShapeError::PointOutOfRange(1))
    );
}
