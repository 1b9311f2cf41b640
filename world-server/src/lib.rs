#![doc = include_str!("../README.md")]

mod audit;
pub mod cli;
mod data_folder;
mod error;
mod exposure;
pub mod folder;
mod harness;
mod limits;
mod listener;
mod metrics;
mod opening;
mod progress;
mod realm;
mod reloader;
mod replication;
mod restoring;
mod server;
mod services;
mod simulator;
mod wire;
mod zone;

pub use demesne_persistence::DatabaseUrl;
pub use error::Error;
pub use exposure::{Exposure, TlsFiles};
pub use harness::Harness;
pub use server::{Options, Server};
pub use simulator::{SimulatedCall, SimulatedStore, SimulatedStream, Simulator};
