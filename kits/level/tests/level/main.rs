//! The kit through its public API.

mod breaches;
mod documents;
mod lighting;
mod running;
mod sight;
mod support;
