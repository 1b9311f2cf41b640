//! What is done with things: stacking, opening, locking, using, wearing and trading them.

mod containers;
mod doors;
mod locks;
pub(crate) mod modifiers;
mod stacks;
mod tasks;
mod ties;
mod timers;
mod trade;
pub(crate) mod uses;

pub(crate) use locks::check_may_take;
pub(crate) use stacks::check_capacity;
pub use timers::Timer;
pub use trade::{Offered, TradeStep};
pub use uses::Use;
