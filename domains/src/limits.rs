//! The bound on every size and depth in a world. Past one, an op is refused and changes nothing.

/// Bytes in the name of a type, property, slot, verb or op.
pub const NAME_BYTES: usize = 128;
/// Bytes in one value. Text and bytes count their length, and every value counts 8 more.
pub const VALUE_BYTES: usize = 64 * 1024;
/// Lists and maps nested inside each other.
pub const VALUE_DEPTH: usize = 16;
/// Properties that one entity or type holds itself.
pub const PROPS: usize = 512;
/// Bytes in all the properties that one entity holds itself.
pub(crate) const PROPS_BYTES: usize = 256 * 1024;
/// Ancestors of one entity.
pub const TREE_DEPTH: usize = 32;
/// Ancestors of one type.
pub const TYPE_DEPTH: usize = 32;
/// Slots that one holder has filled.
pub const SLOTS: usize = 64;
/// Bytes in one Talk.
pub const TALK_BYTES: usize = 1024;
/// Bytes in one message of a kit.
pub const MESSAGE_BYTES: usize = 64 * 1024;
/// Ops and hooks that cause each other within one tick.
pub const CHAIN_DEPTH: u32 = 32;
/// Ops and broadcasts that wait in the queue.
pub(crate) const QUEUED: usize = 1_000_000;
/// Bytes in the key of a ruleset's record.
pub const RECORD_KEY_BYTES: usize = 512;
/// Bytes in one record of a ruleset.
pub(crate) const RECORD_BYTES: usize = 4 * 1024 * 1024;
/// Characters in the name of an account or of a character.
pub(crate) const PLAYER_NAME_CHARS: usize = 32;
/// Characters that one account owns.
pub const CHARACTERS: usize = 16;
/// Ticks a second.
pub const TICK_RATE: u32 = 240;
/// Items in one stack. A JSON number holds every such amount exactly.
pub const AMOUNT: u64 = 1_000_000_000_000_000;
/// The length of a `velocity`, in m/s, and of a `spin`, in rad/s.
pub const SPEED: f32 = 1000.0;
/// Parts of one compound shape.
pub const PARTS: usize = 256;
/// Triggers that one entity counts as inside at once.
pub(crate) const TRIGGERS: usize = 64;
/// Entities that have one container open at once.
pub(crate) const OPENERS: usize = 1024;
/// Seconds in a task, a cooldown or an effect: a year.
pub const SECONDS: f32 = 366.0 * 24.0 * 60.0 * 60.0;
/// Things in one side of a trade.
pub(crate) const OFFERED: usize = 64;
/// Trades that one entity has open at once.
pub(crate) const TRADES: usize = 8;
/// Threads that share a step.
pub const THREADS: usize = 256;
/// Inputs and changed things that a [`Rewind`](crate::Rewind) keeps. Past it, its oldest ticks go.
pub const REWIND_CHANGES: usize = 4_000_000;
/// Seconds that [`Entity::pose_at`](crate::Entity::pose_at) goes back.
pub const LAG_S: f32 = 0.25;
/// How many numbers below a character's last action the world knows to have applied or not.
pub(crate) const ACTIONS_REMEMBERED: u64 = 256;
/// How far above a character's last action the next may be numbered, so that numbers never run out.
pub const ACTION_LEAP: u64 = 1 << 32;
/// Letters in a zone's outbox for one target, past which no op is posted there. Travellers may
/// fill it twice over.
pub(crate) const LETTERS: usize = 10_000;
/// Bytes of an entity that goes to another zone, with all inside it.
pub(crate) const TRAVELLER_BYTES: usize = 1 << 20;
/// Entities in one [`Group`](crate::Group).
pub(crate) const GROUP_MEMBERS: usize = 5000;
/// Ops that one step traces, and remarks that it keeps.
pub const TRACED: usize = 1000;
/// Bytes that are kept of one remark.
pub(crate) const REMARK_BYTES: usize = 2048;
