//! What is left of a breakable brush once blasts have cut it.

use demesne_domains::Vec3;
use glam::DVec3;

use crate::convex::{Plane, Solid};
use crate::{Scenery, limits};

/// These two keep a brush's collider within what one property holds.
const MOST_PIECES: usize = 128;
const MOST_CORNERS: usize = 1600;
/// What is thinner crumbles away, in metres.
const THINNEST_M: f64 = 0.03;
/// A hole's flat sides are this share of its radius from its centre.
const INSET: f64 = 0.9;

/// A hole of 14 sides, about as large as a ball.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cut {
    /// In the level's frame.
    pub centre: Vec3,
    /// In metres.
    pub radius: f32,
}

/// A convex part of a brush that has been cut.
#[derive(Clone, Debug)]
pub struct Piece {
    brush: usize,
    pub(crate) solid: Solid,
}

impl Cut {
    /// A hole about `centre`.
    pub fn new(centre: Vec3, radius: f32) -> Self {
        Self { centre, radius }
    }

    /// From one item of a fixture's property `cuts`: `[x, y, z, radius]`.
    pub fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let [x, y, z, radius] = <[f64; 4]>::try_from(numbers).ok()?.map(|it| it as f32);
        let is_near = [x, y, z, radius].iter().all(|it| it.abs() <= 2.0 * limits::EXTENT_M);
        (is_near && radius > 0.0).then_some(Self::new(Vec3::new(x, y, z), radius))
    }

    /// Whether it takes anything from `piece`.
    pub(crate) fn reaches(&self, piece: &Piece) -> bool {
        piece.solid.within(&self.planes()).is_some_and(|it| it.thickness() > 1e-3)
    }

    fn planes(&self) -> [Plane; 14] {
        let square = Plane::of_box(DVec3::ZERO, DVec3::ZERO);
        std::array::from_fn(|side| {
            let sign = |bit: usize| if side & bit == 0 { 1.0 } else { -1.0 };
            let corner = DVec3::new(sign(1), sign(2), sign(4)).normalize();
            let normal = square.get(side).map_or(corner, |plane| plane.normal);
            let offset = normal.dot(self.centre.as_dvec3()) + f64::from(self.radius) * INSET;
            Plane { normal, offset }
        })
    }
}

impl Piece {
    /// Which of the level's `brushes` it is from.
    pub fn brush(&self) -> usize {
        self.brush
    }

    /// In the level's frame.
    pub fn corners(&self) -> Vec<Vec3> {
        self.solid.points(Vec3::ZERO)
    }

    /// In cubic metres.
    pub fn volume(&self) -> f32 {
        self.solid.volume() as f32
    }

    fn less(self, cut: &Cut) -> Vec<Self> {
        if !cut.reaches(&self) {
            return vec![self];
        }
        let (mut rest, mut pieces) = (Some(self.solid), Vec::new());
        for plane in cut.planes() {
            let outside = rest.as_ref().and_then(|rest| rest.behind(plane.flipped()));
            pieces.extend(outside.filter(|it| it.thickness() >= THINNEST_M));
            rest = rest.and_then(|rest| rest.behind(plane));
        }
        pieces.into_iter().map(|solid| Self { brush: self.brush, solid }).collect()
    }
}

impl Scenery {
    /// What `cuts` leave of the breakable brush that is the fixture `key`, largest first.
    pub fn pieces(&self, key: i64, cuts: &[Cut]) -> Vec<Piece> {
        let brush = self.fixture(key).map(|it| it.parts.start);
        let whole = brush.filter(|&it| self.parts[it].is_breakable && cuts.len() < limits::CUTS);
        let whole = whole.map(|brush| Piece { brush, solid: self.parts[brush].solid.clone() });
        cuts.iter().fold(Vec::from_iter(whole), |pieces, cut| {
            let mut pieces = Vec::from_iter(pieces.into_iter().flat_map(|piece| piece.less(cut)));
            pieces.sort_by_cached_key(|piece| std::cmp::Reverse(piece.volume().abs().to_bits()));
            let mut corners = 0;
            pieces.truncate(MOST_PIECES);
            pieces.retain(|piece| {
                corners += piece.solid.corners().len();
                corners <= MOST_CORNERS
            });
            pieces
        })
    }
}
