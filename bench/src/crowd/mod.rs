//! `world-bench crowd`: walkers among boxes on rolling ground.

mod baseline;
mod check;
pub(crate) mod curve;
mod options;
mod ours;
mod report;
mod scene;
mod stage;
#[cfg(test)]
mod tests;

use std::time::Instant;

use anyhow::{Context, Result};

pub(crate) use self::options::{EXAMPLES, Options, Plan};
use self::report::Report;
pub(crate) use self::scene::Scene;
pub(crate) use self::stage::{Stage, walker_type};
use crate::{memory, progress};

/// Times our step, checks it, and then times the baseline if the plan has one.
pub(crate) fn run(plan: &Plan) -> Result<Report> {
    progress::stage("Generating the scene");
    let started = Instant::now();
    let scene = Scene::generate(plan)?;
    let scene_time = started.elapsed();

    let ours = ours::measure(&scene)?;
    // Now, before the checks and the baseline allocate.
    let peak_rss_mib = memory::peak_rss_mib();

    let checked = check::replay(&scene, &ours).with_context(|| {
        format!("the world went wrong, so its times are void (--seed {} repeats it)", plan.seed)
    })?;
    let baseline = plan.baseline.then(|| baseline::measure(&scene));
    if let Some(baseline) = &baseline {
        check::same_work(plan, baseline, ours.sightings)
            .context("the baseline did other work than ours, so the two cannot be compared")?;
    }
    Ok(Report { plan: *plan, scene_time, ours, peak_rss_mib, checked, baseline })
}

/// How often something came into a view, and left one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Sightings {
    appeared: u64,
    disappeared: u64,
}

impl Sightings {
    fn count(&mut self, appeared: bool) {
        *if appeared { &mut self.appeared } else { &mut self.disappeared } += 1;
    }
}
