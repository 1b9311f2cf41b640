//! What one zone sends to another.

use serde::{Deserialize, Serialize};

use super::crossing::Traveller;
use crate::store::decode_nested;
use crate::{EntityId, Error, Value, limits};

const FORMAT: u32 = 1;
/// For the deepest value of a queued Create, under the deepest subtree.
const NESTING: usize = 4 * (limits::TREE_DEPTH + limits::VALUE_DEPTH) + 32;

/// A traveller or an op on its way between two zones, or only news of where characters are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Letter {
    /// The zone that sent it.
    pub from: String,
    /// Its place among that zone's letters, from 1.
    pub number: u64,
    /// The zone that it is for. With none, it has only its passports.
    pub to: Option<String>,
    /// Where characters are, once it is on its way.
    pub passports: Vec<Passport>,
    pub(super) content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Nothing,
    Op { to: Option<EntityId>, name: String, data: Value },
    Traveller(Box<Traveller>),
}

/// Where a player's character is. Of two with one name, that with the higher id and then the more
/// journeys is the later.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Passport {
    /// The character.
    pub id: EntityId,
    /// The name that it was created under.
    pub name: String,
    /// Its account, in the form by which names are compared.
    pub account: String,
    /// `None` once it has been deleted.
    pub zone: Option<String>,
    /// How often that has changed.
    pub journeys: u64,
}

impl Passport {
    /// For a store that reads one back.
    #[doc(hidden)]
    pub fn new(
        id: EntityId,
        name: String,
        account: String,
        zone: Option<String>,
        journeys: u64,
    ) -> Self {
        Self { id, name, account, zone, journeys }
    }
}

impl Letter {
    /// Whether its sender can [take it back](crate::Input::Recall).
    pub fn may_be_recalled(&self) -> bool {
        matches!(&self.content, Content::Traveller(it) if it.refusal.is_none())
    }

    /// A MessagePack array of the format's version and the letter.
    pub fn to_bytes(&self) -> Vec<u8> {
        rmp_serde::to_vec_named(&(FORMAT, self)).expect("it has been in a record")
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |cause| Error::invalid(format!("the letter is damaged: {cause}"));
        match decode_nested::<(u32, serde::de::IgnoredAny)>(bytes, NESTING).map_err(damaged)?.0 {
            ..=FORMAT => Ok(decode_nested::<(u32, Self)>(bytes, NESTING).map_err(damaged)?.1),
            newer => Err(Error::conflict(format!(
                "the letter is in format {newer}, from a later release"
            ))),
        }
    }
}
