//! The shooter kit, through its public API and a world with no server.

mod arsenal;
mod blasts;
mod monsters;
mod order;
mod rosters;
mod rounds;
mod shots;
mod support;
