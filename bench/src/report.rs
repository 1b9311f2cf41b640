//! What the reports of all benchmarks share.

use std::fmt::{self, Formatter};

use serde_json::{Value, json};

use crate::timings::Timings;

pub(crate) fn write_row(
    f: &mut Formatter<'_>,
    [name, ours, theirs, ratio]: [&str; 4],
) -> fmt::Result {
    writeln!(f, "{}", format!("{name:<22}{ours:>12}{theirs:>12}{ratio:>9}").trim_end())
}

pub(crate) fn spread(timings: &Timings) -> Value {
    json!({
        "mean": timings.mean_ms(),
        "p50": timings.percentile_ms(50),
        "p99": timings.percentile_ms(99),
        "max": timings.percentile_ms(100),
    })
}
