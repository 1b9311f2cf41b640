//! `world-server bake`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use clap::Args;
use demesne_domains::RulesBuilder;
use demesne_domains::limits::THREADS;
use demesne_level::{Bake, Levels, Progress, Scenery, Stage, limits};
use serde_json::json;

use super::outcome::{Failure, Outcome, title};
use crate::folder::{self, Problems, Source};
use crate::progress::Bar;

const EXAMPLES: &str = "\
Examples:
  world-server bake my-world
  world-server bake my-world --threads 4 --force --json";

/// Work out the light and the visibility of a world's level
#[derive(Args, Clone, Debug)]
#[command(after_help = EXAMPLES)]
pub(super) struct BakeArgs {
    /// The world's folder, which holds a level.toml. The result is its level.bake
    dir: PathBuf,
    /// How many threads share the work, which changes nothing in the result [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Bake even if nothing has changed since the last time
    #[arg(long)]
    force: bool,
    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,
}

/// `builder` has the server's kits and nothing else.
pub(super) fn run(args: BakeArgs, builder: RulesBuilder) -> ExitCode {
    bake(&args, builder).unwrap_or_else(Outcome::from).print(args.json)
}

fn bake(args: &BakeArgs, builder: RulesBuilder) -> Result<Outcome, Failure> {
    let source = Source::parse(&args.dir)?;
    let copy = format!("copy it first: world-server new my-world --from {source}");
    let dir =
        source.path().ok_or_else(|| failure("a bundled world cannot be written to", &copy))?;
    let world = folder::load(&source, builder).map_err(|it| Failure::of_world(&source, it))?;
    if !world.zones.is_empty() {
        return Err(failure(
            &format!("the world {source} has zones"),
            "bake the folder of each that has a level",
        ));
    }
    let scenery = Levels::scenery(&world.rules).ok_or_else(|| {
        let help = "write a level.toml in its folder, or make one with `world-server import map`";
        failure(&format!("the world {source} has no level"), help)
    })?;
    if scenery.light().is_some() && scenery.visibility().is_some() && !args.force {
        let text = format!("The bake of {} is up to date.", title(&world));
        return Ok(Outcome::new(Ok(text), json!({"ok": true, "baked": false})));
    }

    let started = Instant::now();
    let threads = args.threads.map_or(0, NonZeroUsize::get).min(THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| failure(&error.to_string(), "ask for fewer --threads"))?;
    let bake = pool.install(|| bake_with_bar(scenery));
    let file = bake.to_bytes();
    if file.len() as u64 > limits::PACKED_BYTES {
        let cause = format!("the bake is over the limit of {} MiB", limits::PACKED_BYTES >> 20);
        return Err(failure(&cause, "raise `texel-size`, or lower the probes' `face-size`"));
    }
    replace(dir, &file).map_err(|error| {
        failure(&format!("cannot write {}: {error}", Levels::BAKE_FILE), "the last bake is kept")
    })?;

    let [width, height] = bake.light().map_or([0; 2], |it| it.lightmap.size());
    let cells = bake.visibility().map_or(0, |it| it.cell_count());
    let (seconds, bytes) = (started.elapsed().as_secs_f64(), file.len());
    let text = format!(
        "Baked {} in {seconds:.1} s: a lightmap of {width} x {height}, {cells} cells, {} KiB.",
        title(&world),
        bytes.div_ceil(1024)
    );
    let json = json!({
        "ok": true, "baked": true, "lightmap": [width, height], "cells": cells, "bytes": bytes,
        "seconds": seconds, "threads": pool.current_num_threads(),
    });
    Ok(Outcome::new(Ok(text), json))
}

fn bake_with_bar(scenery: &Scenery) -> Bake {
    let bar = Mutex::new(Bar::new("Baking"));
    scenery.bake(|Progress { stage, done, total, .. }| {
        // Not for every texel, or the threads would queue for it.
        if done == total || done % 16 == 0 {
            let mut bar = bar.lock().unwrap_or_else(PoisonError::into_inner);
            bar.rename(match stage {
                Stage::Cells => "Finding cells".to_owned(),
                Stage::Sight => "Finding what they see".to_owned(),
                Stage::Direct => "Direct light".to_owned(),
                Stage::Bounce(number) => format!("Bounce {number}"),
                Stage::Grid => "Light in the air".to_owned(),
                _ => "Reflections".to_owned(),
            });
            bar.set(done, total);
        }
    })
}

/// Whole or not at all, and under the name that the last had, in whatever letter case.
fn replace(dir: &Path, file: &[u8]) -> std::io::Result<()> {
    let mut names = dir.read_dir()?.flatten().map(|entry| entry.file_name());
    let name = names.find(|name| name.eq_ignore_ascii_case(Levels::BAKE_FILE));
    let mut new = tempfile::Builder::new().make_in(dir, |path| std::fs::File::create_new(path))?;
    new.write_all(file)?;
    new.as_file().sync_all()?;
    new.persist(dir.join(name.unwrap_or(Levels::BAKE_FILE.into()))).map(drop).map_err(|it| it.error)
}

fn failure(cause: &str, help: &str) -> Failure {
    Failure { cause: cause.to_owned(), help: Some(help.to_owned()), problems: Problems::default() }
}
