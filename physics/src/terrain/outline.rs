//! Polygons on the map.

use glam::DVec2;

/// How many rows are tried in the search for the middle of a polygon.
const TRIAL_ROWS: u32 = 32;
/// How many moves then improve on the best.
const REFINEMENTS: u32 = 96;

/// The edges of a polygon, or those of them that matter to a few samples.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline(Vec<[DVec2; 2]>);

impl Outline {
    pub(super) fn new(points: impl Iterator<Item = DVec2> + Clone) -> Self {
        Self(points.clone().zip(points.cycle().skip(1)).map(<[DVec2; 2]>::from).collect())
    }

    pub(super) fn bounds(&self) -> (DVec2, DVec2) {
        let corners = self.0.iter().map(|edge| edge[0]);
        corners.fold((DVec2::MAX, DVec2::MIN), |(min, max), at| (min.min(at), max.max(at)))
    }

    /// The edges that come within `margin` of the row at `z`.
    pub(super) fn near_row(&self, z: f64, margin: f64) -> Self {
        let is_near =
            |[a, b]: &[DVec2; 2]| a.y.min(b.y) - margin <= z && z <= a.y.max(b.y) + margin;
        Self(self.0.iter().copied().filter(is_near).collect())
    }

    /// By the even-odd rule; a place on an edge may fall either way.
    pub(super) fn encloses(&self, place: DVec2) -> bool {
        self.crossings(place.y).filter(|&x| x > place.x).count() % 2 == 1
    }

    /// The edges that may be the nearest to some place within `radius` of `centre`.
    pub(super) fn nearest_to(&self, centre: DVec2, radius: f64) -> Self {
        let reach = self.distance(centre) + 2.0 * radius;
        let is_near = |edge: &[DVec2; 2]| distance_squared(edge, centre).sqrt() <= reach;
        Self(self.0.iter().copied().filter(is_near).collect())
    }

    pub(super) fn distance(&self, place: DVec2) -> f64 {
        self.0.iter().map(|edge| distance_squared(edge, place)).fold(f64::INFINITY, f64::min).sqrt()
    }

    /// The radius of the largest disc inside it that a short search finds.
    pub(super) fn inradius(&self) -> f64 {
        let depth = |place: DVec2| if self.encloses(place) { self.distance(place) } else { 0.0 };
        let deeper = |best: (f64, DVec2), place: DVec2| {
            Some((depth(place), place)).filter(|trial| trial.0 > best.0).unwrap_or(best)
        };
        let (min, max) = self.bounds();
        let mut best = (0.0, min);
        for row in 0..TRIAL_ROWS {
            let z = min.y + (max.y - min.y) * (f64::from(row) + 0.5) / f64::from(TRIAL_ROWS);
            let mut crossings: Vec<_> = self.crossings(z).collect();
            crossings.sort_unstable_by(f64::total_cmp);
            let middles = crossings.chunks_exact(2).map(|ends| (ends[0] + ends[1]) * 0.5);
            best = middles.map(|x| DVec2::new(x, z)).fold(best, deeper);
        }
        // Turning the moves by an odd angle each time lets them follow a ridge that runs any way.
        let mut step = DVec2::X * best.0 * 0.5;
        for _ in 0..REFINEMENTS {
            let moves = [step, step.perp(), -step, -step.perp()];
            best = moves.map(|step| best.1 + step).into_iter().fold(best, deeper);
            step = step.rotate(DVec2::new(0.8, 0.6)) * 0.93;
        }
        best.0
    }

    /// The x of each place where an edge crosses the row at `z`.
    fn crossings(&self, z: f64) -> impl Iterator<Item = f64> {
        let crossing = self.0.iter().filter(move |[a, b]| (a.y > z) != (b.y > z));
        crossing.map(move |[a, b]| a.x + (b.x - a.x) * (z - a.y) / (b.y - a.y))
    }
}

fn distance_squared(&[a, b]: &[DVec2; 2], place: DVec2) -> f64 {
    let (edge, offset) = (b - a, place - a);
    let share = offset.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE);
    offset.distance_squared(edge * share.clamp(0.0, 1.0))
}
