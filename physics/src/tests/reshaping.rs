//! Terrain modifiers.

use std::f32::consts::FRAC_PI_2;

use super::*;

fn scene(height: impl FnMut(f32, f32) -> f32) -> Scene {
    Scene::new(terrain(height), EVERYWHERE)
}

fn rectangle(x: f32, z: f32) -> GroundArea {
    GroundArea::Box { min: -Vec2::new(x, z), max: Vec2::new(x, z) }
}

fn disc(radius: f32) -> GroundArea {
    GroundArea::Disc { centre: Vec2::ZERO, radius }
}

fn polygon<const N: usize>(points: [[f32; 2]; N]) -> GroundArea {
    GroundArea::Polygon(points.map(Vec2::from).into())
}

fn places() -> impl Iterator<Item = (f32, f32)> {
    (0..65 * 65).map(|i| ((i % 65 - 32) as f32, (i / 65 - 32) as f32))
}

/// Checks every sample of ground that rises by 1 in 4 along x, under an owner at x 4, z 0.
#[track_caller]
fn check(
    effect: GroundEffect,
    area: GroundArea,
    yaw: f32,
    expected: impl Fn(f32, f32) -> Option<f32>,
) {
    let mut scene = scene(|x, _| x * 0.25);
    scene.reshape(1, Some((&GroundMod::new(effect, area).unwrap(), Vec2::X * 4.0, yaw)));
    for (x, z) in places() {
        let (found, expected) =
            (scene.ground().height(x, z), expected(x - 4.0, z).unwrap_or(x * 0.25));
        assert!((found - expected).abs() < 1e-4, "{found}, not {expected}, at {x}, {z}");
    }
}

#[test]
fn each_effect_changes_the_samples_in_its_area_edges_included() {
    check(GroundEffect::Level { height: -5.0 }, disc(5.0), 0.3, |x, z| {
        (x * x + z * z <= 25.0).then_some(-4.0)
    });
    check(GroundEffect::Adjust { height: 2.0 }, rectangle(10.0, 3.0), FRAC_PI_2, |x, z| {
        (x.abs() <= 3.0 && z.abs() <= 10.0).then_some(3.0 + x * 0.25)
    });
    // A quarter turn takes the owner's +x to the world's -z, and its +z to +x.
    let ell = polygon([[0.0, 0.0], [8.0, 0.0], [8.0, 2.0], [2.0, 2.0], [2.0, 6.0], [0.0, 6.0]]);
    let slope = GroundEffect::Slope { height: 1.0, gradient: Vec2::new(0.5, 0.1) };
    check(slope, ell, FRAC_PI_2, |x, z| {
        let (u, v) = (-z, x);
        let inside = (0.0..=8.0).contains(&u) && (0.0..=6.0).contains(&v) && u.min(v) <= 2.0;
        inside.then_some(2.0 + u * 0.5 + v * 0.1)
    });
    check(GroundEffect::Crater { depth: 3.0 }, disc(10.0), 0.0, |x, z| {
        let bowl = 1.0 - (x * x + z * z) / 100.0;
        (bowl >= 0.0).then_some((1.0 - 3.0 * bowl).min(1.0 + x * 0.25))
    });
}

#[test]
fn whole_patches_inside_and_outside_a_large_area_follow_the_same_rule_as_its_edge() {
    let diamond = polygon([[90.0, 0.0], [0.0, 90.0], [-90.0, 0.0], [0.0, -90.0]]);
    let measures: [fn(Vec2) -> f32; 2] = [Vec2::length, |at| at.abs().element_sum()];
    for (area, measure) in [disc(90.0), diamond].into_iter().zip(measures) {
        let level = Heightfield::new(201, 201, 1.0, Vec2::splat(-100.0), vec![0.0; 201 * 201]);
        let mut scene = Scene::new(Ground::Terrain(level.unwrap().into()), EVERYWHERE);
        let rise = GroundMod::new(GroundEffect::Adjust { height: 1.0 }, area).unwrap();
        scene.reshape(1, Some((&rise, Vec2::ZERO, 0.0)));
        for at in (0..201 * 201).map(|i| Vec2::new((i % 201) as f32, (i / 201) as f32) - 100.0) {
            assert_eq!(scene.ground().height(at.x, at.y), f32::from(measure(at) <= 90.0), "{at}");
        }
    }
}

#[test]
fn a_crater_of_any_outline_is_deepest_in_the_middle_and_meets_its_rim() {
    // The triangle's inscribed circle is about the origin, with a radius of 4.
    for area in [disc(4.0), rectangle(4.0, 9.0), polygon([[-4.0, -4.0], [12.0, -4.0], [-4.0, 8.0]])]
    {
        let mut scene = scene(|_, _| 10.0);
        let crater = GroundMod::new(GroundEffect::Crater { depth: 3.0 }, area).unwrap();
        scene.reshape(1, Some((&crater, Vec2::ZERO, 0.0)));
        let profile = [0.0, -1.0, -2.0, -3.0, -4.0].map(|x| scene.ground().height(x, 0.0));
        assert_near(profile[0], 7.0, 0.01);
        assert!(profile.is_sorted_by(|a, b| a < b) && profile[4] == 10.0, "{profile:?}");
        assert_eq!(scene.ground().terrain().unwrap().bounds().min.y, profile[0]);
    }
}

#[test]
fn the_ground_depends_only_on_the_present_modifiers_and_changes_only_where_reported() {
    let mut random = Random(41);
    let base = terrain(|_, _| random.between(0.0, 3.0));
    let mut scene = Scene::new(base.clone(), EVERYWHERE);
    let mut present = vec![None; 5];
    for _ in 0..40 {
        let (id, height) = (random.below(5), random.between(0.5, 4.0));
        let effects = [
            GroundEffect::Level { height },
            GroundEffect::Adjust { height },
            GroundEffect::Crater { depth: height },
        ];
        let area = if random.below(2) == 0 { disc(height * 5.0) } else { rectangle(3.0, 20.0) };
        let modifier = GroundMod::new(effects[random.below(3)], area).unwrap();
        let owner = Vec2::new(random.between(-35.0, 35.0), random.between(-35.0, 35.0));
        present[id] = (random.below(4) > 0).then_some((modifier, owner, height));
        let given =
            |id: usize| present[id].as_ref().map(|(modifier, at, yaw)| (modifier, *at, *yaw));

        let before = scene.ground().clone();
        let region = scene.reshape(id as u64, given(id));
        assert_eq!(region.is_none(), before == *scene.ground());
        for (x, z) in places().map(|(x, z)| (x * 1.1, z * 1.1)) {
            let reported = region.is_some_and(|region| region.contains(Vec3::new(x, 999.0, z)));
            assert!(reported || before.height(x, z) == scene.ground().height(x, z));
        }
        assert_eq!(scene.reshape(id as u64, given(id)), None);

        let mut fresh = Scene::new(Ground::Flat(0.0), EVERYWHERE);
        (0..5).rev().for_each(|id| assert_eq!(fresh.reshape(id as u64, given(id)), None));
        assert_eq!(*fresh.ground(), Ground::Flat(0.0));
        fresh.set_ground(base.clone(), EVERYWHERE);
        fresh.set_ground(fresh.ground().clone(), EVERYWHERE);
        assert_eq!(fresh.ground(), scene.ground());
    }
    (0..5).for_each(|id| _ = scene.reshape(id, None));
    assert!(*scene.ground() == base);
}

#[test]
fn modifiers_apply_in_order_of_id_and_walkers_stand_on_the_result() {
    let level = GroundMod::new(GroundEffect::Level { height: -5.0 }, disc(4.0)).unwrap();
    let adjust = GroundMod::new(GroundEffect::Adjust { height: 1.0 }, disc(4.0)).unwrap();
    for (id, expected) in [(1, 5.0), (3, 6.0)] {
        let mut course = Course::new(terrain(|_, _| 10.0), Vec3::Y * 10.0);
        course.scene.reshape(id, Some((&adjust, Vec2::ZERO, 0.0)));
        course.scene.reshape(2, Some((&level, Vec2::ZERO, 0.0)));
        assert_eq!(course.settle().y, expected);
        assert_eq!(course.scene.ground().terrain().unwrap().sample(32, 32), expected);
    }
}

#[test]
fn bad_modifiers_are_refused() {
    use GroundModError::*;
    let refusal = |area| GroundMod::new(GroundEffect::Adjust { height: 1.0 }, area).unwrap_err();
    assert_eq!(refusal(disc(0.0)), Radius(0.0));
    assert_eq!(refusal(disc(513.0)), TooWide(1026.0));
    assert_eq!(refusal(disc(f32::NAN)), OutOfRange("radius"));
    assert!(matches!(refusal(rectangle(1.0, -1.0)), Corners { .. }));
    assert_eq!(refusal(polygon([[0.0, 0.0], [1.0, 1.0]])), PointCount(2));
    assert_eq!(refusal(polygon([[0.0, 0.0], [0.0, 0.0], [1.0, 1.0], [3.0, 3.0]])), NoArea);
    let refusal = |effect| GroundMod::new(effect, disc(1.0)).unwrap_err();
    assert_eq!(refusal(GroundEffect::Crater { depth: -1.0 }), NegativeDepth(-1.0));
    assert_eq!(refusal(GroundEffect::Level { height: f32::INFINITY }), OutOfRange("height"));
}
