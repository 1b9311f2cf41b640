//! The untimed pass. It replays the timed run, checks every tick, and must end on the same digest.
//! Checking between the timed ticks instead would empty their caches and add to their memory.

mod distance;
mod oracle;
mod penetration;
mod sight;

use anyhow::{Context, Result, bail, ensure};
use demesne_domains::{EntityId, Vec3};

pub(super) use self::distance::Odometer;
use self::penetration::Penetration;
use self::sight::Sample;
use super::scene::Scene;
use super::stage::Stage;
use super::{Plan, Sightings, baseline, ours};
use crate::landscape::BOX_TYPE;
use crate::progress;

/// How many walkers have their view and their audience held against the oracle.
const SAMPLES: usize = 32;
/// How far from its place in the scene the world may put an entity.
const PLACE_TOLERANCE_M: f32 = 0.002;
/// The baseline's walkers are capsules and slide in their own way, so its counts of sightings may
/// differ from ours by a share, and by a few more that matter only in a tiny run.
const SIGHTINGS_SHARE: f64 = 0.1;
const SIGHTINGS_SLACK: f64 = 50.0;

/// An entity and its position.
type Placed = (EntityId, Vec3);

/// What the checks measured, having passed.
#[derive(Debug)]
pub(super) struct Checked {
    /// Over the timed ticks in which no walkers overlapped, if there were any.
    pub(super) speed_m_s: Option<f64>,
    pub(super) deepest_m: f32,
    pub(super) sampled_walkers: usize,
    pub(super) ticks_until_apart: Option<u32>,
}

pub(super) fn replay(scene: &Scene, timed: &ours::Measured) -> Result<Checked> {
    let plan = &scene.plan;
    progress::stage("Building the world again");
    let mut stage = Stage::build(scene)?;
    let statics = statics(&stage);
    let mut feet = walker_feet(&stage)?;
    as_in_scene("box", statics.iter().map(|&(_, base)| base), scene.land.statics())?;
    as_in_scene("walker", feet.iter().copied(), scene.spawns.iter().copied())?;

    let mut penetration = Penetration::new(scene, statics.iter().map(|&(_, base)| base));
    let stride = feet.len().div_ceil(SAMPLES);
    let mut samples = (0..feet.len())
        .step_by(stride)
        .map(|walker| Sample::start(&stage, &statics, &feet, walker))
        .collect::<Result<Vec<_>>>()
        .context("before the first tick")?;
    let (mut odometer, mut sightings) = (Odometer::default(), Sightings::default());

    for tick in progress::ticks("Checking a replay", plan.all_ticks()) {
        let output = stage.world.step(stage.inputs(scene, tick));
        let when = || format!("in tick {}", output.tick);
        if let Some(error) = output.outcomes.iter().find_map(|outcome| outcome.as_ref().err()) {
            bail!("{}: a Steer was refused: {error}", when());
        }
        let before = std::mem::replace(&mut feet, walker_feet(&stage)?);
        let was_apart = penetration.ticks_until_apart().is_some();
        penetration.check_tick(&feet).with_context(when)?;
        for sample in &mut samples {
            sample.check_tick(&stage, &feet, &output).with_context(when)?;
        }
        if plan.is_timed(tick) {
            output.sightings.iter().for_each(|sighting| sightings.count(sighting.appeared));
            if was_apart {
                odometer.add_tick(&before, &feet);
            }
        }
    }

    // A digest covers what a save holds, which views are not, so the sightings are compared too.
    let (replayed, timed) = ((stage.world.digest(), sightings), (timed.digest, timed.sightings));
    ensure!(replayed == timed, "the replay ended on {replayed:?}, but the timed run on {timed:?}");
    let speed_m_s = odometer.speed_m_s();
    speed_m_s.map(|speed| distance::check_speed(plan, speed)).transpose()?;
    Ok(Checked {
        speed_m_s,
        deepest_m: penetration.deepest_m(),
        sampled_walkers: samples.len(),
        ticks_until_apart: penetration.ticks_until_apart(),
    })
}

/// Fails unless the baseline walked and saw about as much as our world did.
pub(super) fn same_work(plan: &Plan, baseline: &baseline::Measured, ours: Sightings) -> Result<()> {
    distance::check_speed(plan, baseline.speed_m_s)?;
    for (what, theirs, ours) in [
        ("appearances", baseline.sightings.appeared, ours.appeared),
        ("disappearances", baseline.sightings.disappeared, ours.disappeared),
    ] {
        let allowed = ours as f64 * SIGHTINGS_SHARE + SIGHTINGS_SLACK;
        ensure!(theirs.abs_diff(ours) as f64 <= allowed, "it had {theirs} {what} to our {ours}");
    }
    Ok(())
}

/// In order of id.
fn statics(stage: &Stage) -> Vec<Placed> {
    let boxes = stage.world.root().children().filter(|child| child.entity_type().is_a(BOX_TYPE));
    boxes.filter_map(|entity| Some((entity.id(), entity.pos()?))).collect()
}

fn walker_feet(stage: &Stage) -> Result<Vec<Vec3>> {
    let feet = stage.walkers.iter().map(|&id| {
        stage.world.entity(id)?.pos().with_context(|| format!("walker {id} has no position"))
    });
    feet.collect()
}

fn as_in_scene(
    what: &str,
    mut found: impl Iterator<Item = Vec3>,
    wanted: impl Iterator<Item = Vec3>,
) -> Result<()> {
    for wanted in wanted {
        let is_there = found.next().is_some_and(|at| at.distance(wanted) <= PLACE_TOLERANCE_M);
        ensure!(is_there, "the scene has a {what} at {wanted}, but the world does not");
    }
    ensure!(found.next().is_none(), "the world has a {what} that the scene does not");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assert_fails;
    use crate::crowd::tests::tiny_scene;

    #[test]
    fn a_replay_that_ends_elsewhere_than_the_timed_run_fails() {
        let mut scene = tiny_scene();
        scene.plan.ticks = 3;
        let mut timed = ours::measure(&scene).unwrap();
        timed.digest ^= 1;
        assert_fails(replay(&scene, &timed), "the replay ended on");
        timed.digest ^= 1;
        timed.sightings.appeared += 1;
        assert_fails(replay(&scene, &timed), "the replay ended on");
    }

    #[test]
    fn a_world_that_is_not_the_scene_fails() {
        let check =
            |found: &[Vec3]| as_in_scene("box", found.iter().copied(), [Vec3::X].into_iter());
        check(&[Vec3::X]).unwrap();
        assert_fails(check(&[]), "the world does not");
        assert_fails(check(&[Vec3::Y]), "the world does not");
        assert_fails(check(&[Vec3::X, Vec3::Y]), "the scene does not");
    }

    #[test]
    fn a_baseline_that_walks_or_sees_less_fails() {
        let check = |speed_m_s, appeared, disappeared| {
            let sightings = Sightings { appeared, disappeared };
            let baseline = baseline::Measured { speed_m_s, sightings, ..Default::default() };
            same_work(&tiny_scene().plan, &baseline, Sightings { appeared: 900, disappeared: 900 })
        };
        check(3.9, 880, 930).unwrap();
        assert_fails(check(2.0, 900, 900), "2.00 m/s");
        assert_fails(check(3.9, 600, 900), "600 appearances");
        assert_fails(check(3.9, 900, 1200), "1200 disappearances");
    }
}
