//! Seeded walks among every shape, checked against parry.

use super::oracle::Solid;
use super::*;

#[test]
fn random_walks_stay_out_of_solids_and_the_ground_and_come_to_rest() {
    for seed in 0..60 {
        walk(seed, Solid::random, |_| {});
    }
}

#[test]
fn so_do_walks_among_meshes_and_compounds() {
    for seed in 100..112 {
        walk(seed, Solid::any, |_| {});
    }
}

#[test]
fn so_do_swims_and_flights() {
    for seed in 200..212 {
        walk(seed, Solid::any, |course| {
            course.settings.speed_flight = [0.0, 0.0, 5.0, 60.0][seed as usize % 4];
            if seed % 3 > 0 {
                let level = Vec3::Y * (seed % 5 + 1) as f32;
                course.scene.insert_water(999, None, level, Quat::IDENTITY);
            }
        });
    }
}

fn walk(seed: u64, make: fn(&mut Random, Vec3) -> Solid, prepare: impl Fn(&mut Course)) {
    let mut random = Random(seed);
    let roughness = [0.0, 0.3, 1.2][random.below(3)];
    let centre =
        if random.below(4) == 0 { Vec3::new(30_000.0, 0.0, -20_000.0) } else { Vec3::ZERO };
    let heights = (0..21 * 21).map(|_| random.between(-roughness, roughness)).collect();
    let field =
        Heightfield::new(21, 21, 1.0, Vec2::new(centre.x, centre.z) - 10.0, heights).unwrap();
    let ground = Ground::Terrain(Arc::new(field));
    let bounds = Aabb::new(centre - Vec3::new(7.0, 9.0, 7.0), centre + Vec3::new(7.0, 30.0, 7.0));

    let mut course = Course::new(ground.clone(), centre);
    course.scene.set_ground(ground.clone(), bounds);
    course.settings.speed_ground = [1.0, 4.0, 4.0, 8.0, 100.0][random.below(5)];
    prepare(&mut course);
    let afloat = course.scene.has_water() || course.settings.speed_flight > 0.0;
    let mut solids = Vec::new();
    for _ in 0..40 {
        let pos = centre + random.vector(-7.0, 7.0).with_y(random.between(-0.5, 2.0));
        let solid = make(&mut random, pos);
        course.add(solid.shape.clone(), pos, solid.orientation);
        solids.push(solid);
    }

    for leg in 0..12 {
        let across = random.heading();
        let propel = across.with_y([0.3, 0.0, if afloat { -0.8 } else { 0.0 }][random.below(3)]);
        for state in course.run(propel, 20) {
            let context = || format!("seed {seed}, leg {leg}: {state:?}");
            assert!(bounds.contains(state.pos) && state.velocity.is_finite(), "{}", context());
            assert!(state.pos.y >= ground.height(state.pos.x, state.pos.z), "{}", context());
            assert_eq!(state.pos, quantise::round_position(state.pos));
            assert_eq!(state.velocity, quantise::round_velocity(state.velocity));
            let body = course.settings.body.at(state.pos);
            // Far out, the twin's centre is itself rounded by a millimetre or two.
            let allowed = if centre == Vec3::ZERO { 0.0 } else { -0.002 };
            let least = solids.iter().filter_map(|solid| solid.gap(&body)).fold(1.0, f32::min);
            assert!(least >= allowed, "gap {least} at {}", context());
        }
        if leg % 3 == 2 {
            let rested = (0..300).any(|_| course.step(Vec3::ZERO).at_rest);
            let state = course.state;
            assert!(
                rested && (state.grounded || afloat),
                "seed {seed}, leg {leg}: {:#?}",
                course.run(Vec3::ZERO, 3)
            );
            assert_eq!(course.step(Vec3::ZERO).state, state);
        }
    }
}
