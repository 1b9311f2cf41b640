//! Divides one tile along the faces of the brushes in it, and finds which of its parts touch.

use glam::DVec3;

use crate::convex::{self, Plane, Polygon, Solid};

/// What is still undivided past either counts as open, which hides nothing.
const DEEPEST: usize = 200;
const MOST_NODES: usize = 20_000;
/// A smaller opening is none.
pub(super) const LEAST_AREA_M2: f64 = 1e-8;

/// A solid, with the number of its shutter if it is part of one.
pub(super) type Occluder = (Solid, Option<u32>);

#[derive(Default)]
pub(super) struct Tile {
    /// Each after those that it leads to, so the last is the root.
    pub(super) nodes: Vec<Node>,
    /// Pairs of rooms that touch, by their nodes.
    pub(super) joins: Vec<[usize; 2]>,
}

pub(super) enum Node {
    Solid,
    /// A convex space, which a shutter may fill.
    Room {
        shutter: Option<u32>,
        extent: (DVec3, DVec3),
    },
    /// What is behind the plane, and what is in front of it.
    Fork(Plane, [usize; 2]),
}

impl Tile {
    pub(super) fn new<'a>(
        min: DVec3,
        max: DVec3,
        near: impl Iterator<Item = &'a Occluder>,
    ) -> Self {
        let (mut tile, walls) = (Self::default(), Plane::of_box(min, max));
        let inside = near.filter_map(|(solid, shutter)| Some((solid.within(&walls)?, *shutter)));
        tile.divide(Solid::enclosed_by(walls.map(|it| (it, None))), inside.collect(), 0);
        tile
    }

    /// The rooms on the side of `polygon` that `towards` points to, each with its share of it.
    pub(super) fn rooms_along(
        &self,
        node: usize,
        polygon: Polygon,
        towards: DVec3,
    ) -> Vec<(usize, Polygon)> {
        let (mut waiting, mut rooms) = (vec![(node, polygon)], Vec::new());
        while let Some((node, polygon)) = waiting.pop() {
            match self.nodes[node] {
                _ if convex::area(&polygon) < LEAST_AREA_M2 => {}
                Node::Solid => {}
                Node::Room { .. } => rooms.push((node, polygon)),
                Node::Fork(plane, sides) if plane.holds(&polygon) => {
                    waiting.push((sides[usize::from(plane.normal.dot(towards) > 0.0)], polygon));
                }
                Node::Fork(plane, [behind, in_front]) => {
                    waiting.push((behind, plane.clip(polygon.clone())));
                    waiting.push((in_front, plane.flipped().clip(polygon)));
                }
            }
        }
        rooms
    }

    pub(super) fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// A face with no side lies in a wall of `space`, so an occluder with only those fills it.
    fn divide(&mut self, space: Option<Solid>, occluders: Vec<Occluder>, depth: usize) -> usize {
        let fills = |solid: &Solid| solid.faces.iter().all(|face| face.side.is_none());
        let filling = || occluders.iter().filter(|(solid, _)| fills(solid)).map(|it| it.1);
        let shutter = filling().flatten().next();
        let dividing = occluders.iter().filter(|it| it.1.is_none() || shutter.is_none());
        let faces = dividing.flat_map(|it| &it.0.faces).filter(|face| face.side.is_some());
        let largest = faces
            .map(|it| (convex::area(&it.corners), it.plane))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let has_room = depth < DEEPEST && self.nodes.len() < MOST_NODES;
        let node = match (space.filter(|_| !filling().any(|it| it.is_none())), largest) {
            (None, _) => Node::Solid,
            (Some(space), Some((_, plane))) if has_room => {
                self.fork(&space, &occluders, plane, depth)
            }
            (Some(space), _) => Node::Room { shutter, extent: (space.min, space.max) },
        };
        self.nodes.push(node);
        self.root()
    }

    fn fork(&mut self, space: &Solid, occluders: &[Occluder], plane: Plane, depth: usize) -> Node {
        let halves = [plane, plane.flipped()].map(|side| (side, space.behind(side)));
        let between =
            halves[0].1.iter().flat_map(|it| &it.faces).find(|face| face.plane.is(&plane));
        let between = between.map(|face| face.corners.clone()).unwrap_or_default();
        let [behind, in_front] = halves.map(|(side, half)| {
            let inside =
                occluders.iter().filter_map(|(it, shutter)| Some((it.behind(side)?, *shutter)));
            self.divide(half, inside.collect(), depth + 1)
        });
        for (room, share) in self.rooms_along(behind, between, -plane.normal) {
            let across = self.rooms_along(in_front, share, plane.normal);
            self.joins.extend(across.into_iter().map(|(other, _)| [room, other]));
        }
        Node::Fork(plane, [behind, in_front])
    }
}
