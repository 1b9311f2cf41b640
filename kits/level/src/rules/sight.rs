//! Hides from an observer what the level's cells say that it cannot see.

use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use demesne_domains::{Aabb, Collider, Entity, EntityId, Value, Vec3};

use super::{FIXTURE, open_shutters};
use crate::{Cells, InSight, Visibility};

/// What only touches a wall or a floor is not in the room behind it.
const SKIN_M: f32 = 0.02;

/// What each cell sees past one set of open shutters, as far as that has been asked.
pub(super) struct Lookouts {
    sights: RwLock<(Vec<u8>, Vec<OnceLock<InSight>>)>,
    /// By id, the last box of an entity and its cells: each is in many of a tick's pairs.
    recent: Vec<Mutex<Option<(Aabb, Cells)>>>,
}

impl Default for Lookouts {
    fn default() -> Self {
        Self { sights: RwLock::default(), recent: (0..2048).map(|_| Mutex::default()).collect() }
    }
}

impl Lookouts {
    pub(super) fn hides(
        &self,
        visibility: &Visibility,
        observer: Entity<'_>,
        child: Entity<'_>,
    ) -> bool {
        let (root, body) = (child.world().root(), observer.body());
        // Clients need all that they could walk into.
        if child.prop(FIXTURE).is_some()
            || matches!(child.collider(), Collider::Water(_))
            || [body, child].iter().any(|it| it.parent() != Some(root))
        {
            return false;
        }
        let (from, to) = (self.cells_of(visibility, body), self.cells_of(visibility, child));
        !from.numbers().is_empty()
            && self.with(visibility, open_shutters(root), |sight| {
                !from.numbers().iter().any(|&cell| sight(cell).holds(&to))
            })
    }

    /// The observers whose cells will see other cells once the shutters are as `open` has them.
    pub(super) fn concerned(
        &self,
        visibility: &Visibility,
        root: Entity<'_>,
        open: &[u8],
    ) -> Vec<EntityId> {
        let mut observers = root.seen_by();
        observers.retain(|&id| {
            let Ok(body) = root.world().entity(id).map(Entity::body) else { return false };
            let own = self.cells_of(visibility, body);
            self.with(visibility, open_shutters(root), |before| {
                own.numbers()
                    .iter()
                    .any(|&cell| *before(cell) != visibility.seen_from_one(cell, open))
            })
        });
        observers
    }

    pub(super) fn changes_cells(
        &self,
        visibility: &Visibility,
        entity: Entity<'_>,
        from: Vec3,
    ) -> bool {
        if entity.prop(FIXTURE).is_some() && !entity.is_observer() {
            return false;
        }
        // How anything else was turned before is not known.
        let keeps_its_box =
            matches!(entity.collider(), Collider::Walker(_)) || is_projectile(entity);
        !keeps_its_box
            || entity.pos().is_none()
            || self.cells_at(visibility, entity, from) != self.cells_of(visibility, entity)
    }

    fn cells_of(&self, visibility: &Visibility, entity: Entity<'_>) -> Cells {
        self.cells_at(visibility, entity, entity.pos().unwrap_or_default())
    }

    fn cells_at(&self, visibility: &Visibility, entity: Entity<'_>, pos: Vec3) -> Cells {
        let (bounds, slot) =
            (bounds(entity, pos), &self.recent[entity.id().0 as usize % self.recent.len()]);
        let mut known = slot.lock().unwrap_or_else(PoisonError::into_inner);
        known.take_if(|it| it.0 != bounds);
        known.get_or_insert_with(|| (bounds, visibility.cells_touching(bounds))).1.clone()
    }

    fn with<T>(
        &self,
        visibility: &Visibility,
        open: &[u8],
        read: impl for<'a> FnOnce(&'a (dyn Fn(u32) -> &'a InSight + 'a)) -> T,
    ) -> T {
        loop {
            let known = self.sights.read().unwrap_or_else(PoisonError::into_inner);
            // Not `==`: memcmp of two empty slices, as a level with no door has, can take 100 ns.
            if known.0.iter().eq(open) && !known.1.is_empty() {
                let sights = &known.1;
                return read(&|cell| {
                    sights[cell as usize].get_or_init(|| visibility.seen_from_one(cell, open))
                });
            }
            drop(known);
            let unknown = (open.to_vec(), vec![OnceLock::new(); visibility.cell_count()]);
            *self.sights.write().unwrap_or_else(PoisonError::into_inner) = unknown;
        }
    }
}

fn bounds(entity: Entity<'_>, pos: Vec3) -> Aabb {
    let bounds = match (entity.collider(), entity.shape()) {
        (Collider::Walker(walker), _) => {
            let low = Vec3::new(-walker.body.radius, walker.body.feet_offset, -walker.body.radius);
            Aabb::new(pos + low, pos + (-low).with_y(low.y + walker.body.height))
        }
        (_, Some(shape)) if is_projectile(entity) => {
            let Aabb { min, max } = shape.bounds();
            Aabb::new(pos, pos).grown(min.abs().max(max.abs()).length())
        }
        (_, Some(shape)) => shape.bounds_at(pos, entity.orientation()),
        (_, None) => Aabb::new(pos, pos + Vec3::Y * 2.0 * SKIN_M),
    };
    let skin = (bounds.size() / 2.0).min(Vec3::splat(SKIN_M));
    Aabb::new(bounds.min + skin, bounds.max - skin)
}

fn is_projectile(entity: Entity<'_>) -> bool {
    entity.prop("mode").and_then(Value::as_str) == Some("projectile")
}
