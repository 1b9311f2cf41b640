//! Who may log in.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A player's login.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// The name, spelled as its owner first gave it.
    pub name: String,
    /// `None` is a guest.
    pub password_hash: Option<String>,
    /// What it may do.
    pub standing: Standing,
}

/// What an account may do. At first it is a player with no sanctions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its rights over the world.
    pub role: Role,
    /// Why it may not log in. One that has ended may still be here.
    pub ban: Option<Sanction>,
    /// Why it may not talk. One that has ended may still be here.
    pub mute: Option<Sanction>,
}

/// An account's rights over the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It only plays.
    #[default]
    Player,
    /// It may also inspect everything.
    ReadOnly,
    /// It may also change everything.
    Admin,
}

/// A ban or a mute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sanction {
    /// For the player to read.
    pub reason: String,
    /// When it ends, in seconds since 1970 UTC. `None` is never.
    pub until: Option<u64>,
}

impl Sanction {
    /// One that ends at `until`, or never.
    pub fn new(reason: impl Into<String>, until: Option<u64>) -> Self {
        Self { reason: reason.into(), until }
    }
}

impl Account {
    /// An account that is not stored yet.
    pub fn new(name: impl Into<String>, password_hash: Option<String>) -> Self {
        Self { name: name.into(), password_hash, standing: Standing::default() }
    }
}

/// Leaves out the hash, so that it cannot reach a log.
impl fmt::Debug for Account {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Account")
            .field("name", &self.name)
            .field("is_guest", &self.password_hash.is_none())
            .field("standing", &self.standing)
            .finish()
    }
}
