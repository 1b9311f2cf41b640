//! The names of the kit's types, properties, hooks and ops.

/// The ruleset.
pub const RULESET: &str = "voxel";

/// The type of a stack, in a bag or a chest or lying in the world. It is also the property that
/// names its item or block.
pub const ITEM: &str = "item";
/// The type of the container that stands in a chest's cell.
pub const CHEST: &str = "block-chest";
/// The type that every mob's extends. It is also the property that names its declaration.
pub const MOB: &str = "mob";
/// The type of what mobs shoot.
pub const PROJECTILE: &str = "mob-projectile";

/// Of a stack: its place in a bag or a chest, from 0.
pub const SLOT: &str = "slot";
/// Of a character: the slot of its hotbar that is in hand.
pub const SELECTED: &str = "_selected";
/// Of a character, while it mines: `{cell, since, until}`, the last two in ticks.
pub const MINING: &str = "mining";
/// Of a character or a mob under a liquid: the seconds of breath that it has left.
pub const BREATH: &str = "_breath";

/// The hook when a player has broken a block, with `{block, cell, by}`. An error undoes that.
pub const BLOCK_BROKEN: &str = "block-broken";
/// The hook when a player has placed one, with the same.
pub const BLOCK_PLACED: &str = "block-placed";
/// The hook of a mob that has died and is about to go, with `{mob, by}`.
pub const MOB_KILLED: &str = "mob-killed";
/// The hook of the root in every tick.
pub const TICK: &str = "tick";
/// The hook of the root after an explosion, with `{pos, radius}`.
pub const EXPLOSION: &str = "explosion";

/// The op with `{cell, block}` that changes a block. A player may not send it.
pub const SET_BLOCK: &str = "set-block";
/// The op with `{pos, radius}` that makes an explosion. A player may not send it.
pub const EXPLODE: &str = "explode";
/// The op with `{item, amount}` that puts items in its target's bag or chest. A player may not send it.
pub const GIVE: &str = "give-item";
