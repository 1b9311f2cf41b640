//! Tests through the public API, against brute force.

mod cases;
mod model;
mod random_worlds;
