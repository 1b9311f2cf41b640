#![doc = include_str!("../README.md")]

mod account;
mod backup;
mod batch;
mod cluster;
mod database;
mod error;
mod folder;
mod format;
mod journal;
mod limits;
mod store;
#[cfg(test)]
mod tests;
mod url;

pub use account::{Account, Role, Sanction, Standing};
pub use backup::{Backup, BackupError, Export, Format, Piece};
#[doc(hidden)]
pub use cluster::{Card, Lease, Member, Receipts, Roll, Roster, SharedSession, Signal};
pub use database::Progress;
pub use error::Error;
pub use journal::{Health, Journal, Ticket};
use limits::Limits;
pub use store::Store;
pub use url::DatabaseUrl;
