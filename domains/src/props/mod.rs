//! Properties: their names, their privacy, and the sparse set that an entity or a type holds.

pub(crate) mod fields;
pub(crate) mod known;
mod profile;
mod shapes;
mod terrain_mod;
mod transforms;
mod value;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use known::known_properties;
pub(crate) use profile::{Mode, Profile, TALK_RANGE_M, Visibility, default_number};
pub(crate) use transforms::{Outside, Own};
pub use value::Value;

use crate::error::Quoted;
use crate::{Error, limits};

/// Which properties a reader may see. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clearance {
    /// Whoever sees the entity.
    Anyone,
    /// The entity's own controller: adds `_name`.
    Controller,
    /// An admin: adds `__name`.
    Admin,
}

impl Clearance {
    /// The least clearance that may read the property `name`.
    pub fn needed_for(name: &str) -> Self {
        match name.as_bytes() {
            [b'_', b'_', ..] => Self::Admin,
            [b'_', ..] => Self::Controller,
            _ => Self::Anyone,
        }
    }
}

/// Checks the name of a type, property, slot, verb or op; `what` says which.
pub(crate) fn check_name(what: &str, name: &str) -> Result<(), Error> {
    if name.len() > limits::NAME_BYTES {
        let what = format!("the {what} name {}", Quoted(name));
        return Err(Error::limit(what, limits::NAME_BYTES, "bytes"));
    }
    if name.is_empty() || name.trim() != name || name.chars().any(char::is_control) {
        return Err(Error::invalid(format!("{} cannot be a {what} name", Quoted(name)))
            .with_hint("use some text with no control characters, and no space at either end"));
    }
    Ok(())
}

pub(crate) type Name = Arc<str>;

/// Interns property names, so that a million entities share one copy of each.
#[derive(Debug, Default)]
pub(crate) struct Names {
    names: BTreeSet<Name>,
    sweep_at: usize,
}

impl Names {
    pub(crate) fn intern(&mut self, name: &str) -> Name {
        if let Some(known) = self.names.get(name) {
            return known.clone();
        }
        // Names come from outside, so those that nothing uses any more must go.
        if self.names.len() >= self.sweep_at {
            self.names.retain(|name| Arc::strong_count(name) > 1);
            self.sweep_at = 2 * self.names.len() + 1024;
        }
        let name = Name::from(name);
        self.names.insert(name.clone());
        name
    }
}

/// Properties in order of name. Immutable, so that undo logs and snapshots share them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Props(Option<Arc<[(Name, Value)]>>);

impl Props {
    #[inline]
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        /// Up to so many, a look at each one's length and first letter beats ordering whole names.
        const FEW: usize = 48;
        let (entries, first) = (self.entries(), name.as_bytes().first());
        if entries.len() <= FEW {
            let is_it = |key: &str| {
                key.len() == name.len() && key.as_bytes().first() == first && key == name
            };
            return entries.iter().find(|it| is_it(&it.0)).map(|it| &it.1);
        }
        entries.binary_search_by(|(key, _)| (**key).cmp(name)).ok().map(|at| &entries[at].1)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.entries().iter().map(|(name, value)| (name, value))
    }

    /// A copy with each change made; `None` removes.
    pub(crate) fn with(&self, changes: impl IntoIterator<Item = (Name, Option<Value>)>) -> Self {
        let mut entries = self.entries().to_vec();
        for (name, value) in changes {
            match (entries.binary_search_by(|(key, _)| key.cmp(&name)), value) {
                (Ok(at), Some(value)) => entries[at].1 = value,
                (Ok(at), None) => drop(entries.remove(at)),
                (Err(at), Some(value)) => entries.insert(at, (name, value)),
                (Err(_), None) => {}
            }
        }
        Self((!entries.is_empty()).then(|| entries.into()))
    }

    /// The names, in order, whose value differs from that in `before`.
    pub(crate) fn changed_since(&self, before: &Self) -> Vec<Name> {
        if self.is(before) {
            return Vec::new();
        }
        let written = self.iter().filter(|(name, value)| before.get(name) != Some(value));
        let removed = before.iter().filter(|(name, _)| self.get(name).is_none());
        let mut names: Vec<Name> = written.chain(removed).map(|(name, _)| name.clone()).collect();
        names.sort_unstable();
        names
    }

    /// Whether the two share their entries, and so cannot differ.
    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.entries(), other.entries())
    }

    pub(crate) fn check_size(&self) -> Result<(), Error> {
        // The core's marks are free, so that nothing is too full to leave, float or be seated.
        let is_free = |name: &str| name == known::MODE || known::is_mark(name);
        let counted = || self.iter().filter(|(name, _)| !is_free(name));
        if counted().count() > limits::PROPS {
            return Err(Error::limit("the number of properties", limits::PROPS, "properties"));
        }
        let mut bytes = 0;
        for (name, value) in counted() {
            bytes += name.len() + value.measure().map_err(|error| error.about_property(name))?;
        }
        if bytes > limits::PROPS_BYTES {
            return Err(Error::limit("the size of all properties", limits::PROPS_BYTES, "bytes"));
        }
        Ok(())
    }

    pub(crate) fn intern_names(&mut self, names: &mut Names) {
        for (name, _) in self.0.as_mut().and_then(Arc::get_mut).into_iter().flatten() {
            *name = names.intern(name);
        }
    }

    fn entries(&self) -> &[(Name, Value)] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Serialize for Props {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Props {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = std::collections::BTreeMap::<Name, Value>::deserialize(deserializer)?;
        Ok(Self((!entries.is_empty()).then(|| entries.into_iter().collect())))
    }
}
