//! Adds a shooter to a world's rules, from its folder or from Rust.

use std::sync::Arc;

use demesne_domains::kit::{Fault, Folder, Kit, Spot};
use demesne_domains::{Rules, RulesBuilder, Value};
use demesne_gameplay::mechanism_types;

use crate::gifts::{self, Gifts};
use crate::names::NAME;
use crate::ruleset::{Setup, ShooterRules};
use crate::{Gift, Roster};

/// The rulesets that must run beside this one.
const NEEDED: [&str; 2] = ["actors", "health"];

/// The shooter kit. A world that has a `shooter.toml` gets the ruleset `shooter`, and a type for each
/// weapon, monster and pickup in it. It needs the rulesets of `demesne-gameplay` too.
#[derive(Clone)]
pub struct Shooter {
    gifts: Gifts,
}

/// With the gifts `health`, `armour`, `ammo`, `key`, `power` and `weapon`.
impl Default for Shooter {
    fn default() -> Self {
        Self { gifts: gifts::built_in() }
    }
}

impl Shooter {
    /// The roster's file in a world's folder.
    pub const FILE: &str = "shooter.toml";

    /// Adds a gift that pickups can name, or replaces the one of that name.
    #[must_use]
    pub fn with_gift(mut self, name: &str, gift: impl Gift + 'static) -> Self {
        self.gifts.insert(name.to_lowercase(), Arc::new(gift));
        self
    }

    /// The roster that `rules` have, if any.
    pub fn roster(rules: &Rules) -> Option<&Roster> {
        rules.resource::<Arc<Setup>>().map(|it| &it.roster)
    }

    /// Adds a roster to `rules`, for a game that has no folder. The root's `rulesets` must name
    /// `shooter`, `actors` and `health`.
    ///
    /// # Errors
    /// Every impossible number and unknown name, with its place.
    pub fn install(&self, rules: RulesBuilder, roster: Roster) -> Result<RulesBuilder, Vec<Fault>> {
        let faults = roster.check(&self.gifts);
        if !faults.is_empty() {
            return Err(faults);
        }
        let types = mechanism_types().chain(roster.types());
        Ok(self.add_ruleset(types.fold(rules, RulesBuilder::with_base_type), roster))
    }

    fn add_ruleset(&self, rules: RulesBuilder, roster: Roster) -> RulesBuilder {
        let setup = Arc::new(Setup { roster, gifts: self.gifts.clone() });
        rules.with_resource(setup.clone()).with_ruleset(ShooterRules(setup))
    }
}

impl Kit for Shooter {
    fn load(&self, folder: &mut dyn Folder, rules: RulesBuilder) -> RulesBuilder {
        let Some(document) = folder.toml(Self::FILE) else { return rules };
        let (roster, mut faults) = Roster::read(&document);
        faults.extend(roster.check(&self.gifts));
        let types = if faults.is_empty() { roster.types() } else { roster.stand_in_types() };
        faults.into_iter().for_each(|fault| folder.report(fault.in_file(Self::FILE)));
        folder.check_later(Box::new(|rules| check_that_it_runs(rules).into_iter().collect()));
        let types = mechanism_types().chain(types);
        self.add_ruleset(types.fold(rules, RulesBuilder::with_base_type), roster)
    }
}

fn check_that_it_runs(rules: &Rules) -> Option<Fault> {
    let names = rules.entity_type("world").ok()?.prop("rulesets").and_then(Value::as_list);
    let lacks = |name: &&str| !names.unwrap_or_default().contains(&(*name).into());
    let at = Spot::file(Shooter::FILE);
    let fault = match NEEDED.into_iter().find(lacks) {
        _ if lacks(&NAME) => at.warning("the world does not run the ruleset \"shooter\""),
        missing => at.fault(format!("a shooter needs the ruleset {:?} too", missing?)),
    };
    Some(fault.with_help("add it to `rulesets` in world.toml"))
}
