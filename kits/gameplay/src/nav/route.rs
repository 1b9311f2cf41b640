//! A* from one point to another, and the few waypoints that follow it.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use demesne_domains::Vec3;
use serde::{Deserialize, Serialize};

use super::grid::CELL_COST;
use super::{Build, NavGrid};

/// A search that has settled this many nodes gives the way to the one that is nearest its goal.
const MOST_SETTLED: usize = 50_000;
/// How many nodes ahead a waypoint may be, which bounds the cost of straightening.
const LONGEST_LEG: usize = 32;

/// How a waypoint is reached from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Hop {
    /// In a straight line.
    Walk,
    /// By a jump, made at the waypoint before.
    Jump,
    /// By walking off an edge.
    Drop,
    /// On the lift that the waypoint before is on.
    Ride,
}

/// One point of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// The middle of a floor.
    pub pos: Vec3,
    /// How to get there.
    pub hop: Hop,
}

/// What the search of this number knows of a node.
#[derive(Clone, Copy)]
struct Visit {
    search: u64,
    cost: u32,
    from: u32,
    hop: Hop,
}

/// A node to look at: the least whole cost first, then the least that is left, then the lowest. As one
/// number, two are compared with no branch.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(Reverse<u128>);

impl Candidate {
    fn new(whole: u32, left: u32, node: u32) -> Self {
        Self(Reverse(u128::from(whole) << 64 | u128::from(left) << 32 | u128::from(node)))
    }

    fn parts(&self) -> [u32; 3] {
        [64, 32, 0].map(|shift| (self.0.0 >> shift) as u32)
    }
}

thread_local! {
    /// Kept between searches, so that a short one does not pay for the size of the grid.
    static VISITS: RefCell<(u64, Vec<Visit>)> = RefCell::default();
}

impl NavGrid {
    /// The waypoints from `from` to the floor of `to`, or `None` if this body has no way there. On a
    /// grid too large to search, they end at the place found that is nearest.
    pub fn route(&self, from: Vec3, to: Vec3, build: &Build) -> Option<Vec<Waypoint>> {
        let (start, goal) = (self.locate_for(from, build)?, self.locate_for(to, build)?);
        let waypoint = |(node, hop)| Waypoint { pos: self.place(node), hop };
        if self.sees(start, goal, build) {
            return Some(vec![waypoint((goal, Hop::Walk))]);
        }
        let path = self.search(start, goal, build)?;
        let (mut route, mut at) = (Vec::new(), 0);
        while at + 1 < path.len() {
            let is_straight =
                |&to: &usize| path[to].1 == Hop::Walk && self.sees(path[at].0, path[to].0, build);
            let ahead = at + 2..path.len().min(at + LONGEST_LEG);
            let next = match path[at + 1].1 {
                Hop::Walk => ahead.take_while(is_straight).last().unwrap_or(at + 1),
                _ if at == 0 => {
                    route.push(waypoint(path[0]));
                    1
                }
                _ => at + 1,
            };
            route.push(waypoint(path[next]));
            at = next;
        }
        Some(route)
    }

    /// No way between the two costs less.
    pub(super) fn least_cost(&self, from: u32, to: u32) -> u32 {
        let (a, b) = (self.node(from).cell, self.node(to).cell);
        let (dx, dz) = (u32::from(a[0].abs_diff(b[0])), u32::from(a[1].abs_diff(b[1])));
        dx.max(dz) * CELL_COST + dx.min(dz) * 4
    }

    /// Every node of the cheapest way, each with how it is reached.
    fn search(&self, start: u32, goal: u32, build: &Build) -> Option<Vec<(u32, Hop)>> {
        if self.node(start).region != self.node(goal).region {
            return None;
        }
        VISITS.with_borrow_mut(|(searches, visits)| {
            *searches += 1;
            let first = Visit { search: *searches, cost: 0, from: start, hop: Hop::Walk };
            visits.resize(visits.len().max(self.nodes.len()), Visit { search: 0, ..first });
            visits[start as usize] = first;
            let left = self.least_cost(start, goal);
            let mut open = BinaryHeap::from([Candidate::new(left, left, start)]);
            let (mut nearest, mut settled) = ((left, start), 0);
            while nearest.1 != goal && settled < MOST_SETTLED {
                let [whole, left, node] = open.pop()?.parts();
                let so_far = visits[node as usize].cost;
                if so_far + left < whole {
                    continue;
                }
                settled += 1;
                nearest = if node == goal { (0, goal) } else { nearest.min((left + 1, node)) };
                let strides =
                    self.strides(node, build).into_iter().zip(0..).filter_map(|(to, way)| {
                        Some((to?, self.stride_cost(to?, way, build), Hop::Walk))
                    });
                let links = self.links_from(node).iter();
                let links = links.filter(|it| self.makes(it, build) && self.fits(it.to, build));
                for (to, cost, hop) in strides.chain(links.map(|it| (it.to, it.cost, it.hop))) {
                    let (visit, cost) = (&mut visits[to as usize], so_far.saturating_add(cost));
                    if visit.search != first.search || cost < visit.cost {
                        *visit = Visit { cost, from: node, hop, ..first };
                        let left = self.least_cost(to, goal);
                        open.push(Candidate::new(cost.saturating_add(left), left, to));
                    }
                }
            }
            let back = |&at: &u32| (at != start).then(|| visits[at as usize].from);
            let nodes = std::iter::successors(Some(nearest.1), back);
            let mut path = Vec::from_iter(nodes.map(|it| (it, visits[it as usize].hop)));
            path.reverse();
            Some(path).filter(|it| it.len() > 1)
        })
    }
}
