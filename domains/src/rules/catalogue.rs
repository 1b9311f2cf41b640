//! The domains, rulesets, terrains and models that properties can name.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_physics::{Heightfield, Shape};

use crate::domain::container::Container;
use crate::domain::inventory::Inventory;
use crate::domain::physical::Physical;
use crate::domain::void::Void;
use crate::{Code, Domain, Error, Ruleset, Schedule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DomainIndex(u16);

impl DomainIndex {
    pub(crate) const PHYSICAL: Self = Self(0);
    pub(crate) const INVENTORY: Self = Self(1);
    pub(crate) const VOID: Self = Self(2);
    pub(crate) const CONTAINER: Self = Self(3);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RulesetIndex(u16);

#[derive(Clone)]
pub(crate) struct Catalogue {
    pub(super) domains: Vec<Arc<dyn Domain>>,
    pub(super) rulesets: Vec<(Arc<dyn Ruleset>, Arc<Schedule>)>,
    pub(super) terrains: BTreeMap<String, Arc<Heightfield>>,
    /// By [`model_key`].
    pub(super) models: BTreeMap<String, Model>,
    pub(super) colliders: BTreeMap<String, Shape>,
    /// The properties whose bearers are listed, in order.
    pub(crate) indexed: Vec<&'static str>,
    pub(super) resources: Vec<Arc<dyn Any + Send + Sync>>,
    /// A hash of each file that kits have read.
    pub(super) sources: BTreeMap<String, u64>,
    pub(crate) blocks: Option<Arc<dyn crate::blocks::BlockSource>>,
}

/// The colliders of one model, which all its instances share.
#[derive(Clone, PartialEq)]
pub(crate) struct Model {
    pub(crate) mesh: Shape,
    pub(crate) compound: Shape,
}

pub(super) fn model_key(name: &str) -> String {
    name.trim().to_lowercase().replace('\\', "/").trim_start_matches("./").to_owned()
}

impl Default for Catalogue {
    fn default() -> Self {
        Self {
            domains: vec![
                Arc::new(Physical),
                Arc::new(Inventory),
                Arc::new(Void),
                Arc::new(Container),
            ],
            rulesets: Vec::new(),
            terrains: BTreeMap::new(),
            models: BTreeMap::new(),
            colliders: BTreeMap::new(),
            indexed: Vec::new(),
            resources: Vec::new(),
            sources: BTreeMap::new(),
            blocks: None,
        }
    }
}

impl Catalogue {
    /// Whether a profile or an index that was made with it is right for `other` too.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.domain_names().eq(other.domain_names())
            && self.rulesets().map(Ruleset::name).eq(other.rulesets().map(Ruleset::name))
            && (&self.terrains, &self.models) == (&other.terrains, &other.models)
            && (&self.colliders, &self.indexed) == (&other.colliders, &other.indexed)
            && self.has_blocks_of(other)
    }

    pub(crate) fn has_blocks_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.blocks.as_ref().map(|it| it.fingerprint()));
        own == others
    }

    /// Whether any domain reads this property for sight.
    pub(crate) fn sight_reads(&self, name: &str) -> bool {
        self.domains.iter().any(|domain| domain.sight_reads(name))
    }

    pub(crate) fn domain(&self, index: DomainIndex) -> &dyn Domain {
        &*self.domains[usize::from(index.0)]
    }

    pub(crate) fn domain_named(&self, name: &str) -> Option<DomainIndex> {
        self.domain_names()
            .zip(0..)
            .find(|&(known, _)| known == name)
            .map(|(_, at)| DomainIndex(at))
    }

    pub(crate) fn domain_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.domains.iter().map(|domain| domain.name())
    }

    pub(crate) fn ruleset(&self, index: RulesetIndex) -> &dyn Ruleset {
        &*self.rulesets[usize::from(index.0)].0
    }

    pub(crate) fn schedule(&self, index: RulesetIndex) -> &Schedule {
        &self.rulesets[usize::from(index.0)].1
    }

    pub(crate) fn ruleset_named(&self, name: &str) -> Option<RulesetIndex> {
        self.rulesets()
            .zip(0..)
            .find(|(known, _)| known.name() == name)
            .map(|(_, at)| RulesetIndex(at))
    }

    pub(crate) fn rulesets(&self) -> impl Iterator<Item = &dyn Ruleset> + Clone {
        self.rulesets.iter().map(|(ruleset, _)| &**ruleset)
    }

    pub(crate) fn terrain(&self, name: &str) -> Option<&Arc<Heightfield>> {
        self.terrains.get(name)
    }

    pub(crate) fn model(&self, name: &str) -> Result<&Model, Error> {
        self.models.get(&model_key(name)).ok_or_else(|| {
            Error::unknown(Code::Invalid, "model", name, self.models.keys().map(String::as_str))
        })
    }

    pub(crate) fn model_shapes(&self) -> impl Iterator<Item = &Shape> {
        let models = self.models.values().flat_map(|model| [&model.mesh, &model.compound]);
        models.chain(self.colliders.values())
    }

    pub(crate) fn collider(&self, name: &str) -> Result<&Shape, Error> {
        self.colliders.get(name).ok_or_else(|| Error::unknown(Code::Invalid, "collider", name, []))
    }

    pub(crate) fn terrain_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.terrains.keys().map(String::as_str)
    }
}
