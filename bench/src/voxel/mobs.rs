//! The classic mobs among eight players who walk in circles, on the classic land.

use anyhow::{Result, ensure};
use demesne_domains::blocks::ColumnPlanner;
use demesne_domains::{EntityId, Input, NewEntity, Op, Random, Vec3, World};
use demesne_gameplay::{Happenings, Health};
use demesne_voxel::names::MOB;
use serde_json::{Map, Value, json};

use super::{SEED, TICK_MS, declare, rules, table};
use crate::phases::{Phases, failure_in};
use crate::progress;
use crate::report::spread;
use crate::timings::Timings;

const PLAYERS: u32 = 8;
const WARM_UP: u32 = 120;
const KINDS: [&str; 4] = ["zombie", "pig", "skeleton", "sheep"];
/// Nobody dies, so that the crowd stays whole. No other mob appears.
const CHANGES: &str = "
player.health = 1e6
[mobs]
puffball = false
zombie = { health = 1e6, spawn = false }
skeleton = { health = 1e6, spawn = false }
pig = { health = 1e6, spawn = false }
sheep = { health = 1e6, spawn = false }";

pub(super) fn run(mobs: u32, timed: u32) -> Result<(Value, String)> {
    let (mut world, players) = populate(mobs)?;
    let (mut ticks, mut phases, mut moving, mut wounds, mut failure) =
        (Timings::default(), Phases::default(), 0, 0, None);
    for tick in progress::ticks("Timing the mobs", WARM_UP + timed) {
        if tick == WARM_UP {
            (ticks, phases, moving, wounds) = Default::default();
        }
        let (sin, cos) = (tick as f32 / 120.0).sin_cos();
        let inputs = players.iter().map(|&entity| Input::Steer {
            entity,
            propel: Vec3::new(sin, 1.0, cos),
            yaw: None,
        });
        ticks.push(phases.time_step(&mut world, inputs.collect(), |output| {
            wounds += output.events.times(Health::HURT);
            failure = failure.take().or_else(|| failure_in(output));
        }));
        moving += world.having(MOB).filter(|it| it.propel() != Vec3::ZERO).count();
    }
    ensure!(failure.is_none(), "something failed, so the times are void: {failure:?}");
    let (alive, moving) = (world.having(MOB).count(), moving / timed as usize);
    ensure!(
        alive == mobs as usize && 3 * moving >= alive && wounds > 0,
        "{alive} mobs are left, {moving} moved, and there were {wounds} wounds"
    );
    let (mean, p99, spikiness) = (
        ticks.mean_ms(),
        ticks.percentile_ms(99),
        ticks.percentile_ms(99) / ticks.percentile_ms(50),
    );
    let json = json!({
        "mobs": mobs,
        "moving": moving,
        "wounds": wounds,
        "tick_ms": spread(&ticks),
        "share_of_tick": mean / TICK_MS,
        "p99_over_median": spikiness,
        "phases_ms": Map::from_iter(phases.means_ms().map(|(name, ms)| (name, ms.into()))),
    });
    let rows = [
        ("tick, mean", format!("{mean:.2} ms, {:.1}% of a tick", 100.0 * mean / TICK_MS)),
        ("tick, p99", format!("{p99:.2} ms, {spikiness:.2}x the median")),
        ("moving at a time", moving.to_string()),
        ("wounds", wounds.to_string()),
    ];
    Ok((json, table(format!("{mobs} mobs and {PLAYERS} players"), &rows)))
}

/// The players are 40 m apart, and each mob starts within 20 m of one along each axis.
fn populate(mobs: u32) -> Result<(World, Vec<EntityId>)> {
    let (mut world, mut random) =
        (World::new(rules(declare(CHANGES)?)?, 1..1 << 32)?, Random::new(SEED));
    let apply = |world: &mut World, input| {
        anyhow::Ok(world.apply([input]).outcomes.remove(0)?.entity.map(|it| it.id()))
    };
    let mut players = Vec::new();
    for name in (0..PLAYERS).map(|it| format!("Player {it}")) {
        players.extend(apply(&mut world, Input::TakeCharacter { account: name.clone(), name })?);
    }
    let start = world.entity(players[0])?.pos().unwrap_or_default();
    let post =
        |at: u32| start + Vec3::new((at % 4) as f32 - 1.5, 0.0, (at / 4 % 2) as f32 - 0.5) * 40.0;
    for (at, &player) in (0..).zip(&players) {
        apply(&mut world, Input::Admin(Op::move_to(player, post(at))))?;
        apply(&mut world, Input::Join(player))?;
    }
    world.apply(ColumnPlanner::default().plan(&world, usize::MAX).1.into_iter().map(Input::Load));
    let on_top = |world: &World, pos: Vec3| {
        anyhow::Ok(pos.with_y(world.root().ground(pos.x, pos.z)?.height))
    };
    for (at, &player) in (0..).zip(&players) {
        let op = Op::move_to(player, on_top(&world, post(at))?);
        apply(&mut world, Input::Admin(op))?;
    }
    for at in 0..mobs {
        let pos = on_top(
            &world,
            post(at / 4) + Vec3::new(random.between(-20.0, 20.0), 0.0, random.between(-20.0, 20.0)),
        )?;
        let op = Op::create(world.root().id(), NewEntity::of(KINDS[at as usize % 4]).at(pos));
        apply(&mut world, Input::Admin(op))?;
    }
    Ok((world, players))
}
