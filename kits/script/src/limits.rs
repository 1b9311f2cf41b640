//! The bounds on scripts. `docs/scripts.md` gives them too.

/// Files in `scripts/`.
pub(crate) const FILES: usize = 2048;
/// Bytes in one of them.
pub(crate) const FILE_BYTES: usize = 256 << 10;
/// Steps of a handler, with those of all the handlers that it sets off. A step is one turn of a
/// loop, one call or one return.
pub(crate) const STEPS: i64 = 200_000;
/// What a question to the world counts as.
pub(crate) const QUERY_STEPS: usize = 10;
/// What an op counts as.
pub(crate) const OP_STEPS: usize = 100;
/// Bytes that one handler allocates, garbage included.
pub(crate) const MEMORY_BYTES: usize = 8 << 20;
/// Handlers that set each other off at once.
pub(crate) const NESTING: u32 = 8;
/// Scripts of one entity.
pub(crate) const SCRIPTS_EACH: usize = 16;
/// Lines that one handler prints.
pub(crate) const PRINTS: usize = 32;
/// Metres that `nearby` looks.
pub(crate) const NEARBY_M: f32 = 256.0;
/// Seconds of a timer: a leap year.
pub(crate) const TIMER_S: f32 = 366.0 * 86_400.0;
/// Options of a dialog, and wares in each list of a shop.
pub(crate) const OPTIONS: usize = 64;
/// Things that do not stack, given at once.
pub(crate) const LOOSE_THINGS: u64 = 100;
