//! Where a domain's grid comes from.

use std::sync::{Arc, Mutex, PoisonError};

use demesne_domains::kit::Field;
use demesne_domains::{Entity, Error, Heightfield, Value};

use super::{NavGrid, NavSettings};

pub(crate) const NAVIGATION: &str = "navigation";
const GROUNDS_KEPT: usize = 16;

/// Gives domains their grids, as a level does.
pub trait GridSource: Send + Sync {
    /// The grid of the physical domain of `holder`, which must depend on nothing but the world's
    /// state and rules. It is asked every tick. With `None`, the domain's terrain gives the grid.
    fn grid(&self, holder: Entity<'_>) -> Option<Arc<NavGrid>>;
}

/// The [resource](demesne_domains::RulesBuilder::with_resource) through which actors find a
/// [`GridSource`].
pub struct Grids(Box<dyn GridSource>);

impl Grids {
    /// Wraps `source`.
    pub fn new(source: impl GridSource + 'static) -> Self {
        Self(Box::new(source))
    }

    /// What the source in the world's rules gives `holder`.
    pub fn of(holder: Entity<'_>) -> Option<Arc<NavGrid>> {
        level_grid(holder)
    }
}

pub(crate) fn level_grid(holder: Entity<'_>) -> Option<Arc<NavGrid>> {
    holder.world().rules().resource::<Grids>()?.0.grid(holder)
}

pub(crate) fn searches_of(holder: Entity<'_>) -> usize {
    settings(holder.prop(NAVIGATION)).searches as usize
}

/// The grids of terrains, each baked when it is first needed.
#[derive(Default)]
pub(crate) struct Grounds(Mutex<Vec<Baked>>);

struct Baked {
    terrain: Arc<Heightfield>,
    settings: Option<Value>,
    grid: Result<Arc<NavGrid>, Error>,
}

impl Grounds {
    /// `None` for a domain with a plain floor, where every way is straight.
    pub(crate) fn grid(&self, holder: Entity<'_>) -> Result<Option<Arc<NavGrid>>, Error> {
        if let Some(grid) = level_grid(holder) {
            return Ok(Some(grid));
        }
        let name = holder.prop("terrain").and_then(Value::as_str);
        let Some(terrain) = name.and_then(|it| holder.world().rules().terrain(it)) else {
            return Ok(None);
        };
        let wanted = holder.prop(NAVIGATION);
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it =
            |it: &&Baked| Arc::ptr_eq(&it.terrain, terrain) && it.settings.as_ref() == wanted;
        if let Some(baked) = kept.iter().find(is_it) {
            return baked.grid.clone().map(Some);
        }
        let grid = NavGrid::from_heightfield(terrain, &settings(wanted), |_| true).map(Arc::new);
        kept.insert(
            0,
            Baked { terrain: terrain.clone(), settings: wanted.cloned(), grid: grid.clone() },
        );
        kept.truncate(GROUNDS_KEPT);
        grid.map(Some)
    }
}

fn settings(value: Option<&Value>) -> NavSettings {
    value.map(|it| Field::read(it, |it| NavSettings::read(&it)).0).unwrap_or_default()
}
