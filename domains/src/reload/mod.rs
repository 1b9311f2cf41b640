//! Gives a running world other rules, between two ticks.
//!
//! The result is what a restart under those rules would give, but that nobody leaves.

mod rename;
mod swap;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use rename::Rename;

use crate::context::checked_profile_for;
use crate::rules::Fingerprint;
use crate::{Entity, Error, Rules, State};

/// New rules for a world, as a [`Turn`](crate::Turn). A recording holds all of it but the rules
/// themselves, which a replay must [`supply`](Self::supply).
#[derive(Clone, Serialize, Deserialize)]
pub struct Reload {
    fingerprint: Fingerprint,
    pub(crate) rename: Option<Rename>,
    #[serde(with = "serde_bytes")]
    source: Vec<u8>,
    #[serde(skip)]
    rules: Option<Arc<Rules>>,
}

/// What a reload does to one entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fate {
    /// Its type or one of its own properties is renamed.
    pub is_migrated: bool,
    /// It is [inert](Entity::is_inert) afterwards.
    pub is_inert: bool,
}

/// What replicas must learn anew after a reload.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reloaded {
    /// The defaults or the ancestors of these types, and nothing about shapes or places.
    Types(Vec<String>),
    /// Any type, shape or ground may differ.
    Everything,
}

/// How one thing differs from what it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Difference {
    Added,
    Changed,
    Removed,
}

impl Reload {
    /// To these rules. This hashes their terrains and models, so do not call it between ticks.
    pub fn new(rules: Arc<Rules>) -> Self {
        let fingerprint = rules.fingerprint().clone();
        Self { fingerprint, rename: None, source: Vec::new(), rules: Some(rules) }
    }

    /// Migrates entities to a new name in the same moment.
    #[must_use]
    pub fn renaming(self, rename: Rename) -> Self {
        Self { rename: Some(rename), ..self }
    }

    /// Adds bytes for a recording to keep, from which a replay can make the rules again.
    #[must_use]
    pub fn with_source(self, source: Vec<u8>) -> Self {
        Self { source, ..self }
    }

    /// What [`with_source`](Self::with_source) was given.
    pub fn source(&self) -> &[u8] {
        &self.source
    }

    /// Gives a recorded reload its rules, unless they are not those that it was made with.
    pub fn supply(&mut self, rules: Arc<Rules>) -> Result<(), Error> {
        if let Some(difference) = self.fingerprint.difference_to(rules.fingerprint()) {
            return Err(Error::conflict(format!("it was made with other rules: {difference}")));
        }
        self.rules = Some(rules);
        Ok(())
    }

    /// Refuses what no entity is to blame for.
    pub fn check(&self, world: &State) -> Result<(), Error> {
        let (old, new) = (world.rules(), self.rules()?);
        let [was, is] = [old, new].map(|rules| rules.settings().tick_rate);
        if was != is {
            let message = format!("the tick rate cannot change from {was} to {is} while it runs");
            return Err(Error::conflict(message).with_hint("restart the server for that"));
        }
        self.rename.as_ref().map_or(Ok(()), |rename| rename.check(new))
    }

    /// What it would do to `entity`, or why that entity makes it impossible.
    pub fn fate(&self, entity: Entity<'_>) -> Result<Fate, Error> {
        let rules = self.rules()?;
        let renamed = self.rename.as_ref().map(|rename| rename.migrate(entity, rules));
        let renamed = renamed.transpose()?.flatten();
        let (name, props) = match &renamed {
            Some((name, props)) => (&**name, props),
            None => (entity.entity_type().name(), entity.stored()),
        };
        let sound = rules.find_type(name).map(|known| checked_profile_for(rules, known, props));
        let is_inert = !matches!(sound, Some(Ok(_)));
        let is_needed = || entity.parent().is_none() || entity.state.is_online(entity.id());
        if is_inert && !entity.is_inert() && is_needed() {
            let cause = match sound {
                Some(Err(error)) => error.message,
                _ => format!("there is no type {name:?}"),
            };
            let message = format!("entity {} is in play, and would be inert: {cause}", entity.id());
            return Err(Error::conflict(message));
        }
        Ok(Fate { is_migrated: renamed.is_some(), is_inert })
    }

    pub(crate) fn rules(&self) -> Result<&Arc<Rules>, Error> {
        self.rules.as_ref().ok_or_else(|| Error::invalid("the reload has not been given its rules"))
    }
}

impl PartialEq for Reload {
    fn eq(&self, other: &Self) -> bool {
        (&self.fingerprint, &self.rename) == (&other.fingerprint, &other.rename)
    }
}

impl fmt::Debug for Reload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reload").field("rename", &self.rename).finish_non_exhaustive()
    }
}
