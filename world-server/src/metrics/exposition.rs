//! The metrics in Prometheus's text format.

use std::fmt::Write;
use std::sync::Arc;

use super::{BUCKETS_S, Number, PHASES};
use crate::realm::Hosted;

/// The end of a series' name, a label, and its value.
type Series = (&'static str, Option<String>, f64);

/// A name, a kind, help, and series.
type Family = (&'static str, &'static str, &'static str, Vec<Series>);

pub(crate) fn exposition(zones: &[Arc<Hosted>]) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let mut text = format!(
        "# HELP demesne_build_info The release.\n# TYPE demesne_build_info gauge\ndemesne_build_info{{version=\"{version}\"}} 1\n"
    );
    let all = Vec::from_iter(zones.iter().map(|it| families(it)));
    for (at, (name, kind, help, _)) in all.first().into_iter().flatten().enumerate() {
        _ = writeln!(text, "# HELP demesne_{name} {help}\n# TYPE demesne_{name} {kind}");
        for (hosted, families) in zones.iter().zip(&all) {
            let zone = (!hosted.name.is_empty()).then(|| format!("zone=\"{}\"", hosted.name));
            for (ending, label, value) in &families[at].3 {
                let labels = Vec::from_iter(zone.iter().chain(label).map(String::as_str)).join(",");
                let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
                _ = writeln!(text, "demesne_{name}{ending}{labels} {value}");
            }
        }
    }
    text
}

fn families(hosted: &Hosted) -> Vec<Family> {
    let (it, store, read) =
        (&hosted.metrics, hosted.journal.health(), |number: &Number| number.get() as f64);
    let (backlog, limit) = (store.backlog_bytes as f64, store.backlog_limit_bytes as f64);
    let is_refusing = f64::from(u8::from(store.trouble.is_some()));
    let plain = [
        ("tick", "The number of the last tick.", read(&it.tick)),
        ("entities", "Entities in the world.", read(&it.entities)),
        ("clients", "Open play streams.", read(&it.clients)),
        ("paused", "1 while time stands still.", read(&it.paused)),
        ("store_backlog_bytes", "Changes that are not on disk yet.", backlog),
        ("store_backlog_limit_bytes", "The backlog past which changes are refused.", limit),
        ("store_lag_seconds", "The age of the oldest such change.", store.lag.as_secs_f64()),
        ("store_trouble", "1 while changes are refused.", is_refusing),
        ("store_commits_total", "Transactions.", store.commits as f64),
        ("store_written_bytes_total", "Bytes in them.", store.written_bytes as f64),
        ("tick_overruns_total", "Ticks that ended after the next was due.", read(&it.overruns)),
        ("inputs_total", "Actions, movement and admin changes admitted.", read(&it.inputs)),
        ("sent_bytes_total", "Bytes of frames to clients.", read(&it.sent_bytes)),
        ("script_errors_total", "Handlers that failed.", read(&it.rule_errors)),
        ("reloads_total", "Reloads that changed the rules.", read(&it.reloads)),
        ("reload_failures_total", "Reloads that were refused.", read(&it.failed_reloads)),
    ];
    let kind = |name: &str| if name.ends_with("_total") { "counter" } else { "gauge" };
    let mut families = Vec::from(
        plain.map(|(name, help, value)| (name, kind(name), help, vec![("", None, value)])),
    );

    let spent = PHASES.iter().zip(&it.phase_ns);
    let spent = Vec::from_iter(
        spent.map(|((_, name), ns)| ("", Some(format!("phase=\"{name}\"")), read(ns) / 1e9)),
    );
    let (mut buckets, mut count) = (Vec::new(), 0.0);
    let bounds = BUCKETS_S.map(|bound| bound.to_string()).into_iter().chain(["+Inf".into()]);
    for (bound, ticks) in bounds.zip(&it.ticks) {
        count += read(ticks);
        buckets.push(("_bucket", Some(format!("le=\"{bound}\"")), count));
    }
    buckets.extend([("_sum", None, spent.iter().map(|it| it.2).sum()), ("_count", None, count)]);
    families.push(("tick_phase_seconds_total", "counter", "Time in each part of the tick.", spent));
    families.push(("tick_seconds", "histogram", "How long ticks take.", buckets));
    families
}
