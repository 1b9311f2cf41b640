//! Bakes one level on one thread and on two.

use std::fmt;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use demesne_domains::Random;
use demesne_level::{Bake, Scenery};
use serde_json::{Value, json};

use crate::dungeon::dungeon;

pub(super) struct Report {
    brushes: usize,
    texels: u32,
    cells: usize,
    /// On one thread, and on two.
    seconds: [f64; 2],
}

pub(super) fn run(rooms: u32, seed: u64) -> Result<Report> {
    let level = dungeon(rooms, &mut Random::new(seed));
    let timed = |threads| -> Result<(Bake, f64)> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let started = Instant::now();
        let scenery = Scenery::new(level.clone()).map_err(|all| anyhow!("{}", all[0]))?;
        Ok((pool.install(|| scenery.bake(|_| {})), started.elapsed().as_secs_f64()))
    };
    let ((bake, alone), (other, shared)) = (timed(1)?, timed(2)?);
    ensure!(bake == other, "the bakes on one thread and on two differ");
    Ok(Report {
        brushes: level.brushes.len(),
        texels: bake.light().map_or(0, |it| it.lightmap.size().iter().product()),
        cells: bake.visibility().map_or(0, |it| it.cell_count()),
        seconds: [alone, shared],
    })
}

impl Report {
    pub(super) fn to_json(&self) -> Value {
        let Self { brushes, texels, cells, seconds: [one, two] } = *self;
        json!({
            "brushes": brushes, "texels": texels, "cells": cells,
            "one_thread_s": one, "two_threads_s": two, "ratio": one / two,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { brushes, texels, cells, seconds: [one, two] } = *self;
        writeln!(f, "A bake of {brushes} brushes, {texels} texels and {cells} cells")?;
        writeln!(f, "  {one:.2} s on one thread, {two:.2} s on two: {:.2}x", one / two)
    }
}
