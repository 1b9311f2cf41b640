//! The results of a run, as JSON and as a table.

use std::fmt::{self, Display, Formatter};

use serde_json::{Value, json};

use super::start::Starts;
use super::ticks::WRITES_PER_TICK;
use super::{Options, actions, start, ticks};
use crate::report::{spread, write_row};

pub(crate) struct Report {
    pub(super) options: Options,
    pub(super) ticks: Option<ticks::Measured>,
    pub(super) actions: Option<actions::Measured>,
    pub(super) start: Option<start::Measured>,
}

impl Report {
    pub(crate) fn to_json(&self) -> Value {
        let options = &self.options;
        let ticks = self.ticks.as_ref().map(|ticks| {
            json!({
                "saving_ms": spread(&ticks.saving),
                "plain_ms": spread(&ticks.plain),
                "p99_ratio": ticks.p99_ratio(),
                "ticks_while_folding": ticks.folding.len(),
                "folding_ms": (ticks.folding.len() > 0).then(|| spread(&ticks.folding)),
            })
        });
        let actions = self.actions.as_ref().map(|actions| {
            json!({
                "per_s": actions.per_s,
                "reply_ms": spread(&actions.replies),
                "tick_ms": { "p50": actions.status.tick_ms_p50, "p99": actions.status.tick_ms_p99 },
                "verified": actions.verified,
            })
        });
        let starts = |starts: &Starts| {
            json!({
                "entities": starts.entities,
                "start_s": starts.median_s(),
                "peak_rss_mib": starts.peak_rss_mib,
            })
        };
        let start = self.start.as_ref().map(
            |it| json!({ "small": starts(&it.small), "large": starts(&it.large), "ratio": it.ratio() }),
        );
        json!({
            "options": {
                "statics": options.statics,
                "walkers": options.walkers,
                "ticks": options.ticks,
                "pace": options.pace,
                "callers": options.callers,
                "seconds": options.seconds,
                "entities": options.entities,
                "starts": options.starts,
                "seed": options.seed,
            },
            "ticks": ticks,
            "actions": actions,
            "start": start,
        })
    }

    fn write_ticks(&self, f: &mut Formatter<'_>, measured: &ticks::Measured) -> fmt::Result {
        let Options { statics, walkers, ticks, pace, .. } = self.options;
        let ticks::Measured { saving, plain, folding } = measured;
        writeln!(
            f,
            "\n{walkers} walkers among {statics} boxes, with {WRITES_PER_TICK} writes a tick"
        )?;
        writeln!(f, "{ticks} ticks at {pace} a second, {} of them while folding", folding.len())?;
        write_row(f, ["", "saving", "not saving", "ratio"])?;
        write_pair(f, "tick, mean (ms)", [saving.mean_ms(), plain.mean_ms()])?;
        for (name, percent) in [("p50", 50), ("p99", 99), ("worst", 100)] {
            let both = [saving, plain].map(|side| side.percentile_ms(percent));
            write_pair(f, &format!("tick, {name} (ms)"), both)?;
        }
        Ok(())
    }

    fn write_actions(&self, f: &mut Formatter<'_>, measured: &actions::Measured) -> fmt::Result {
        let Options { callers, seconds, .. } = self.options;
        let actions::Measured { replies, per_s, verified, status } = measured;
        writeln!(f, "\n{callers} callers for {seconds} s")?;
        write_row(f, ["durable actions/s", &format!("{per_s:.0}"), "", ""])?;
        for (name, ms) in [
            ("reply, p50 (ms)", replies.percentile_ms(50)),
            ("reply, p99 (ms)", replies.percentile_ms(99)),
            ("tick, p99 (ms)", status.tick_ms_p99),
        ] {
            write_row(f, [name, &format!("{ms:.1}"), "", ""])?;
        }
        writeln!(f, "All {verified} acknowledged actions were in the store after a kill.")
    }

    fn write_start(&self, f: &mut Formatter<'_>, measured: &start::Measured) -> fmt::Result {
        let start::Measured { small, large } = measured;
        writeln!(f, "\nThe median of {} starts", self.options.starts)?;
        write_row(
            f,
            ["entities", &large.entities.to_string(), &small.entities.to_string(), "ratio"],
        )?;
        write_pair(f, "start (s)", [large.median_s(), small.median_s()])?;
        let peak = |it: &Starts| it.peak_rss_mib.map_or("-".into(), |mib| format!("{mib:.1}"));
        write_row(f, ["peak memory (MiB)", &peak(large), &peak(small), ""])
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "SQLite in {:?}, seed {}", self.options.dir, self.options.seed)?;
        self.ticks.iter().try_for_each(|ticks| self.write_ticks(f, ticks))?;
        self.actions.iter().try_for_each(|actions| self.write_actions(f, actions))?;
        self.start.iter().try_for_each(|start| self.write_start(f, start))
    }
}

fn write_pair(f: &mut Formatter<'_>, name: &str, [a, b]: [f64; 2]) -> fmt::Result {
    write_row(f, [name, &format!("{a:.3}"), &format!("{b:.3}"), &format!("{:.2}x", a / b)])
}
