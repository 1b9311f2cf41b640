//! The gameplay kit, through its public API and a world with no server.

mod goals;
mod grids;
mod health;
mod journeys;
mod mechanisms;
mod post;
mod scoring;
mod support;
