//! The Demesne server.

pub mod cli;
pub mod folder;
