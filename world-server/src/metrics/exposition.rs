//! The metrics in Prometheus's text format.

use std::fmt::Write;

use demesne_persistence::Health;

use super::{BUCKETS_S, Metrics, Number, PHASES};

impl Metrics {
    pub(crate) fn exposition(&self, store: &Health) -> String {
        let mut text = String::new();
        let mut family = |name: &str, kind: &str, help: &str, lines: &[(String, f64)]| {
            _ = writeln!(text, "# HELP demesne_{name} {help}\n# TYPE demesne_{name} {kind}");
            lines
                .iter()
                .for_each(|(rest, value)| _ = writeln!(text, "demesne_{name}{rest} {value}"));
        };
        let version = format!("{{version=\"{}\"}}", env!("CARGO_PKG_VERSION"));
        family("build_info", "gauge", "The release.", &[(version, 1.0)]);

        let read = |number: &Number| number.get() as f64;
        let (backlog, limit) = (store.backlog_bytes as f64, store.backlog_limit_bytes as f64);
        let is_refusing = f64::from(u8::from(store.trouble.is_some()));
        for (name, help, value) in [
            ("tick", "The number of the last tick.", read(&self.tick)),
            ("entities", "Entities in the world.", read(&self.entities)),
            ("clients", "Open play streams.", read(&self.clients)),
            ("paused", "1 while time stands still.", read(&self.paused)),
            ("store_backlog_bytes", "Changes that are not on disk yet.", backlog),
            ("store_backlog_limit_bytes", "The backlog past which changes are refused.", limit),
            ("store_lag_seconds", "The age of the oldest such change.", store.lag.as_secs_f64()),
            ("store_trouble", "1 while changes are refused.", is_refusing),
            (
                "tick_overruns_total",
                "Ticks that ended after the next was due.",
                read(&self.overruns),
            ),
            ("inputs_total", "Actions, movement and admin changes admitted.", read(&self.inputs)),
            ("sent_bytes_total", "Bytes of frames to clients.", read(&self.sent_bytes)),
            ("script_errors_total", "Handlers that failed.", read(&self.rule_errors)),
            ("reloads_total", "Reloads that changed the rules.", read(&self.reloads)),
            ("reload_failures_total", "Reloads that were refused.", read(&self.failed_reloads)),
        ] {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            family(name, kind, help, &[(String::new(), value)]);
        }

        let spent = PHASES.iter().zip(&self.phase_ns);
        let spent = Vec::from_iter(
            spent.map(|((_, name), ns)| (format!("{{phase=\"{name}\"}}"), read(ns) / 1e9)),
        );
        family("tick_phase_seconds_total", "counter", "Time in each part of the tick.", &spent);

        let (mut lines, mut count) = (Vec::new(), 0.0);
        let bounds = BUCKETS_S.map(|bound| bound.to_string()).into_iter().chain(["+Inf".into()]);
        for (bound, ticks) in bounds.zip(&self.ticks) {
            count += read(ticks);
            lines.push((format!("_bucket{{le=\"{bound}\"}}"), count));
        }
        lines
            .extend([("_sum".into(), spent.iter().map(|it| it.1).sum()), ("_count".into(), count)]);
        family("tick_seconds", "histogram", "How long ticks take.", &lines);
        text
    }
}
