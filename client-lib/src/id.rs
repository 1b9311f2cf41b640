//! The identity of an entity.

use std::{fmt, str::FromStr};

use crate::Value;

/// Names one entity for ever: ids are never reused. Written as a decimal number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u64);

/// The text was not an entity id.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an entity id is a whole number above 0, such as 12")]
#[non_exhaustive]
pub struct ParseIdError;

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for EntityId {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        text.parse().ok().filter(|&id| id != 0).map(Self).ok_or(ParseIdError)
    }
}

impl From<EntityId> for Value {
    fn from(id: EntityId) -> Self {
        Self::entity(id.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_any_u64_but_zero() {
        assert_eq!("18446744073709551615".parse(), Ok(EntityId(u64::MAX)));
        for text in ["0", "-1", "1.5", "", "axe", "18446744073709551616"] {
            assert_eq!(text.parse::<EntityId>(), Err(ParseIdError), "{text}");
        }
    }
}
