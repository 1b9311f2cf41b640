//! A whole run on a tiny scene, the checks and the flags.

use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use demesne_physics::Vec3;

use super::measure::{self, Subject};
use super::scene::Kick;
use super::{Baseline, Plan, Scene, check, run};
use crate::{Cli, assert_fails};

const TINY: Plan = Plan { bodies: 27, statics: 880, ticks: 60, seed: 1, side_m: 192 };

/// The baseline, with a fault in what it reports of its first crate, or in all its steps.
struct Faulty {
    inner: Baseline,
    distort: fn(&mut (Vec3, bool)),
    ignores_kicks: bool,
}

impl Subject for Faulty {
    fn step(&mut self, kicks: &[Kick], deletions: &[usize]) -> Result<Duration> {
        self.inner.step(if self.ignores_kicks { &[] } else { kicks }, deletions)
    }

    fn crates(&self) -> Vec<(Vec3, bool)> {
        let mut crates = self.inner.crates();
        (self.distort)(&mut crates[0]);
        crates
    }
}

fn measure_faulty(distort: fn(&mut (Vec3, bool)), ignores_kicks: bool) -> measure::Measured {
    let scene = Scene::generate(&TINY).unwrap();
    let mut subject = Faulty { inner: Baseline::build(&scene), distort, ignores_kicks };
    let [measured] = measure::run([&mut subject], &scene).unwrap();
    measured
}

#[test]
fn a_tiny_run_passes_and_reports_every_promised_field() {
    let report = run(&TINY).unwrap();
    let json = report.to_json();
    for path in [
        "/tick_ms/mean",
        "/deleting_tick_ms/max",
        "/asleep_tick_ms/mean",
        "/only_deleting_tick_ms/max",
        "/phase_mean_ms/bodies",
        "/baseline/tick_ms/mean",
        "/cost_ratio",
    ] {
        assert!(json.pointer(path).and_then(|value| value.as_f64()).expect(path) > 0.0, "{path}");
    }
    assert!(report.to_string().contains("bare rapier"));
}

#[test]
fn a_crate_that_sleeps_sinks_or_never_settles_fails_the_run() {
    assert_fails(check::ours(&measure_faulty(|it| it.1 = true, false)), "1 crates slept");
    assert_fails(check::ours(&measure_faulty(|it| it.0.y -= 1.0, false)), "under the ground");
    assert_fails(check::ours(&measure_faulty(|it| it.1 = false, false)), "never slept");
}

#[test]
fn a_baseline_that_is_not_kicked_cannot_be_compared() {
    let (kicked, idle) = (measure_faulty(|_| {}, false), measure_faulty(|_| {}, true));
    assert_fails(check::same_work(&kicked, &idle), "its crates moved at");
}

#[test]
fn flags_out_of_range_are_refused() {
    for (flag, value) in [("--bodies", "0"), ("--ticks", "10001"), ("--statics", "-1")] {
        let parsed = Cli::try_parse_from(["world-bench", "bodies", flag, value]);
        assert_fails(parsed.map_err(Into::into), "is not in");
    }
}
