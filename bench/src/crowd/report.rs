//! The results of a run, as JSON and as a table.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::check::Checked;
use super::{Plan, baseline, ours};
use crate::report::{spread, write_row};
use crate::timings::milliseconds;

pub(crate) struct Report {
    pub(super) plan: Plan,
    pub(super) scene_time: Duration,
    pub(super) ours: ours::Measured,
    pub(super) peak_rss_mib: Option<f64>,
    pub(super) checked: Checked,
    pub(super) baseline: Option<baseline::Measured>,
}

impl Report {
    pub(crate) fn to_json(&self) -> Value {
        let Self { plan, ours, checked, .. } = self;
        let phases: Map<_, _> =
            self.ours.phases.means_ms().map(|(name, ms)| (name, ms.into())).collect();
        let mut report = json!({
            "options": {
                "statics": plan.statics,
                "walkers": plan.walkers,
                "warm_up": plan.warm_up,
                "ticks": plan.ticks,
                "threads": plan.threads,
                "seed": plan.seed,
                "side_m": plan.side_m,
                "together": plan.together,
            },
            "tick_ms": spread(&ours.ticks),
            "visibility_ms": { "mean": self.visibility_ms() },
            "phase_mean_ms": phases,
            "appeared": ours.sightings.appeared,
            "disappeared": ours.sightings.disappeared,
            "setup_s": ours.setup.as_secs_f64(),
            "scene_s": self.scene_time.as_secs_f64(),
            "peak_rss_mib": self.peak_rss_mib,
            "digest": format!("{:016x}", ours.digest),
            "checks": {
                "speed_m_s": checked.speed_m_s,
                "deepest_penetration_m": checked.deepest_m,
                "sampled_walkers": checked.sampled_walkers,
            },
        });
        if plan.together {
            report["ticks_until_apart"] = json!(checked.ticks_until_apart);
        }
        if let Some(baseline) = &self.baseline {
            report["baseline"] = json!({
                "tick_ms": spread(&baseline.ticks),
                "visibility_ms": { "mean": baseline.visibility.mean_ms() },
                "appeared": baseline.sightings.appeared,
                "disappeared": baseline.sightings.disappeared,
                "setup_s": baseline.setup.as_secs_f64(),
                "speed_m_s": baseline.speed_m_s,
                "walkers_under_ground": baseline.under_ground,
            });
            let (tick, visibility) = self.ratios(baseline);
            report["ratios"] = json!({ "tick": tick, "visibility": visibility });
        }
        report
    }

    /// How many times as long the baseline takes, for the tick and for visibility.
    fn ratios(&self, baseline: &baseline::Measured) -> (f64, f64) {
        (
            baseline.ticks.mean_ms() / self.ours.ticks.mean_ms(),
            baseline.visibility.mean_ms() / self.visibility_ms(),
        )
    }

    fn visibility_ms(&self) -> f64 {
        self.per_tick_ms(self.ours.visibility())
    }

    fn per_tick_ms(&self, total: Duration) -> f64 {
        milliseconds(total) / f64::from(self.plan.ticks)
    }

    fn write_figures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (ours, baseline) = (&self.ours, self.baseline.as_ref());
        let ratios = baseline.map(|baseline| self.ratios(baseline));
        let mut row = |name: &str, decimals: usize, ours, theirs, ratio: Option<f64>| {
            let cell = |value: Option<f64>| value.map(|value| format!("{value:.decimals$}"));
            let (ours, theirs) = (cell(ours).unwrap_or("-".into()), cell(theirs));
            let ratio = ratio.map(|ratio| format!("{ratio:.1}x"));
            write_row(f, [name, &ours, &theirs.unwrap_or_default(), &ratio.unwrap_or_default()])
        };

        let theirs = baseline.map(|baseline| baseline.ticks.mean_ms());
        row("tick, mean (ms)", 3, Some(ours.ticks.mean_ms()), theirs, ratios.map(|both| both.0))?;
        for (name, percent) in [("p50", 50), ("p99", 99), ("worst", 100)] {
            let theirs = baseline.map(|baseline| baseline.ticks.percentile_ms(percent));
            let name = format!("tick, {name} (ms)");
            row(&name, 3, Some(ours.ticks.percentile_ms(percent)), theirs, None)?;
        }
        let (theirs, ratio) = (baseline.map(|b| b.visibility.mean_ms()), ratios.map(|both| both.1));
        row("visibility, mean (ms)", 3, Some(self.visibility_ms()), theirs, ratio)?;
        let theirs = baseline.map(|baseline| baseline.sightings.appeared as f64);
        row("appeared", 0, Some(ours.sightings.appeared as f64), theirs, None)?;
        let theirs = baseline.map(|baseline| baseline.sightings.disappeared as f64);
        row("disappeared", 0, Some(ours.sightings.disappeared as f64), theirs, None)?;
        row("speed (m/s)", 2, self.checked.speed_m_s, baseline.map(|b| b.speed_m_s), None)?;
        let theirs = baseline.map(|baseline| baseline.setup.as_secs_f64());
        row("set-up (s)", 3, Some(ours.setup.as_secs_f64()), theirs, None)?;
        row("peak memory (MiB)", 1, self.peak_rss_mib, None, None)
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Plan { statics, walkers, warm_up, ticks, seed, side_m, together, .. } = self.plan;
        writeln!(f, "{walkers} walkers among {statics} boxes on {side_m} m square, seed {seed}")?;
        writeln!(f, "{ticks} ticks after {warm_up} of warm-up, on one thread\n")?;

        let (theirs, ratio) = if self.plan.baseline { ("baseline", "ratio") } else { ("", "") };
        write_row(f, ["", "Demesne", theirs, ratio])?;
        self.write_figures(f)?;

        writeln!(f, "\nMean of each phase (ms)")?;
        for (name, ms) in self.ours.phases.means_ms() {
            write_row(f, [&format!("  {}", name.replace('_', " ")), &format!("{ms:.3}"), "", ""])?;
        }

        let Checked { deepest_m, sampled_walkers, ticks_until_apart, .. } = self.checked;
        let deepest_mm = deepest_m * 1000.0;
        writeln!(f, "\nThe deepest penetration was {deepest_mm:.1} mm.")?;
        writeln!(f, "The views and audiences of {sampled_walkers} walkers matched the oracle.")?;
        match ticks_until_apart.filter(|_| together) {
            Some(ticks) => writeln!(f, "No two walkers overlapped after {ticks} ticks.")?,
            None if together => writeln!(f, "Some walkers still overlap: raise --ticks.")?,
            None => {}
        }
        match self.baseline.as_ref().map(|baseline| baseline.under_ground) {
            Some(count @ 1..) => writeln!(f, "The baseline left {count} walkers under the ground."),
            _ => Ok(()),
        }
    }
}
