//! Bakes a grid from solids, a heightfield, or both.

use demesne_domains::{Aabb, Code, Error, Heightfield, Vec2, Vec3};
use demesne_physics::math;

use super::grid::{NONE, Node, WAYS};
use super::solid::Span;
use super::{Lift, NavGrid, NavSettings, Solid};

const MAX_CELLS: f32 = 4_194_304.0;
const MAX_SIDE: f32 = 32_768.0;
/// Of one cell. Those above are left out.
const MAX_FLOORS: usize = 200;
/// A floor with less room above it is no floor, and what is further above a floor is no wall.
pub(super) const LEAST_HEADROOM_M: f32 = 0.9;
/// Walls are measured this far away. A wider body counts as this wide.
const WIDEST_M: f32 = 1.5;
/// A wall this near a cell's centre, in cells, is in it. So no wall fits between two centres.
pub(super) const HALF_CELL: f32 = 0.49;

/// The spans of all cells, upwards within each.
pub(super) struct Columns {
    starts: Vec<u32>,
    spans: Vec<Span>,
}

impl NavGrid {
    /// The grid of these solids and lifts, on `ground` if there is some.
    ///
    /// # Errors
    /// If it would have more than 4,194,304 cells, or 32,768 along a side.
    pub fn from_solids(
        solids: &[Solid],
        ground: Option<&Heightfield>,
        lifts: &[Lift],
        settings: &NavSettings,
    ) -> Result<Self, Error> {
        let platforms = Vec::from_iter(lifts.iter().map(|it| Solid::cuboid(it.platform)));
        let solids = Vec::from_iter(solids.iter().chain(&platforms));
        let all = solids.iter().map(|it| it.bounds).chain(ground.map(Heightfield::bounds));
        let bounds = all.reduce(|a, b| a.union(&b)).unwrap_or_default();
        let cell = settings.checked_cell(0.5)?;
        let origin = (Vec2::new(bounds.min.x, bounds.min.z) / cell).floor() * cell;
        let mut grid = Self::over(origin, bounds, cell, settings.step)?;
        grid.lifts = lifts.to_vec();
        grid.bake(&solids, ground, settings, &|_| true);
        Ok(grid)
    }

    /// The grid of a heightfield. Steep ground is blocked, and so is any point of it for which `mask`
    /// is false.
    ///
    /// # Errors
    /// As for [`from_solids`](Self::from_solids).
    pub fn from_heightfield(
        ground: &Heightfield,
        settings: &NavSettings,
        mask: impl Fn(Vec3) -> bool,
    ) -> Result<Self, Error> {
        let cells = ground.columns().max(ground.rows()) - 1;
        let coarser = cells.div_ceil(1024).next_power_of_two() as f32;
        let cell = settings.checked_cell(ground.cell_size() * coarser)?;
        let step = settings.slope_step(cell);
        let mut grid = Self::over(ground.origin(), ground.bounds(), cell, step)?;
        grid.bake(&[], Some(ground), settings, &mask);
        Ok(grid)
    }

    fn over(origin: Vec2, bounds: Aabb, cell: f32, step: f32) -> Result<Self, Error> {
        let size = ((Vec2::new(bounds.max.x, bounds.max.z) - origin) / cell).ceil();
        if !(size.x * size.y <= MAX_CELLS && size.max_element() <= MAX_SIDE) {
            let message = format!(
                "a navigation grid of {} x {} cells is over the limit of {MAX_CELLS} cells, and {MAX_SIDE} a side",
                size.x, size.y
            );
            return Err(Error::new(Code::Limit, message).with_hint("give it a larger `cell`"));
        }
        let size = [size.x.max(0.0) as i32, size.y.max(0.0) as i32];
        let (starts, open_cells, nodes, links, arrivals, lifts, fields) = Default::default();
        Ok(Self {
            origin,
            cell,
            size,
            step,
            starts,
            open_cells,
            nodes,
            links,
            arrivals,
            lifts,
            fields,
        })
    }

    fn bake(
        &mut self,
        solids: &[&Solid],
        ground: Option<&Heightfield>,
        settings: &NavSettings,
        mask: &dyn Fn(Vec3) -> bool,
    ) {
        let is_allowed = |at: Vec3| settings.above.is_none_or(|it| at.y >= it) && mask(at);
        let level = math::cos(settings.max_slope).min(0.9999);
        let columns = self.columns(solids, ground, 0.0);
        self.find_floors(&columns, level, is_allowed, ground.is_some());
        if !solids.is_empty() {
            self.measure_walls(solids, level);
        }
        self.join(settings.slope_step(self.cell).max(self.step));
        match solids.is_empty() {
            true => self.link(&columns, settings),
            false => self.link(&self.columns(solids, ground, HALF_CELL * self.cell), settings),
        }
        self.find_regions();
        self.find_open_ground();
    }

    /// The cells whose centres are within `margin` of `bounds`.
    pub(super) fn cells_in(
        &self,
        bounds: Aabb,
        margin: f32,
    ) -> impl Iterator<Item = [i32; 2]> + use<> {
        let Aabb { min, max } = bounds.grown(margin + 1e-3);
        let half = 0.5 * self.cell;
        let [x0, z0] = self.cell_of(min.x + half, min.z + half);
        let [x1, z1] = self.cell_of(max.x - half, max.z - half);
        let xs = x0.max(0)..=x1.min(self.size[0] - 1);
        (z0.max(0)..=z1.min(self.size[1] - 1)).flat_map(move |z| xs.clone().map(move |x| [x, z]))
    }

    fn all_cells(&self) -> impl Iterator<Item = [i32; 2]> + use<> {
        let [columns, rows] = self.size;
        (0..rows).flat_map(move |z| (0..columns).map(move |x| [x, z]))
    }

    fn columns(&self, solids: &[&Solid], ground: Option<&Heightfield>, margin: f32) -> Columns {
        let mut found = Vec::new();
        for cell in ground.iter().flat_map(|_| self.all_cells()) {
            let at = self.centre(cell);
            let surface = ground.and_then(|it| it.surface(at.x, at.y));
            let span =
                surface.map(|it| Span { low: f32::MIN, high: it.height, upwards: it.normal.y });
            found.extend(self.index(cell).zip(span));
        }
        for solid in solids {
            let spanned = |cell| self.index(cell).zip(solid.span(self.centre(cell), margin));
            found.extend(self.cells_in(solid.bounds, margin).filter_map(spanned));
        }
        found.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.low.total_cmp(&b.1.low)));
        let starts = self.starts_of(found.iter().map(|it| it.0));
        Columns { starts, spans: found.into_iter().map(|it| it.1).collect() }
    }

    /// Where each cell's items start, given the cell of each item in order.
    fn starts_of(&self, cells: impl Iterator<Item = usize>) -> Vec<u32> {
        let mut starts = vec![0; (self.size[0] * self.size[1]) as usize + 1];
        cells.for_each(|cell| starts[cell + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        starts
    }

    fn index_nodes(&mut self) {
        let cells = self.nodes.iter().filter_map(|it| self.index(it.cell.map(i32::from)));
        self.starts = self.starts_of(cells);
    }

    fn find_floors(
        &mut self,
        columns: &Columns,
        level: f32,
        is_allowed: impl Fn(Vec3) -> bool,
        has_ground: bool,
    ) {
        for (index, cell) in self.all_cells().enumerate() {
            let (spans, centre, first) = (columns.at(index), self.centre(cell), self.nodes.len());
            let Some(mut top) = spans.first().copied() else { continue };
            for (at, span) in spans.iter().enumerate() {
                if span.high > top.high {
                    top = *span;
                }
                let headroom = spans.get(at + 1).map_or(f32::MAX, |above| above.low - top.high);
                if headroom >= LEAST_HEADROOM_M
                    && top.upwards >= level
                    && self.nodes.len() - first < MAX_FLOORS
                    && is_allowed(Vec3::new(centre.x, top.high, centre.y))
                {
                    self.nodes.push(Node {
                        y: top.high,
                        headroom,
                        room: f32::MAX,
                        clearance: f32::MAX,
                        cell: cell.map(|it| it as u16),
                        steps: [NONE; 8],
                        region: 0,
                        is_sloped: top.upwards < 0.9999 || has_ground && top.low == f32::MIN,
                        is_open: false,
                        has_links: false,
                        is_near_lift: false,
                    });
                }
            }
        }
        self.index_nodes();
    }

    /// Finds how near each floor's walls are, and drops the floors that have one in their cell.
    fn measure_walls(&mut self, solids: &[&Solid], level: f32) {
        let (mut walls, within) =
            (vec![[None::<Vec2>; 8]; self.nodes.len()], HALF_CELL * self.cell);
        for solid in solids {
            let Aabb { min, max } = solid.bounds;
            for cell in self.cells_in(solid.bounds, WIDEST_M.max(within)) {
                for node in self.floors(cell) {
                    let (centre, floor) = (self.centre(cell), &mut self.nodes[node as usize]);
                    let (knee, head) = (floor.y + self.step + 0.01, floor.y + LEAST_HEADROOM_M);
                    if max.y <= knee || min.y - floor.y >= floor.headroom {
                        continue;
                    }
                    if min.y >= head {
                        let beam = solid.way_to(centre, [min.y, min.y + 0.01], level);
                        if beam.is_some_and(|way| way.length() < within) {
                            floor.headroom = min.y - floor.y;
                        }
                    } else if let Some(way) = solid.way_to(centre, [knee, head.max(knee)], level) {
                        let wall = &mut walls[node as usize][nearest_way(way)];
                        *wall = wall.filter(|it| it.length() <= way.length()).or(Some(way));
                    }
                }
            }
        }
        for (node, walls) in self.nodes.iter_mut().zip(walls) {
            let walls = || walls.into_iter().flatten();
            node.clearance = walls().map(Vec2::length).fold(f32::MAX, f32::min);
            // A body need not pass through the centre, so long as it fits between the two sides.
            let facing =
                |a: Vec2| walls().filter(move |&b| a.dot(b) < -1e-4).map(move |b| a.distance(b));
            let between = walls().flat_map(facing).map(|it| it * 0.5);
            node.room = between.fold(node.clearance + 0.5 * self.cell, f32::min) - 0.01;
        }
        self.nodes.retain(|it| it.clearance >= within);
        self.index_nodes();
    }

    fn join(&mut self, slope_step: f32) {
        for at in 0..self.nodes.len() {
            let from = self.nodes[at];
            for way in [0, 2, 4, 6] {
                let floors = self.floors(beside(from.cell, way, 1));
                let is_step = |to: &Node| {
                    let most = if from.is_sloped || to.is_sloped { slope_step } else { self.step };
                    let rise = to.y - from.y;
                    let opening = (from.headroom - rise.max(0.0)).min(to.headroom + rise.min(0.0));
                    rise.abs() <= most + 1e-4 && opening >= LEAST_HEADROOM_M
                };
                let floor = floors.map(|it| self.node(it)).position(is_step);
                self.nodes[at].steps[way] = floor.map_or(NONE, |it| it as u8);
            }
        }
        for at in 0..self.nodes.len() as u32 {
            for way in [1, 3, 5, 7] {
                let by = |first, second| self.neighbour(self.neighbour(at, first)?, second);
                let (left, right) = (way - 1, (way + 1) % 8);
                if let Some(to) = by(left, right).filter(|&it| by(right, left) == Some(it)) {
                    let first = self.floors(self.node(to).cell.map(i32::from)).start;
                    self.nodes[at as usize].steps[way] = (to - first) as u8;
                }
            }
        }
    }

    fn find_regions(&mut self) {
        let mut parents = Vec::from_iter(0..self.nodes.len() as u32);
        fn root(parents: &mut [u32], mut at: u32) -> u32 {
            while parents[at as usize] != at {
                parents[at as usize] = parents[parents[at as usize] as usize];
                at = parents[at as usize];
            }
            at
        }
        let nodes = 0..self.nodes.len() as u32;
        let steps =
            nodes.flat_map(|at| [0, 2].map(|way| (at, self.neighbour(at, way).unwrap_or(at))));
        for (a, b) in steps.chain(self.links.iter().map(|it| (it.from, it.to))) {
            let (a, b) = (root(&mut parents, a), root(&mut parents, b));
            parents[a.max(b) as usize] = a.min(b);
        }
        for (at, node) in self.nodes.iter_mut().enumerate() {
            node.region = root(&mut parents, at as u32);
        }
    }

    fn find_open_ground(&mut self) {
        let is_plain = |it: &Node| !it.steps.contains(&NONE) && !it.has_links && !it.is_near_lift;
        let plain = Vec::from_iter(self.nodes.iter().map(is_plain));
        for at in 0..self.nodes.len() as u32 {
            let is_plain = |way| self.neighbour(at, way).is_some_and(|it| plain[it as usize]);
            let is_open =
                plain[at as usize] && self.node(at).clearance >= 1.0 && (0..8).all(is_plain);
            self.nodes[at as usize].is_open = is_open;
        }
        self.open_cells = vec![0; self.starts.len().div_ceil(64)];
        for (at, ends) in self.starts.windows(2).enumerate() {
            let floors = &self.nodes[ends[0] as usize..ends[1] as usize];
            let is_open = !floors.is_empty() && floors.iter().all(|it| it.is_open);
            self.open_cells[at / 64] |= u64::from(is_open) << (at % 64);
        }
    }
}

impl Columns {
    pub(super) fn at(&self, index: usize) -> &[Span] {
        &self.spans[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

pub(super) fn beside([x, z]: [u16; 2], way: usize, cells: i32) -> [i32; 2] {
    [i32::from(x) + WAYS[way].0 * cells, i32::from(z) + WAYS[way].1 * cells]
}

fn nearest_way(direction: Vec2) -> usize {
    let along =
        |part: f32, other: f32| i32::from(part.abs() * 2.414 > other.abs()) * part.signum() as i32;
    let way = (along(direction.x, direction.y), along(direction.y, direction.x));
    WAYS.iter().position(|&it| it == way).unwrap_or(0)
}
