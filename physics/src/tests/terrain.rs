//! Heightfields and the ground.

use super::*;

#[test]
fn heights_answer_for_the_triangle_and_not_a_bilinear_sheet() {
    // The 16-bit samples about the cell of worked example 22.
    let heights = [17009.0, 18006.0, 16628.0, 17372.0].map(|sample| sample / 65535.0 * 100.0);
    let field = Heightfield::new(2, 2, 1.0, Vec2::new(10.0, 20.0), heights.into()).unwrap();
    for (x, z, expected) in [(10.0, 20.0, 25.954), (10.5, 20.5, 26.231), (10.75, 20.25, 26.853)] {
        assert_near(field.height(x, z).unwrap(), expected, 1e-3);
    }
}

#[test]
fn surfaces_lie_in_the_published_triangles() {
    let mut random = Random(3);
    let heights: Vec<f32> = (0..20).map(|_| random.between(-2.0, 2.0)).collect();
    let field = Heightfield::new(5, 4, 0.7, Vec2::new(-1.0, 3.0), heights.clone()).unwrap();
    for _ in 0..500 {
        let (column, row) = (random.below(4) as u32, random.below(3) as u32);
        let [a, b, c] = Heightfield::CELL_TRIANGLES[random.below(2)].map(|[x, z]| {
            let (x, z) = (column + x, row + z);
            Vec3::new(x as f32 * 0.7 - 1.0, heights[(z * 5 + x) as usize], z as f32 * 0.7 + 3.0)
        });
        let weights = random.vector(0.01, 1.0);
        let point = (a * weights.x + b * weights.y + c * weights.z) / weights.element_sum();
        let normal = (b - a).cross(c - a).normalize();
        let surface = field.surface(point.x, point.z).unwrap();
        assert_near(surface.height, point.y, 1e-4);
        assert!(surface.normal.abs_diff_eq(normal, 1e-4));
        assert_near(surface.slope(), math::acos(normal.y), 1e-3);
    }
}

#[test]
fn far_edges_are_inside_and_the_ground_carries_them_outwards() {
    let field = Heightfield::new(2, 2, 2.0, Vec2::ZERO, vec![0.0, 1.0, 2.0, 3.0]).unwrap();
    assert_eq!(field.bounds(), Aabb::new(Vec3::ZERO, Vec3::new(2.0, 3.0, 2.0)));
    assert_eq!(field.height(2.0, 2.0), Some(3.0));
    for (x, z) in [(2.001, 1.0), (1.0, -0.001), (f32::NAN, 1.0)] {
        assert_eq!(field.surface(x, z), None);
    }
    let ground = Ground::Terrain(Arc::new(field));
    assert_eq!(ground.height(50.0, 1.0), 2.0);
    assert_eq!(ground.surface(-9.0, 9.0), Surface { height: 2.0, normal: Vec3::Y });
}

#[test]
fn bad_heightfields_are_refused_with_the_cause() {
    use HeightfieldError::*;
    let error = |columns, cell_size, x, heights: &[f32]| {
        Heightfield::new(columns, 2, cell_size, Vec2::new(x, 0.0), heights.into()).unwrap_err()
    };
    assert!(matches!(error(1, 1.0, 0.0, &[0.0; 2]), Size { .. }));
    assert!(matches!(error(u32::MAX, 1.0, 0.0, &[]), Size { .. }));
    assert_eq!(error(2, 1.0, 0.0, &[0.0; 3]), HeightCount { expected: 4, found: 3 });
    for cell_size in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(error(2, cell_size, 0.0, &[0.0; 4]), CellSize(_)));
    }
    for x in [MAX_COORDINATE, f32::NAN] {
        assert!(matches!(error(2, 1.0, x, &[0.0; 4]), Extent { .. }));
    }
    assert!(matches!(
        error(2, 1.0, 0.0, &[0.0, 0.0, f32::NAN, 0.0]),
        Height { column: 0, row: 1, .. }
    ));
}

#[test]
fn a_ray_meets_the_ground_where_small_steps_first_go_under_it() {
    let (mut random, mut hits) = (Random(3), 0);
    let ground = terrain(|_, _| random.between(-1.0, 1.0));
    for case in 0..300 {
        let origin = random.vector(-45.0, 45.0).with_y(random.between(1.0, 4.0));
        let mut direction = random.vector(-1.0, 1.0).with_y(random.between(-0.3, 0.02));
        direction[[0, 2][case % 2]] *= (case % 3) as f32;
        let direction = direction.normalize();
        let clearance = |distance: f32| {
            let point = origin + direction * distance;
            point.y - ground.height(point.x, point.z)
        };
        let impact = ground.cast_ray(origin, direction, 60.0);
        let free = impact.map_or(60.0, |impact| impact.distance);
        assert!((0..600).all(|i| clearance(free * i as f32 / 600.0) > 0.0), "case {case}");
        if let Some(impact) = impact {
            assert_near(clearance(free), 0.0, 1e-4);
            assert!(impact.normal.dot(direction) < 0.0);
            assert_eq!(ground.cast_ray(origin, direction, f32::INFINITY), Some(impact));
            hits += 1;
        }
    }
    assert!(hits > 150, "{hits}");
}

#[test]
fn a_ray_from_under_the_ground_or_into_it_meets_it_at_once() {
    for ground in [Ground::Flat(2.0), terrain(|_, _| 2.0)] {
        let from = |y: f32, direction: Vec3, reach: f32| {
            ground.cast_ray(Vec3::Y * y, direction, reach).map(|impact| impact.distance)
        };
        assert_eq!([from(1.0, Vec3::Y, 9.0), from(2.0, Vec3::NEG_Y, 0.0)], [Some(0.0); 2]);
        assert_eq!([from(9.0, Vec3::NEG_Y, 7.0), from(9.0, Vec3::NEG_Y, 6.9)], [Some(7.0), None]);
        assert_eq!([from(2.0, Vec3::Y, 9.0), from(2.5, Vec3::X, f32::MAX)], [None; 2]);
    }
}
