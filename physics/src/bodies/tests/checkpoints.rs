//! A restored checkpoint runs as the original does.

use super::*;

const WALKER: u64 = 5000;
const WATER: u64 = 5001;
const POND: Aabb = Aabb::new(Vec3::new(2.0, -1.0, -9.0), Vec3::new(9.0, 1.5, 9.0));

/// A copy of `yard` through bytes, whose scene is built backwards.
fn restore(yard: &Yard, walker: Vec3) -> (Yard, WalkerHandle) {
    let mut scene = Scene::new(yard.scene.ground().clone(), yard.scene.bounds());
    let mut things = yard.things.clone();
    for (&id, thing) in things.iter_mut().rev() {
        thing.handle = place(&mut scene, id, &thing.shape, &thing.state, thing.solid);
    }
    scene.insert_water(WATER, Some(POND), Vec3::ZERO, Quat::IDENTITY);
    let walker = scene.insert_walker(WALKER, walker, &MoverSettings::default());
    let bodies = Bodies::from_bytes(&yard.bodies.to_bytes()).unwrap();
    (Yard { scene, bodies, things, next_id: yard.next_id }, walker)
}

fn walker_pos(yard: &Yard, tick: u64) -> Vec3 {
    let x = tick as f32 * 0.05 - 5.0;
    Vec3::new(x, yard.scene.ground().height(x, 0.0), 0.0)
}

/// Everything that a caller can do between two steps.
fn meddle(yard: &mut Yard, walker: WalkerHandle, tick: u64) {
    let mut random = Random(tick);
    let pos = walker_pos(yard, tick);
    yard.scene.move_walker(walker, pos);
    yard.bodies.shove(&yard.scene, &MoverSettings::default().body.at(pos), Vec3::X * 2.0, 50.0);
    match tick % 20 {
        3 => _ = yard.add_crate(thrown(random.offset(4.0).with_y(5.0), random.offset(15.0))),
        7 => yard.delete_static(1 + tick / 20),
        11 => yard.delete_body(21 + tick / 20),
        15 => {
            let id = 40 + tick / 20;
            let state = BodyState { velocity: Vec3::Y * 3.0, asleep: false, ..yard.state(id) };
            yard.bodies.insert(id, &yard.things[&id].shape, &weighing(10.0), &state);
        }
        19 => yard.bodies.disturb(&yard.scene, None, centred(4.0, 9.0, 4.0)),
        _ => {}
    }
}

#[test]
fn a_restored_run_matches_the_unbroken_one_bit_for_bit() {
    let smooth = terrain(64, 1.0, |x, z| 0.2 * hills(x, z));
    let creased = terrain(64, 1.0, |x, z| 0.2 * (hills(x, z) + (x % 3.0).abs()));
    for ground in [smooth, creased, Ground::Flat(0.0)] {
        let (mut yard, mut random, shapes) = (Yard::new(ground), Random(4), every_shape(0.9));
        for _ in 0..20 {
            yard.fix(random.pick(&shapes), random.offset(6.0).with_y(0.3));
        }
        for index in 0..60 {
            let pos = random.offset(5.0).with_y(1.0 + index as f32 * 0.1);
            let state = BodyState { orientation: random.tilt(), asleep: index % 5 == 0, ..at(pos) };
            let settings =
                BodySettings { solid: index % 9 != 0, floats: index % 2 == 0, ..weighing(10.0) };
            yard.add(&random.pick(&shapes), settings, state);
        }
        yard.scene.insert_water(WATER, Some(POND), Vec3::ZERO, Quat::IDENTITY);
        let walker = yard.scene.insert_walker(WALKER, Vec3::ZERO, &MoverSettings::default());
        let mut copies: Vec<(Yard, WalkerHandle)> = Vec::new();
        for tick in 0..200 {
            meddle(&mut yard, walker, tick);
            copies.iter_mut().for_each(|(copy, walker)| meddle(copy, *walker, tick));
            if [0, 23, 47, 71, 95, 119, 140].contains(&tick) {
                copies.push(restore(&yard, walker_pos(&yard, tick)));
            }
            let expected = rmp_serde::to_vec(&yard.step()).unwrap();
            for (index, (copy, _)) in copies.iter_mut().enumerate() {
                let found = rmp_serde::to_vec(&copy.step()).unwrap();
                assert!(found == expected, "copy {index} differs at tick {tick}");
            }
        }
    }
}

#[test]
fn bytes_that_are_cut_short_are_refused() {
    let mut yard = Yard::flat();
    yard.add_crate(at([0.0, 2.0, 0.0]));
    yard.step();
    let bytes = yard.bodies.to_bytes();
    for length in [0, 1, bytes.len() / 2, bytes.len() - 1] {
        assert!(Bodies::from_bytes(&bytes[..length]).is_err(), "{length}");
    }
}

#[test]
fn bodies_can_move_between_threads() {
    fn check<T: Send + Sync>() {}
    check::<Bodies>();
}
