//! The index: what it finds, and that its history cannot be seen.

use super::oracle::Solid;
use super::*;

#[test]
fn results_do_not_depend_on_how_the_scene_was_built() {
    let mut random = Random(8);
    let ground = terrain(|_, _| random.between(0.0, 0.3));
    let places: Vec<_> = (0..30).map(|_| random.vector(-8.0, 8.0).with_y(0.0)).collect();
    let solids: Vec<_> = places.iter().map(|&pos| Solid::random(&mut random, pos)).collect();
    let settings = MoverSettings::default();
    let mut states = vec![MoverState::default(); 300];
    let propels: Vec<_> = (0..300).map(|i| random.heading() * (i % 2) as f32).collect();

    let mut build = |states: &[MoverState]| {
        let mut scene = Scene::new(ground.clone(), EVERYWHERE);
        let mut order: Vec<usize> = (0..states.len() + solids.len()).collect();
        let mut handles = vec![None; states.len()];
        while !order.is_empty() {
            let id = order.swap_remove(random.below(order.len()));
            let size = random.between(0.1, 20.0);
            let litter = scene.insert_static(
                999,
                Shape::ball(centred(size, size, size)),
                Vec3::ZERO,
                Quat::IDENTITY,
            );
            match id.checked_sub(states.len()).map(|index| &solids[index]) {
                Some(solid) => {
                    _ = scene.insert_static(
                        id as u64,
                        solid.shape.clone(),
                        solid.pos,
                        solid.orientation,
                    )
                }
                None => {
                    handles[id] = Some(scene.insert_walker(id as u64, states[id].pos, &settings))
                }
            }
            scene.remove_static(litter);
        }
        (scene, handles.into_iter().flatten().collect::<Vec<_>>())
    };
    let step = |(scene, handles): &(Scene, Vec<WalkerHandle>), states: &[MoverState]| -> Vec<_> {
        (0..300)
            .map(|i| scene.step_walker(handles[i], &states[i], &settings, propels[i], DT).state)
            .collect()
    };

    let mut unbroken = build(&states);
    for tick in 0..25 {
        let next = step(&unbroken, &states);
        if tick % 4 == 0 {
            assert_eq!(step(&build(&states), &states), next);
        }
        states = next;
        unbroken
            .1
            .iter()
            .zip(&states)
            .for_each(|(&handle, state)| unbroken.0.move_walker(handle, state.pos));
    }
}

#[test]
fn walkers_in_agrees_with_brute_force_through_moves_and_removals() {
    let mut random = Random(9);
    let mut scene = Scene::new(Ground::Flat(0.0), EVERYWHERE);
    let mut walkers: Vec<(u64, WalkerHandle, Vec3, f32)> = Vec::new();
    for id in 0..5000 {
        let spread = [3.0, 60.0, 30_000.0][random.below(3)];
        let pos = random.vector(-spread, spread);
        let index = random.below(walkers.len().max(1));
        match random.below(4) {
            0 if !walkers.is_empty() => scene.remove_walker(walkers.remove(index).1),
            1 if !walkers.is_empty() => {
                walkers[index].2 = pos;
                scene.move_walker(walkers[index].1, pos);
            }
            _ => {
                let size = [0.02, 0.6, 3.976, 30.0, 5000.0][random.below(5)];
                let settings = MoverSettings {
                    body: WalkerBody::fitting(centred(size, size, size)),
                    ..Default::default()
                };
                walkers.push((id, scene.insert_walker(id, pos, &settings), pos, size));
            }
        }
        if id % 10 == 0 {
            let region = Aabb::new(pos, pos + random.vector(0.0, spread));
            let mut found = Vec::new();
            scene.walkers_in(region, |id| found.push(id));
            assert!(found.is_sorted());
            for &(id, _, pos, size) in &walkers {
                let within = |margin: f32| region.grown(size * 0.5 + margin).contains(pos);
                assert!(if found.binary_search(&id).is_ok() {
                    within(0.02)
                } else {
                    !within(0.008)
                });
            }
        }
    }
}

#[test]
fn a_walker_on_a_static_is_found_by_its_bounds_and_falls_when_it_goes() {
    let mut course = Course::new(Ground::Flat(0.0), Vec3::Y * 3.0);
    let platform = course.block([-1.0, 1.0, -1.0], [1.0, 2.0, 1.0]);
    assert_near(course.settle().y, 2.0, 0.01);
    let mut found = Vec::new();
    course.scene.walkers_in(course.scene.static_bounds(platform), |id| found.push(id));
    assert_eq!(found, [0]);
    course.scene.remove_static(platform);
    assert_eq!(course.settle().y, 0.0);
}

#[test]
fn statics_of_every_size_are_met() {
    for size in [0.01, 1.0, 4.0, 17.0, 300.0, 30_000.0] {
        let mut course = Course::flat();
        course.block([-0.005, 1.0, 2.0], [size - 0.005, 1.0 + size, 2.0 + size]);
        assert_near(course.run(Vec3::Z, 30)[29].pos.z, 1.7, 0.01);
    }
}

#[test]
fn a_static_added_just_ahead_of_a_walker_stops_it() {
    for ticks in 0..60 {
        let mut course = Course::flat();
        course.run(Vec3::NEG_X, ticks);
        let face = course.state.pos.x - 0.35 - (ticks % 7) as f32;
        course.block([face - 0.01, 0.0, -1.0], [face, 2.0, 1.0]);
        assert_near(course.run(Vec3::NEG_X, 50)[49].pos.x, face + 0.3, 0.01);
    }
}

#[test]
fn an_empty_scene_is_tiny() {
    assert!(size_of::<Scene>() <= 208);
}
