//! `world-bench curve`: the crowd's tick against its size, and a plot of that.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Plan;
use crate::landscape::{STANDARD_STATICS, TICK_RATE};

pub(crate) const EXAMPLES: &str = "\
Examples:
  world-bench curve --svg docs/crowd.svg
  world-bench curve --walkers 500,5000 --json";

/// The baseline takes about this many steps of a walker at each size, since it is so slow.
const BASELINE_STEPS: u32 = 200_000;
/// The plot's left, right, top and bottom.
const FRAME: [f64; 4] = [64.0, 620.0, 20.0, 330.0];

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// The sizes of crowd, each from 10 to 100000
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[arg(default_value = "100,300,1000,3000,10000,30000")]
    #[arg(value_parser = clap::value_parser!(u32).range(10..=100_000))]
    walkers: Vec<u32>,
    /// Draw the plot in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

struct Point {
    walkers: u32,
    mean_ms: f64,
    p99_ms: f64,
    baseline_ms: f64,
}

pub(crate) fn run(options: &Options) -> Result<(Value, String)> {
    let mut points = options.walkers.iter().map(|&it| measure(it)).collect::<Result<Vec<_>>>()?;
    points.sort_by_key(|it| it.walkers);
    if let Some(path) = &options.svg {
        std::fs::write(path, plot(&points)?).with_context(|| format!("cannot write {path:?}"))?;
    }
    let (mut rows, mut table) = (Vec::new(), "walkers  mean ms   p99 ms  baseline ms\n".to_owned());
    for Point { walkers, mean_ms, p99_ms, baseline_ms } in points {
        writeln!(table, "{walkers:>7}{mean_ms:>9.2}{p99_ms:>9.2}{baseline_ms:>13.1}")?;
        let (ours, theirs) =
            (json!({ "mean": mean_ms, "p99": p99_ms }), json!({ "mean": baseline_ms }));
        rows.push(
            json!({ "walkers": walkers, "tick_ms": ours, "baseline": { "tick_ms": theirs } }),
        );
    }
    Ok((rows.into(), table))
}

fn measure(walkers: u32) -> Result<Point> {
    let scene = Plan::of_scene(STANDARD_STATICS, walkers, 1);
    let ours = super::run(&Plan { warm_up: 60, ticks: 300, ..scene })?.ours.ticks;
    let ticks = (BASELINE_STEPS / walkers).clamp(10, 300);
    let baseline = super::run(&Plan { warm_up: 5, ticks, baseline: true, ..scene })?.baseline;
    let baseline_ms = baseline.context("the baseline did not run")?.ticks.mean_ms();
    Ok(Point { walkers, mean_ms: ours.mean_ms(), p99_ms: ours.percentile_ms(99), baseline_ms })
}

/// Both axes are logarithmic.
fn plot(points: &[Point]) -> Result<String> {
    let [left, right, top, bottom] = FRAME;
    let budget_ms = 1000.0 / f64::from(TICK_RATE);
    let logs = |values: Vec<f64>| {
        let logs = || values.iter().map(|it| it.log10());
        (logs().fold(f64::MAX, f64::min), logs().fold(f64::MIN, f64::max))
    };
    let (fewest, most) = logs(points.iter().map(|it| it.walkers.into()).collect());
    let times = points.iter().flat_map(|it| [it.mean_ms, it.p99_ms, it.baseline_ms, budget_ms]);
    let (least, greatest) = logs(times.collect());
    let (least, greatest) = (least.floor(), greatest.ceil());
    let x = |walkers: u32| {
        let share = (f64::from(walkers).log10() - fewest) / (most - fewest).max(1e-9);
        left + share * (right - left)
    };
    let y = |ms: f64| bottom - (ms.log10() - least) / (greatest - least) * (bottom - top);

    let mut svg = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-20 0 780 380' \
        font-family='sans-serif' font-size='13'>\n\
        <rect x='-20' width='780' height='380' fill='white'/>\n"
        .to_owned();
    let mut draw = |element: String| svg += &(element + "\n");
    let text = |x: f64, y: f64, anchor: &str, color: &str, words: &str| {
        format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}' fill='{color}'>{words}</text>")
    };
    let level = |ms, style: &str| format!("<path d='M{left} {:.1}H{right}' {style}/>", y(ms));
    for ms in (least as i32..=greatest as i32).map(|power| 10_f64.powi(power)) {
        draw(level(ms, "stroke='#ddd'"));
        draw(text(left - 6.0, y(ms) + 4.0, "end", "#444", &format!("{ms} ms")));
    }
    for Point { walkers, .. } in points {
        draw(format!("<path d='M{:.1} {top}V{bottom}' stroke='#ddd'/>", x(*walkers)));
        draw(text(x(*walkers), bottom + 18.0, "middle", "#444", &walkers.to_string()));
    }
    draw(text(left.midpoint(right), bottom + 40.0, "middle", "#444", "walkers"));
    draw(level(budget_ms, "stroke='#888' stroke-dasharray='6 4'"));
    draw(text(
        right - 200.0,
        y(budget_ms) - 6.0,
        "end",
        "#666",
        &format!("a tick at {TICK_RATE} Hz"),
    ));

    let mut line = |name: &str, color: &str, drop: f64, of: fn(&Point) -> f64| {
        let corner = |it: &Point| format!("{:.1},{:.1}", x(it.walkers), y(of(it)));
        let corners = Vec::from_iter(points.iter().map(corner)).join(" ");
        draw(format!(
            "<polyline points='{corners}' fill='none' stroke='{color}' stroke-width='2'/>"
        ));
        let end = points.last().map_or(top, |it| y(of(it)));
        draw(text(right + 8.0, end + drop, "start", color, name));
    };
    line("Baseline, mean", "#b5481f", 4.0, |it| it.baseline_ms);
    line("Demesne, p99", "#5d9bd6", -2.0, |it| it.p99_ms);
    line("Demesne, mean", "#17508c", 12.0, |it| it.mean_ms);
    Ok(svg + "</svg>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_of_ten_fall_on_the_corners_and_the_middle_of_the_frame() {
        let point = |walkers, ms| Point { walkers, mean_ms: ms, p99_ms: ms, baseline_ms: 100.0 };
        let svg = plot(&[point(10, 1.0), point(100, 10.0), point(1000, 100.0)]).unwrap();
        assert!(svg.contains("points='64.0,330.0 342.0,175.0 620.0,20.0'"), "{svg}");
    }
}
