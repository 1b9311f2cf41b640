//! Finds the resting spheres whose edges a moving observer has crossed.

use super::block::SphereList;
use super::grid::{Layer, SphereGrid};
use super::path::{Change, Path, crossed};
use super::sphere::{SLACK, Sphere, distance_squared, within};

/// After a longer step a cache would not last long enough to repay its building. In metres.
const LONGEST_CACHED_STEP: f32 = 2.0;

/// The least radius of a cache's ball, in metres.
const SMALLEST_BALL: f32 = 0.5;

/// The greatest radius of a cache's ball, in metres.
pub(super) const LARGEST_BALL: f32 = 6.0;

/// The resting spheres that have either edge passing through a ball around one observer.
///
/// After every update, either the observer is in the ball or there is no ball.
#[derive(Clone, Debug)]
pub(super) struct EdgeCache {
    ball: Sphere,
    spheres: SphereList,
}

impl Default for EdgeCache {
    fn default() -> Self {
        Self { ball: Sphere::ABSENT, spheres: SphereList::default() }
    }
}

impl EdgeCache {
    /// Reports the key of every resting sphere that `observer` has entered or left along `path`.
    #[inline]
    pub(super) fn follow(
        &mut self,
        observer: u32,
        path: Path,
        grid: &SphereGrid,
        mut report: impl FnMut(u32),
    ) {
        if !within(path.now, self.ball.centre, self.ball.radius) {
            if path.length() <= LONGEST_CACHED_STEP {
                self.rebuild(self.next_ball(observer, path), grid);
            } else {
                *self = Self::default();
                return search_grid(path, grid, report);
            }
        }
        self.spheres.select(|sphere| crossed(path, Change::still(sphere)), |_, key, _| report(key));
    }

    /// Takes account of a sphere that has started to rest.
    pub(super) fn add(&mut self, key: u32, sphere: Sphere) {
        if has_edge_in(sphere, self.ball) {
            self.spheres.push(key, sphere);
        }
    }

    /// Takes account of a sphere that no longer rests.
    pub(super) fn remove(&mut self, key: u32, sphere: Sphere) {
        if has_edge_in(sphere, self.ball)
            && let Some(index) = self.spheres.position(key)
        {
            self.spheres.swap_remove(index);
        }
    }

    /// A ball that holds both ends of `path`, and as much as it can of the way ahead.
    fn next_ball(&self, observer: u32, path: Path) -> Sphere {
        // Scanning costs in proportion to the radius, and rebuilding to the step over the radius:
        // their sum is least at a multiple of the step's root.
        let step = path.length();
        let radius = (4.0 * step.sqrt()).clamp(SMALLEST_BALL, LARGEST_BALL);
        // Observers that set off together start at different depths in their balls, so that they
        // rebuild in different updates.
        let lead = if self.ball.centre.is_nan() { 2.0 * scatter(observer) - 1.0 } else { 1.0 };
        let heading = (path.now - path.was).normalize_or_zero();
        Sphere { centre: path.now + heading * (lead * (radius - step - SLACK)), radius }
    }

    #[inline(never)]
    fn rebuild(&mut self, ball: Sphere, grid: &SphereGrid) {
        self.ball = ball;
        self.spheres.clear();
        grid.search(Layer::Resting, ball.centre, ball.radius, |cell| {
            cell.spheres.select(
                |sphere| has_edge_in(sphere, ball),
                |_, key, sphere| self.spheres.push(key, sphere),
            );
        });
        self.spheres.trim();
    }
}

#[inline(never)]
fn search_grid(path: Path, grid: &SphereGrid, mut report: impl FnMut(u32)) {
    path.for_each_leg(|leg| {
        grid.search(Layer::Resting, leg.centre, leg.spread, |cell| {
            cell.spheres.select(
                |sphere| crossed(path, Change::still(sphere)),
                |_, key, sphere| {
                    if leg.finds.includes(path.now, sphere) {
                        report(key);
                    }
                },
            );
        });
    });
}

/// Whether two points of `ball` might lie in different zones of `sphere`.
#[inline(always)]
fn has_edge_in(sphere: Sphere, ball: Sphere) -> bool {
    let distance = distance_squared(sphere.centre, ball.centre).sqrt();
    let band = ball.radius + SLACK;
    ((distance - sphere.radius).abs() <= band) | ((distance - sphere.reach()).abs() <= band)
}

/// Spreads keys evenly from 0 to 1, by the golden ratio.
fn scatter(key: u32) -> f32 {
    key.wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32
}
