//! Flow fields: the way to one goal from everywhere.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::{Arc, Mutex, PoisonError};

use demesne_domains::Vec3;

use super::grid::NONE;
use super::{Build, Hop, NavGrid, Waypoint};

/// A grid keeps fields of this many nodes in all, and at least `LEAST_KEPT` fields.
const NODES_KEPT: usize = 8 << 20;
const LEAST_KEPT: usize = 8;
/// The hop of the goal itself.
const THERE: u8 = NONE - 1;

/// The way to one goal from every node of a grid, for one build of walker.
#[derive(Clone, Debug)]
pub struct FlowField {
    grid: Arc<NavGrid>,
    build: Build,
    flow: Arc<Flow>,
}

#[derive(Debug)]
struct Flow {
    /// For each node: a way, or 8 and up for one of its links.
    hops: Vec<u8>,
    /// For each node, one further along that it can head straight for while it is in the open. With
    /// hops alone, a crowd would bunch along the eight ways.
    beacons: Vec<u32>,
}

/// The fields that were last asked for. Each is a pure function of its key.
#[derive(Default)]
pub(super) struct Fields(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    uses: u64,
    fields: BTreeMap<(u32, [u32; 5]), (u64, Arc<Flow>)>,
}

impl NavGrid {
    /// The field that leads this body to `goal`, by the links that it can make. `None` if there is
    /// no floor for it there.
    pub fn flow_field(self: &Arc<Self>, goal: Vec3, build: &Build) -> Option<FlowField> {
        let goal = self.locate_for(goal, build)?;
        let Kept { uses, fields } =
            &mut *self.fields.0.lock().unwrap_or_else(PoisonError::into_inner);
        *uses += 1;
        let kept = fields
            .entry((goal, build.key()))
            .or_insert_with(|| (0, self.flood(goal, build).into()));
        kept.0 = *uses;
        let flow = kept.1.clone();
        if fields.len() > (NODES_KEPT / self.nodes.len()).clamp(LEAST_KEPT, 1024) {
            let oldest = fields.values().map(|it| it.0).min();
            fields.retain(|_, it| Some(it.0) != oldest);
        }
        Some(FlowField { grid: self.clone(), build: *build, flow })
    }

    /// Dijkstra's search, backwards from the goal.
    fn flood(&self, goal: u32, build: &Build) -> Flow {
        let count = self.nodes.len();
        let (mut hops, mut beacons) = (vec![NONE; count], vec![goal; count]);
        let mut costs = vec![u32::MAX; count];
        (hops[goal as usize], costs[goal as usize]) = (THERE, 0);
        let mut open = BinaryHeap::from([Reverse((0, goal))]);
        while let Some(Reverse((so_far, node))) = open.pop() {
            if so_far > costs[node as usize] {
                continue;
            }
            if let way @ 0..8 = usize::from(hops[node as usize]) {
                let next = self.neighbour(node, way).unwrap_or(node);
                let (here, beacon) = (self.place(node), beacons[next as usize]);
                let towards = |it| (self.place(it) - here).with_y(0.0).normalize_or_zero();
                let is_ahead = self.node(next).is_open && towards(beacon).dot(towards(next)) > 0.7;
                beacons[node as usize] = if is_ahead { beacon } else { next };
            }
            let strides =
                self.strides(node, build).into_iter().zip(0..).filter_map(|(from, way)| {
                    let (from, back) = (from?, (way + 4) % 8);
                    let leads_here = self.neighbour(from, back) == Some(node);
                    leads_here.then(|| (from, self.stride_cost(node, way, build), back))
                });
            let first = self.arrivals.partition_point(|&it| self.links[it as usize].to < node);
            let arrivals =
                self.arrivals[first..].iter().map(|&it| (it as usize, &self.links[it as usize]));
            let links = arrivals.take_while(|(_, it)| it.to == node);
            let links = links.filter(|(_, it)| self.makes(it, build) && self.fits(it.from, build));
            let links = links.map(|(at, link)| {
                (
                    link.from,
                    link.cost,
                    8 + at - self.links.partition_point(|it| it.from < link.from),
                )
            });
            for (from, cost, hop) in strides.chain(links) {
                let cost = so_far.saturating_add(cost);
                if cost < costs[from as usize] && hop < usize::from(THERE) {
                    (costs[from as usize], hops[from as usize]) = (cost, hop as u8);
                    open.push(Reverse((cost, from)));
                }
            }
        }
        Flow { hops, beacons }
    }
}

impl FlowField {
    /// The floor of feet at `point`, and where to go from it: to itself, at the goal. `None` if there
    /// is no way from there.
    pub fn next(&self, point: Vec3) -> Option<(Vec3, Waypoint)> {
        let grid = &*self.grid;
        let node = grid.locate_for(point, &self.build)?;
        let (to, hop) = match self.flow.hops[node as usize] {
            NONE => return None,
            THERE => (node, Hop::Walk),
            0..8 if grid.node(node).is_open => (self.flow.beacons[node as usize], Hop::Walk),
            way @ 0..8 => (grid.neighbour(node, way.into())?, Hop::Walk),
            link => grid.links_from(node).get(usize::from(link) - 8).map(|it| (it.to, it.hop))?,
        };
        Some((grid.place(node), Waypoint { pos: grid.place(to), hop }))
    }
}
