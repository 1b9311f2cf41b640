//! Walkers as obstacles, and shoving.

use super::*;

const MAX_MASS: f32 = 100.0;

struct Walker {
    handle: WalkerHandle,
    state: MoverState,
    settings: MoverSettings,
}

impl Walker {
    fn new(yard: &mut Yard, pos: Vec3) -> Self {
        let settings = MoverSettings::default();
        let handle = yard.scene.insert_walker(1000, pos, &settings);
        Self { handle, state: MoverState::at(pos), settings }
    }

    /// Ticks in the world's order, and counts the reports of bodies.
    fn walk(&mut self, yard: &mut Yard, propel: Vec3, ticks: usize) -> usize {
        let mut reports = 0;
        for _ in 0..ticks {
            reports += yard.step().len();
            let (wish, from) = (propel * self.settings.speed_ground, self.state.pos);
            self.state =
                yard.scene.step_walker(self.handle, &self.state, &self.settings, propel, DT).state;
            yard.scene.move_walker(self.handle, self.state.pos);
            if self.state.pos.distance(from) < 0.95 * wish.length() * DT {
                let body = self.settings.body.at(self.state.pos);
                yard.bodies.shove(&yard.scene, &body, wish, MAX_MASS);
            }
        }
        reports
    }
}

#[test]
fn a_walker_keeps_pushing_a_crate_and_a_heavier_one_more_slowly() {
    for ground in [Ground::Flat(0.0), terrain(64, 1.0, |_, _| 0.0)] {
        let distances = [20.0, 90.0].map(|mass| {
            let mut yard = Yard::new(ground.clone());
            let id = yard.add(&crate_shape(), weighing(mass), asleep([1.0, 0.0, 0.0]));
            let mut walker = Walker::new(&mut yard, Vec3::ZERO);
            walker.walk(&mut yard, Vec3::X, 90);
            let (pushed, free) = (yard.pos(id).x - 1.0, 3.0 * walker.settings.speed_ground);
            assert!((0.3 * free..free).contains(&pushed), "{mass} kg: {:?}", yard.state(id));
            assert_near(yard.pos(id).x - walker.state.pos.x, 0.8, 0.1);
            yard.settle(3);
            pushed
        });
        assert!(distances[0] > 1.3 * distances[1]);
    }
}

#[test]
fn a_heavy_crate_sleeps_on_while_a_walker_leans_on_it() {
    let mut yard = Yard::flat();
    let id = yard.add(&crate_shape(), weighing(101.0), at([1.0, 0.0, 0.0]));
    let mut walker = Walker::new(&mut yard, Vec3::ZERO);
    walker.walk(&mut yard, Vec3::X, 30);
    assert_eq!(walker.walk(&mut yard, Vec3::X, 30), 0);
    assert!(yard.pos(id).distance(Vec3::X) < 0.002);
}

#[test]
fn a_light_crate_is_no_lever_to_move_a_very_heavy_one() {
    let mut yard = Yard::flat();
    yard.add_crate(asleep([1.0, 0.0, 0.0]));
    let heavy = yard.add(&crate_shape(), weighing(500.0), asleep([2.0, 0.0, 0.0]));
    Walker::new(&mut yard, Vec3::ZERO).walk(&mut yard, Vec3::X, 90);
    assert_near(yard.pos(heavy).x, 2.0, 0.05);
}

#[test]
fn a_walker_does_not_shove_what_it_stands_on_or_walks_away_from() {
    let mut yard = Yard::flat();
    yard.add_crate(asleep(Vec3::ZERO));
    for feet in [[0.0, 1.006, 0.0], [-0.7, 1.006, 0.0], [0.806, 0.0, 0.0]] {
        let walker = MoverSettings::default().body.at(feet.into());
        yard.bodies.shove(&yard.scene, &walker, Vec3::X * 4.0, MAX_MASS);
        assert!(yard.bodies.is_idle());
    }
}

#[test]
fn a_walker_inside_a_modelled_boat_does_not_push_it_away() {
    let mut yard = Yard::flat();
    let corners = [[-2.0, 0.0, -2.0], [2.0, 0.0, -2.0], [0.0, 0.0, 3.0], [0.0, 2.0, 3.0]];
    let boat = Shape::mesh(&corners.map(Vec3::from), &[[0, 1, 2], [0, 2, 3]]).unwrap();
    let id = yard.add(&boat, weighing(50.0), at(Vec3::ZERO));
    Walker::new(&mut yard, Vec3::new(0.3, 0.006, 0.0));
    yard.settle(2);
    assert!(yard.pos(id).length() < 0.01, "{:?}", yard.state(id));
}

/// A modelled box `width` across and 2.5 m high, with no floor, and no wall towards -x.
fn shed(width: f32) -> Shape {
    let corner = |at: u32| Vec3::new((at & 1) as f32, (at >> 1 & 1) as f32, (at >> 2) as f32);
    let place = |at| (corner(at) - Vec3::new(0.5, 0.0, 0.5)) * Vec3::new(width, 2.5, width);
    let walls = [[1, 3, 7, 5], [0, 1, 3, 2], [4, 5, 7, 6], [2, 3, 7, 6]];
    let triangles = walls.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).concat();
    Shape::mesh(&(0..8).map(place).collect::<Vec<_>>(), &triangles).unwrap()
}

#[test]
fn a_walker_goes_into_a_modelled_shed_that_is_awake_without_pushing_it() {
    let mut yard = Yard::flat();
    let id = yard.add(&shed(3.0), weighing(500.0), at(Vec3::ZERO));
    let mut walker = Walker::new(&mut yard, Vec3::X * -2.2);
    walker.walk(&mut yard, Vec3::X, 14);
    yard.settle(2);
    assert!(walker.state.pos.x > -0.5 && yard.pos(id).length() < 0.01, "{:?}", yard.state(id));
}

#[test]
fn a_walker_stops_a_sliding_crate_or_mesh() {
    for (shape, half_width) in [(crate_shape(), 0.5), (shed(2.0), 1.0)] {
        let mut yard = Yard::flat();
        let state = thrown([-1.5 - half_width, 0.0, 0.0], [6.0, 0.0, 0.0]);
        let id = yard.add(&shape, weighing(20.0), state);
        let mut walker = Walker::new(&mut yard, Vec3::ZERO);
        walker.walk(&mut yard, Vec3::ZERO, 60);
        assert_near(yard.pos(id).x, -0.3 - half_width, 0.2);
        assert!(walker.state.pos.length() < 0.2);
    }
}

#[test]
fn a_crate_on_a_walkers_head_falls_when_the_walker_leaves() {
    let mut yard = Yard::flat();
    let walker = Walker::new(&mut yard, Vec3::ZERO);
    let id = yard.add_crate(at([0.0, 1.9, 0.0]));
    yard.run(60);
    assert!(yard.pos(id).y > 1.5);
    yard.scene.remove_walker(walker.handle);
    yard.settle(3);
    assert_near(yard.pos(id).y, 0.0, 0.01);
}

#[test]
fn a_walker_rides_a_raft_up_with_the_water() {
    let mut yard = Yard::flat();
    let settings = BodySettings { floats: true, ..weighing(80.0) };
    let raft = yard.add(&Shape::cuboid(centred(3.0, 0.4, 3.0)), settings, at([0.0, 0.2, 0.0]));
    let mut walker = Walker::new(&mut yard, Vec3::new(0.5, 0.41, 0.0));
    yard.scene.insert_water(999, None, Vec3::Y * 0.9, Quat::IDENTITY);
    walker.walk(&mut yard, Vec3::ZERO, 150);
    assert!(yard.bodies.is_idle());
    assert_near(yard.pos(raft).y, 0.9, 0.01);
    assert!(walker.state.pos.distance(Vec3::new(0.5, 1.106, 0.0)) < 0.1, "{:?}", walker.state);
}
