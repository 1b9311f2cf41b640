//! Shapes of many convex pieces.

use glam::{DVec3, Quat, Vec3};

use super::extent::unit;
use super::faces::{self, Face};
use super::fans::Fans;
use super::hull::in_range;
use super::placed::{Core, Placed};
use super::tree::Tree;
use super::{Convex, Frame, Geometry, Shape, ShapeError};
use crate::{Aabb, Contact, Cylinder, Hit};

pub(super) const MAX_PARTS: usize = 1024;
pub(super) const MAX_TRIANGLES: usize = 1_000_000;
const TRIANGLES_PER_LEAF: usize = 4;

#[derive(Debug, PartialEq)]
pub(crate) struct Compound {
    pub(crate) parts: Box<[Part]>,
    /// For each part, in the compound's frame.
    outlines: Box<[Outline]>,
    fans: Fans,
    pub(super) tree: Tree,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Part {
    pub(crate) convex: Convex,
    pub(crate) pos: Vec3,
    /// Of unit length.
    pub(crate) orientation: Quat,
}

#[derive(Debug, PartialEq)]
struct Outline {
    bounds: Aabb,
    /// Of a small hull that is not turned.
    faces: Box<[Face]>,
}

/// One part of a compound that is not turned, for a walker that will ask about it several times.
#[derive(Clone, Copy)]
pub(crate) struct NearPart<'a> {
    part: &'a Part,
    outline: &'a Outline,
    /// The compound's.
    pos: Vec3,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Mesh {
    pub(crate) vertices: Box<[Vec3]>,
    /// Each has some area.
    pub(crate) triangles: Box<[[u32; 3]]>,
    pub(super) tree: Tree,
}

impl Compound {
    pub(super) fn new(
        given: impl Iterator<Item = (Shape, Vec3, Quat)>,
    ) -> Result<Self, ShapeError> {
        let mut parts = Vec::new();
        for (index, (shape, pos, orientation)) in given.enumerate() {
            if !in_range(pos) || !orientation.is_finite() {
                return Err(ShapeError::PartOutOfRange(index));
            }
            let orientation = unit(orientation).as_quat();
            match shape.geometry() {
                Geometry::Convex(convex) => {
                    parts.push(Part { convex: convex.clone(), pos, orientation });
                }
                Geometry::Compound(inner) => parts.extend(inner.parts.iter().map(|part| Part {
                    convex: part.convex.clone(),
                    pos: pos + orientation * part.pos,
                    orientation: unit(orientation * part.orientation).as_quat(),
                })),
                Geometry::Mesh(_) => return Err(ShapeError::MeshPart(index)),
            }
            if parts.len() > MAX_PARTS {
                return Err(ShapeError::PartCount);
            }
        }
        Self::of_parts(parts)
    }

    pub(super) fn of_parts(parts: Vec<Part>) -> Result<Self, ShapeError> {
        if !(1..=MAX_PARTS).contains(&parts.len()) {
            return Err(ShapeError::PartCount);
        }
        let outline = |part: &Part| {
            let Aabb { min, max } = part.placed(&Frame::IDENTITY).extent().rounded();
            let faces = match &part.convex {
                Convex::Hull(points) if part.orientation == Quat::IDENTITY => faces::of(points),
                _ => Box::default(),
            };
            Outline { bounds: Aabb::new(min.map(f32::next_down), max.map(f32::next_up)), faces }
        };
        let outlines: Box<[_]> = parts.iter().map(outline).collect();
        let tree = Tree::new(outlines.iter().map(|it| it.bounds), 1);
        Ok(Self { fans: tree.fanned(), tree, outlines, parts: parts.into() })
    }

    /// Visits, in a fixed order, the parts that meet `region` when it is at `pos` and not turned.
    #[inline]
    pub(crate) fn parts_in<'a>(
        &'a self,
        pos: Vec3,
        region: &Aabb,
        mut visit: impl FnMut(NearPart<'a>),
    ) {
        self.fans.overlapping(&region_from(pos, region), |at| {
            visit(NearPart { part: &self.parts[at], outline: &self.outlines[at], pos });
        });
    }
}

impl NearPart<'_> {
    #[inline]
    pub(crate) fn meets(&self, region: &Aabb) -> bool {
        self.outline.bounds.intersects(&region_from(self.pos, region))
    }

    pub(crate) fn sweep(&self, body: &Cylinder, motion: DVec3) -> Option<Hit> {
        self.placed().sweep(body, motion, None)
    }

    pub(crate) fn contact(&self, body: &Cylinder) -> Option<Contact> {
        self.placed().contact(body, None)
    }

    #[inline(always)]
    fn placed(&self) -> Placed<'_> {
        let mut frame = Frame::new(self.part.pos, self.part.orientation);
        frame.origin += self.pos.as_dvec3();
        let mut placed = Placed::new(&self.part.convex, &frame);
        if let Core::Hull { faces, .. } = &mut placed.core {
            *faces = &self.outline.faces;
        }
        placed
    }
}

/// A walker's regions have more to spare than this can round away.
#[inline]
fn region_from(pos: Vec3, region: &Aabb) -> Aabb {
    Aabb::new(region.min - pos, region.max - pos)
}

impl Part {
    pub(super) fn placed(&self, frame: &Frame) -> Placed<'_> {
        Placed::new(&self.convex, &frame.carrying(&Frame::new(self.pos, self.orientation)))
    }
}

impl Mesh {
    pub(super) fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, ShapeError> {
        if !(1..=MAX_TRIANGLES).contains(&triangles.len()) {
            return Err(ShapeError::TriangleCount(triangles.len()));
        }
        if let Some(index) = vertices.iter().position(|&vertex| !in_range(vertex)) {
            return Err(ShapeError::VertexOutOfRange(index));
        }
        let is_broken = |corners: &[u32; 3]| corners.iter().any(|&i| i as usize >= vertices.len());
        if let Some(index) = triangles.iter().position(is_broken) {
            return Err(ShapeError::MissingVertex(index));
        }
        let corners = |triangle: &[u32; 3]| triangle.map(|index| vertices[index as usize]);
        let has_area = |triangle: &[u32; 3]| {
            let [a, b, c] = corners(triangle).map(|corner| corner.as_dvec3());
            (b - a).cross(c - a) != DVec3::ZERO
        };
        let triangles: Box<[_]> = triangles.iter().copied().filter(has_area).collect();
        if triangles.is_empty() {
            return Err(ShapeError::NoArea);
        }
        let tree = Tree::new(triangles.iter().map(corners).map(box_around), TRIANGLES_PER_LEAF);
        Ok(Self { vertices: vertices.into(), triangles, tree })
    }

    pub(super) fn corners(&self, index: usize) -> [Vec3; 3] {
        self.triangles[index].map(|vertex| self.vertices[vertex as usize])
    }
}

pub(super) fn box_around([a, b, c]: [Vec3; 3]) -> Aabb {
    Aabb::new(a.min(b).min(c), a.max(b).max(c))
}
