//! Finds the impossible numbers and the unknown names in a declaration, however it was made.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use demesne_domains::closest;
use demesne_domains::kit::{Fault, Spot};

use super::{Declaration, Goal, Loot, PlayerType, Recipe};
use crate::{Catalogue, limits, names};

/// The entity types that no mob may be named for.
const TAKEN: [&str; 10] = [
    "thing",
    "world",
    "character",
    "container",
    "water",
    "spawn-point",
    names::ITEM,
    names::CHEST,
    names::MOB,
    names::PROJECTILE,
];

/// The form in which a name is kept.
pub(super) fn fold(name: &str) -> String {
    name.trim().to_lowercase()
}

struct Checker<'a> {
    all: &'a Declaration,
    faults: Vec<Fault>,
}

/// Each field must be in the range after it.
macro_rules! ranges {
    ($checker:ident, $at:expr, $it:expr; $($field:ident $range:expr),*) => {
        $($checker.within($at.key(stringify!($field).replace('_', "-")), $it.$field, $range);)*
    };
}

impl Declaration {
    /// Every mistake in it, with its place.
    pub fn faults(&self) -> Vec<Fault> {
        let mut checker = Checker { all: self, faults: Vec::new() };
        checker.blocks_and_items();
        checker.land();
        checker.mobs();
        checker.settings();
        for (at, name, recipe) in checker.entries(Spot::default().key("recipes"), &self.recipes) {
            checker.recipe(&at, name, recipe);
        }
        checker.faults
    }
}

impl<'a> Checker<'a> {
    fn blocks_and_items(&mut self) {
        for (at, name, block) in self.entries(Spot::default().key("blocks"), &self.all.blocks) {
            ranges!(self, at, block; variation 0.0..=1.0, light 0..=15, glow 0.0..=16.0,
                hardness 0.0..=3600.0, flow 0..=7, flow_seconds 0.0..=60.0, harm 0.0..=1e6,
                slots 0..=limits::SLOTS, blast 0.0..=limits::BLAST_M);
            self.loot(&at.key("drops"), block.drops.as_deref().unwrap_or_default());
            if Catalogue::BUILT_IN.contains(&name) || self.all.items.contains_key(name) {
                self.faults.push(at.fault("this name is built in, or is an item's too"));
            }
            let is_liquid = block.surface == crate::Surface::Liquid;
            let roles = [is_liquid, block.circuit.is_some(), block.slots > 0, block.blast > 0.0];
            if roles.into_iter().filter(|&it| it).count() > 1 {
                let message =
                    "a block is only one of a liquid, a part of a circuit, a chest and a charge";
                self.faults.push(at.fault(message));
            }
        }
        for (at, _, item) in self.entries(Spot::default().key("items"), &self.all.items) {
            ranges!(self, at, item; speed 0.01..=1000.0, damage 0.0..=1e6, heals 0.0..=1e6,
                stack 1..=limits::STACK);
        }
    }

    fn land(&mut self) {
        let (at, land) = (Spot::default().key("generation"), &self.all.generation);
        ranges!(self, at, land; height 16..=limits::HEIGHT, ground 1..=land.height,
            hills 0.0..=128.0, scale 8.0..=4096.0, caves 0.0..=1.0);
        if land.sea.is_some() {
            ranges!(self, at, land; sea_level 0..=land.height);
        }
        if !land.height.is_multiple_of(16) {
            self.faults.push(at.key("height").fault("expected a multiple of 16"));
        }
        self.block(at.key("rock"), Some(&land.rock));
        for (key, name) in [("floor", &land.floor), ("sea", &land.sea), ("shore", &land.shore)] {
            self.block(at.key(key), name.as_ref());
        }
        for (at, _, biome) in self.entries(at.key("biomes"), &land.biomes) {
            ranges!(self, at, biome; warmth 0.0..=1.0, wetness 0.0..=1.0, relief 0.0..=8.0,
                trees 0.0..=0.04);
            let parts = [&biome.top, &biome.soil, &biome.trunk, &biome.leaves];
            for (key, name) in ["top", "soil", "trunk", "leaves"].into_iter().zip(parts) {
                self.block(at.key(key), name.as_ref());
            }
            if biome.trees > 0.0 && biome.trunk.is_none() {
                self.faults.push(at.key("trees").fault("trees need a `trunk`"));
            }
            for (name, &share) in &biome.plants {
                self.block(at.key("plants").key(name), Some(name));
                self.within(at.key("plants").key(name), share, 0.0..=1.0);
            }
        }
        for (name, ore) in &land.ores {
            let at = at.key("ores").key(name);
            ranges!(self, at, ore; below 1..=limits::HEIGHT, veins 0..=64, size 1..=64);
            self.block(at, Some(name));
        }
    }

    fn mobs(&mut self) {
        for (at, name, mob) in self.entries(Spot::default().key("mobs"), &self.all.mobs) {
            ranges!(self, at, mob; speed 0.0..=30.0, health 0.1..=1e6, sight 0.0..=64.0,
                damage 0.0..=1e6, every 0.1..=3600.0, projectile_speed 1.0..=100.0,
                blast 0.0..=limits::BLAST_M);
            mob.size.into_iter().for_each(|it| self.within(at.key("size"), it, 0.1..=4.0));
            self.loot(&at.key("loot"), &mob.loot);
            self.item(at.key("lure"), mob.lure.as_deref());
            if TAKEN.contains(&name) {
                self.faults.push(at.fault("this is the name of a built-in type"));
            }
            if mob.goals.contains(&Goal::Follow) && mob.lure.is_none() {
                self.faults.push(at.key("goals").fault("the goal `follow` needs a `lure`"));
            }
            if let Some(spawn) = &mob.spawn {
                let at = at.key("spawn");
                ranges!(self, at, spawn; most 0..=256, every 0.1..=3600.0);
                self.within(at.key("light"), spawn.light[1], spawn.light[0].min(15)..=15);
                spawn.on.iter().for_each(|name| self.block(at.key("on"), Some(name)));
            }
        }
    }

    fn settings(&mut self) {
        let (top, all) = (Spot::default(), self.all);
        ranges!(self, top.key("player"), all.player; health 0.1..=1e6, speed 0.0..=100.0,
            jump 0.0..=20.0, flight 0.0..=100.0, reach 1.0..=16.0,
            slots PlayerType::HOTBAR..=limits::SLOTS, damage 0.0..=1e6, breath 0.0..=1e6,
            safe_fall 0.0..=1e6, regeneration 0.0..=1e6, respawn_seconds 0.0..=3600.0);
        self.loot(&top.key("player").key("kit"), &all.player.kit);
        ranges!(self, top.key("world"), all.world; day_length 0.0..=1e8, hour 0.0..=24.0,
            gravity 1.0..=100.0, updates_per_tick 1..=65_536, drop_seconds 1.0..=1e7);
        ranges!(self, top.key("graphics"), all.graphics; view_radius 1..=limits::VIEW_RADIUS,
            region 1..=8, rebuild_ms 0.0..=1000.0, occlusion 0.0..=1.0, fog 0.0..=1.0);
    }

    fn recipe(&mut self, at: &Spot, name: &str, recipe: &Recipe) {
        ranges!(self, at, recipe; amount 1..=limits::STACK);
        self.item(at.key("makes"), recipe.makes.as_deref().or(Some(name)));
        self.block(at.key("at"), recipe.at.as_ref());
        recipe.key.iter().for_each(|(key, it)| self.item(at.key("key").key(key), Some(it)));
        recipe.from.iter().for_each(|it| self.item(at.key("from"), Some(it)));
        let mut letters = recipe.shape.iter().flat_map(|row| row.chars());
        let stray = letters.find(|it| !" .".contains(*it) && !recipe.key.contains_key(it));
        let is_wide = recipe.shape.iter().any(|row| row.chars().count() > 3);
        let first = self.all.recipes.iter().find(|(_, other)| other.matches(recipe.grid()));
        self.faults.extend(if recipe.shape.is_empty() == recipe.from.is_empty() {
            Some(at.fault("a recipe needs either `shape` or `from`"))
        } else if is_wide || recipe.shape.len() > 3 || recipe.from.len() > 9 {
            Some(at.fault("a recipe must fit in three rows of three"))
        } else if let Some(letter) = stray {
            Some(at.key("shape").fault(format!("`key` does not say what {letter:?} is")))
        } else if recipe.needs().is_empty() {
            Some(at.key("shape").fault("the shape has nothing in it"))
        } else {
            let twin = first.filter(|(other, _)| *other != name);
            twin.map(|(other, _)| at.fault(format!("the recipe {other:?} takes the same pattern")))
        });
    }

    fn loot(&mut self, at: &Spot, loot: &[Loot]) {
        for (at, loot) in loot.iter().enumerate().map(|(index, loot)| (at.item(index), loot)) {
            self.within(at.key("amount"), loot.amount[1], loot.amount[0]..=limits::STACK);
            self.within(at.key("chance"), loot.chance, 0.0..=1.0);
            self.item(at, Some(&loot.item));
        }
    }

    /// Checks their number and their names.
    fn entries<T>(
        &mut self,
        at: Spot,
        all: &'a BTreeMap<String, T>,
    ) -> Vec<(Spot, &'a str, &'a T)> {
        if all.len() > limits::ENTRIES {
            let message = format!("there are {}, over the limit of {}", all.len(), limits::ENTRIES);
            self.faults.push(at.fault(message));
            return Vec::new();
        }
        let is_plain = |it: char| it.is_alphanumeric() && !it.is_uppercase() || "-_ ".contains(it);
        let is_odd = |it: &&String| {
            it.is_empty() || it.len() > limits::NAME_BYTES || !it.chars().all(is_plain)
        };
        for name in all.keys().filter(is_odd) {
            let help = format!("use up to {} small letters, digits, - and _", limits::NAME_BYTES);
            self.faults.push(at.key(name).fault("this cannot be a name").with_help(help));
        }
        all.iter().map(|(name, it)| (at.key(name), name.as_str(), it)).collect()
    }

    fn within<T: PartialOrd + Display>(&mut self, at: Spot, value: T, range: RangeInclusive<T>) {
        if !range.contains(&value) {
            let (low, high) = range.into_inner();
            self.faults
                .push(at.fault(format!("expected a number from {low} to {high}, not {value}")));
        }
    }

    fn block(&mut self, at: Spot, name: Option<&String>) {
        if let Some(name) = name.filter(|it| !self.all.blocks.contains_key(*it)) {
            self.unknown(at, "block", name, self.all.blocks.keys());
        }
    }

    fn item(&mut self, at: Spot, name: Option<&str>) {
        if let Some(name) = name.filter(|it| !self.all.has_item(it)) {
            self.unknown(
                at,
                "item or block",
                name,
                self.all.blocks.keys().chain(self.all.items.keys()),
            );
        }
    }

    fn unknown(
        &mut self,
        at: Spot,
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a String>,
    ) {
        let mut fault = at.fault(format!("there is no {what} {name:?}"));
        fault.help =
            closest(name, known.map(String::as_str)).map(|it| format!("did you mean {it:?}?"));
        self.faults.push(fault);
    }
}
