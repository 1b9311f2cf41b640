//! All that a world runs by and that is not state: types, settings, terrains, domains, rulesets.

mod catalogue;
mod fingerprint;
mod types;

use std::any::Any;
use std::sync::{Arc, OnceLock};

use demesne_physics::{Heightfield, Shape};

pub(crate) use catalogue::{Catalogue, DomainIndex, RulesetIndex};
use catalogue::{Model, model_key};
pub(crate) use fingerprint::Fingerprint;
use types::Types;
pub(crate) use types::WORLD;
pub use types::{EntityType, TypeDeclaration};

use crate::kit::{Folder, Kit};
use crate::props::known;
use crate::{Code, Domain, Error, NewEntity, PlayerSettings, Ruleset, Schedule, Value, limits};

/// The numbers that a world runs by.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Ticks a second.
    pub tick_rate: u32,
    /// Seeds the random numbers of a new world.
    pub seed: u64,
    /// How many queued ops one tick runs. The rest wait, in order.
    pub ops_per_tick: u32,
    /// How players enter and leave.
    pub players: PlayerSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self { tick_rate: 30, seed: 0, ops_per_tick: 10_000, players: PlayerSettings::default() }
    }
}

/// A checked, immutable set of rules. It is read afresh at every start, and never saved.
pub struct Rules {
    settings: Settings,
    types: Types,
    pub(crate) catalogue: Catalogue,
    fingerprint: OnceLock<Fingerprint>,
}

impl Rules {
    /// Starts from the built-in types and domains.
    pub fn builder() -> RulesBuilder {
        RulesBuilder::default()
    }

    /// The world's settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The type `name`, whatever its letter case. The error suggests a likely one.
    pub fn entity_type(&self, name: &str) -> Result<&Arc<EntityType>, Error> {
        self.types.get(name)
    }

    /// As [`entity_type`](Self::entity_type), and spends no time on a suggestion.
    pub(crate) fn find_type(&self, name: &str) -> Option<&Arc<EntityType>> {
        self.types.find(name)
    }

    /// Every type, in order of name.
    pub fn entity_types(&self) -> impl Iterator<Item = &EntityType> {
        self.types.iter()
    }

    /// The terrain `name`.
    pub fn terrain(&self, name: &str) -> Option<&Arc<Heightfield>> {
        self.catalogue.terrain(name)
    }

    /// The value of this type that a kit has [shared](RulesBuilder::with_resource).
    pub fn resource<T: Any>(&self) -> Option<&T> {
        self.catalogue.resources.iter().rev().find_map(|it| it.downcast_ref())
    }

    /// Checks one property by itself, as a write of it would.
    pub fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        known::check(&self.catalogue, name, value.clone()).map(drop)
    }
}

/// Gathers the parts of [`Rules`].
#[derive(Clone, Default)]
pub struct RulesBuilder {
    settings: Settings,
    types: Vec<TypeDeclaration>,
    base_types: Vec<TypeDeclaration>,
    kits: Vec<Arc<dyn Kit>>,
    catalogue: Catalogue,
    errors: Vec<RulesError>,
}

impl RulesBuilder {
    /// Replaces the default settings.
    #[must_use]
    pub fn with_settings(mut self, settings: Settings) -> Self {
        self.settings = settings;
        self
    }

    /// Declares a type, in any order. The root entity is of the built-in type `world`, so a
    /// declaration of that name gives the root its `terrain`, `bbox` and `rulesets`.
    #[must_use]
    pub fn with_type(mut self, declaration: TypeDeclaration) -> Self {
        self.types.push(declaration);
        self
    }

    /// Declares a type as the built-in ones are: a [declaration](Self::with_type) of the same name
    /// adds to it, and so does a later base type.
    #[must_use]
    pub fn with_base_type(mut self, declaration: TypeDeclaration) -> Self {
        self.base_types.push(declaration);
        self
    }

    /// Adds a kit, which reads its own files when a world's folder is loaded.
    #[must_use]
    pub fn with_kit(mut self, kit: impl Kit + 'static) -> Self {
        self.kits.push(Arc::new(kit));
        self
    }

    /// Has each kit so far add what `folder` declares, in order. Whoever reads a folder calls this.
    #[must_use]
    pub fn load_kits(mut self, folder: &mut dyn Folder) -> Self {
        std::mem::take(&mut self.kits).iter().fold(self, |rules, kit| kit.load(folder, rules))
    }

    /// Counts a file as a part of the rules, so that a recording notices if it has changed.
    #[must_use]
    pub fn with_source(mut self, path: &str, bytes: &[u8]) -> Self {
        self.catalogue.sources.insert(path.to_owned(), xxhash_rust::xxh3::xxh3_64(bytes));
        self
    }

    /// Shares a value with other kits and rulesets, which [find](Rules::resource) it by its type.
    /// Like all rules, it must give the same answers for as long as it lives.
    #[must_use]
    pub fn with_resource(mut self, resource: impl Any + Send + Sync) -> Self {
        self.catalogue.resources.push(Arc::new(resource));
        self
    }

    /// Adds a shape that the `collider` property can name. It is sent to each client once.
    #[must_use]
    pub fn with_collider(mut self, name: &str, shape: Shape) -> Self {
        self.check_new("collider", name, self.catalogue.colliders.contains_key(name));
        self.catalogue.colliders.insert(name.to_owned(), shape);
        self
    }

    /// Adds ground that a physical domain's `terrain` property can name.
    #[must_use]
    pub fn with_terrain(mut self, name: &str, terrain: impl Into<Arc<Heightfield>>) -> Self {
        self.check_new("terrain", name, self.catalogue.terrain(name).is_some());
        self.catalogue.terrains.insert(name.to_owned(), terrain.into());
        self
    }

    /// Gives the root's physical domain [blocks](crate::blocks), which stand on its ground.
    #[must_use]
    pub fn with_blocks(mut self, source: impl crate::blocks::BlockSource + 'static) -> Self {
        self.check_new("ground of blocks", source.ruleset(), self.catalogue.blocks.is_some());
        self.catalogue.blocks = Some(Arc::new(source));
        self
    }

    /// Adds the colliders of a model that the `model` property can name, for the shapes `mesh` and
    /// `compound`. Letter case and the direction of slashes do not matter in the name.
    #[must_use]
    pub fn with_model(mut self, name: &str, mesh: Shape, compound: Shape) -> Self {
        if self.catalogue.models.insert(model_key(name), Model { mesh, compound }).is_some() {
            let error = Error::new(Code::Duplicate, format!("there are two models named {name:?}"));
            self.errors.push(RulesError { type_name: None, key: None, error });
        }
        self
    }

    /// Adds a kind of domain that the `domain` property can name.
    #[must_use]
    pub fn with_domain(mut self, domain: impl Domain + 'static) -> Self {
        let name = domain.name();
        self.check_new(
            "domain",
            name,
            name == "none" || self.catalogue.domain_named(name).is_some(),
        );
        self.catalogue.domains.push(Arc::new(domain));
        self
    }

    /// Adds a ruleset. It runs in each domain whose holder lists it in `rulesets`.
    #[must_use]
    pub fn with_ruleset(mut self, ruleset: impl Ruleset + 'static) -> Self {
        let name = ruleset.name();
        self.check_new("ruleset", name, self.catalogue.ruleset_named(name).is_some());
        let mut schedule = Schedule::default();
        ruleset.schedule(&mut schedule);
        self.catalogue.indexed.extend(ruleset.indexes());
        self.catalogue.indexed.sort_unstable();
        self.catalogue.indexed.dedup();
        self.catalogue.rulesets.push((Arc::new(ruleset), Arc::new(schedule)));
        self
    }

    /// The rules, or every mistake in them.
    pub fn build(self) -> Result<Rules, Vec<RulesError>> {
        let (rules, errors) = self.build_partial();
        if errors.is_empty() { Ok(rules) } else { Err(errors) }
    }

    /// Every mistake, and rules made of what was right. A checker goes on with these, to find the
    /// mistakes in a world's entities in the same run.
    pub fn build_partial(self) -> (Rules, Vec<RulesError>) {
        let Self { mut settings, types, base_types, catalogue, mut errors, .. } = self;
        let types = Types::resolve(&catalogue, base_types, types, &mut errors);
        let mut report = |key: &str, error| {
            errors.push(RulesError { type_name: None, key: Some(key.to_owned()), error });
        };
        if !(1..=limits::TICK_RATE).contains(&settings.tick_rate) {
            let message = format!("the tick rate must be from 1 to {}", limits::TICK_RATE);
            report("tick-rate", Error::invalid(message));
            settings.tick_rate = Settings::default().tick_rate;
        }
        if settings.ops_per_tick == 0 {
            report("ops-per-tick", Error::invalid("a tick must run at least one op"));
        }
        match types.get(&settings.players.character_type) {
            Ok(known) if known.profile.perceptive => {}
            Ok(known) => {
                let error =
                    Error::invalid(format!("the type {:?} is not perceptive", known.name()));
                report("players.type", error.with_hint("let it extend \"character\""));
            }
            Err(error) => report("players.type", error),
        }
        let mut kit: Vec<&NewEntity> = settings.players.kit.iter().collect();
        while let Some(item) = kit.pop() {
            kit.extend(&item.contents);
            if let Err(error) = types.get(&item.type_name) {
                report("players.kit", error);
            }
        }
        (Rules { settings, types, catalogue, fingerprint: OnceLock::new() }, errors)
    }

    fn check_new(&mut self, what: &str, name: &str, taken: bool) {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        let error =
            if name.is_empty() || name.len() > limits::NAME_BYTES || !name.chars().all(plain) {
                Error::invalid(format!("{name:?} cannot name a {what}"))
                    .with_hint("use a-z, 0-9 and -")
            } else if taken {
                Error::new(Code::Duplicate, format!("there is already a {what} named {name:?}"))
            } else {
                return;
            };
        self.errors.push(RulesError { type_name: None, key: None, error });
    }
}

/// One mistake in a set of rules, with where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{error}", type_name.as_ref().map_or(String::new(), |name| format!("type {name:?}: ")))]
#[non_exhaustive]
pub struct RulesError {
    /// The type whose declaration has the mistake, if it is in one.
    pub type_name: Option<String>,
    /// In a type, the property or `extends`. Otherwise the setting: `tick-rate`, `ops-per-tick`,
    /// `players.type` or `players.kit`.
    pub key: Option<String>,
    /// What is wrong.
    pub error: Error,
}

impl RulesError {
    fn in_type(type_name: &str, key: Option<&str>, error: Error) -> Self {
        Self { type_name: Some(type_name.to_owned()), key: key.map(str::to_owned), error }
    }
}
