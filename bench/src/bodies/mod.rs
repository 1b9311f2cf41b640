//! `world-bench bodies`: crates that tumble among boxes on rolling ground.

mod baseline;
mod check;
mod measure;
mod options;
mod ours;
mod report;
mod scene;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result};

use self::baseline::Baseline;
use self::options::Plan;
pub(crate) use self::options::{EXAMPLES, Options};
use self::ours::Ours;
use self::report::Report;
use self::scene::Scene;
use crate::progress;

/// Times and checks our step beside bare rapier's.
pub(crate) fn run(plan: &Plan) -> Result<Report> {
    progress::stage("Generating the scene");
    let scene = Scene::generate(plan)?;

    progress::stage("Building the world");
    let mut world = Ours::build(&scene)?;
    progress::stage("Building the baseline");
    let mut rapier = Baseline::build(&scene);

    let [ours, baseline] = measure::run([&mut world, &mut rapier], &scene)?;
    check::ours(&ours).with_context(|| {
        format!("the world went wrong, so its times are void (--seed {} repeats it)", plan.seed)
    })?;
    check::same_work(&ours, &baseline)
        .context("the baseline did other work than ours, so the two cannot be compared")?;
    Ok(Report { plan: *plan, ours, phases: world.into_phases(), baseline })
}
