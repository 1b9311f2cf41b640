//! Whole runs on a tiny scene, the flags, and what the other tests share.

use anyhow::Result;
use clap::Parser;

use super::{Plan, Scene, run};
use crate::{Benchmark, Cli, assert_fails};

/// As dense with boxes as the standard scene, and wider than anyone sees.
pub(super) const TINY: Plan = Plan {
    statics: 880,
    walkers: 24,
    warm_up: 5,
    ticks: 65,
    threads: std::num::NonZeroUsize::MIN,
    seed: 1,
    side_m: 192,
    baseline: false,
    together: false,
};

pub(super) fn tiny_scene() -> Scene {
    Scene::generate(&TINY).unwrap()
}

fn plan(flags: &str) -> Result<Plan> {
    let words = ["world-bench", "crowd"].into_iter().chain(flags.split_whitespace());
    let Benchmark::Crowd(options) = Cli::try_parse_from(words)?.benchmark else { unreachable!() };
    options.plan()
}

#[test]
fn a_tiny_crowd_passes_and_reports_every_promised_field() {
    let report = run(&Plan { baseline: true, ..TINY }).unwrap();
    let json = report.to_json();
    let number = |path| json.pointer(path).and_then(|value| value.as_f64()).expect(path);
    for path in [
        "/tick_ms/mean",
        "/tick_ms/p99",
        "/visibility_ms/mean",
        "/appeared",
        "/disappeared",
        "/setup_s",
        "/baseline/tick_ms/mean",
        "/baseline/visibility_ms/mean",
        "/ratios/tick",
    ] {
        assert!(number(path) > 0.0, "{path}");
    }
    assert_eq!(json["peak_rss_mib"].is_number(), cfg!(target_os = "linux"));
    let phases = json["phase_mean_ms"].as_object().unwrap().values();
    let sum: f64 = phases.map(|ms| ms.as_f64().unwrap()).sum();
    assert!((sum - number("/tick_ms/mean")).abs() < 1e-6, "the phases add up to the tick");
    assert!(report.to_string().contains("baseline"));
}

#[test]
fn a_tiny_pile_comes_apart() {
    let json = run(&Plan { together: true, warm_up: 0, ticks: 120, ..TINY }).unwrap().to_json();
    assert!(json["ticks_until_apart"].as_u64().unwrap() > 1);
    assert!(json.get("baseline").is_none());
}

#[test]
fn each_walker_turns_every_two_seconds_on_its_own_phase() {
    let scene = tiny_scene();
    let ticks_of = |walker| -> Vec<u32> {
        (0..130).filter(|&tick| scene.turns(tick).any(|turn| turn.walker == walker)).collect()
    };
    assert_eq!(ticks_of(0), [0, 60, 120]);
    assert_eq!(ticks_of(7), [0, 7, 67, 127]);
}

#[test]
fn the_area_grows_in_step_with_the_statics() {
    for (flags, side_m) in [("--statics 0", 2048), ("", 2048), ("--statics 400000", 4096)] {
        assert_eq!(plan(flags).unwrap().side_m, side_m);
    }
}

#[test]
fn flags_that_cannot_be_honoured_are_refused_with_the_cause() {
    assert_fails(plan("--walkers 0"), "1..=100000");
    assert_fails(plan("--ticks -1"), "1..=1000000");
    assert_fails(plan("--statics 4000001"), "0..=4000000");
    assert_fails(plan("--together --walkers 5001"), "at most 5000");
    assert_fails(plan("--together --baseline"), "no baseline");
    assert_fails(plan("--together --warm-up 5"), "cannot be used with");
    assert_eq!(plan("--together").unwrap().warm_up, 0);
}
