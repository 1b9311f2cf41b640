//! `world-bench store`: what saving adds to a tick, durable actions a second, and start-up.

mod actions;
mod child;
mod options;
mod report;
mod scratch;
mod start;
mod ticks;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;

pub(crate) use self::child::{ServeOptions, serve};
use self::options::Part;
pub(crate) use self::options::{EXAMPLES, Options};
use self::report::Report;

/// Times and checks each part that the options ask for.
pub(crate) fn run(options: &Options) -> Result<Report> {
    let runtime = Runtime::new().context("cannot start threads")?;
    let wants = |part| options.only.is_none_or(|only| only == part);
    let ticks = wants(Part::Ticks).then(|| ticks::measure(options, &runtime)).transpose()?;
    let actions = wants(Part::Actions).then(|| runtime.block_on(actions::measure(options)));
    let actions = actions.transpose()?;
    let start = wants(Part::Start).then(|| runtime.block_on(start::measure(options)));
    Ok(Report { options: options.clone(), ticks, actions, start: start.transpose()? })
}
