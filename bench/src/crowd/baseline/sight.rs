//! Sight by a parry `Bvh` query and a sorted diff for each observer.

use demesne_physics::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use crate::crowd::scene::{KEEP_SIGHT_M, Scene};
use crate::landscape::SIGHT_M;

/// An observer, a target, and whether the target appeared. Targets count the boxes, then the walkers.
pub(super) type Change = (u32, u32, bool);

/// Boxes and walkers have a tree each, so that the large one never changes.
pub(super) struct Sight {
    statics: Vec<Vec3>,
    statics_index: Bvh,
    /// The targets that each walker sees, in order.
    views: Vec<Vec<u32>>,
    next_view: Vec<u32>,
    changes: Vec<Change>,
}

impl Sight {
    pub(super) fn new(scene: &Scene) -> Self {
        let statics: Vec<_> = scene.land.statics().collect();
        Self {
            statics_index: index(&statics),
            statics,
            views: vec![Vec::new(); scene.spawns.len()],
            next_view: Vec::new(),
            changes: Vec::new(),
        }
    }

    pub(super) fn refresh(&mut self, walkers: &[Vec3]) -> &[Change] {
        let Self { statics, statics_index, views, next_view, changes } = self;
        let walkers_index = index(walkers);
        let groups =
            [(&*statics_index, &statics[..], 0), (&walkers_index, walkers, statics.len() as u32)];
        changes.clear();
        for ((observer, &eye), view) in (0..).zip(walkers).zip(views) {
            let region = Aabb::from_half_extents(eye, Vec3::splat(KEEP_SIGHT_M));
            next_view.clear();
            for (index, places, first) in groups {
                next_view.extend(index.intersect_aabb(&region).filter_map(|leaf| {
                    let (target, squared) =
                        (first + leaf, places[leaf as usize].distance_squared(eye));
                    let seen = squared <= SIGHT_M * SIGHT_M
                        || (squared <= KEEP_SIGHT_M * KEEP_SIGHT_M
                            && view.binary_search(&target).is_ok());
                    seen.then_some(target)
                }));
            }
            next_view.sort_unstable();
            diff(view, next_view, |target, appeared| changes.push((observer, target, appeared)));
            std::mem::swap(view, next_view);
        }
        changes
    }
}

fn index(places: &[Vec3]) -> Bvh {
    let leaves = places.iter().map(|&place| Aabb::new(place, place));
    Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate())
}

fn diff(old: &[u32], new: &[u32], mut changed: impl FnMut(u32, bool)) {
    let mut old = old.iter().copied().peekable();
    for &target in new {
        while let Some(gone) = old.next_if(|&was| was < target) {
            changed(gone, false);
        }
        if old.next_if_eq(&target).is_none() {
            changed(target, true);
        }
    }
    old.for_each(|gone| changed(gone, false));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crowd::tests::tiny_scene;

    #[test]
    fn a_target_appears_at_the_radius_and_goes_beyond_the_margin() {
        let mut scene = tiny_scene();
        scene.land.boxes = 0;
        let mut sight = Sight::new(&scene);
        let mut at = |x| sight.refresh(&[Vec3::ZERO, Vec3::X * x]).to_vec();
        assert_eq!(at(65.0), [(0, 0, true), (1, 1, true)]);
        assert_eq!(at(63.0), [(0, 1, true), (1, 0, true)]);
        assert_eq!(at(67.0), []);
        assert_eq!(at(68.0), [(0, 1, false), (1, 0, false)]);
    }
}
