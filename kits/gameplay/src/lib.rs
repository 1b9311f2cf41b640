#![doc = include_str!("../README.md")]

mod actors;
mod automap;
mod difficulty;
mod events;
mod goals;
mod harvest;
mod health;
mod mechanisms;
mod nav;
mod post;
mod scoring;

use demesne_domains::RulesBuilder;

pub use actors::{Actors, Course, Progress, Target, Way, search_budget};
pub use automap::{Automap, Automapping, MapCell};
pub use difficulty::Difficulty;
pub use events::{
    Happening, Happenings, KIT, announce, governed, is_governed, is_turn_of, show_message,
};
pub use goals::Goal;
pub use harvest::Harvest;
pub use health::{
    Damage, Health, Vitals, Wound, add_armour, grant_power, has_power, heal, hurt, is_dead, revive,
};
pub use mechanisms::{
    Mechanism, MechanismKind, Mechanisms, Outcome, UseRule, mechanism_types, operate,
    reset_mechanism, set_off,
};
pub use nav::{
    Build, FlowField, GridSource, Grids, Hop, Lift, NavGrid, NavSettings, Reach, Solid, Waypoint,
};
pub use post::Post;
pub use scoring::{Scoring, award};

/// The properties that people write and that these rulesets give a meaning to.
pub const PROPERTIES: &[&str] = &[
    Harvest::PROPERTIES[0],
    Harvest::PROPERTIES[1],
    goals::GOALS,
    nav::NAVIGATION,
    mechanisms::MECHANISM,
    difficulty::DIFFICULTY,
    scoring::SCORING,
    scoring::STATISTICS,
    scoring::BOUNTY,
    health::HEALTH,
    health::MAX_HEALTH,
    health::ARMOUR,
    health::MAX_ARMOUR,
    health::ARMOUR_SHARE,
];

/// Adds the rulesets `actors`, `automap`, `harvest`, `health`, `mechanisms`, `post` and `scoring`.
pub fn with_rulesets(rules: RulesBuilder) -> RulesBuilder {
    with_rulesets_and(rules, Actors::default())
}

/// As [`with_rulesets`], for a game that has given `actors` [goals of its own](Actors::with_goal).
pub fn with_rulesets_and(rules: RulesBuilder, actors: Actors) -> RulesBuilder {
    let rules = rules.with_ruleset(actors).with_ruleset(Automapping).with_ruleset(Harvest);
    rules.with_ruleset(Health).with_ruleset(Mechanisms).with_ruleset(Post).with_ruleset(Scoring)
}
