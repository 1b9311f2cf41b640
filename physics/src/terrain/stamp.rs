//! A terrain modifier in its owner's place.

use glam::{DVec2, UVec2, Vec2, Vec3};

use super::outline::Outline;
use super::{GroundArea, GroundEffect, GroundMod, Heightfield, PATCH_SIDE, Samples};
use crate::{Aabb, MAX_COORDINATE};

/// A sample this near to an area, in metres, is on its edge however the owner's yaw rounds.
const EDGE: f64 = 2e-4;

#[derive(Clone, Debug)]
pub(crate) struct Stamp {
    modifier: GroundMod,
    owner: Vec2,
    yaw: f32,
    /// The rotation from the map to the owner's frame.
    inwards: DVec2,
    /// A box's or polygon's edges, on the map but measured from the owner.
    outline: Outline,
    /// The corners of a box around the area, on the map.
    min: DVec2,
    max: DVec2,
}

impl Stamp {
    pub(crate) fn new(modifier: &GroundMod, owner: Vec2, yaw: f32) -> Self {
        // Yaw turns z towards x, which is the opposite way to an angle on the map.
        let (sin, cos) = libm::sincos(f64::from(yaw));
        let outwards = |point: &Vec2| DVec2::new(cos, -sin).rotate(point.as_dvec2());
        let outline = match &modifier.area {
            GroundArea::Disc { .. } => Outline::default(),
            &GroundArea::Box { min, max } => {
                Outline::new([min, min.with_x(max.x), max, max.with_x(min.x)].iter().map(outwards))
            }
            GroundArea::Polygon(points) => Outline::new(points.iter().map(outwards)),
        };
        let (min, max) = match modifier.area {
            GroundArea::Disc { centre, radius } => {
                (outwards(&centre) - f64::from(radius), outwards(&centre) + f64::from(radius))
            }
            _ => outline.bounds(),
        };
        let (min, max) = (owner.as_dvec2() + min - EDGE, owner.as_dvec2() + max + EDGE);
        let inwards = DVec2::new(cos, sin);
        Self { modifier: modifier.clone(), owner, yaw, inwards, outline, min, max }
    }

    pub(crate) fn is(&self, modifier: &GroundMod, owner: Vec2, yaw: f32) -> bool {
        self.owner == owner && self.yaw == yaw && self.modifier == *modifier
    }

    /// A box around the area, at a height of zero.
    pub(crate) fn bounds(&self) -> Aabb {
        let corner = |place: DVec2| Vec3::new(place.x as f32, 0.0, place.y as f32);
        Aabb::new(corner(self.min), corner(self.max))
    }

    /// The keys of the patches of `base` that it may change.
    pub(crate) fn patches(&self, base: &Heightfield) -> impl Iterator<Item = UVec2> + use<> {
        self.samples(base).into_iter().flat_map(|(first, last)| {
            let (first, last) = (first / PATCH_SIDE, last / PATCH_SIDE);
            (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| UVec2::new(x, z)))
        })
    }

    /// Changes `samples`, which are those of the patch with this key.
    pub(crate) fn press(&self, base: &Heightfield, key: UVec2, samples: &mut Samples) {
        let Some((first, last)) = self.samples(base) else { return };
        let datum = f64::from(base.facet(self.owner.as_dvec2()).height as f32);
        let limit = f64::from(MAX_COORDINATE);
        let offset = |within: UVec2| base.place(base.in_patch(key, within)) - self.owner.as_dvec2();
        let (low, high) = (offset(UVec2::ZERO), offset(UVec2::splat(PATCH_SIDE - 1)));
        let (middle, radius) = (low.midpoint(high), low.distance(high) * 0.5);
        let near_patch = self.outline.nearest_to(middle, radius);
        let beside_patch = self.outline.near_row(middle.y, radius + EDGE);
        // Most patches of a large area are far from its edge, and spare their samples the question.
        let is_clear = self.distance_to_edge(middle, &near_patch) > radius + 2.0 * EDGE;
        if is_clear && !self.covers(middle, &beside_patch) {
            return;
        }
        let across: [_; PATCH_SIDE as usize] = std::array::from_fn(|column| {
            let within = UVec2::new(column as u32, 0);
            (base.in_patch(key, within).x, offset(within).x)
        });
        for (row, heights) in (0..).zip(samples) {
            if !(first.y..=last.y).contains(&base.in_patch(key, UVec2::new(0, row)).y) {
                continue;
            }
            let z = offset(UVec2::new(0, row)).y;
            let edges = (!is_clear).then(|| beside_patch.near_row(z, EDGE));
            let rim = match self.modifier.effect {
                GroundEffect::Crater { .. } => {
                    near_patch.nearest_to(middle.with_y(z), (high.x - low.x) * 0.5)
                }
                _ => Outline::default(),
            };
            for (&(column, x), height) in across.iter().zip(heights) {
                let offset = DVec2::new(x, z);
                if (first.x..=last.x).contains(&column)
                    && edges.as_ref().is_none_or(|edges| self.covers(offset, edges))
                {
                    let changed = self.change(f64::from(*height), datum, offset, &rim);
                    *height = changed.clamp(-limit, limit) as f32 + 0.0;
                }
            }
        }
    }

    /// The first and the last sample in its box.
    fn samples(&self, base: &Heightfield) -> Option<(UVec2, UVec2)> {
        let first = base.to_cells(self.min).ceil().max(DVec2::ZERO);
        let last = base.to_cells(self.max).floor().min(base.last_sample().as_dvec2());
        first.cmple(last).all().then(|| (first.as_uvec2(), last.as_uvec2()))
    }

    fn distance_to_edge(&self, offset: DVec2, edges: &Outline) -> f64 {
        match self.modifier.area {
            GroundArea::Disc { centre, radius } => {
                (self.inwards.rotate(offset).distance(centre.as_dvec2()) - f64::from(radius)).abs()
            }
            _ => edges.distance(offset),
        }
    }

    fn covers(&self, offset: DVec2, edges: &Outline) -> bool {
        match self.modifier.area {
            GroundArea::Disc { centre, radius } => {
                self.inwards.rotate(offset).distance(centre.as_dvec2()) <= f64::from(radius) + EDGE
            }
            _ => edges.encloses(offset) || edges.distance(offset) <= EDGE,
        }
    }

    fn change(&self, old: f64, datum: f64, offset: DVec2, rim: &Outline) -> f64 {
        match self.modifier.effect {
            GroundEffect::Level { height } => datum + f64::from(height),
            GroundEffect::Adjust { height } => old + f64::from(height),
            GroundEffect::Slope { height, gradient } => {
                datum + f64::from(height) + gradient.as_dvec2().dot(self.inwards.rotate(offset))
            }
            GroundEffect::Crater { depth } => {
                old.min(datum - f64::from(depth) * self.bowl(offset, rim))
            }
        }
    }

    /// From 1 in the middle of the area to 0 at its rim.
    fn bowl(&self, offset: DVec2, rim: &Outline) -> f64 {
        let parabola = |outwards: f64| (1.0 - outwards * outwards).max(0.0);
        let local = self.inwards.rotate(offset);
        match self.modifier.area {
            GroundArea::Disc { centre, radius } => {
                parabola(local.distance(centre.as_dvec2()) / f64::from(radius))
            }
            GroundArea::Box { min, max } => {
                let (min, max) = (min.as_dvec2(), max.as_dvec2());
                ((local * 2.0 - min - max) / (max - min)).map(parabola).element_product()
            }
            GroundArea::Polygon(_) => {
                let inwards = rim.distance(offset) / self.modifier.inradius.max(EDGE);
                parabola(1.0 - inwards.min(1.0))
            }
        }
    }
}
