//! Anything in a pose, as the convex pieces that a query has to ask.

use std::cell::Cell;

use glam::{DVec3, Vec3};

use super::cast::Meeting;
use super::composite::box_around;
use super::placed::{Placed, TOUCH};
use super::{Compound, Extent, Frame, Geometry, Impact, Mesh, Posed};
use crate::{Contact, Cylinder, Hit};

/// More than the rounding of any box within the world, in metres.
pub(crate) const MARGIN: f64 = 0.01;
/// A limit that ends a search.
const DONE: f64 = -1.0;

/// A shape, a point or a walker, in its pose.
pub(crate) struct Figure<'a>(Pieces<'a>);

enum Pieces<'a> {
    One(Placed<'a>),
    Parts(&'a Compound, Frame),
    Triangles(&'a Mesh, Frame),
}

/// A figure that moves in a line.
pub(crate) struct Caster<'a> {
    figure: Figure<'a>,
    /// Around it at the start, with a margin.
    pub(crate) extent: Extent,
    /// Of unit length.
    pub(crate) direction: DVec3,
}

impl<'a> Caster<'a> {
    /// `None` if `direction` has no length.
    pub(crate) fn new(moving: Posed<'a>, direction: Vec3) -> Option<Self> {
        let figure = match Figure::new(moving).0 {
            Pieces::Triangles(mesh, frame) => {
                Figure(Pieces::One(Placed::cuboid(mesh.tree.bounds(), &frame)))
            }
            pieces => Figure(pieces),
        };
        let direction = direction.as_dvec3().try_normalize()?;
        Some(Self { extent: figure.extent().grown(MARGIN), figure, direction })
    }

    /// Where it first meets `piece`, unless some part of it starts inside.
    fn meet(&self, piece: &Placed<'_>, limit: f64) -> Option<(f64, DVec3)> {
        let mut first = None;
        let extent = || piece.extent().grown(MARGIN);
        self.figure.along(extent, -self.direction, limit, |part, limit| {
            match piece.meet(part, self.direction, limit) {
                Meeting::Inside => {
                    first = None;
                    DONE
                }
                Meeting::Miss => limit,
                Meeting::Hit { distance, normal } => {
                    first = Some((distance, normal));
                    distance
                }
            }
        });
        first
    }
}

impl<'a> Figure<'a> {
    #[inline]
    pub(crate) fn new(posed: Posed<'a>) -> Self {
        let Some(shape) = posed.shape else {
            return Self(Pieces::One(Placed::point(posed.pos.as_dvec3())));
        };
        let frame = Frame::new(posed.pos, posed.orientation);
        Self(match shape.geometry() {
            Geometry::Convex(convex) => Pieces::One(Placed::new(convex, &frame)),
            Geometry::Compound(compound) => Pieces::Parts(compound, frame),
            Geometry::Mesh(mesh) => Pieces::Triangles(mesh, frame),
        })
    }

    pub(crate) fn cylinder(body: &Cylinder) -> Self {
        Self(Pieces::One(Placed::cylinder(body)))
    }

    pub(crate) fn extent(&self) -> Extent {
        match &self.0 {
            Pieces::One(piece) => piece.extent(),
            Pieces::Triangles(mesh, frame) => Extent::from(mesh.tree.bounds()).placed(frame),
            Pieces::Parts(compound, frame) => {
                // Only branches that stick out of what has been found so far are opened.
                let found = Cell::new(compound.parts[0].placed(frame).extent());
                let depth_inside = |branch: &Extent| {
                    let (branch, found) = (branch.placed(frame), found.get());
                    (branch.min - found.min).min(found.max - branch.max).min_element()
                };
                self.search(depth_inside, 0.0, |piece, limit| {
                    found.set(found.get().union(&piece.extent()));
                    limit
                });
                found.get()
            }
        }
    }

    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        let local = self.inverse().outer(point);
        let (point, mut least) = (Placed::point(point), f64::MAX);
        let cost = |branch: &Extent| branch.distance(local);
        self.search(cost, least, |piece, _| {
            least = least.min(piece.gap(&point, DVec3::ZERO).map_or(0.0, |(gap, _)| gap.max(0.0)));
            if least > 0.0 { least } else { DONE }
        });
        least
    }

    pub(super) fn sweep(&self, body: &Cylinder, motion: DVec3) -> Option<Hit> {
        let mut first = None;
        let extent = || body.swept_bounds(DVec3::ZERO).into();
        self.along(extent, motion, 1.0, |piece, limit| {
            first = Hit::earlier(first, piece.sweep(body, motion, first));
            first.map_or(limit, |hit| hit.fraction)
        });
        first
    }

    pub(super) fn contact(&self, body: &Cylinder) -> Option<Contact> {
        let mut closest = None;
        let extent = || body.swept_bounds(DVec3::ZERO).into();
        self.along(extent, DVec3::ZERO, 0.0, |piece, limit| {
            closest = Contact::closer(closest, piece.contact(body, closest));
            if closest == Some(Contact::Overlap) { DONE } else { limit }
        });
        closest
    }

    pub(crate) fn overlaps(&self, other: &Figure<'_>) -> bool {
        self.any_near(
            || other.extent(),
            |piece| {
                other.any_near(
                    || piece.extent(),
                    |part| piece.gap(part, DVec3::ZERO).is_none_or(|(gap, _)| gap <= TOUCH),
                )
            },
        )
    }

    pub(crate) fn cast(&self, caster: &Caster<'_>, max_distance: f32) -> Option<Impact> {
        // The limit holds for the distance as it is reported, which is after rounding.
        let limit = f64::from(max_distance.next_up().min(f32::MAX));
        let mut first: Option<(f64, DVec3)> = None;
        self.along(
            || caster.extent,
            caster.direction,
            limit,
            |piece, limit| {
                first = caster.meet(piece, limit).or(first);
                first.map_or(limit, |(distance, _)| distance)
            },
        );
        let impact = first.map(|(distance, normal)| Impact::new(distance, normal));
        impact.filter(|impact| impact.distance <= max_distance)
    }

    fn any_near(
        &self,
        extent: impl FnOnce() -> Extent,
        mut test: impl FnMut(&Placed<'_>) -> bool,
    ) -> bool {
        let mut found = false;
        self.along(
            || extent().grown(2.0 * TOUCH),
            DVec3::ZERO,
            0.0,
            |piece, limit| {
                found = found || test(piece);
                if found { DONE } else { limit }
            },
        );
        found
    }

    /// Visits the pieces that a box may touch within `limit` times `motion`.
    #[inline]
    fn along(
        &self,
        extent: impl FnOnce() -> Extent,
        motion: DVec3,
        limit: f64,
        mut visit: impl FnMut(&Placed<'_>, f64) -> f64,
    ) {
        if let Pieces::One(piece) = &self.0 {
            visit(piece, limit);
            return;
        }
        let inverse = self.inverse();
        let (extent, motion) = (extent().placed(&inverse), inverse.axes * motion);
        self.search(extent.entries(motion), limit, visit);
    }

    /// Visits the pieces whose boxes, in the shape's own frame, have a `cost` within `limit`. Each
    /// visit is given the limit, and gives the new one.
    fn search(
        &self,
        cost: impl Fn(&Extent) -> f64,
        limit: f64,
        mut visit: impl FnMut(&Placed<'_>, f64) -> f64,
    ) {
        match &self.0 {
            Pieces::One(piece) => _ = visit(piece, limit),
            Pieces::Parts(compound, frame) => compound.tree.search(cost, limit, |index, limit| {
                visit(&compound.parts[index].placed(frame), limit)
            }),
            Pieces::Triangles(mesh, frame) => mesh.tree.search(&cost, limit, |index, limit| {
                let corners = mesh.corners(index);
                if cost(&box_around(corners).into()) > limit {
                    return limit;
                }
                visit(&Placed::triangle(corners, frame), limit)
            }),
        }
    }

    /// From the world to the frame of its tree.
    fn inverse(&self) -> Frame {
        match &self.0 {
            Pieces::One(_) => Frame::IDENTITY,
            Pieces::Parts(_, frame) | Pieces::Triangles(_, frame) => frame.inverse(),
        }
    }
}
