//! Walkers among walkers.

use super::*;

/// Walkers that are stepped as a domain steps them: only those awake, and moved afterwards.
struct Throng {
    scene: Scene,
    members: Vec<Member>,
}

struct Member {
    handle: WalkerHandle,
    state: MoverState,
    settings: MoverSettings,
    propel: Vec3,
    asleep: bool,
}

impl Throng {
    fn new() -> Self {
        Self { scene: Scene::new(Ground::Flat(0.0), EVERYWHERE), members: Vec::new() }
    }

    fn join(&mut self, pos: Vec3, propel: Vec3, settings: MoverSettings) {
        let handle = self.scene.insert_walker(self.members.len() as u64, pos, &settings);
        self.members.push(Member {
            handle,
            state: MoverState::at(pos),
            settings,
            propel,
            asleep: false,
        });
    }

    /// Four walls 2 cm thick, `half` from the origin.
    fn wall_in(&mut self, half: f32) {
        for side in 0..4 {
            let yaw = side as f32 * std::f32::consts::FRAC_PI_2;
            let wall = Shape::cuboid(centred(3.0 * half, 9.0, 0.02));
            self.scene.insert_static(
                9000 + side,
                wall,
                heading(yaw) * half,
                math::yaw_rotation(yaw),
            );
        }
    }

    fn tick(&mut self) {
        for member in self.members.iter_mut().filter(|member| !member.asleep) {
            let stepped = self.scene.step_walker(
                member.handle,
                &member.state,
                &member.settings,
                member.propel,
                DT,
            );
            (member.state, member.asleep) = (stepped.state, stepped.at_rest);
        }
        for member in self.members.iter().filter(|member| !member.asleep) {
            self.scene.move_walker(member.handle, member.state.pos);
        }
    }

    fn rests_within(&mut self, seconds: usize) -> bool {
        (0..seconds * 30).any(|_| {
            self.tick();
            self.members.iter().all(|member| member.asleep)
        })
    }

    fn pos(&self, index: usize) -> Vec3 {
        self.members[index].state.pos
    }

    fn least_distance(&self) -> f32 {
        let pairs = (0..self.members.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.map(|(a, b)| self.pos(a).distance(self.pos(b))).fold(f32::MAX, f32::min)
    }
}

#[test]
fn walkers_that_meet_head_on_neither_overlap_nor_pass_through() {
    for (first, second) in [(4.0, 4.0), (100.0, 100.0), (100.0, 0.5), (4.0, 0.0)] {
        let mut throng = Throng::new();
        for (x, speed_ground) in [(-1.0, first), (1.0, second)] {
            let settings = MoverSettings { speed_ground, ..Default::default() };
            throng.join(Vec3::X * x * 5.0, Vec3::X * -x * speed_ground, settings);
        }
        for _ in 0..90 {
            throng.tick();
            assert!(throng.pos(1).x - throng.pos(0).x >= 0.6);
        }
        assert_near(throng.least_distance(), 0.6, 0.02);
    }
}

#[test]
fn a_sleeper_is_walked_round_and_one_that_is_not_solid_is_walked_through() {
    for (walker, sleeper) in [(true, true), (true, false), (false, true)] {
        let mut throng = Throng::new();
        throng.join(
            Vec3::new(-2.0, 0.0, 0.2),
            Vec3::X,
            MoverSettings { solid: walker, ..Default::default() },
        );
        throng.join(Vec3::ZERO, Vec3::ZERO, MoverSettings { solid: sleeper, ..Default::default() });
        (0..45).for_each(|_| throng.tick());
        assert!(throng.pos(0).x > 2.0 && throng.pos(1) == Vec3::ZERO);
        assert_eq!(throng.pos(0).z > 0.59, walker && sleeper);
    }
}

#[test]
fn a_walker_that_lands_on_another_ends_up_beside_it() {
    let mut throng = Throng::new();
    throng.join(Vec3::ZERO, Vec3::ZERO, MoverSettings::default());
    throng.join(Vec3::Y * 4.0, Vec3::ZERO, MoverSettings::default());
    assert!(throng.rests_within(3));
    assert_eq!(throng.pos(1).y, 0.0);
    assert!((0.6..1.0).contains(&throng.least_distance()));
}

#[test]
fn a_crush_towards_one_point_never_overlaps() {
    let mut throng = Throng::new();
    for i in 0..64 {
        throng.join(
            Vec3::new((i % 8) as f32, 0.0, (i / 8) as f32),
            Vec3::ZERO,
            MoverSettings::default(),
        );
    }
    for tick in 0..200 {
        let goal = Vec3::splat(3.0) + heading(tick as f32 * 0.03);
        for member in &mut throng.members {
            member.propel = (goal - member.state.pos).with_y(0.0).normalize_or(Vec3::X);
        }
        throng.tick();
        assert!(throng.least_distance() > 0.595, "{} at tick {tick}", throng.least_distance());
    }
}

#[test]
fn a_thousand_walkers_on_one_point_spread_out_and_come_to_rest() {
    let mut throng = Throng::new();
    (0..1000).for_each(|_| throng.join(Vec3::ZERO, Vec3::ZERO, MoverSettings::default()));
    assert!(throng.rests_within(8));
    assert!(throng.least_distance() >= 0.6);
}

#[test]
fn a_pile_in_the_corner_of_a_room_spreads_out_inside_it() {
    let mut throng = Throng::new();
    throng.wall_in(4.0);
    (0..60)
        .for_each(|_| throng.join(Vec3::new(3.6, 0.0, 3.6), Vec3::ZERO, MoverSettings::default()));
    assert!(throng.rests_within(10));
    assert!(throng.least_distance() >= 0.6);
    assert!((0..60).all(|index| throng.pos(index).abs().max_element() < 3.7));
}

#[test]
fn a_pile_that_keeps_walking_comes_apart() {
    let roaming = |index: usize, tick: usize| (index * 31 + (tick + index) / 60 * 17) as f32 * 2.4;
    for yaw in [roaming, |_, _| 0.0] {
        let mut throng = Throng::new();
        (0..300).for_each(|_| throng.join(Vec3::ZERO, Vec3::ZERO, MoverSettings::default()));
        for tick in 0..180 {
            for (index, member) in throng.members.iter_mut().enumerate() {
                member.propel = heading(yaw(index, tick));
            }
            throng.tick();
        }
        assert!(throng.least_distance() > 0.595, "{}", throng.least_distance());
    }
}
