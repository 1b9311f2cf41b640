//! Capture the flag: all that its server and its client share.

mod rules;
#[cfg(test)]
mod tests;

use demesne_domains::{Rules, RulesBuilder};

/// The messages in `ctf.proto`.
#[expect(missing_docs, reason = "the .proto file explains them")]
pub mod wire {
    include!(concat!(env!("OUT_DIR"), "/ctf.rs"));
}

/// The name of the ruleset, of the world, and of the kit in messages.
pub const GAME: &str = "ctf";
/// The values of a character's `team`, in the order of a board's sides.
pub const TEAMS: [&str; 2] = ["red", "blue"];
/// From one player's feet to another's.
pub const TAG_REACH_M: f32 = 2.5;

/// Puts the game's world inside this program, as the one that it serves unless it is told otherwise.
pub fn bundle_world() {
    demesne_server::folder::bundle(
        GAME,
        [
            ("world.toml", &include_bytes!("../world/world.toml")[..]),
            ("types/field.toml", include_bytes!("../world/types/field.toml")),
        ],
    );
}

/// All that the game adds to a world folder.
pub fn rules() -> RulesBuilder {
    Rules::builder().with_ruleset(rules::CaptureTheFlag)
}
