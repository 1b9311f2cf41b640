//! A fixed tree of boxes over the pieces of one shape.

use smallvec::SmallVec;

use super::Extent;
use super::fans::{Branch, Fan, Fans};
use crate::Aabb;
use crate::lanes::LANES;

#[derive(Debug, PartialEq)]
pub(super) struct Tree {
    nodes: Box<[Node]>,
    /// The pieces' indices, leaf by leaf.
    pieces: Box<[u32]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Node {
    bounds: Aabb,
    /// A leaf's first piece, or the first of a branch's two nodes.
    first: u32,
    /// Zero for a branch.
    count: u32,
}

impl Tree {
    /// The tree over pieces that have these boxes, of which there is at least one.
    pub(super) fn new(boxes: impl Iterator<Item = Aabb>, leaf_size: usize) -> Self {
        let mut pieces: Vec<(Aabb, u32)> = boxes.zip(0..).collect();
        let mut nodes = vec![Node::default()];
        let mut pending = vec![(0, 0..pieces.len())];
        while let Some((index, range)) = pending.pop() {
            let group = &mut pieces[range.clone()];
            let centre = |piece: &(Aabb, u32)| Aabb::new(piece.0.centre(), piece.0.centre());
            let (bounds, centres) =
                group.iter().fold((group[0].0, centre(&group[0])), |all, piece| {
                    (all.0.union(&piece.0), all.1.union(&centre(piece)))
                });
            if group.len() <= leaf_size {
                // With ties broken by index too, the tree owes nothing to the library's sort.
                group.sort_unstable_by_key(|piece| piece.1);
                nodes[index] =
                    Node { bounds, first: range.start as u32, count: range.len() as u32 };
                continue;
            }
            let (axis, half) = (centres.size().max_position(), group.len() / 2);
            let place = |bounds: &Aabb| bounds.min[axis] + bounds.max[axis];
            group.select_nth_unstable_by(half, |a, b| {
                place(&a.0).total_cmp(&place(&b.0)).then(a.1.cmp(&b.1))
            });
            let (first, middle) = (nodes.len(), range.start + half);
            nodes[index] = Node { bounds, first: first as u32, count: 0 };
            nodes.extend([Node::default(); 2]);
            pending.extend([(first + 1, middle..range.end), (first, range.start..middle)]);
        }
        Self { nodes: nodes.into(), pieces: pieces.iter().map(|piece| piece.1).collect() }
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.nodes[0].bounds
    }

    /// The same tree with up to [`LANES`] branches to a node. Each leaf must be of one piece.
    pub(super) fn fanned(&self) -> Fans {
        let (mut fans, mut roots) = (Vec::new(), vec![0]);
        while let Some(&root) = roots.get(fans.len()) {
            let mut reached = vec![root];
            for _ in 0..LANES.ilog2() {
                let open = |index: u32| match self.nodes[index as usize] {
                    Node { first, count: 0, .. } => first..first + 2,
                    _ => index..index + 1,
                };
                reached = reached.into_iter().flat_map(open).collect();
            }
            let branch = |index: u32| match self.nodes[index as usize] {
                Node { bounds, count: 0, .. } => {
                    roots.push(index);
                    (bounds, Branch::Fan(roots.len() as u16 - 1))
                }
                Node { bounds, first, .. } => {
                    (bounds, Branch::Piece(self.pieces[first as usize] as u16))
                }
            };
            fans.push(Fan::new(reached.into_iter().map(branch)));
        }
        Fans(fans.into())
    }

    /// Visits the pieces of the leaves whose `cost` is within `limit`, the cheaper branch first.
    /// Each visit is given the limit, and gives the new one.
    pub(super) fn search(
        &self,
        cost: impl Fn(&Extent) -> f64,
        mut limit: f64,
        mut visit: impl FnMut(usize, f64) -> f64,
    ) {
        let priced = |index: u32| (cost(&self.nodes[index as usize].bounds.into()), index);
        let mut pending = SmallVec::<[(f64, u32); 24]>::new();
        let mut next = Some(priced(0));
        while let Some((price, index)) = next.take().or_else(|| pending.pop()) {
            if price > limit {
                continue;
            }
            let Node { first, count, .. } = self.nodes[index as usize];
            if count == 0 {
                let (a, b) = (priced(first), priced(first + 1));
                let (near, far) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                if far.0 <= limit {
                    pending.push(far);
                }
                next = Some(near);
                continue;
            }
            for &piece in &self.pieces[first as usize..][..count as usize] {
                limit = visit(piece as usize, limit);
            }
        }
    }
}
