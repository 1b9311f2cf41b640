//! Who may log in.

use std::fmt;

/// A player's login.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// The name, spelled as its owner first gave it.
    pub name: String,
    /// `None` is a guest.
    pub password_hash: Option<String>,
}

impl Account {
    /// An account that is not stored yet.
    pub fn new(name: impl Into<String>, password_hash: Option<String>) -> Self {
        Self { name: name.into(), password_hash }
    }
}

/// Leaves out the hash, so that it cannot reach a log.
impl fmt::Debug for Account {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Account")
            .field("name", &self.name)
            .field("is_guest", &self.password_hash.is_none())
            .finish()
    }
}
