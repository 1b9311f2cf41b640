//! Finds the jumps, drops and rides of a grid.

use demesne_domains::{Aabb, Vec3};

use super::bake::{Columns, LEAST_HEADROOM_M, beside};
use super::grid::{CELL_COST, Link, NONE};
use super::{Hop, NavGrid, NavSettings};

/// Added to each link, so that actors prefer walking.
const PENALTY_CELLS: u32 = 2;
const LONGEST_JUMP_CELLS: i32 = 32;
/// A jump needs this much more room than a walk.
const ARC_M: f32 = 0.2;
/// An actor this near a lift looks where it is before it goes on.
const NEAR_LIFT_M: f32 = 2.0;
/// A hop of a flow field is one byte.
const MOST_FROM_A_NODE: usize = 200;

impl NavGrid {
    /// `obstacles` has each solid grown by half a cell, so that no thin wall is jumped through.
    pub(super) fn link(&mut self, obstacles: &Columns, settings: &NavSettings) {
        let mut links = Vec::new();
        for from in 0..self.nodes.len() as u32 {
            let (steps, first) = (self.node(from).steps, links.len());
            let is_shut = |way: usize| steps[way % 8] == NONE;
            for way in 0..8 {
                if is_shut(way) && (way % 2 == 0 || is_shut(way + 1) && is_shut(way + 7)) {
                    self.leaps(from, way, obstacles, settings, &mut links);
                }
            }
            links.truncate(first + MOST_FROM_A_NODE);
        }
        for lift in self.lifts.clone() {
            self.rides(lift.platform, lift.travel, &mut links);
            let shaft = lift.platform.grown(NEAR_LIFT_M);
            for cell in self.cells_in(shaft, 0.0) {
                for node in self.floors(cell) {
                    self.nodes[node as usize].is_near_lift |= shaft.contains(self.place(node));
                }
            }
        }
        links.sort_by_key(|it| it.from);
        links.iter().for_each(|it| self.nodes[it.from as usize].has_links = true);
        self.arrivals = Vec::from_iter(0..links.len() as u32);
        self.arrivals.sort_by_key(|&it| links[it as usize].to);
        self.links = links;
    }

    /// Follows a line from an edge, and links each floor that is a step higher than all before it.
    fn leaps(
        &self,
        from: u32,
        way: usize,
        obstacles: &Columns,
        settings: &NavSettings,
        links: &mut Vec<Link>,
    ) {
        let (start, reach) = (self.node(from), settings.reach);
        let stride = self.cell * [1.0, std::f32::consts::SQRT_2][way % 2];
        let (mut passed, ledge) =
            (start.y - settings.max_drop - self.step, start.y + reach.ledge());
        let furthest = reach.gap(-settings.max_drop).unwrap_or(0.0);
        // The room above `height` in the cell so many along, and in the two that a diagonal brushes.
        let room = |cells: i32, height: f32| {
            let ([x, z], [x0, z0]) =
                (beside(start.cell, way, cells), beside(start.cell, way, cells - 1));
            let brushed = [[x, z], [x0, z], [x, z0]].into_iter().take(1 + 2 * (way % 2));
            let spans = brushed.filter_map(|it| self.index(it)).flat_map(|it| obstacles.at(it));
            let above = spans.filter(|it| it.high > height + 0.75 * self.step);
            above.map(|it| it.low - height).fold(f32::MAX, f32::min)
        };
        for cells in 1..=LONGEST_JUMP_CELLS {
            let (cell, gap) = (beside(start.cell, way, cells), (cells - 1) as f32 * stride);
            for to in self.floors(cell) {
                let end = self.node(to);
                let (rise, top) = (end.y - start.y, end.y.max(start.y));
                let is_drop = rise < -self.step && cells <= 2;
                if end.y <= passed + self.step
                    || !is_drop && reach.gap(rise).is_none_or(|it| gap > it)
                {
                    continue;
                }
                let ends = [start, end].map(|it| it.headroom - (top - it.y));
                let headroom =
                    (1..=cells).map(|it| room(it, top)).fold(ends[0].min(ends[1]), f32::min);
                if headroom < LEAST_HEADROOM_M {
                    continue;
                }
                let (hop, arc) = if is_drop { (Hop::Drop, 0.0) } else { (Hop::Jump, ARC_M) };
                let cost = self.link_cost(from, to);
                links.push(Link { from, to, hop, gap, headroom: headroom - arc, cost });
                passed = end.y;
            }
            let is_walled = || {
                let tops = self.index(cell).into_iter().flat_map(|it| obstacles.at(it));
                tops.into_iter()
                    .any(|it| it.low < start.y + LEAST_HEADROOM_M && it.high > ledge + self.step)
            };
            if passed >= start.y - self.step || gap > furthest.max(stride) || is_walled() {
                break;
            }
        }
    }

    /// Links each floor of a platform to the nearest landing at the end of its travel.
    fn rides(&self, platform: Aabb, travel: Vec3, links: &mut Vec<Link>) {
        let floors = |bounds: Aabb, margin: f32, within: f32| {
            let all = self.cells_in(bounds, margin).flat_map(|it| self.floors(it));
            Vec::from_iter(all.filter(|&it| (self.node(it).y - bounds.max.y).abs() <= within))
        };
        let deck = floors(platform, 0.0, 0.01);
        let arrived = Aabb::new(platform.min + travel, platform.max + travel);
        let mut landings = floors(arrived, 1.5 * self.cell, self.step + 0.01);
        landings.retain(|it| !deck.contains(it));
        // A rider leaves from the middle, and by the roomiest of the nearest ways.
        let badness = |&it: &u32| {
            let cramp = 1.0 - self.node(it).clearance.min(1.0);
            (self.place(it).distance(arrived.centre().with_y(arrived.max.y)) + 2.0 * cramp)
                .to_bits()
        };
        landings.sort_by_key(badness);
        // Landings that are far apart may lead to different places.
        let mut exits: Vec<u32> = Vec::new();
        for landing in landings {
            let side =
                |it: u32| (self.place(it) - arrived.centre()).with_y(0.0).normalize_or_zero();
            if exits.iter().all(|&it| side(it).dot(side(landing)) < 0.3) {
                exits.push(landing);
            }
        }
        for (from, to) in deck.iter().flat_map(|&from| exits.iter().map(move |&to| (from, to))) {
            let cost = self.link_cost(from, to) + (travel.y.abs() / self.cell) as u32 * CELL_COST;
            links.push(Link { from, to, hop: Hop::Ride, gap: 0.0, headroom: f32::MAX, cost });
        }
    }

    fn link_cost(&self, from: u32, to: u32) -> u32 {
        self.least_cost(from, to) + PENALTY_CELLS * CELL_COST
    }
}
