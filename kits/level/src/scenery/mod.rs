//! A sound level as geometry: what the server, the bakers and clients all work from.

mod atlas;
mod parts;
mod patches;
mod surfaces;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use demesne_domains::kit::Fault;
use demesne_domains::{Aabb, Heightfield, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) use atlas::{Atlas, Chart};
pub(crate) use parts::{Fixture, Part, PartIndex};
pub(crate) use patches::{Patch, Source, squares_reached};
pub(crate) use surfaces::smooth_normal;
pub use surfaces::{Region, Surface, Vertex};

use crate::packing::{pack, unpack};
use crate::{Bake, BakedLight, Level, LevelEntity, Probe, UnpackError, Visibility};

const MARK: &[u8; 8] = b"DMSNLEVL";

/// A level with no faults, and as much of its bake as is not stale.
pub struct Scenery {
    level: Level,
    /// One for each of the level's own brushes, and then for those of each entity.
    pub(crate) parts: Vec<Part>,
    pub(crate) fixtures: BTreeMap<i64, Fixture>,
    pub(crate) land: Option<Heightfield>,
    bake: Bake,
    /// The server has no need of it.
    layout: OnceLock<Layout>,
}

/// What is drawn, and where it lies in the lightmap. It is a function of the level alone.
pub(crate) struct Layout {
    /// In order of source.
    pub(crate) patches: Vec<Patch>,
    /// With one chart for each patch.
    pub(crate) atlas: Atlas,
}

#[derive(Serialize, Deserialize)]
struct Packed<L, B> {
    level: L,
    bake: B,
}

impl Scenery {
    /// The geometry of `level`, or else all its faults but unknown kinds of entity.
    pub fn new(level: Level) -> Result<Self, Vec<Fault>> {
        let faults = level.own_faults();
        if !faults.is_empty() {
            return Err(faults);
        }
        let (parts, fixtures) = parts::of(&level);
        let land = level.heightfield.as_ref().and_then(|land| land.heightfield().ok());
        Ok(Self { level, parts, fixtures, land, bake: Bake::default(), layout: OnceLock::new() })
    }

    /// Takes those halves of `bake` whose fingerprints are this level's.
    #[must_use]
    pub fn with_bake(mut self, bake: Bake) -> Self {
        self.bake = bake.fresh_for(&self);
        self
    }

    /// As clients fetch it: with its bake, and with nothing of its entities but what is drawn.
    pub fn to_bytes(&self) -> Vec<u8> {
        let is_drawn =
            |it: &&LevelEntity| it.is(Probe::KIND) || !(it.brushes.is_empty() || it.is_volume());
        let bare = |entity: &LevelEntity| {
            let role = parts::role(entity)
                .map(|kind| demesne_domains::Value::map([("kind", kind.into())]));
            let props = role.map(|it| ("mechanism".to_owned(), it)).into_iter().collect();
            LevelEntity { props, ..entity.clone() }
        };
        let entities = self.level.entities.iter().filter(is_drawn).map(bare).collect();
        pack(MARK, &Packed { level: Level { entities, ..self.level.clone() }, bake: &self.bake }, 1)
    }

    /// From what [`to_bytes`](Self::to_bytes) gave. It is checked as if a stranger had made it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, UnpackError> {
        let Packed { level, bake } = unpack::<Packed<Level, Bake>>(MARK, bytes)?;
        let scenery = Self::new(level).map_err(|all| UnpackError::Damaged(all[0].to_string()))?;
        Ok(scenery.with_bake(bake.checked()?))
    }

    /// The document.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Its light, unless that is unbaked or stale.
    pub fn light(&self) -> Option<&BakedLight> {
        self.bake.light()
    }

    /// What can be seen from where, unless that is unbaked or stale.
    pub fn visibility(&self) -> Option<&Visibility> {
        self.bake.visibility()
    }

    /// The least box around its brushes and its heightfield.
    pub fn bounds(&self) -> Aabb {
        let boxes = self.parts.iter().map(|part| part.solid.bounds());
        let boxes = boxes.chain(self.land.iter().map(Heightfield::bounds));
        boxes.reduce(|a, b| a.union(&b)).unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO))
    }

    pub(crate) fn fixture(&self, key: i64) -> Option<&Fixture> {
        self.fixtures.get(&key)
    }

    pub(crate) fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let patches = patches::of(self);
            Layout { atlas: Atlas::of(&patches, self.level.bake.texel_size), patches }
        })
    }

    /// What stops sight. Each comes with its fixture's key, if it can open or be breached.
    pub(crate) fn occluders(&self) -> impl Iterator<Item = (&Part, Option<i64>)> {
        let shuts = |key: i64| self.fixture(key).is_some_and(|it| it.is_shutter);
        let opaque = self.parts.iter().filter(|part| part.is_opaque());
        opaque.filter(move |part| part.fixture.is_none_or(shuts)).map(|part| (part, part.fixture))
    }
}

impl std::fmt::Debug for Scenery {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scenery").field("brushes", &self.parts.len()).finish_non_exhaustive()
    }
}
