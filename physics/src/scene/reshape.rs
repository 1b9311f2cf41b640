//! Keeping the ground a function of its base and the present modifiers.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};

use super::Scene;
use super::grid::{Grid, Item};
use crate::shape::MARGIN;
use crate::terrain::{PATCH_SIDE, Samples, Stamp};
use crate::{Aabb, Ground, GroundMod, Heightfield, MAX_COORDINATE};

/// A scene has these only while it has a modifier.
#[derive(Clone, Debug)]
pub(super) struct Modifiers {
    base: Ground,
    slots: BTreeMap<u64, u32>,
    stamps: Grid<(u64, Stamp)>,
}

impl Scene {
    /// Replaces the unmodified ground and the bounds. Modifiers apply to the new ground, and walkers
    /// adjust at their next step. Given its own [`ground`](Self::ground), it changes only the bounds.
    pub fn set_ground(&mut self, ground: Ground, bounds: Aabb) {
        self.bounds = bounds;
        let Some(modifiers) = &mut self.modifiers else {
            self.ground = ground;
            return;
        };
        if is_same(&ground, &self.ground) || is_same(&ground, &modifiers.base) {
            return;
        }
        (modifiers.base, self.ground) = (ground.clone(), ground);
        let stamps = modifiers.slots.values().map(|&slot| &modifiers.stamps.item(slot).1);
        modifiers.redraw(&mut self.ground, stamps);
    }

    /// Sets, replaces or removes the terrain modifier of `id`, given with its owner's x, z and yaw.
    /// Modifiers apply in order of id, and leave [`Ground::Flat`] as it is.
    ///
    /// Gives a box of all heights around the ground that changed, if any did. An edge's height
    /// carries on outwards, so a change to an edge reaches [`MAX_COORDINATE`] on that side.
    pub fn reshape(&mut self, id: u64, modifier: Option<(&GroundMod, Vec2, f32)>) -> Option<Aabb> {
        let present = self
            .modifiers
            .as_ref()
            .and_then(|all| all.slots.get(&id).map(|&slot| &all.stamps.item(slot).1));
        match (present, modifier) {
            (None, None) => return None,
            (Some(stamp), Some((modifier, owner, yaw))) if stamp.is(modifier, owner, yaw) => {
                return None;
            }
            _ => {}
        }
        let old = present.cloned();
        let new = modifier.map(|(modifier, owner, yaw)| Stamp::new(modifier, owner, yaw));

        let modifiers = self.modifiers.get_or_insert_with(|| {
            let base = self.ground.clone();
            Box::new(Modifiers { base, slots: BTreeMap::new(), stamps: Grid::default() })
        });
        if let Some(slot) = modifiers.slots.remove(&id) {
            modifiers.stamps.remove(slot);
        }
        if let Some(stamp) = &new {
            modifiers
                .slots
                .insert(id, modifiers.stamps.insert(stamp.bounds(), (id, stamp.clone())));
        }
        let changed = modifiers.redraw(&mut self.ground, old.iter().chain(&new));
        if let Some(modifiers) = self.modifiers.take_if(|all| all.slots.is_empty()) {
            self.ground = modifiers.base;
        }
        changed
    }
}

impl Modifiers {
    /// Works out afresh every patch of `ground` under `stamps`, and gives the region that changed.
    fn redraw<'a>(
        &self,
        ground: &mut Ground,
        stamps: impl Iterator<Item = &'a Stamp>,
    ) -> Option<Aabb> {
        let (Ground::Terrain(base), Ground::Terrain(terrain)) = (&self.base, ground) else {
            return None;
        };
        let mut keys: Vec<_> = stamps.flat_map(|stamp| stamp.patches(base)).collect();
        keys.sort_unstable_by_key(|key| (key.y, key.x));
        keys.dedup();

        let mut changed: Option<(UVec2, UVec2)> = None;
        for key in keys {
            let (old, new) = (terrain.patch(key), self.draw(base, key));
            if old == new {
                continue;
            }
            for (row, (old, new)) in (0..).zip(old.iter().zip(&new)) {
                let differs = |column: &u32| old[*column as usize] != new[*column as usize];
                let ends = [(0..PATCH_SIDE).find(differs), (0..PATCH_SIDE).rfind(differs)];
                for column in ends.into_iter().flatten() {
                    let at = base.in_patch(key, UVec2::new(column, row));
                    changed = Some(changed.map_or((at, at), |(a, b)| (a.min(at), b.max(at))));
                }
            }
            Arc::make_mut(terrain).set_patch(base, key, &new);
        }
        changed.map(|(first, last)| ground_about(base, first, last))
    }

    fn draw(&self, base: &Heightfield, key: UVec2) -> Samples {
        let corner = |within: u32| {
            let place = base.place(base.in_patch(key, UVec2::splat(within))).as_vec2();
            Vec3::new(place.x, 0.0, place.y)
        };
        let region = Aabb::new(corner(0), corner(PATCH_SIDE - 1)).grown(MARGIN as f32);
        let mut stamps = Vec::new();
        self.stamps.each(&region, |stamp, _| stamps.push(stamp));
        stamps.sort_unstable_by_key(|(id, _)| id);

        let mut samples = base.patch(key);
        for (_, stamp) in stamps {
            stamp.press(base, key, &mut samples);
        }
        samples
    }
}

impl Item for (u64, Stamp) {}

/// A box around all the ground whose height depends on the samples from `first` to `last`.
fn ground_about(terrain: &Heightfield, first: UVec2, last: UVec2) -> Aabb {
    let (cell, far) = (f64::from(terrain.cell_size()), Vec2::splat(MAX_COORDINATE));
    let min = Vec2::select(first.cmpeq(UVec2::ZERO), -far, (terrain.place(first) - cell).as_vec2());
    let max = Vec2::select(
        last.cmpeq(terrain.last_sample()),
        far,
        (terrain.place(last) + cell).as_vec2(),
    );
    Aabb::new(Vec3::new(min.x, -MAX_COORDINATE, min.y), Vec3::new(max.x, MAX_COORDINATE, max.y))
}

fn is_same(a: &Ground, b: &Ground) -> bool {
    matches!((a, b), (Ground::Terrain(a), Ground::Terrain(b)) if Arc::ptr_eq(a, b))
}
