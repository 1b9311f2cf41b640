//! Hides from an observer what the level's cells say that it cannot see.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use demesne_domains::{Aabb, Collider, Entity, EntityId, Value, Vec3};

use super::{FIXTURE, open_shutters};
use crate::{Cells, InSight, Visibility};

/// What only touches a wall or a floor is not in the room behind it.
const SKIN_M: f32 = 0.02;

const RECENT_BOXES: usize = 2048;

/// The last box of an entity and its cells, with the serial of those whose cells they are.
type Recent = (u64, Aabb, Cells);

thread_local! {
    /// By id, for observers and for what they may see. Each entity is in many of a tick's pairs, and
    /// a lock would cost more than the rest of one.
    static RECENT: RefCell<[Vec<Recent>; 2]> =
        RefCell::new([(); 2].map(|()| vec![Recent::default(); RECENT_BOXES]));
    /// For the same reason, the sights that this thread last used, and whose they are.
    static LAST_SIGHTS: RefCell<(u64, Arc<Sights>)> = RefCell::default();
}

/// What each cell sees past one set of open shutters, as far as that has been asked.
#[derive(Default)]
struct Sights {
    open: Vec<u8>,
    by_cell: Vec<OnceLock<InSight>>,
}

impl Sights {
    fn are_past(&self, open: &[u8]) -> bool {
        // Not `==`: memcmp of two empty slices, as a level with no door has, can take 100 ns.
        self.open.iter().eq(open) && !self.by_cell.is_empty()
    }

    fn of(&self, cell: u32, visibility: &Visibility) -> &InSight {
        self.by_cell[cell as usize].get_or_init(|| visibility.seen_from_one(cell, &self.open))
    }
}

pub(super) struct Lookouts {
    sights: Mutex<Arc<Sights>>,
    /// From 1.
    serial: u64,
}

impl Default for Lookouts {
    fn default() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self { sights: Mutex::default(), serial: MADE.fetch_add(1, Ordering::Relaxed) + 1 }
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
        let is_in_the_way = || match child.collider() {
            Collider::Walker(_) => false,
            Collider::Water(_) => true,
            _ => child.prop(FIXTURE).is_some(),
        };
        if [body, child].iter().any(|it| it.parent() != Some(root)) || is_in_the_way() {
            return false;
        }
        RECENT.with_borrow_mut(|[observers, targets]| {
            let from = self.look_up(observers, visibility, body).numbers();
            let to = self.look_up(targets, visibility, child);
            !from.is_empty()
                && self.with(visibility, open_shutters(root), |sights| {
                    !from.iter().any(|&cell| sights.of(cell, visibility).holds(to))
                })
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
            let own = visibility.cells_touching(bounds(body, body.pos().unwrap_or_default()));
            self.with(visibility, open_shutters(root), |before| {
                own.numbers().iter().any(|&cell| {
                    *before.of(cell, visibility) != visibility.seen_from_one(cell, open)
                })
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
        let is_walker = matches!(entity.collider(), Collider::Walker(_));
        if !is_walker && entity.prop(FIXTURE).is_some() && !entity.is_observer() {
            return false;
        }
        // How anything else was turned before is not known.
        let keeps_its_box = is_walker || is_projectile(entity);
        !keeps_its_box
            || entity.pos().is_none()
            || RECENT.with_borrow_mut(|[_, targets]| {
                // Most often it is where the last tick's question left it.
                let before = self.look_up_at(targets, visibility, entity, from).clone();
                before != *self.look_up(targets, visibility, entity)
            })
    }

    fn look_up<'r>(
        &self,
        recent: &'r mut [Recent],
        visibility: &Visibility,
        entity: Entity<'_>,
    ) -> &'r Cells {
        self.look_up_at(recent, visibility, entity, entity.pos().unwrap_or_default())
    }

    #[inline]
    fn look_up_at<'r>(
        &self,
        recent: &'r mut [Recent],
        visibility: &Visibility,
        entity: Entity<'_>,
        pos: Vec3,
    ) -> &'r Cells {
        let (bounds, known) =
            (bounds(entity, pos), &mut recent[entity.id().0 as usize % RECENT_BOXES]);
        if known.0 != self.serial || known.1 != bounds {
            *known = (self.serial, bounds, visibility.cells_touching(bounds));
        }
        &known.2
    }

    #[inline]
    fn with<T>(&self, visibility: &Visibility, open: &[u8], read: impl FnOnce(&Sights) -> T) -> T {
        LAST_SIGHTS.with_borrow_mut(|last| {
            if last.0 != self.serial || !last.1.are_past(open) {
                let mut shared = self.sights.lock().unwrap_or_else(PoisonError::into_inner);
                if !shared.are_past(open) {
                    let by_cell = vec![OnceLock::new(); visibility.cell_count()];
                    *shared = Arc::new(Sights { open: open.to_vec(), by_cell });
                }
                *last = (self.serial, shared.clone());
            }
            read(&last.1)
        })
    }
}

#[inline(always)]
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
