//! Planes, convex polygons and convex solids, and cutting them.

use demesne_domains::{Aabb, Shape, Vec3};
use glam::DVec3;

/// A point this near a plane is on it, in metres.
const ON: f64 = 1e-6;
/// Further than anything in a level is from anything else.
const VAST: f64 = 1e5;
/// What is thinner than about this is no solid, in metres.
const THINNEST: f64 = 0.9e-3;

/// What is behind it has `normal · point <= offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    pub(crate) normal: DVec3,
    pub(crate) offset: f64,
}

/// Convex, and anticlockwise seen from the front. One that is empty stands for none.
pub(crate) type Polygon = Vec<DVec3>;

impl Plane {
    pub(crate) fn new(normal: DVec3, offset: f64) -> Option<Self> {
        let length = normal.length();
        (length > 1e-12).then(|| Self { normal: normal / length, offset: offset / length })
    }

    /// -x, +x, -y, +y, -z and +z.
    pub(crate) fn of_box(min: DVec3, max: DVec3) -> [Self; 6] {
        std::array::from_fn(|side| match (DVec3::AXES[side / 2], side % 2) {
            (axis, 0) => Self { normal: DVec3::ZERO - axis, offset: -min.dot(axis) },
            (axis, _) => Self { normal: axis, offset: max.dot(axis) },
        })
    }

    #[inline]
    pub(crate) fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub(crate) fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.normal.abs_diff_eq(other.normal, 1e-9) && (self.offset - other.offset).abs() < ON
    }

    pub(crate) fn holds(&self, polygon: &[DVec3]) -> bool {
        polygon.iter().all(|&corner| self.height(corner).abs() <= ON)
    }

    /// The part of `polygon` that is behind it or on it. A mere edge is none.
    pub(crate) fn clip(&self, polygon: Polygon) -> Polygon {
        if polygon.iter().all(|&corner| self.height(corner) <= ON) {
            return polygon;
        }
        if polygon.iter().all(|&corner| self.height(corner) >= -ON) {
            return Polygon::new();
        }
        let mut kept = Polygon::with_capacity(polygon.len() + 1);
        for (from, to) in edges(&polygon) {
            let (here, there) = (self.height(from), self.height(to));
            if here <= ON {
                kept.push(from);
            }
            if here.min(there) < -ON && here.max(there) > ON {
                kept.push(from + (to - from) * (here / (here - there)));
            }
        }
        kept
    }

    fn vast_polygon(&self) -> Polygon {
        let aside = if self.normal.y.abs() < 0.9 { DVec3::Y } else { DVec3::X };
        let across = aside.cross(self.normal).normalize() * VAST;
        let (up, centre) = (self.normal.cross(across), self.normal * self.offset);
        [-across - up, across - up, across + up, up - across].map(|it| centre + it).into()
    }
}

pub(crate) fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

pub(crate) fn area(polygon: &[DVec3]) -> f64 {
    let fan = edges(polygon).map(|(from, to)| (from - polygon[0]).cross(to - polygon[0]));
    fan.sum::<DVec3>().length() / 2.0
}

/// The lowest and the highest of each coordinate.
pub(crate) fn extent(points: impl IntoIterator<Item = DVec3>) -> (DVec3, DVec3) {
    let widen = |(min, max): (DVec3, DVec3), point| (min.min(point), max.max(point));
    points.into_iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), widen)
}

pub(crate) fn aabb((min, max): (DVec3, DVec3)) -> Aabb {
    Aabb::new(min.as_vec3(), max.as_vec3())
}

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub(crate) plane: Plane,
    pub(crate) corners: Polygon,
    /// Which of its brush's planes it lies in; `None` if it comes of a cut.
    pub(crate) side: Option<u16>,
}

#[derive(Clone, Debug)]
pub(crate) struct Solid {
    pub(crate) faces: Vec<Face>,
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
}

pub(crate) enum Unsolid {
    Empty,
    Open,
}

impl Solid {
    /// All that is behind each plane.
    pub(crate) fn new(
        planes: impl IntoIterator<Item = (Plane, Option<u16>)>,
    ) -> Result<Self, Unsolid> {
        let solid = Self::enclosed_by(planes).ok_or(Unsolid::Empty)?;
        if solid.min.min(-solid.max).min_element() < -VAST / 2.0 {
            return Err(Unsolid::Open);
        }
        if solid.thickness() < THINNEST { Err(Unsolid::Empty) } else { Ok(solid) }
    }

    /// As [`new`](Self::new), however thin. Of planes that are alike, the first counts.
    pub(crate) fn enclosed_by(
        planes: impl IntoIterator<Item = (Plane, Option<u16>)>,
    ) -> Option<Self> {
        let mut distinct: Vec<(Plane, Option<u16>)> = Vec::new();
        for (plane, side) in planes {
            if !distinct.iter().any(|(known, _)| known.is(&plane)) {
                distinct.push((plane, side));
            }
        }
        let face = |(at, &(plane, side)): (usize, &(Plane, _))| {
            let others = distinct.iter().enumerate().filter(|&(other, _)| other != at);
            let corners = others.fold(plane.vast_polygon(), |rest, (_, it)| it.0.clip(rest));
            (corners.len() >= 3).then_some(Face { plane, corners, side })
        };
        let faces = Vec::from_iter(distinct.iter().enumerate().filter_map(face));
        let (min, max) = extent(faces.iter().flat_map(|face| face.corners.iter().copied()));
        let solid = Self { faces, min, max };
        (solid.thickness() > ON).then_some(solid)
    }

    pub(crate) fn planes(&self) -> impl Iterator<Item = (Plane, Option<u16>)> + Clone {
        self.faces.iter().map(|face| (face.plane, face.side))
    }

    /// The part that is behind `plane`. A face in that plane counts as cut.
    pub(crate) fn behind(&self, plane: Plane) -> Option<Self> {
        let (low, high) = self.heights(&plane);
        if low >= -ON {
            return None;
        }
        if high > ON {
            return Self::enclosed_by([(plane, None)].into_iter().chain(self.planes()));
        }
        let mut whole = self.clone();
        let flush = whole.faces.iter_mut().filter(|face| plane.holds(&face.corners));
        flush.for_each(|face| face.side = None);
        Some(whole)
    }

    /// What it shares with all that is behind `planes`.
    pub(crate) fn within(&self, planes: &[Plane]) -> Option<Self> {
        if planes.iter().any(|plane| self.heights(plane).0 >= -ON) {
            return None;
        }
        Self::enclosed_by(planes.iter().map(|&plane| (plane, None)).chain(self.planes()))
    }

    /// With each face moved out by `margin`.
    pub(crate) fn grown(&self, margin: f64) -> Option<Self> {
        // Without the box, a sharp edge would go far out.
        let limits = Plane::of_box(self.min, self.max).map(|plane| (plane, Some(u16::MAX)));
        let out = |plane: Plane| Plane { offset: plane.offset + margin, ..plane };
        Self::enclosed_by(self.planes().chain(limits).map(|(plane, side)| (out(plane), side)))
    }

    pub(crate) fn bounds(&self) -> Aabb {
        aabb((self.min, self.max))
    }

    pub(crate) fn corners(&self) -> Vec<DVec3> {
        let mut corners: Vec<DVec3> = Vec::new();
        for &corner in self.faces.iter().flat_map(|face| &face.corners) {
            if !corners.iter().any(|known| known.abs_diff_eq(corner, 1e-5)) {
                corners.push(corner);
            }
        }
        corners
    }

    pub(crate) fn volume(&self) -> f64 {
        let cone = |face: &Face| -face.plane.height(self.min) * area(&face.corners) / 3.0;
        self.faces.iter().map(cone).sum()
    }

    /// The least of its depths behind its faces.
    pub(crate) fn thickness(&self) -> f64 {
        self.faces.iter().map(|face| -self.heights(&face.plane).0).reduce(f64::min).unwrap_or(0.0)
    }

    /// Its corners about `origin`.
    pub(crate) fn points(&self, origin: Vec3) -> Vec<Vec3> {
        self.corners().into_iter().map(|it| (it - origin.as_dvec3()).as_vec3()).collect()
    }

    /// As a collider about `origin`. Walkers meet a box far more quickly than a hull.
    pub(crate) fn shape(&self, origin: Vec3) -> Option<Shape> {
        let is_square = |face: &Face| face.plane.normal.abs().max_element() > 1.0 - 1e-12;
        if self.faces.iter().all(is_square) {
            let origin = origin.as_dvec3();
            return Some(Shape::cuboid(aabb((self.min - origin, self.max - origin))));
        }
        Shape::hull(&self.points(origin)).ok()
    }

    /// How far in front of `plane` its lowest and its highest corner are.
    fn heights(&self, plane: &Plane) -> (f64, f64) {
        let heights = self.faces.iter().flat_map(|it| &it.corners).map(|&it| plane.height(it));
        heights.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)))
    }
}
