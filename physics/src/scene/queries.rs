//! Finding statics, ghosts and walkers by where they are.

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::Scene;
use crate::shape::{Caster, Extent, Figure, MARGIN};
use crate::{Aabb, Cylinder, Impact, Posed};

/// How far a search for the nearest looks at first, and a cast's first leg, in metres.
const FIRST_REACH: f64 = 4.0;
/// A cast's legs double up to this length across the map, in metres.
const LONGEST_LEG: f64 = 64.0;
/// Legs are longer still if a cast would otherwise take more than this many.
const MAX_LEGS: f64 = 2048.0;

/// Something that a query has come across.
#[derive(Clone, Copy)]
enum Thing<'a> {
    Posed(Posed<'a>),
    Walker(Cylinder),
}

/// A thing, with its id and the least distance that its box allows.
type Candidate<'a> = (f64, u64, Thing<'a>);

impl Scene {
    /// The ids of the statics, ghosts and walkers whose boxes meet `region`, in ascending order.
    pub fn ids_in(&self, region: Aabb) -> Vec<u64> {
        let mut ids = Vec::new();
        self.visit_things(&region, |id, _, _| ids.push(id));
        ascending(ids)
    }

    /// The ids of the statics, ghosts and walkers that overlap or touch `posed`, in ascending order.
    pub fn overlapping(&self, posed: Posed<'_>) -> Vec<u64> {
        let (figure, mut ids) = (Figure::new(posed), Vec::new());
        self.visit_things(&figure.extent().grown(MARGIN).rounded(), |id, _, thing| {
            if thing.figure().overlaps(&figure) {
                ids.push(id);
            }
        });
        ascending(ids)
    }

    /// The accepted static, ghost or walker whose surface is nearest to `point` and `within` that
    /// many metres, and its distance; the lowest id in a tie. No id is offered twice.
    pub fn nearest(
        &self,
        point: Vec3,
        within: f32,
        mut accept: impl FnMut(u64) -> bool,
    ) -> Option<(u64, f32)> {
        let point = point.as_dvec3();
        let mut best: Option<(u64, f32)> = None;
        let mut limit = f64::from(within.min(f32::MAX));
        let (mut searched, mut reach) = (-1.0, FIRST_REACH);
        let mut ring = Vec::new();
        while searched < limit {
            reach = reach.min(limit);
            let region = Extent::point(point).grown(reach + 2.0 * MARGIN).rounded();
            let mut seen = 0;
            self.visit_things(&region, |id, bounds, thing| {
                let least = Extent::from(bounds).grown(MARGIN).distance(point);
                seen += 1;
                if least > searched {
                    ring.push((least, id, thing));
                }
            });
            if seen == self.thing_count() {
                reach = limit;
            }
            for (least, id, thing) in in_order(&mut ring, reach) {
                if least <= limit && accept(id) {
                    let distance = thing.figure().distance(point) as f32;
                    if distance <= within
                        && best.is_none_or(|best| (distance, id) < (best.1, best.0))
                    {
                        (best, limit) = (Some((id, distance)), f64::from(distance));
                    }
                }
            }
            (searched, reach) = (reach, reach * 2.0);
        }
        best
    }

    /// The accepted static, ghost or walker that `moving` meets first, as in
    /// [`Shape::cast`](crate::Shape::cast); the lowest id in a tie. It passes through the ground and
    /// through ghosts that have no shape. No id is offered twice.
    pub fn cast(
        &self,
        moving: Posed<'_>,
        direction: Vec3,
        max_distance: f32,
        mut accept: impl FnMut(u64) -> bool,
    ) -> Option<(u64, Impact)> {
        let caster = Caster::new(moving, direction)?;
        let (extent, direction) = (caster.extent, caster.direction);
        let (first, last) = extent.passage(direction, &self.footprint()?.into())?;
        let (mut from, mut end) = (first.max(0.0), last.min(f64::from(max_distance)));

        // The index is flat, so legs are measured across the map.
        let pace = direction.xz().length();
        let width = (extent.max - extent.min).xz().max_element();
        let shortest = (width / pace).max((end - from) / MAX_LEGS);
        let (mut searched, mut leg) = (-1.0, FIRST_REACH);
        let mut best: Option<(u64, Impact)> = None;
        let (mut met, entry) = (Vec::new(), extent.entries(direction));
        while from <= end && searched < end {
            let next = from + (leg / pace).max(shortest);
            let to = if next > from { next.min(end) } else { end };
            let path = extent.shifted(direction * from).union(&extent.shifted(direction * to));
            self.visit_things(&path.grown(MARGIN).rounded(), |id, bounds, thing| {
                let least = entry(&bounds.into());
                if least > searched && !matches!(thing, Thing::Posed(Posed { shape: None, .. })) {
                    met.push((least, id, thing));
                }
            });
            for (least, id, thing) in in_order(&mut met, to) {
                let limit = best.map_or(max_distance, |(_, impact)| impact.distance);
                if least <= end
                    && accept(id)
                    && let Some(impact) = thing.figure().cast(&caster, limit)
                    && best.is_none_or(|best| (impact.distance, id) < (best.1.distance, best.0))
                {
                    (best, end) = (Some((id, impact)), end.min(f64::from(impact.distance)));
                }
            }
            (searched, from, leg) = (to, to, (leg * 2.0).min(LONGEST_LEG));
        }
        best
    }

    /// Visits the statics whose boxes meet `region`, in any order.
    #[allow(dead_code, reason = "only rigid bodies ask, and they are a feature")]
    pub(crate) fn visit_solids(&self, region: &Aabb, mut visit: impl FnMut(u64, Posed<'_>)) {
        self.statics.each(region, |solid, _| visit(solid.id, solid.posed()));
    }

    /// Visits the solid walkers in or just beside `region`, in any order.
    #[allow(dead_code, reason = "only rigid bodies ask, and they are a feature")]
    pub(crate) fn visit_solid_walkers(&self, region: &Aabb, mut visit: impl FnMut(u64, Cylinder)) {
        self.walkers.each(region, |walker, _| {
            if walker.solid {
                visit(walker.id, walker.body.at(walker.pos));
            }
        });
    }

    fn visit_things<'a>(&'a self, region: &Aabb, mut visit: impl FnMut(u64, Aabb, Thing<'a>)) {
        self.statics.each(region, |solid, bounds| {
            visit(solid.id, bounds, Thing::Posed(solid.posed()));
        });
        if let Some(ghosts) = &self.ghosts {
            ghosts
                .each(region, |ghost, bounds| visit(ghost.id, bounds, Thing::Posed(ghost.posed())));
        }
        self.walkers.each(region, |walker, _| {
            // The index holds a walker's box with a margin.
            let body = walker.body.at(walker.pos);
            let side = DVec3::new(body.radius, 0.0, body.radius);
            let (min, max) = (body.feet - side, body.feet + side.with_y(body.height));
            let bounds = Aabb::new(min.as_vec3(), max.as_vec3());
            if bounds.intersects(region) {
                visit(walker.id, bounds, Thing::Walker(body));
            }
        });
    }

    fn thing_count(&self) -> usize {
        let ghosts = self.ghosts.as_ref().map_or(0, |ghosts| ghosts.len());
        self.statics.len() + ghosts + self.walkers.len()
    }

    fn footprint(&self) -> Option<Aabb> {
        let ghosts = self.ghosts.as_ref().and_then(|ghosts| ghosts.footprint());
        let all = [self.statics.footprint(), ghosts, self.walkers.footprint()];
        all.into_iter().flatten().reduce(|a, b| a.union(&b))
    }
}

impl<'a> Thing<'a> {
    fn figure(&self) -> Figure<'a> {
        match self {
            Self::Posed(posed) => Figure::new(*posed),
            Self::Walker(body) => Figure::cylinder(body),
        }
    }
}

/// Empties `candidates`, and gives those within `reach`: nearest first, and then by id.
fn in_order<'a, 'b>(
    candidates: &'b mut Vec<Candidate<'a>>,
    reach: f64,
) -> impl Iterator<Item = Candidate<'a>> + 'b {
    candidates.retain(|candidate| candidate.0 <= reach);
    candidates.sort_unstable_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)).then(a.1.cmp(&b.1)));
    candidates.drain(..)
}

fn ascending(mut ids: Vec<u64>) -> Vec<u64> {
    ids.sort_unstable();
    ids.dedup();
    ids
}
