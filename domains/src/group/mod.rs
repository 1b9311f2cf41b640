//! Groups of entities that an operator places by key, and can place again with changes.

mod placing;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::props::check_name;
use crate::{Difference, EntityId, Error, NewEntity, Patch, Value, limits};

/// How some entities are to be. The world remembers which entity has each key, so placing a group
/// of the same name again changes only what differs, and deletes the members that it has lost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// What it is known by.
    pub name: String,
    /// Each comes after its parent.
    pub members: Vec<Member>,
    /// Only finds out what would change.
    pub is_dry_run: bool,
}

/// One entity of a [`Group`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// No other member has it. A refusal starts with it, in quotes.
    pub key: String,
    /// The key of the member that it is in. `None` is the root.
    pub parent: Option<String>,
    /// What it is, without its contents.
    pub entity: NewEntity,
    /// The y of its position is that of the ground there.
    pub is_on_ground: bool,
    /// Properties in which `{"$entity": KEY}` stands for another member, or for the `root`.
    pub references: Patch,
}

/// What placing a group did to one key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placing {
    /// The key.
    pub key: String,
    /// What was done.
    pub difference: Difference,
    /// Its entity, unless a dry run would only now make it.
    pub entity: Option<EntityId>,
    /// For a change: `type`, `parent`, `pos`, `orientation`, `slot`, and names of properties.
    pub fields: Vec<String>,
}

impl Group {
    /// A group of these members, to be placed in earnest.
    pub fn new(name: impl Into<String>, members: Vec<Member>) -> Self {
        Self { name: name.into(), members, is_dry_run: false }
    }

    fn check(&self) -> Result<(), Error> {
        if self.members.len() > limits::GROUP_MEMBERS {
            return Err(Error::limit("the group", limits::GROUP_MEMBERS, "entities"));
        }
        check_name("group", &self.name)
    }
}

impl Member {
    /// A child of the root.
    pub fn new(key: impl Into<String>, entity: NewEntity) -> Self {
        Self {
            key: key.into(),
            parent: None,
            entity,
            is_on_ground: false,
            references: Patch::new(),
        }
    }

    fn blame(&self, mut error: Error) -> Error {
        error.message = format!("{:?}: {}", self.key, error.message);
        error
    }
}

/// `value` with entities for its keys.
fn resolve(value: &Value, ids: &BTreeMap<&str, EntityId>) -> Result<Value, Error> {
    let only = value.as_map().filter(|entries| entries.len() == 1);
    if let Some(key) = only.and_then(|entries| entries.get("$entity")?.as_str()) {
        let found = ids.get(key.trim().to_lowercase().as_str()).or_else(|| ids.get(key));
        let unknown = || Error::unknown(crate::Code::NotFound, "key", key, ids.keys().copied());
        return found.map(|&id| id.into()).ok_or_else(unknown);
    }
    Ok(match value {
        Value::List(items) => {
            Value::List(items.iter().map(|it| resolve(it, ids)).collect::<Result<_, _>>()?)
        }
        Value::Map(entries) => {
            let entry = |(key, item): (&String, _)| Ok((key.clone(), resolve(item, ids)?));
            Value::Map(entries.iter().map(entry).collect::<Result<_, Error>>()?)
        }
        other => other.clone(),
    })
}
