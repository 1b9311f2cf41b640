#![doc = include_str!("../README.md")]

mod account;
mod batch;
mod error;
mod folder;
mod format;
mod journal;
mod load;
mod sqlite;
mod store;
#[cfg(test)]
mod tests;

pub use account::Account;
pub use error::Error;
pub use journal::{Journal, Ticket};
pub use store::Store;
