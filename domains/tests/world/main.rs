//! The world, tested through its public API.

mod bad_input;
mod damaged_saves;
mod examples;
mod extending;
mod extreme_inputs;
mod hand_over;
mod oracle;
mod players;
mod properties;
mod random_worlds;
mod reach_and_talk;
mod restart;
mod router;
mod support;
mod transactions;
mod walking;
