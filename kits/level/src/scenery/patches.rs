//! Cuts faces into the convex patches that show.
//!
//! No patch passes under a wall, so no texel on one side of it lights the other. The cutting also
//! takes away what is buried, and one of any two faces that would fight over the same pixels.

use std::ops::Range;

use demesne_domains::Heightfield;
use glam::{DVec2, DVec3};

use super::{Part, PartIndex, Scenery};
use crate::Shadow;
use crate::convex::{self, Face, Plane, Polygon};

/// No patch crosses a line of this lattice, in metres.
pub(super) const SQUARE_M: f64 = 16.0;
/// Past either, the remaining faces are not cut by other brushes.
const MOST_TESTS: usize = 50_000_000;
const MOST_PATCHES: usize = 1_000_000;
const LEAST_AREA_M2: f64 = 1e-7;

pub(crate) struct Patch {
    pub(crate) source: Source,
    /// For the ground, level at y = 0.
    pub(crate) plane: Plane,
    pub(crate) corners: Polygon,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// Indices of a part, and of one of its faces.
    Face(usize, usize),
    /// Columns and rows of cells.
    Ground(Range<u32>, Range<u32>),
}

/// The two axes along which a plane is mapped: those that it faces least.
pub(super) fn map_axes(normal: DVec3) -> [usize; 2] {
    match normal.abs() {
        it if it.y >= it.x && it.y >= it.z => [0, 2],
        it if it.x >= it.z => [2, 1],
        _ => [0, 1],
    }
}

pub(crate) fn squares_reached(face: &Face) -> usize {
    map_axes(face.plane.normal).iter().map(|&axis| squares(&face.corners, axis).count()).product()
}

pub(super) fn of(scenery: &Scenery) -> Vec<Patch> {
    let (parts, mut patches, mut tests) = (&scenery.parts, Vec::new(), 0);
    let index = PartIndex::new(parts.iter().map(|part| part.solid.bounds()));
    for (at, part) in parts.iter().enumerate().filter(|(_, part)| part.is_shown()) {
        let faces = part.solid.faces.iter().zip(part.materials(scenery.level())).enumerate();
        for (number, (face, _)) in faces.filter(|(_, (_, material))| !material.hidden) {
            for square in by_lattice(face) {
                let is_cut = tests < MOST_TESTS && part.shadow != Shadow::ShadowsOnly;
                let near = if is_cut { index.touching(bounds(&square)) } else { Vec::new() };
                let mut pieces = vec![square];
                for other in near.into_iter().filter(|&other| other != at) {
                    tests += pieces.len();
                    if let Some(cover) = Cover::of((at, part), (other, &parts[other]))
                        && patches.len() + pieces.len() < MOST_PATCHES
                    {
                        pieces =
                            pieces.into_iter().flat_map(|it| cover.cut(it, face.plane)).collect();
                    }
                }
                let patch = |corners| Patch {
                    source: Source::Face(at, number),
                    plane: face.plane,
                    corners,
                };
                patches.extend(
                    pieces.into_iter().filter(|it| convex::area(it) > LEAST_AREA_M2).map(patch),
                );
            }
        }
    }
    patches.extend(scenery.land.iter().flat_map(ground));
    patches
}

/// What one brush does to the faces of another.
struct Cover<'a> {
    part: &'a Part,
    /// What is inside it never shows. Otherwise that only gets patches of its own.
    hides: bool,
    /// Where their faces are flush, it is this one's that shows.
    is_on_top: bool,
}

impl<'a> Cover<'a> {
    fn of((at, part): (usize, &Part), (other_at, other): (usize, &'a Part)) -> Option<Self> {
        let is_on_top = match (part.is_breakable, other.is_breakable) {
            (true, false) => true,
            (false, true) => false,
            _ => other_at > at,
        };
        let hides = other.is_opaque() && !other.is_breakable;
        let is_relevant = other.entity == part.entity && (hides || other.stops_light());
        is_relevant.then_some(Self { part: other, hides, is_on_top })
    }

    fn cut(&self, polygon: Polygon, facing: Plane) -> Vec<Polygon> {
        let (solid, (min, max)) = (&self.part.solid, convex::extent(polygon.iter().copied()));
        if min.cmpgt(solid.max + 1e-4).any() || max.cmplt(solid.min - 1e-4).any() {
            return vec![polygon];
        }
        let (mut inside, mut pieces) = (polygon.clone(), Vec::new());
        for (plane, _) in solid.planes() {
            if plane.holds(&polygon) {
                if plane.normal.dot(facing.normal) > 0.0 && !self.is_on_top {
                    return vec![polygon];
                }
            } else if !plane.holds(&inside) {
                pieces.push(plane.flipped().clip(inside.clone()));
                inside = plane.clip(inside);
            }
        }
        if convex::area(&inside) <= LEAST_AREA_M2 {
            return vec![polygon];
        }
        pieces.extend((!self.hides).then_some(inside));
        pieces.retain(|piece| !piece.is_empty());
        pieces
    }
}

fn bounds(polygon: &Polygon) -> demesne_domains::Aabb {
    convex::aabb(convex::extent(polygon.iter().copied()))
}

fn squares(polygon: &[DVec3], axis: usize) -> Range<i32> {
    let (min, max) = convex::extent(polygon.iter().copied());
    let first = ((min[axis] + 1e-4) / SQUARE_M).floor() as i32;
    first..(((max[axis] - 1e-4) / SQUARE_M).ceil() as i32).max(first + 1)
}

fn by_lattice(face: &Face) -> Vec<Polygon> {
    map_axes(face.plane.normal).into_iter().fold(vec![face.corners.clone()], |polygons, axis| {
        let mut strips = Vec::new();
        for mut rest in polygons {
            for line in squares(&rest, axis).skip(1) {
                let plane = Plane { normal: DVec3::AXES[axis], offset: f64::from(line) * SQUARE_M };
                strips.push(plane.clip(rest.clone()));
                rest = plane.flipped().clip(rest);
            }
            strips.push(rest);
        }
        strips.retain(|strip| !strip.is_empty());
        strips
    })
}

fn ground(land: &Heightfield) -> Vec<Patch> {
    let (cell, origin) = (f64::from(land.cell_size()), land.origin().as_dvec2());
    let side = ((SQUARE_M / cell) as u32).max(1);
    let blocks = |samples: u32| {
        (0..samples - 1).step_by(side as usize).map(move |it| it..(it + side).min(samples - 1))
    };
    let patch = |columns: Range<u32>, rows: Range<u32>| {
        let corners = [
            (columns.start, rows.start),
            (columns.start, rows.end),
            (columns.end, rows.end),
            (columns.end, rows.start),
        ];
        let corners = corners.map(|(x, z)| origin + DVec2::new(x.into(), z.into()) * cell);
        Patch {
            source: Source::Ground(columns, rows),
            plane: Plane { normal: DVec3::Y, offset: 0.0 },
            corners: corners.map(|it| DVec3::new(it.x, 0.0, it.y)).into(),
        }
    };
    let row = |rows: Range<u32>| blocks(land.columns()).map(move |it| patch(it, rows.clone()));
    blocks(land.rows()).flat_map(row).collect()
}
