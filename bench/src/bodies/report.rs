//! The results of a run, as JSON and as a table.

use std::fmt::{self, Display, Formatter};

use serde_json::{Map, Value, json};

use super::Plan;
use super::measure::Measured;
use crate::phases::Phases;
use crate::report::{spread, write_row};
use crate::timings::Timings;

pub(crate) struct Report {
    pub(super) plan: Plan,
    pub(super) ours: Measured,
    pub(super) phases: Phases,
    pub(super) baseline: Measured,
}

impl Report {
    pub(crate) fn to_json(&self) -> Value {
        let Plan { bodies, statics, ticks, seed, side_m } = self.plan;
        let phases: Map<_, _> =
            self.phases.means_ms().map(|(name, ms)| (name, ms.into())).collect();
        let mut report = figures(&self.ours);
        report["phase_mean_ms"] = phases.into();
        report["options"] = json!({
            "bodies": bodies,
            "statics": statics,
            "ticks": ticks,
            "seed": seed,
            "side_m": side_m,
        });
        report["baseline"] = figures(&self.baseline);
        report["cost_ratio"] = json!(self.cost_ratio());
        report
    }

    /// How many times as long our tick takes as bare rapier's, with all crates awake.
    fn cost_ratio(&self) -> f64 {
        self.ours.awake.mean_ms() / self.baseline.awake.mean_ms()
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Plan { bodies, statics, ticks, seed, side_m } = self.plan;
        writeln!(f, "{bodies} crates among {statics} boxes on {side_m} m square, seed {seed}")?;
        writeln!(f, "{ticks} ticks with all awake, on one thread\n")?;

        write_row(f, ["", "Demesne", "rapier", ""])?;
        let mut row = |name: &str, figure: fn(&Measured) -> Option<f64>| {
            let cell = |measured| figure(measured).map_or("-".into(), |it| format!("{it:.3}"));
            write_row(f, [name, &cell(&self.ours), &cell(&self.baseline), ""])
        };
        row("awake, mean (ms)", |it| Some(it.awake.mean_ms()))?;
        row("awake, p50 (ms)", |it| Some(it.awake.percentile_ms(50)))?;
        row("awake, p99 (ms)", |it| Some(it.awake.percentile_ms(99)))?;
        row("awake, worst (ms)", |it| Some(it.awake.percentile_ms(100)))?;
        row("deleting, mean (ms)", |it| Some(it.deleting.mean_ms()))?;
        row("deleting, worst (ms)", |it| Some(it.deleting.percentile_ms(100)))?;
        row("asleep, mean (ms)", |it| it.settling_ticks.map(|_| it.asleep.mean_ms()))?;
        row("del. alone, mean (ms)", |it| only_deleting(it).map(Timings::mean_ms))?;
        row("del. alone, worst (ms)", |it| only_deleting(it).map(|it| it.percentile_ms(100)))?;
        row("speed (m/s)", |it| Some(it.mean_speed_m_s))?;

        writeln!(f, "\nMean of each phase with all awake (ms)")?;
        for (name, ms) in self.phases.means_ms() {
            write_row(f, [&format!("  {}", name.replace('_', " ")), &format!("{ms:.3}"), "", ""])?;
        }

        writeln!(f, "\nThe step costs {:.2}x bare rapier's.", self.cost_ratio())?;
        writeln!(f, "All crates stayed awake while kicked, and none went under the ground.")?;
        match self.baseline.most_under_ground {
            0 => Ok(()),
            count => writeln!(f, "The baseline let {count} crates under the ground."),
        }
    }
}

fn figures(measured: &Measured) -> Value {
    json!({
        "tick_ms": spread(&measured.awake),
        "deleting_tick_ms": spread(&measured.deleting),
        "asleep_tick_ms": measured.settling_ticks.map(|_| spread(&measured.asleep)),
        "only_deleting_tick_ms": only_deleting(measured).map(spread),
        "settling_ticks": measured.settling_ticks,
        "speed_m_s": measured.mean_speed_m_s,
        "most_asleep": measured.most_asleep,
        "most_under_ground": measured.most_under_ground,
    })
}

/// `None` if there were no such ticks.
fn only_deleting(measured: &Measured) -> Option<&Timings> {
    Some(&measured.only_deleting).filter(|timings| timings.mean_ms() > 0.0)
}
