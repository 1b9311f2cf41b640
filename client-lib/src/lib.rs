//! The Rust SDK for Demesne: connection, replica, actions and bots
