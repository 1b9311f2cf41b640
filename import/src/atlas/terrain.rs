//! Terrain from base points, which are heights on a grid of 64 m.

use std::collections::{BTreeMap, VecDeque};

use demesne_domains::{Heightfield, Value, Vec2};

use super::limits;
use super::notes::{Notes, Topic};
use super::read::Dumped;
use super::values::field;

pub(super) const SPACING: f64 = 64.0;

pub(super) struct Terrain {
    /// The x and z of the first height.
    pub(super) origin: [f64; 2],
    /// Rows along z, of heights along x. There are at least two of each.
    pub(super) rows: Vec<Vec<f64>>,
}

/// Heights by their column and row.
pub(super) type BasePoints = BTreeMap<[i32; 2], f64>;

/// Newer dumps have them in `terrain_points`, and older ones in `terrain`.
pub(super) fn base_points(entity: &Dumped, notes: &Notes) -> BasePoints {
    let mut points = BasePoints::new();
    for (name, value) in &entity.attributes {
        let listed: Vec<&Value> = match name.split('!').next() {
            Some("terrain_points" | "terrain-points") => items(value),
            Some("terrain") => field(value, "points").map(items).unwrap_or_default(),
            _ => continue,
        };
        for point in listed {
            if let Some((place, height)) = base_point(point) {
                points.insert(place, height);
            } else {
                let label = &entity.label;
                notes.add(Topic::Dropped, format!("a base point of entity {label}: {point:?}"));
            }
        }
    }
    points
}

fn items(value: &Value) -> Vec<&Value> {
    let in_map = value.as_map().into_iter().flat_map(|map| map.values());
    in_map.chain(value.as_list().unwrap_or_default()).collect()
}

/// Its roughness and falloff, if it has them, come after these three.
fn base_point(point: &Value) -> Option<([i32; 2], f64)> {
    let number = |at: usize, unit: f64| {
        point.as_list()?.get(at)?.as_f64().filter(|it| (it * unit).abs() <= limits::COORDINATE)
    };
    let place = [number(0, SPACING)?, number(1, SPACING)?].map(|index| index.round() as i32);
    Some((place, number(2, 1.0)?))
}

impl Terrain {
    /// Ground under all `points` and all `places`. Where the grid has no point, it takes the height
    /// of the nearest.
    pub(super) fn new(points: &BasePoints, places: &[[f64; 3]]) -> Option<Self> {
        points.first_key_value()?;
        let span = |axis: usize| {
            let under = places.iter().map(|pos| pos[2 * axis] / SPACING);
            let under = under.flat_map(|index| [index.floor() as i32, index.ceil() as i32]);
            let all = points.keys().map(|place| place[axis]).chain(under);
            let (low, high) = all.fold((i32::MAX, i32::MIN), |(a, b), it| (a.min(it), b.max(it)));
            (low, (high - low).max(1) as usize + 1)
        };
        let [(first_column, columns), (first_row, rows)] = [0, 1].map(span);

        let mut grid = vec![vec![None; columns]; rows];
        let mut waiting: VecDeque<_> = (points.iter())
            .map(|(&[x, z], &y)| ((x - first_column) as usize, (z - first_row) as usize, y))
            .collect();
        while let Some((column, row, height)) = waiting.pop_front() {
            if let Some(empty @ None) = grid.get_mut(row).and_then(|row| row.get_mut(column)) {
                *empty = Some(height);
                let beside = |(x, z)| (column.wrapping_add_signed(x), row.wrapping_add_signed(z));
                let around = [(-1, 0), (1, 0), (0, -1), (0, 1)].map(beside);
                waiting.extend(around.map(|(column, row)| (column, row, height)));
            }
        }
        let origin = [first_column, first_row].map(|index| f64::from(index) * SPACING);
        let rows = grid.into_iter().map(|row| row.into_iter().flatten().collect()).collect();
        Some(Self { origin, rows })
    }

    /// The x and z of the last height.
    pub(super) fn end(&self) -> [f64; 2] {
        let counts = [self.rows[0].len(), self.rows.len()];
        [0, 1].map(|axis| self.origin[axis] + (counts[axis] - 1) as f64 * SPACING)
    }

    /// Blended between the four points around it, as a world folder does.
    pub(super) fn height(&self, x: f64, z: f64) -> f64 {
        let locate = |metres: f64, count: usize| {
            let index = (metres / SPACING).clamp(0.0, (count - 1) as f64);
            let before = (index as usize).min(count - 2);
            (before, index - before as f64)
        };
        let (column, across) = locate(x - self.origin[0], self.rows[0].len());
        let (row, down) = locate(z - self.origin[1], self.rows.len());
        let along = |row: &[f64]| row[column] + (row[column + 1] - row[column]) * across;
        along(&self.rows[row]) * (1.0 - down) + along(&self.rows[row + 1]) * down
    }

    /// One sample for each point, which is enough to try positions against.
    pub(super) fn coarse(&self) -> Option<Heightfield> {
        let heights = self.rows.iter().flatten().map(|&height| height as f32).collect();
        let origin = Vec2::from_array(self.origin.map(|metres| metres as f32));
        let (columns, rows) = (self.rows[0].len() as u32, self.rows.len() as u32);
        Heightfield::new(columns, rows, SPACING as f32, origin, heights).ok()
    }
}
