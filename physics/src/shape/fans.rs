//! A wide tree of boxes over the parts of a compound. A walker searches it in every step, and tests
//! all the branches of a node at once.

use crate::Aabb;
use crate::lanes::{LANES, passing_lanes};

/// The first is the root.
#[derive(Debug, PartialEq)]
pub(super) struct Fans(pub(super) Box<[Fan]>);

#[derive(Debug, PartialEq)]
pub(super) struct Fan {
    /// By axis, and then by branch. A lane with no branch holds a box that meets nothing.
    min: [[f32; LANES]; 3],
    max: [[f32; LANES]; 3],
    branches: [Branch; LANES],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Branch {
    None,
    Fan(u16),
    Piece(u16),
}

impl Fans {
    /// Visits the pieces whose boxes meet `region`, in an order that does not depend on it.
    #[inline]
    pub(super) fn overlapping(&self, region: &Aabb, mut visit: impl FnMut(usize)) {
        self.descend(0, region, &mut visit);
    }

    fn descend(&self, fan: u16, region: &Aabb, visit: &mut impl FnMut(usize)) {
        let (fan, Aabb { min, max }) = (&self.0[usize::from(fan)], *region);
        let mut met = passing_lanes(
            fan,
            #[inline(always)]
            |fan: &Fan, lane: usize| {
                (fan.min[0][lane] <= max.x)
                    & (fan.min[1][lane] <= max.y)
                    & (fan.min[2][lane] <= max.z)
                    & (min.x <= fan.max[0][lane])
                    & (min.y <= fan.max[1][lane])
                    & (min.z <= fan.max[2][lane])
            },
        );
        while met != 0 {
            match fan.branches[met.trailing_zeros() as usize] {
                Branch::None => {}
                Branch::Fan(inner) => self.descend(inner, region, visit),
                Branch::Piece(piece) => visit(piece.into()),
            }
            met &= met - 1;
        }
    }
}

impl Fan {
    pub(super) fn new(branches: impl Iterator<Item = (Aabb, Branch)>) -> Self {
        let (min, max) = ([[f32::INFINITY; LANES]; 3], [[f32::NEG_INFINITY; LANES]; 3]);
        let mut fan = Self { min, max, branches: [Branch::None; LANES] };
        for (lane, (bounds, branch)) in branches.enumerate() {
            for axis in 0..3 {
                (fan.min[axis][lane], fan.max[axis][lane]) = (bounds.min[axis], bounds.max[axis]);
            }
            fan.branches[lane] = branch;
        }
        fan
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::tree::Tree;
    use super::*;
    use crate::tests::Random;

    #[test]
    fn a_search_finds_the_boxes_that_a_look_at_each_finds() {
        let mut random = Random(3);
        let mut any_box = |size: f32| {
            let corner = Vec3::from([(); 3].map(|()| random.between(-9.0, 9.0).round()));
            Aabb::new(corner, corner + random.between(0.0, size).round())
        };
        for count in [1, 2, 8, 9, 65, 513, 1024] {
            let boxes = Vec::from_iter((0..count).map(|_| any_box(3.0)));
            let fans = Tree::new(boxes.iter().copied(), 1).fanned();
            for region in (0..50).map(|_| any_box(12.0)) {
                let mut found = Vec::new();
                fans.overlapping(&region, |piece| found.push(piece));
                found.sort_unstable();
                let expected = (0..count).filter(|&it| boxes[it].intersects(&region));
                assert_eq!(found, Vec::from_iter(expected));
            }
        }
    }
}
