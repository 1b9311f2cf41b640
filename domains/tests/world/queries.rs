//! Rays, spheres, boxes and the nearest.

use demesne_domains::*;

use crate::support::*;

/// A cube that is not solid at x 5, a solid one at 10, a character at 20 and a point at 30.
fn row() -> (Harness, [EntityId; 4]) {
    let mut world = world();
    let things = [new("cube").with("solid", false), new("cube"), new("character"), new("thing")];
    let mut places =
        [[5.0, 1.0, 0.0], [10.0, 1.0, 0.0], [20.0, 0.0, 0.0], [30.0, 1.0, 0.0]].into_iter();
    let ids = things.map(|thing| world.add(thing.at(places.next().unwrap())));
    (world, ids)
}

fn ids(found: Result<Vec<Entity<'_>>, Error>) -> Vec<EntityId> {
    found.unwrap().into_iter().map(Entity::id).collect()
}

#[test]
fn a_ray_stops_at_the_first_thing_that_it_accepts_or_at_the_ground() {
    let (world, [mist, cube, walker, _]) = row();
    let root = world.root();
    let cast = |direction, range, accept: &dyn Fn(Entity<'_>) -> bool| {
        root.cast_ray(Vec3::Y, direction, range, accept)
            .unwrap()
            .map(|hit| (hit.entity, (hit.distance * 100.0).round() / 100.0))
    };
    assert_eq!(cast(Vec3::X, 99.0, &|_| true), Some((Some(mist), 4.0)));
    assert_eq!(cast(Vec3::X * 7.0, f32::INFINITY, &|it| it.is_solid()), Some((Some(cube), 9.0)));
    assert_eq!(cast(Vec3::X, 99.0, &|it| it.is_observer()), Some((Some(walker), 19.7)));
    assert_eq!(cast(Vec3::X, 3.0, &|_| true), None);
    assert_eq!(cast(Vec3::NEG_Y, 3.0, &|_| true), Some((None, 1.0)));
}

#[test]
fn spheres_boxes_and_nearness_go_by_surfaces() {
    let (world, [mist, cube, walker, point]) = row();
    let (root, at) = (world.root(), |x| Vec3::new(x, 1.0, 0.0));
    assert_eq!(ids(root.in_sphere(at(7.5), 1.6)), [mist, cube]);
    assert_eq!(ids(root.in_sphere(at(7.5), 1.4)), []);
    assert_eq!(ids(root.in_box(Aabb::new(at(20.2) - 0.1, at(30.0) + 0.1))), [walker, point]);
    assert_eq!(root.nearest(at(13.0), 50.0, |_| true).unwrap(), Some((world.get(cube), 2.0)));
    assert_eq!(root.nearest(at(13.0), 5.0, Entity::is_observer).unwrap(), None);
}

#[test]
fn a_query_that_makes_no_sense_is_refused() {
    let (world, [_, cube, ..]) = row();
    let root = world.root();
    assert_eq!(code(root.cast_ray(Vec3::Y, Vec3::ZERO, 1.0, |_| true)), Code::Invalid);
    assert_eq!(code(root.in_sphere(Vec3::NAN, 1.0)), Code::Invalid);
    assert_eq!(code(root.in_box(Aabb::new(Vec3::ONE, Vec3::ZERO))), Code::Invalid);
    assert_eq!(code(root.nearest(Vec3::ZERO, f32::NAN, |_| true)), Code::Invalid);
    assert_eq!(code(world.get(cube).in_sphere(Vec3::ZERO, 1.0)), Code::Conflict);
}
