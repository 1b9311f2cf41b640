//! Prints the digests of one busy run, to compare builds, thread counts and processors.
//!
//! | Argument | It |
//! |---|---|
//! | a number | runs on that many threads, and prints the digest at 40 points |
//! | `record` | writes a recording of the second half of the run to stdout |
//! | `replay` | checks the recording on stdin, and prints the digests of those 20 points |

use std::error::Error;
use std::io::{self, Write};

use demesne_domains::{
    Ending, EntityId, Heightfield, Input, NewEntity, Op, Quat, Random, Recorder, Replay, Rules,
    Turn, TypeDeclaration, Value, Vec2, Vec3, World,
};
use demesne_gameplay::Actors;
use demesne_physics::math::{cos, sin};

const POINTS: u64 = 40;
const TICKS_APART: u64 = 15;
const TICKS: u64 = POINTS * TICKS_APART;
/// Enough that two threads do share them.
const WALKERS: usize = 160;
const BODIES: [&str; 5] = ["crate", "ball", "barrel", "capsule", "driftwood"];

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    match std::env::args().nth(1).as_deref().unwrap_or("1") {
        "record" => record(),
        "replay" => replay(),
        threads => {
            let mut run = Run::new()?;
            run.world.set_threads(threads.parse()?)?;
            for _ in 0..TICKS {
                let turn = run.next_turn();
                run.world.play(turn);
                print_point(&run.world);
            }
            run.check_that_much_happened()
        }
    }
}

fn record() -> Outcome {
    let mut run = Run::new()?;
    for _ in 0..TICKS / 2 {
        let turn = run.next_turn();
        run.world.play(turn);
    }
    let mut recorder = Recorder::start(&mut run.world, "digests");
    for _ in 0..TICKS / 2 {
        let turn = run.next_turn();
        recorder.play(&mut run.world, turn);
    }
    Ok(io::stdout().write_all(&recorder.finish())?)
}

fn replay() -> Outcome {
    let mut replay = Replay::open(io::stdin().lock())?;
    let mut world = replay.start(rules()?)?;
    while let Some(turn) = replay.next_turn()? {
        replay.check(&world.play(turn))?;
        print_point(&world);
    }
    match replay.ending() {
        Some(Ending::Complete) => Ok(()),
        other => Err(format!("{other:?}").into()),
    }
}

fn print_point(world: &World) {
    if world.tick().is_multiple_of(TICKS_APART) {
        println!("{} {:016x}", world.tick(), world.digest());
    }
}

struct Run {
    world: World,
    random: Random,
    walkers: Vec<EntityId>,
    bodies: Vec<EntityId>,
    lake: EntityId,
}

impl Run {
    fn new() -> Result<Self, Box<dyn Error>> {
        let world = World::new(rules()?, 1..1_000_000)?;
        let (random, lake) = (Random::new(1), world.root().id());
        let mut run = Self { world, random, walkers: Vec::new(), bodies: Vec::new(), lake };
        run.lake = run.scatter("water", 0.0, 0.0)?;
        for _ in 0..60 {
            run.scatter("rock", 40.0, 0.0)?;
            run.scatter("sheep", 40.0, 5.0)?;
        }
        for type_name in ["wolf", "wolf", "dog"] {
            run.scatter(type_name, 30.0, 5.0)?;
        }
        for _ in 0..WALKERS {
            let walker = run.scatter("character", 40.0, 5.0)?;
            run.walkers.push(walker);
        }
        for type_name in BODIES.iter().cycle().take(40) {
            let body = run.scatter(type_name, 14.0, 9.0)?;
            run.bodies.push(body);
        }
        Ok(run)
    }

    fn scatter(&mut self, name: &str, range: f32, y: f32) -> Result<EntityId, Box<dyn Error>> {
        let mut new = NewEntity::of(name).at(self.vector(range).with_y(y));
        if BODIES.contains(&name) || name == "rock" {
            new = new.facing(Quat::from_scaled_axis(self.vector(1.0)));
        }
        let create = Input::Admin(Op::create(self.world.root().id(), new));
        let created = self.world.apply([create]).outcomes.remove(0)?.entity;
        Ok(created.ok_or("it is gone")?.id())
    }

    fn next_turn(&mut self) -> Turn {
        let (tick, root) = (self.world.tick(), self.world.root().id());
        let mut inputs = Vec::new();
        for at in (tick as usize % 20..WALKERS).step_by(20) {
            let (propel, yaw) = (self.vector(1.0), Some(self.random.between(-3.0, 3.0)));
            inputs.push(Input::Steer { entity: self.walkers[at], propel, yaw });
        }
        let body = self.bodies[self.random.below(self.bodies.len() as u64) as usize];
        let (spot, throw) = (self.vector(20.0).with_y(8.0), self.vector(9.0));
        let dig = [("type", "crater".into()), ("depth", 1.5.into()), ("disc", 5.into())];
        let op = match tick % 50 {
            0 => Op::move_to(self.lake, Vec3::Y * self.random.between(-0.5, 0.5)),
            10 => Op::create(root, NewEntity::of("arrow").at(spot).with("velocity", throw * 3.0)),
            20 => {
                Op::create(root, NewEntity::of("pit").at(spot).with("terrain-mod", Value::map(dig)))
            }
            _ if tick.is_multiple_of(3) => Op::set(body, "velocity", throw),
            _ => Op::set(body, "spin", throw),
        };
        inputs.extend((tick % 5 == 0).then_some(Input::Admin(op)));
        Turn::Step(inputs)
    }

    /// Equal digests of a run in which nothing moved would prove nothing.
    fn check_that_much_happened(&self) -> Outcome {
        for (what, ids) in [("walkers", &self.walkers), ("bodies", &self.bodies)] {
            let all: Vec<_> =
                ids.iter().map(|&id| self.world.entity(id)).collect::<Result<_, _>>()?;
            let wet = all.iter().filter(|it| it.prop("submerged").is_some()).count();
            let moving = all.iter().filter(|it| it.velocity() != Vec3::ZERO).count();
            if wet < 5 || moving < 5 {
                return Err(format!("only {wet} {what} have been wet, and {moving} move").into());
            }
        }
        Ok(())
    }

    fn vector(&mut self, range: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.random.between(-range, range)))
    }
}

/// Hills around a lake.
fn rules() -> Result<Rules, Box<dyn Error>> {
    let height = |sample: u32| {
        let [x, z] = [sample % 129, sample / 129].map(|at| at as f32 - 64.0);
        1.5 * sin(x * 0.2) * cos(z * 0.17) + ((x * x + z * z) * 0.012 - 2.5).min(2.0)
    };
    let heights = (0..129 * 129).map(height).collect();
    let hills = Heightfield::new(129, 129, 1.0, Vec2::splat(-64.0), heights)?;
    let body = |name, shape, mass| {
        let bbox = [-0.4, -0.6, -0.4, 0.4, 0.6, 0.4];
        TypeDeclaration::new(name).with("shape", shape).with("mass", mass).with("bbox", bbox)
    };
    let goal = |name, key, value| Value::map([(name, Value::map([(key, value)]))]);
    let flock = Value::map([("leader", "wolf".into()), ("way", "flow".into())]);
    let types = [
        TypeDeclaration::new("world").with("terrain", "hills").with("rulesets", ["actors"]),
        TypeDeclaration::new("sheep")
            .extending("character")
            .with("goals", goal("wander", "radius", 12.into())),
        TypeDeclaration::new("wolf")
            .extending("character")
            .with("goals", goal("hunt", "prey", "sheep".into())),
        TypeDeclaration::new("dog")
            .extending("character")
            .with("goals", Value::map([("follow", flock)])),
        TypeDeclaration::new("rock").with("mode", "planted").with("bbox", [-1, -1, -1, 1, 1, 1]),
        TypeDeclaration::new("pit").with("mode", "planted"),
        TypeDeclaration::new("arrow").with("mode", "projectile"),
        body("crate", "box", 20),
        body("ball", "ball", 5).with("restitution", 0.5),
        body("barrel", "cylinder", 40),
        body("capsule", "capsule", 10),
        body("driftwood", "box", 8).with("floats", true),
    ];
    let builder = Rules::builder().with_ruleset(Actors::default()).with_terrain("hills", hills);
    let builder = types.into_iter().fold(builder, |builder, it| builder.with_type(it));
    Ok(builder.build().map_err(|errors| errors[0].clone())?)
}
