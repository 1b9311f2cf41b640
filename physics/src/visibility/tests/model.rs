//! A broadphase beside a plain list of the same entries, which checks it by trying every pair.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use crate::visibility::{Band, Broadphase, Crossing, Search, SphereHandle, band};

#[derive(Default)]
pub(super) struct Model {
    pub(super) broadphase: Broadphase,
    pub(super) entries: BTreeMap<u32, Entry>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    handle: SphereHandle,
    pub(super) pos: Vec3,
    pub(super) radius: f32,
    pub(super) observes: bool,
    /// Its position and radius at the last update, if it existed.
    before: Option<(Vec3, f32)>,
    /// Whether it has observed without a break since the last update.
    observed_before: bool,
}

impl Model {
    pub(super) fn insert(&mut self, key: u32, pos: Vec3, radius: f32, observes: bool) {
        let handle = self.broadphase.insert(key, pos, radius, observes);
        let entry = Entry { handle, pos, radius, observes, before: None, observed_before: false };
        assert!(self.entries.insert(key, entry).is_none());
    }

    pub(super) fn move_to(&mut self, key: u32, pos: Vec3) {
        let entry = self.entries.get_mut(&key).unwrap();
        entry.pos = pos;
        self.broadphase.move_to(entry.handle, pos);
    }

    pub(super) fn set_radius(&mut self, key: u32, radius: f32) {
        let entry = self.entries.get_mut(&key).unwrap();
        entry.radius = radius;
        self.broadphase.set_radius(entry.handle, radius);
    }

    pub(super) fn set_observes(&mut self, key: u32, observes: bool) {
        let entry = self.entries.get_mut(&key).unwrap();
        entry.observes = observes;
        entry.observed_before &= observes;
        self.broadphase.set_observes(entry.handle, observes);
    }

    pub(super) fn remove(&mut self, key: u32) {
        self.broadphase.remove(self.entries.remove(&key).unwrap().handle);
    }

    /// Updates, checks what was reported, and returns the number of pairs that crossed.
    pub(super) fn check_update(&mut self) -> usize {
        let mut reported = Vec::new();
        // Some of the pieces are run out of order, and the rest are left.
        self.broadphase.update_sharing(&mut reported, |searches| {
            searches.iter_mut().rev().step_by(2).for_each(Search::run);
        });
        let mut missing = self.expected_crossings();
        let count = missing.len();
        for crossing in reported {
            if !missing.remove(&crossing) {
                let (observer, target) =
                    (self.entries[&crossing.observer], self.entries[&crossing.target]);
                let excused = observer.observed_before && target.before.is_none();
                assert!(excused, "{crossing:?} is repeated or did not cross");
            }
        }
        assert!(missing.is_empty(), "not reported: {missing:?}");
        for entry in self.entries.values_mut() {
            entry.before = Some((entry.pos, entry.radius));
            entry.observed_before = entry.observes;
        }
        count
    }

    pub(super) fn check_queries(&self, point: Vec3, distance: f32) {
        let mut around = Vec::new();
        self.broadphase.spheres_around(point, |key| around.push(key));
        around.sort_unstable();
        let expected = self.keys(|entry| band(point, entry.pos, entry.radius) != Band::Outside);
        assert_eq!(around, expected, "spheres around {point}");

        let mut found = BTreeSet::new();
        self.broadphase.observers_within(point, distance, |key| assert!(found.insert(key)));
        let within = |limit: f32| -> BTreeSet<u32> {
            let near = |pos: Vec3| pos.as_dvec3().distance(point.as_dvec3()) <= f64::from(limit);
            self.keys(|entry| entry.observes && near(entry.pos)).into_iter().collect()
        };
        assert!(found.is_superset(&within(distance)), "missed within {distance} of {point}");
        assert!(found.is_subset(&within(distance + 0.25)), "beyond {distance} of {point}");
    }

    fn expected_crossings(&self) -> BTreeSet<Crossing> {
        let entries: Vec<_> = self.entries.iter().collect();
        let mut crossings = BTreeSet::new();
        for &(&observer, eye) in entries.iter().filter(|(_, entry)| entry.observes) {
            for &(&target, seen) in &entries {
                let was = match (eye.before, seen.before) {
                    (Some((from, _)), Some((pos, radius))) if eye.observed_before => {
                        band(from, pos, radius)
                    }
                    _ => Band::Outside,
                };
                let now = band(eye.pos, seen.pos, seen.radius);
                if observer != target && now != was && now != Band::Margin {
                    crossings.insert(Crossing { observer, target });
                }
            }
        }
        crossings
    }

    fn keys(&self, test: impl Fn(&Entry) -> bool) -> Vec<u32> {
        self.entries.iter().filter(|(_, entry)| test(entry)).map(|(&key, _)| key).collect()
    }
}
