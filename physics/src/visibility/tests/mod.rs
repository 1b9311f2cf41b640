//! Tests through the public API, against brute force.

mod model;
mod random_worlds;
