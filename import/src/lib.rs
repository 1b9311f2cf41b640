#![doc = include_str!("../README.md")]

pub mod atlas;
pub mod map;
mod notes;
mod text;
