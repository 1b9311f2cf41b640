//! Prediction, interpolation, reconnecting and budgets.

mod budgets;
mod damaged_frames;
mod feel;
mod over_tcp;
mod rig;
