//! The scene's queries, against asking every shape in turn.

use super::oracle::Solid;
use super::*;

#[derive(Clone, Copy)]
enum Handle {
    Static(StaticHandle),
    Ghost(GhostHandle),
    Walker(WalkerHandle),
}

struct Thing {
    id: u64,
    shape: Option<Shape>,
    pos: Vec3,
    orientation: Quat,
    handle: Handle,
}

impl Thing {
    fn posed(&self) -> Posed<'_> {
        Posed { shape: self.shape.as_ref(), pos: self.pos, orientation: self.orientation }
    }
}

fn place(random: &mut Random) -> Vec3 {
    let spread = [8.0, 40.0, 300.0][random.below(3)];
    random.vector(-spread, spread).with_y(random.between(-6.0, 6.0))
}

/// A scene after many insertions, moves and removals, and what is left in it by ascending id.
fn populate(random: &mut Random) -> (Scene, Vec<Thing>) {
    let mut scene = Scene::new(Ground::Flat(0.0), EVERYWHERE);
    let settings =
        MoverSettings { body: WalkerBody::fitting(centred(0.5, 2.0, 0.5)), ..Default::default() };
    let mut things = Vec::new();
    for id in 0..250 {
        let pos = place(random);
        let Solid { mut shape, mut orientation, .. } = Solid::any(random, pos);
        if id % 40 == 0 {
            shape = Shape::cuboid(centred(70.0, 0.2, 3.0));
        }
        let (shape, handle) = match random.below(5) {
            0 => (None, Handle::Ghost(scene.insert_ghost(id, None, pos, orientation))),
            1 => (
                Some(shape.clone()),
                Handle::Ghost(scene.insert_ghost(id, Some(shape), pos, orientation)),
            ),
            2 => {
                orientation = Quat::IDENTITY;
                let handle = Handle::Walker(scene.insert_walker(id, pos, &settings));
                (Some(Shape::cylinder(centred(0.5, 2.0, 0.5))), handle)
            }
            _ => (
                Some(shape.clone()),
                Handle::Static(scene.insert_static(id, shape, pos, orientation)),
            ),
        };
        things.push(Thing { id, shape, pos, orientation, handle });
    }
    for _ in 0..3000 {
        let index = random.below(things.len());
        let Thing { pos, orientation, handle, .. } = &mut things[index];
        *pos = if random.below(9) == 0 { place(random) } else { *pos + random.vector(-1.0, 1.0) };
        match *handle {
            Handle::Static(handle) => scene.move_static(handle, *pos, *orientation),
            Handle::Ghost(handle) => scene.move_ghost(handle, *pos, *orientation),
            Handle::Walker(handle) => scene.move_walker(handle, *pos),
        }
    }
    for _ in 0..50 {
        remove(&mut scene, things.remove(random.below(things.len())));
    }
    (scene, things)
}

fn remove(scene: &mut Scene, thing: Thing) {
    match thing.handle {
        Handle::Static(handle) => scene.remove_static(handle),
        Handle::Ghost(handle) => scene.remove_ghost(handle),
        Handle::Walker(handle) => scene.remove_walker(handle),
    }
}

fn ids(things: &[Thing], test: impl Fn(Posed<'_>) -> bool) -> Vec<u64> {
    things.iter().filter(|thing| test(thing.posed())).map(|thing| thing.id).collect()
}

#[test]
fn regions_and_overlaps_find_what_brute_force_does() {
    let mut random = Random(31);
    let (mut scene, things) = populate(&mut random);
    for _ in 0..100 {
        let pos = place(&mut random);
        let slab = Aabb::new(Vec3::MIN.with_y(pos.y * 2.0), Vec3::MAX.with_y(pos.y * 2.0 + 0.01));
        for region in [slab, Aabb::new(pos, pos + random.vector(0.0, 30.0))] {
            assert_eq!(
                scene.ids_in(region),
                ids(&things, |thing| thing.bounds().intersects(&region))
            );
        }
        let probe = Solid::any(&mut random, pos);
        let expected = ids(&things, |thing| probe.shape.overlaps(pos, probe.orientation, thing));
        assert_eq!(scene.overlapping(probe.posed()), expected);
    }
    for thing in things {
        assert!(!scene.ids_in(EVERYWHERE).is_empty());
        remove(&mut scene, thing);
    }
    assert!(scene.ids_in(EVERYWHERE).is_empty());
}

#[test]
fn the_nearest_is_the_one_that_brute_force_finds() {
    let mut random = Random(32);
    let (scene, things) = populate(&mut random);
    for _ in 0..80 {
        let (point, modulus) = (place(&mut random) * 2.0, 1 + random.below(30) as u64);
        let within = [0.0, 3.0, 50.0, f32::INFINITY][random.below(4)];
        let accepted = things.iter().filter(|thing| thing.id % modulus == 0);
        let distances = accepted.map(|thing| match &thing.shape {
            Some(shape) => (thing.id, shape.distance(thing.pos, thing.orientation, point)),
            None => (thing.id, thing.pos.as_dvec3().distance(point.as_dvec3()) as f32),
        });
        let expected =
            distances.filter(|found| found.1 <= within).min_by(|a, b| a.1.total_cmp(&b.1));
        assert_eq!(scene.nearest(point, within, |id| id % modulus == 0), expected);
    }
}

#[test]
fn a_cast_meets_what_brute_force_does() {
    let (mut random, mut hits) = (Random(33), 0);
    let (scene, things) = populate(&mut random);
    for case in 0..150 {
        let target = things[random.below(things.len())].pos;
        let start = if case % 5 == 0 { target + Vec3::Y * 20.0 } else { place(&mut random) * 2.0 };
        let solid = Solid::any(&mut random, start);
        let moving = if case % 2 == 0 { Posed::point(start) } else { solid.posed() };
        let (direction, reach) = ((target - start).normalize(), [30.0, f32::MAX][random.below(2)]);
        let impacts = things.iter().filter(|thing| thing.id % 7 != 0).filter_map(|thing| {
            let shape = thing.shape.as_ref()?;
            Some((thing.id, shape.cast(thing.pos, thing.orientation, moving, direction, reach)?))
        });
        let expected = impacts.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        assert_eq!(scene.cast(moving, direction, reach, |id| id % 7 != 0), expected, "case {case}");
        hits += usize::from(expected.is_some());
    }
    assert!(hits > 50, "{hits}");
}

#[test]
fn ties_go_to_the_lowest_id_and_far_things_are_never_asked() {
    let mut scene = Scene::new(Ground::Flat(0.0), EVERYWHERE);
    let cube = Shape::cuboid(centred(2.0, 2.0, 2.0));
    for (id, x) in [(5, 10.0), (3, 10.0), (4, 10.0), (1, 14.0), (2, 900.0)] {
        scene.insert_static(id, cube.clone(), Vec3::X * x, Quat::IDENTITY);
    }
    let mut asked = Vec::new();
    let mut accept = |id| {
        asked.push(id);
        true
    };
    assert_eq!(scene.nearest(Vec3::ZERO, 1e9, &mut accept), Some((3, 9.0)));
    let (id, impact) = scene.cast(Posed::point(Vec3::ZERO), Vec3::X, 1e9, accept).unwrap();
    assert_eq!((id, impact.distance, impact.normal), (3, 9.0, Vec3::NEG_X));
    assert_eq!(asked, [3, 4, 5, 3, 4, 5]);
}

#[test]
fn a_walker_passes_through_ghosts_and_triggers_and_is_stopped_by_a_static_moved_into_its_way() {
    let (mut course, wall) = (Course::flat(), Shape::cuboid(centred(4.0, 4.0, 0.2)));
    course.scene.insert_ghost(50, Some(wall.clone()), Vec3::Z, Quat::IDENTITY);
    course.scene.insert_trigger(50, wall.clone(), Vec3::Z, Quat::IDENTITY);
    let door = course.add(wall, Vec3::new(40.0, 0.0, 2.0), Quat::IDENTITY);
    for step in (0..400).rev() {
        course.scene.move_static(door, Vec3::new(step as f32 * 0.1, 0.0, 2.0), Quat::IDENTITY);
    }
    assert_near(course.run(Vec3::Z, 30)[29].pos.z, 1.6, 0.01);
}

#[test]
fn triggers_are_found_by_their_shapes() {
    let mut scene = Scene::new(Ground::Flat(0.0), EVERYWHERE);
    let bbox = centred(2.0, 2.0, 2.0);
    let handles = [(9, Shape::cuboid(bbox)), (4, Shape::ball(bbox))]
        .map(|(id, shape)| scene.insert_trigger(id, shape, Vec3::ZERO, Quat::IDENTITY));
    let touching = |point| scene.triggers_touching(Posed::point(point));
    assert_eq!(
        [touching(Vec3::X), touching(Vec3::ONE), touching(Vec3::X * 1.001)],
        [vec![4, 9], vec![9], vec![]]
    );
    assert!(scene.has_triggers() && scene.ids_in(EVERYWHERE).is_empty());
    handles.into_iter().for_each(|handle| scene.remove_trigger(handle));
    assert!(!scene.has_triggers());
}

#[test]
fn the_water_at_a_point_is_the_highest_that_holds_it() {
    let mut scene = Scene::new(Ground::Flat(0.0), EVERYWHERE);
    let cube = Some(centred(2.0, 2.0, 2.0));
    let on_edge = Quat::from_rotation_z(std::f32::consts::FRAC_PI_4);
    let handles = [
        scene.insert_water(8, None, Vec3::ZERO, on_edge),
        scene.insert_water(7, None, Vec3::ZERO, Quat::IDENTITY),
        scene.insert_water(9, cube, Vec3::Y * 0.3, math::yaw_rotation(std::f32::consts::FRAC_PI_2)),
        scene.insert_water(6, cube, Vec3::new(10.0, 5.0, 0.0), on_edge),
    ];
    let water = |x, y| scene.water_at(Vec3::new(x, y, 0.0)).map(|water| (water.id, water.surface));
    assert_eq!([water(0.0, 1.3), water(1.0, -0.5), water(-1.0, 1.0)], [Some((9, 1.3)); 3]);
    assert_eq!([water(0.0, -0.8), water(3.0, 0.0)], [Some((7, 0.0)); 2]);
    assert_eq!([water(0.0, 1.31), water(11.0, 5.5), water(11.0, 4.5)], [None; 3]);
    assert_near(water(11.0, 5.0).unwrap().1, 4.0 + std::f32::consts::SQRT_2, 1e-5);
    assert_near(scene.water_surface(handles[3], 10.0, 1.0).unwrap(), 6.41421, 1e-4);
    assert_eq!(
        handles.map(|handle| scene.water_surface(handle, 5.0, 0.0)),
        [Some(0.0), Some(0.0), None, None]
    );
    for handle in handles {
        assert!(scene.has_water());
        scene.remove_water(handle);
    }
    assert!(!scene.has_water());
}

#[test]
fn no_finite_input_makes_a_query_panic_or_hang() {
    let mut random = Random(34);
    let mut scene = Scene::new(terrain(|x, z| x * z * 0.01), EVERYWHERE);
    let extremes = [0.0, 1e-40, 1.0, -7.0, 32768.0, -1e9, 1e30, f32::MAX, f32::MIN];
    let mut number = move || extremes[random.below(extremes.len())];
    let sliver = Shape::mesh(&[Vec3::ZERO, Vec3::X * 3e4, Vec3::Z * 1e-40], &[[0, 1, 2]]).unwrap();
    let area = GroundArea::Polygon(vec![Vec2::ZERO, Vec2::X * 9.0, Vec2::Y * 1e-40]);
    let crater = GroundMod::new(GroundEffect::Crater { depth: 32768.0 }, area).unwrap();
    for id in 0..120 {
        let [a, b, pos, direction] = [0; 4].map(|_| Vec3::new(number(), number(), number()));
        let orientation = Quat::from_xyzw(number(), number(), number(), number());
        let fit = [Shape::cuboid, Shape::ball, Shape::capsule, Shape::cylinder][id as usize % 4];
        let shape = match id % 7 {
            0 => sliver.clone(),
            1 => Shape::compound(vec![(fit(Aabb::new(a, b)), Vec3::X, orientation); 3]).unwrap(),
            _ => fit(Aabb::new(a, b)),
        };
        let posed = Posed { shape: Some(&shape), pos, orientation };
        scene.cast(posed, direction, number(), |_| true);
        scene.nearest(pos, number(), |id| id % 2 == 0);
        scene.overlapping(posed);
        scene.ids_in(Aabb::new(a, b));
        scene.ground().cast_ray(pos, direction, number());
        scene.reshape(id % 3, Some((&crater, Vec2::new(number(), number()), number())));
        scene.insert_water(id, Some(Aabb::new(a, b)), pos, orientation);
        scene.water_at(direction);
        let handle = scene.insert_static(id, shape, pos, orientation);
        scene.move_static(handle, a, orientation);
        if id % 5 != 0 {
            scene.remove_static(handle);
        }
    }
}
