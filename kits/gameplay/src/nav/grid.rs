//! The grid: columns of floors, the steps between them, and links.

use std::fmt;
use std::ops::Range;

use demesne_domains::{Vec2, Vec3};

use super::flow::Fields;
use super::{Build, Hop, Lift};

/// The eight ways out of a cell, in turn. The even ones are along an axis.
pub(super) const WAYS: [(i32, i32); 8] =
    [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
/// No step in that way, or no hop.
pub(super) const NONE: u8 = u8::MAX;
/// The cost of crossing one cell along an axis.
pub(super) const CELL_COST: u32 = 10;
const DIAGONAL_COST: u32 = 14;
/// Keeps paths off walls and edges where there is room.
const BRUSHING_COST: u32 = 4;
/// How many cells away from a point its floor is looked for.
const SNAP_CELLS: i32 = 3;

/// One floor in one cell.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) y: f32,
    pub(super) headroom: f32,
    /// The radius of the widest body that gets through the cell.
    pub(super) room: f32,
    /// From its centre to the nearest wall.
    pub(super) clearance: f32,
    pub(super) cell: [u16; 2],
    /// For each way, which floor of the next cell a step leads to.
    pub(super) steps: [u8; 8],
    /// Nodes of different regions have no way between them, in either direction.
    pub(super) region: u32,
    pub(super) is_sloped: bool,
    /// No wall, edge or link is within two cells.
    pub(super) is_open: bool,
    pub(super) has_links: bool,
    pub(super) is_near_lift: bool,
}

/// A way from one node to another that is no step.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) hop: Hop,
    pub(super) gap: f32,
    pub(super) headroom: f32,
    pub(super) cost: u32,
}

/// Where walkers can stand and how they get from place to place. Floors may lie above floors.
pub struct NavGrid {
    pub(super) origin: Vec2,
    pub(super) cell: f32,
    pub(super) size: [i32; 2],
    pub(super) step: f32,
    /// Where each cell's nodes start, row by row, and where the last ends.
    pub(super) starts: Vec<u32>,
    /// A bit for each cell that has floors, all of them open. A crowd asks in every tick, and these
    /// stay in the processor's cache where the nodes do not.
    pub(super) open_cells: Vec<u64>,
    /// Those of one cell go upwards.
    pub(super) nodes: Vec<Node>,
    /// In order of `from`.
    pub(super) links: Vec<Link>,
    /// Indexes of `links`, in order of `to`.
    pub(super) arrivals: Vec<u32>,
    pub(super) lifts: Vec<Lift>,
    pub(super) fields: Fields,
}

/// What is `open` in a way. A diagonal one needs those on both sides of it open too.
#[inline]
fn round_corners(way: usize, open: impl Fn(usize) -> Option<u32>) -> Option<u32> {
    open(way).filter(|_| way.is_multiple_of(2) || open((way + 1) % 8).and(open(way - 1)).is_some())
}

impl NavGrid {
    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f32 {
        self.cell
    }

    /// The tallest step between neighbouring cells: of level floors among solids, and of any ground
    /// on a heightfield.
    pub fn step_height(&self) -> f32 {
        self.step
    }

    /// How many floors there are in all cells together.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// How many jumps, drops and rides there are.
    pub fn link_count(&self) -> usize {
        self.links.len()
    }

    /// The middle of the floor that feet at `point` stand on or are above, or else of one nearby.
    pub fn floor_at(&self, point: Vec3) -> Option<Vec3> {
        self.locate(point).map(|node| self.place(node))
    }

    /// Whether a walker gets from one point to the other in a straight line, with no jump.
    pub fn is_straight(&self, from: Vec3, to: Vec3, build: &Build) -> bool {
        let ends = self.locate(from).zip(self.under(to));
        ends.is_some_and(|(from, to)| self.sees(from, to, build))
    }

    /// Whether no wall, edge or link is within `metres` of `point`.
    pub(crate) fn is_open_around(&self, point: Vec3, metres: f32) -> bool {
        let cell = self.index(self.cell_of(point.x, point.z));
        let is_all_open = cell.is_some_and(|at| self.open_cells[at / 64] >> (at % 64) & 1 == 1);
        metres <= 2.0 * self.cell
            && (is_all_open || self.under(point).is_some_and(|it| self.node(it).is_open))
    }

    /// Whether there is a floor right under `point`, or one step above it.
    pub(crate) fn bears(&self, point: Vec3) -> bool {
        self.under(point).is_some_and(|it| point.y - self.node(it).y <= 2.0 * self.step)
    }

    /// The lifts, if one may be near `point`.
    pub(crate) fn lifts_near(&self, point: Vec3) -> &[Lift] {
        let is_near = || self.locate(point).is_some_and(|it| self.node(it).is_near_lift);
        if !self.lifts.is_empty() && is_near() { &self.lifts } else { &[] }
    }

    pub(super) fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    pub(super) fn place(&self, node: u32) -> Vec3 {
        let Node { y, cell, .. } = *self.node(node);
        let centre = self.centre(cell.map(i32::from));
        Vec3::new(centre.x, y, centre.y)
    }

    pub(super) fn centre(&self, [x, z]: [i32; 2]) -> Vec2 {
        self.origin + (Vec2::new(x as f32, z as f32) + 0.5) * self.cell
    }

    pub(super) fn cell_of(&self, x: f32, z: f32) -> [i32; 2] {
        // Shifted so that a cast rounds down, which is much quicker than `floor`.
        let cell = ((Vec2::new(x, z) - self.origin) / self.cell + 16.0).min(Vec2::splat(1e6));
        [cell.x.max(0.0) as i32 - 16, cell.y.max(0.0) as i32 - 16]
    }

    pub(super) fn index(&self, [x, z]: [i32; 2]) -> Option<usize> {
        let is_inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&z);
        is_inside.then(|| (z * self.size[0] + x) as usize)
    }

    pub(super) fn floors(&self, cell: [i32; 2]) -> Range<u32> {
        self.index(cell).map_or(0..0, |at| self.starts[at]..self.starts[at + 1])
    }

    #[inline]
    pub(super) fn neighbour(&self, node: u32, way: usize) -> Option<u32> {
        let Node { cell: [x, z], steps, .. } = *self.node(node);
        let at = (i32::from(z) + WAYS[way].1) * self.size[0] + i32::from(x) + WAYS[way].0;
        (steps[way] != NONE).then(|| self.starts[at as usize] + u32::from(steps[way]))
    }

    pub(super) fn fits(&self, node: u32, build: &Build) -> bool {
        let node = self.node(node);
        node.room >= build.radius && node.headroom >= build.height
    }

    /// Where a step leads for this body. It cuts no corner that the body does not fit in.
    pub(super) fn stride(&self, node: u32, way: usize, build: &Build) -> Option<u32> {
        round_corners(way, |way| self.opening(node, way, build))
    }

    /// The [stride](Self::stride) in each way.
    #[inline]
    pub(super) fn strides(&self, node: u32, build: &Build) -> [Option<u32>; 8] {
        let open: [_; 8] = std::array::from_fn(|way| self.opening(node, way, build));
        std::array::from_fn(|way| round_corners(way, |way| open[way]))
    }

    #[inline]
    fn opening(&self, node: u32, way: usize, build: &Build) -> Option<u32> {
        self.neighbour(node, way).filter(|&it| self.fits(it, build))
    }

    #[inline]
    pub(super) fn stride_cost(&self, onto: u32, way: usize, build: &Build) -> u32 {
        let node = self.node(onto);
        let brushes = node.clearance < build.radius || node.steps.contains(&NONE);
        [CELL_COST, DIAGONAL_COST][way % 2] + if brushes { BRUSHING_COST } else { 0 }
    }

    pub(super) fn links_from(&self, node: u32) -> &[Link] {
        if !self.node(node).has_links {
            return &[];
        }
        let rest = &self.links[self.links.partition_point(|it| it.from < node)..];
        &rest[..rest.iter().take_while(|it| it.from == node).count()]
    }

    /// Whether this body makes the link, with its own width added to the gap.
    pub(super) fn makes(&self, link: &Link, build: &Build) -> bool {
        let rise = self.node(link.to).y - self.node(link.from).y;
        let clears = || {
            build.reach.jump_speed > 0.0
                && build.reach.gap(rise).is_some_and(|most| link.gap + 2.0 * build.radius <= most)
        };
        link.headroom >= build.height && (link.hop != Hop::Jump || clears())
    }

    /// The highest floor in the cell of `point` that is at most a step above it.
    pub(super) fn under(&self, point: Vec3) -> Option<u32> {
        let floors = self.floors(self.cell_of(point.x, point.z));
        floors.rev().find(|&it| self.node(it).y <= point.y + self.step)
    }

    /// The node of feet at `point`. A body may stand on an edge with its middle over a drop.
    pub(super) fn locate(&self, point: Vec3) -> Option<u32> {
        let under = self.under(point);
        if under.is_some_and(|it| point.y - self.node(it).y <= self.step) {
            return under;
        }
        self.nearest(point, |it| (self.node(it).y - point.y).abs() <= 1.5 * self.step).or(under)
    }

    /// As `locate`, and moved to where the body fits.
    pub(super) fn locate_for(&self, point: Vec3, build: &Build) -> Option<u32> {
        let node = self.locate(point)?;
        if self.fits(node, build) {
            return Some(node);
        }
        let Node { y, region, .. } = *self.node(node);
        self.nearest(point.with_y(y), |it| self.fits(it, build) && self.node(it).region == region)
    }

    fn nearest(&self, point: Vec3, accept: impl Fn(u32) -> bool) -> Option<u32> {
        let ([x, z], around) = (self.cell_of(point.x, point.z), || -SNAP_CELLS..=SNAP_CELLS);
        let floors =
            around().flat_map(|dz| around().flat_map(move |dx| self.floors([x + dx, z + dz])));
        floors
            .filter(|&it| accept(it))
            .min_by_key(|&it| self.place(it).distance_squared(point).to_bits())
    }

    /// Whether the body can walk the straight line between two nodes: every cell that the line
    /// touches is a step from the last, and but for the ends, keeps it off the walls.
    pub(super) fn sees(&self, from: u32, to: u32, build: &Build) -> bool {
        let [start, end] = [from, to].map(|it| self.node(it).cell.map(i32::from));
        let (dx, dz) = (end[0] - start[0], end[1] - start[1]);
        let (along_x, along_z) = (if dx > 0 { 0 } else { 4 }, if dz > 0 { 2 } else { 6 });
        let diagonal = WAYS.iter().position(|&it| it == (dx.signum(), dz.signum())).unwrap_or(0);
        let (dx, dz) = (i64::from(dx.abs()), i64::from(dz.abs()));
        let (mut node, mut x, mut z) = (from, 0, 0);
        while x < dx || z < dz {
            let lead = (1 + 2 * x) * dz - (1 + 2 * z) * dx;
            let way = [along_x, diagonal, along_z][(lead.signum() + 1) as usize];
            (x, z) = (x + i64::from(lead <= 0), z + i64::from(lead >= 0));
            match self.stride(node, way, build) {
                Some(next) if next == to || self.node(next).clearance >= build.radius => {
                    node = next
                }
                _ => return false,
            }
        }
        node == to
    }
}

impl fmt::Debug for NavGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NavGrid({} nodes, {} links)", self.nodes.len(), self.links.len())
    }
}
