//! A crowd that makes for one goal among ridges, and as many walkers that only walk.

use std::f32::consts::TAU;
use std::fmt;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use demesne_domains::{
    EntityId, Heightfield, Input, Op, Random, Rules, TickOutput, TypeDeclaration, Vec2, Vec3, World,
};
use demesne_gameplay::{Actors, Course, Happenings, Way};
use demesne_physics::math::{sin, sin_cos};
use serde_json::{Value, json};

use crate::landscape::create;
use crate::phases::Phases;
use crate::progress;
use crate::report::{spread, write_row};
use crate::timings::{Timings, milliseconds};

const WARM_UP: u32 = 10;
/// The ground has this many square metres for each actor.
const AREA_M2: f32 = 26.0;
const RIDGES_APART_M: f32 = 64.0;
const ARRIVED_M: f32 = 8.0;
/// Plain walkers take a new heading this often, as in `crowd`.
const TURN_TICKS: usize = 60;

pub(super) struct Report {
    actors: u32,
    /// The tick that bakes the grid, and the one that floods it.
    setup_ms: f64,
    flowing: Timings,
    plain: Timings,
    /// The share of their speed that the actors, and the walkers, made in the timed ticks.
    paces: [f32; 2],
    last_arrival_s: f32,
}

pub(super) fn run(actors: u32, ticks: u32, seed: u64) -> Result<Report> {
    progress::stage("Building the worlds");
    let half = ((actors as f32 * AREA_M2).sqrt() / 2.0).max(48.0).ceil();
    let (ground, mut random) = (ground(half)?, Random::new(seed));
    let mut places = Vec::new();
    while places.len() < actors as usize {
        let [x, z] = [(); 2].map(|()| random.between(2.0 - half, half - 2.0));
        let is_clear = [-3.0, 0.0, 3.0]
            .iter()
            .all(|dx| [-3.0, 3.0].iter().all(|dz| !is_ridge(x + dx, z + dz)));
        places.extend(
            ground.height(x, z).filter(|_| is_clear && !is_ridge(x, z)).map(|y| Vec3::new(x, y, z)),
        );
    }
    let ((mut flowing, crowd), (mut plain, walkers)) =
        (world(&ground, &places)?, world(&ground, &places)?);
    let goal = Vec3::Y * ground.height(0.0, 0.0).context("the goal is off the ground")?;
    let course = Course::to(goal).by(Way::Flow).within(ARRIVED_M);
    flowing.apply(crowd.iter().map(|&id| Input::Admin(course.op(id))));

    let (mut times, mut phases) = ([Timings::default(), Timings::default()], Phases::default());
    let (mut leaving, mut arrived, mut setup_ms) = (Vec::new(), 0, 0.0);
    let mut paces = [(0.0, 0); 2];
    // The two take turns, so that a drift in the machine's speed is the same for both.
    for tick in progress::ticks("Timing the steps", WARM_UP + ticks) {
        let started = Instant::now();
        let ours = phases
            .time_step(&mut flowing, std::mem::take(&mut leaving), |it| leaving = departures(it));
        arrived += leaving.len();
        setup_ms += if tick < 2 { milliseconds(started.elapsed()) } else { 0.0 };
        let turning = walkers
            .iter()
            .enumerate()
            .filter(|it| tick == 0 || it.0 % TURN_TICKS == tick as usize % TURN_TICKS);
        let turn = |(_, &entity)| {
            let yaw = random.between(0.0, TAU);
            let (sin, cos) = sin_cos(yaw);
            Input::Steer { entity, propel: Vec3::new(-sin, 0.0, -cos), yaw: Some(yaw) }
        };
        let theirs = phases.time_step(&mut plain, turning.map(turn).collect(), |_| {});
        if tick >= WARM_UP {
            times[0].push(ours);
            times[1].push(theirs);
        }
        for (pace, world) in paces
            .iter_mut()
            .zip([&flowing, &plain])
            .filter(|_| tick % 10 == WARM_UP % 10 && tick > 0)
        {
            let speeds = world.root().children().map(|it| it.velocity().with_y(0.0).length());
            *pace =
                speeds.fold(*pace, |(sum, count), speed| (sum + f64::from(speed) / 4.0, count + 1));
        }
    }

    progress::stage("Checking that all arrive");
    let patience = flowing.ticks_in(60.0 + half * 2.0);
    while arrived < crowd.len() && flowing.tick() < patience {
        let output = flowing.step(std::mem::take(&mut leaving));
        for it in output.events.named(Actors::ARRIVED) {
            let pos = flowing.entity(it.subject)?.pos().unwrap_or(Vec3::MAX);
            ensure!(
                (pos - goal).with_y(0.0).length() <= ARRIVED_M + 0.01,
                "an actor arrived at {pos}"
            );
        }
        leaving = departures(&output);
        arrived += leaving.len();
    }
    ensure!(
        arrived == crowd.len(),
        "only {arrived} of {actors} actors have arrived after {patience} ticks"
    );
    let last_arrival_s = flowing.tick() as f32 * flowing.dt();
    let ([flowing, plain], paces) =
        (times, paces.map(|(sum, count)| (sum / f64::from(count.max(1))) as f32));
    Ok(Report { actors, setup_ms, flowing, plain, paces, last_arrival_s })
}

/// Those who arrive leave the world, or the rest could not get near.
fn departures(output: &TickOutput) -> Vec<Input> {
    output.events.named(Actors::ARRIVED).map(|it| Input::Admin(Op::delete(it.subject))).collect()
}

/// Walls 4 m thick and 32 m long, too steep to climb.
fn is_ridge(x: f32, z: f32) -> bool {
    let row = (x / RIDGES_APART_M).floor();
    (x.rem_euclid(RIDGES_APART_M) - 32.0).abs() <= 2.0
        && (z + 16.0 + row * 32.0).rem_euclid(RIDGES_APART_M) < 32.0
}

fn ground(half: f32) -> Result<Heightfield> {
    let side = 2 * half as u32 + 1;
    let height = |sample: u32| {
        let [x, z] = [sample % side, sample / side].map(|it| it as f32 - half);
        3.0 * sin(x / 30.0) * sin(z / 23.0) + if is_ridge(x, z) { 8.0 } else { 0.0 }
    };
    Ok(Heightfield::new(
        side,
        side,
        1.0,
        Vec2::splat(-half),
        (0..side * side).map(height).collect(),
    )?)
}

fn world(ground: &Heightfield, places: &[Vec3]) -> Result<(World, Vec<EntityId>)> {
    let walker = TypeDeclaration::new("walker").with("bbox", [-0.3, 0.0, -0.3, 0.3, 1.8, 0.3]);
    let rules = Rules::builder()
        .with_ruleset(Actors::default())
        .with_terrain("ridges", ground.clone())
        .with_type(
            TypeDeclaration::new("world").with("terrain", "ridges").with("rulesets", ["actors"]),
        )
        .with_type(walker.with("speed-ground", 4));
    let rules = rules.build().map_err(|errors| anyhow!("the rules were refused: {}", errors[0]))?;
    let (mut world, mut ids) = (World::new(rules, 1..1 << 32)?, Vec::new());
    create(&mut world, "walker", places.iter().copied(), |id| ids.push(id))?;
    Ok((world, ids))
}

impl Report {
    fn ratio(&self) -> f64 {
        self.flowing.mean_ms() / self.plain.mean_ms()
    }

    pub(super) fn to_json(&self) -> Value {
        json!({
            "actors": self.actors,
            "tick_ms": spread(&self.flowing),
            "pace": self.paces[0],
            "plain": { "tick_ms": spread(&self.plain), "pace": self.paces[1] },
            "ratio": self.ratio(),
            "setup_ms": self.setup_ms,
            "last_arrival_s": self.last_arrival_s,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let both = |read: fn(&Timings) -> f64| {
            [&self.flowing, &self.plain].map(|it| format!("{:.2} ms", read(it)))
        };
        let (mean, p99) = (both(Timings::mean_ms), both(|it| it.percentile_ms(99)));
        let paces = self.paces.map(|it| format!("{:.0}%", it * 100.0));
        write_row(f, [&format!("{} actors", self.actors), "flow field", "plain", "ratio"])?;
        write_row(f, ["tick, mean", &mean[0], &mean[1], &format!("{:.2}x", self.ratio())])?;
        write_row(f, ["tick, p99", &p99[0], &p99[1], ""])?;
        write_row(f, ["pace", &paces[0], &paces[1], ""])?;
        write_row(f, ["grid and field", &format!("{:.0} ms", self.setup_ms), "", ""])?;
        writeln!(f, "All arrived, the last after {:.0} s.", self.last_arrival_s)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_small_crowd_finds_its_way_round_the_ridges() {
        let report = super::run(40, 20, 1).unwrap();
        assert!(report.paces[0] > 0.8 && report.last_arrival_s > 10.0, "{report}");
    }
}
