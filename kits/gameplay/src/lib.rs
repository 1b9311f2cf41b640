#![doc = include_str!("../README.md")]

mod wander;

pub use wander::Wander;
