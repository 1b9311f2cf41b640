//! Ground that is blended between a few heights, written out in rows.

use demesne_domains::{Heightfield, Vec2};

use super::{Grid, heightmap};
use crate::folder::document::{Kind, Node};
use crate::folder::limits;
use crate::folder::problem::Problem;
use crate::folder::table::{ANYWHERE, DISTANCE, Table};

const SPACING: f32 = 64.0;

pub(super) fn read(table: &Table<'_>, cell_size: Option<f32>) -> Option<Grid> {
    let spacing =
        table.read("spacing", |node| node.number(Heightfield::MIN_CELL_SIZE..=*DISTANCE.end()));
    let points = table.require("points", "[[0, 5], [2, 9]]", rows)?;
    let spacing = Some(spacing.unwrap_or(SPACING)).filter(|_| table.is_sound())?;
    let gaps = [points[0].len(), points.len()].map(|count| count as u32 - 1);
    let samples = |parts: u32| gaps.map(|gaps| gaps.saturating_mul(parts).saturating_add(1));
    let fits = |parts| {
        let [columns, rows] = samples(parts);
        heightmap::check_size(columns, rows, limits::GENERATED_SAMPLES)
    };

    // The cells between one point and the next.
    let parts = match cell_size {
        Some(cell) if ((spacing / cell).round().max(1.0) - spacing / cell).abs() > 1e-3 => {
            let message = format!("{spacing} m is not a whole number of {cell} m cells");
            let problem = Problem::error(table.place("cell-size"), message);
            table.report.add(problem.with_help("choose a `cell-size` that divides `spacing`"));
            return None;
        }
        Some(cell) => (spacing / cell).round() as u32,
        None => {
            let halves = std::iter::successors(Some(spacing as u32), |parts| Some(parts / 2));
            halves.take_while(|&parts| parts > 1).find(|&parts| fits(parts).is_ok()).unwrap_or(1)
        }
    };
    table.report.keep(fits(parts).map_err(|error| {
        Problem::error(table.place("cell-size"), error.to_string())
            .with_help("raise `cell-size`, or give fewer points")
    }))?;

    let [columns, rows] = samples(parts);
    let lines: Vec<Vec<f32>> = (points.iter())
        .map(|line| (0..columns).map(|at| blend(at, parts, |point| line[point])).collect())
        .collect();
    let mut heights = Vec::with_capacity(columns as usize * rows as usize);
    for row in 0..rows {
        let height = |column: usize| blend(row, parts, |line| lines[line][column]);
        heights.extend((0..columns as usize).map(height));
    }
    let cell_size = spacing / parts as f32;
    Some(Grid { columns, rows, cell_size, default_origin: Vec2::ZERO, heights })
}

/// The height at a sample, on a line that has a point every `parts` samples.
fn blend(sample: u32, parts: u32, point: impl Fn(usize) -> f32) -> f32 {
    let (before, past) = ((sample / parts) as usize, sample % parts);
    let low = point(before);
    if past == 0 { low } else { low + (point(before + 1) - low) * (past as f32 / parts as f32) }
}

fn rows(node: &Node) -> Result<Vec<Vec<f32>>, Problem> {
    let lines = node.items();
    if lines.len() < 2 {
        return Err(node.expected("2 or more rows of heights"));
    }
    let columns = lines[0].items().len().max(2);
    let row = |line: &Node| match &line.kind {
        Kind::List(items) if items.len() == columns => {
            items.iter().map(|item| item.number(ANYWHERE)).collect()
        }
        _ => Err(line.expected(&format!("a row of {columns} heights"))),
    };
    lines.iter().map(row).collect()
}
