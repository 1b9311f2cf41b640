//! Finds the resting spheres whose edges a moving observer has crossed.

use glam::Vec3;
use smallvec::SmallVec;

use super::block::SphereList;
use super::grid::{Layer, SphereGrid};
use super::path::{Change, Path, crossed};
use super::sphere::{SLACK, Sphere, distance_squared};

/// After a longer step a cache would not last long enough to repay its building. In metres.
const LONGEST_CACHED_STEP: f32 = 4.0;

/// The least radius of a ball, in metres.
const SMALLEST_BALL: f32 = 0.25;

/// The greatest radius of a ball, in metres.
pub(super) const LARGEST_BALL: f32 = 12.0;

/// Scanning costs in proportion to the near ball's radius, and refilling to the step over that
/// radius. Their sum is least at this multiple of the step's square root: about 0.5 m at a walk.
const NEAR_PER_ROOT_STEP: f32 = 1.4;

/// The ratio of the two radii.
const FAR_PER_NEAR: f32 = 9.0;

/// How far ahead the far ball is set, as a share of the most it could be. With room behind it, an
/// observer that wavers does not go back to the grid at every turn.
const FAR_LEAD: f32 = 0.75;

/// The resting spheres that have an edge near one observer, in two tiers.
///
/// Every step tests the near tier. It is refilled from the far tier every few steps, and the far
/// tier from the grid every few seconds. After every update, either there are no balls, or the
/// observer is in the near ball and that is in the far ball.
#[derive(Clone, Debug, Default)]
pub(super) struct EdgeCache {
    near: Tier,
    far: Tier,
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
        if !self.near.ball.contains(path.now) {
            if path.length() <= LONGEST_CACHED_STEP {
                self.advance(observer, path, grid);
            } else {
                *self = Self::default();
                return search_grid(path, grid, report);
            }
        }
        let spheres = &self.near.spheres;
        spheres.select(
            #[inline(always)]
            |sphere| crossed(path, Change::still(sphere)),
            |_, key, _| report(key),
        );
    }

    /// Fetches what [`Self::follow`] will read for a path that ends at `end`.
    #[inline]
    pub(super) fn prefetch(&self, end: Vec3) {
        self.near.spheres.prefetch();
        if !self.near.ball.contains(end) {
            self.far.spheres.prefetch();
        }
    }

    /// Takes account of a sphere that has started to rest.
    pub(super) fn add(&mut self, key: u32, sphere: Sphere) {
        for tier in [&mut self.near, &mut self.far] {
            if tier.wants(sphere) {
                tier.spheres.push(key, sphere);
            }
        }
    }

    /// Takes account of a sphere that no longer rests.
    pub(super) fn remove(&mut self, key: u32, sphere: Sphere) {
        for tier in [&mut self.near, &mut self.far] {
            if tier.wants(sphere)
                && let Some(index) = tier.spheres.position(key)
            {
                tier.spheres.swap_remove(index);
            }
        }
    }

    /// Refills the tiers for balls that hold both ends of `path`, and much of the way ahead.
    #[inline(never)]
    fn advance(&mut self, observer: u32, path: Path, grid: &SphereGrid) {
        let step = path.length();
        let heading = if step > f32::EPSILON { (path.now - path.was) / step } else { Vec3::ZERO };
        // Observers that set off together start at different depths in their balls, so that they
        // refill in different updates.
        let lead = if self.near.ball.centre.is_nan() { 2.0 * scatter(observer) - 1.0 } else { 1.0 };
        let widen = |inner: Sphere, radius: f32, lead: f32| Sphere {
            centre: inner.centre + heading * (lead * (radius - inner.radius - SLACK)),
            radius,
        };

        let stride = Sphere { centre: path.now.midpoint(path.was), radius: step / 2.0 };
        let near = widen(stride, (NEAR_PER_ROOT_STEP * step.sqrt()).max(SMALLEST_BALL), lead);
        if !encloses(self.far.ball, near) {
            let radius = (FAR_PER_NEAR * near.radius).min(LARGEST_BALL);
            self.refill_far(widen(near, radius, lead * FAR_LEAD), grid);
        }
        self.near.reset(near);
        self.near.fill_from(&self.far.spheres);
    }

    fn refill_far(&mut self, ball: Sphere, grid: &SphereGrid) {
        // The cells are seldom in the processor's cache, so all are fetched before any is scanned.
        let mut cells = SmallVec::<[&SphereList; 32]>::new();
        grid.search(Layer::Resting, ball.centre, ball.radius, |cell| cells.push(&cell.spheres));
        cells.iter().for_each(|spheres| spheres.prefetch());

        self.far.reset(ball);
        cells.iter().for_each(|spheres| self.far.fill_from(spheres));
        self.far.spheres.trim();
        self.near.spheres.trim();
    }
}

/// The resting spheres that have either edge passing through a ball.
#[derive(Clone, Debug)]
struct Tier {
    ball: Sphere,
    spheres: SphereList,
}

impl Default for Tier {
    fn default() -> Self {
        Self { ball: Sphere::ABSENT, spheres: SphereList::default() }
    }
}

impl Tier {
    fn wants(&self, sphere: Sphere) -> bool {
        sphere.has_edge_near(self.ball.centre, self.ball.radius)
    }

    fn reset(&mut self, ball: Sphere) {
        self.ball = ball;
        self.spheres.clear();
    }

    fn fill_from(&mut self, source: &SphereList) {
        let ball = self.ball;
        source.select(
            #[inline(always)]
            |sphere| sphere.has_edge_near(ball.centre, ball.radius),
            |_, key, sphere| self.spheres.push(key, sphere),
        );
    }
}

#[inline(never)]
fn search_grid(path: Path, grid: &SphereGrid, mut report: impl FnMut(u32)) {
    path.for_each_leg(|leg| {
        grid.search(Layer::Resting, leg.centre, leg.spread, |cell| {
            cell.spheres.select(
                #[inline(always)]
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

fn encloses(outer: Sphere, inner: Sphere) -> bool {
    distance_squared(outer.centre, inner.centre).sqrt() + inner.radius <= outer.radius
}

/// Spreads keys evenly from 0 to 1, by the golden ratio.
fn scatter(key: u32) -> f32 {
    key.wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32
}
