//! Refuses impossible numbers and unknown names, each at its place.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use demesne_domains::closest;
use demesne_domains::kit::{Fault, Spot};

use super::types::RESERVED;
use super::{Behaviour, Monster, Pickup, Roster, Weapon};
use crate::gifts::Gifts;

const MUCH: f32 = 1e6;
const HOUR_S: f32 = 3600.0;
const NAME_BYTES: usize = 64;

struct Checker<'a> {
    at: Spot,
    faults: &'a mut Vec<Fault>,
}

impl Checker<'_> {
    fn inside(&mut self, key: &str) -> Checker<'_> {
        Checker { at: self.at.key(key), faults: self.faults }
    }

    fn refuse(&mut self, key: &str, message: impl Into<String>) {
        self.faults.push(self.at.key(key).fault(message));
    }

    fn numbers<const N: usize>(&mut self, numbers: [(&str, f32, RangeInclusive<f32>); N]) {
        for (key, number, range) in numbers.into_iter().filter(|it| !it.2.contains(&it.1)) {
            self.refuse(
                key,
                format!(
                    "expected a number from {} to {}, not {number}",
                    range.start(),
                    range.end()
                ),
            );
        }
    }

    fn known<T>(&mut self, key: &str, what: &str, name: &str, all: &BTreeMap<String, T>) {
        if let Err(message) = find(what, name, all) {
            self.refuse(key, message);
        }
    }
}

/// The error says what was probably meant.
pub(crate) fn find<'a, T>(
    what: &str,
    name: &str,
    all: &'a BTreeMap<String, T>,
) -> Result<&'a T, String> {
    all.get(name).ok_or_else(|| match closest(name, all.keys().map(String::as_str)) {
        Some(meant) => format!("there is no {what} {name:?}; did you mean {meant:?}?"),
        None => format!("there is no {what} {name:?}"),
    })
}

impl Roster {
    pub(crate) fn check(&self, gifts: &Gifts) -> Vec<Fault> {
        let (mut faults, Self { game, player, zones, .. }) = (Vec::new(), self);
        let mut root = Checker { at: Spot::default(), faults: &mut faults };
        root.inside("game").numbers([
            ("respawn", game.respawn, 0.0..=HOUR_S),
            ("bots", game.bots as f32, 0.0..=256.0),
            ("intermission", game.intermission, 0.0..=MUCH),
            ("berserk", game.berserk, 0.0..=1000.0),
        ]);
        root.inside("zones").numbers([
            ("head", zones.head, 0.0..=1000.0),
            ("head-above", zones.head_above, 0.0..=1.0),
            ("legs", zones.legs, 0.0..=1000.0),
            ("legs-below", zones.legs_below, 0.0..=zones.head_above.max(0.0)),
        ]);
        let mut at = root.inside("player");
        at.numbers([
            ("health", player.health, 0.01..=MUCH),
            ("max-armour", player.max_armour, 0.0..=MUCH),
            ("armour-share", player.armour_share, 0.0..=1.0),
        ]);
        for (number, name) in (1..).zip(&player.weapons) {
            at.inside("weapons").known(&format!("{number}"), "weapon", name, &self.weapons);
        }
        for (kind, &count) in &player.ammo {
            match find("ammo", kind, &self.ammo) {
                Ok(&most) => at.inside("ammo").numbers([(kind, count as f32, 0.0..=most as f32)]),
                Err(message) => at.inside("ammo").refuse(kind, message),
            }
        }
        for (kind, &most) in &self.ammo {
            root.inside("ammo").numbers([(kind, most as f32, 1.0..=MUCH)]);
        }
        self.weapons
            .iter()
            .for_each(|(name, it)| it.check(self, root.inside("weapons").inside(name)));
        self.monsters
            .iter()
            .for_each(|(name, it)| it.check(self, root.inside("monsters").inside(name)));
        self.check_names(root);
        for (name, pickup) in &self.pickups {
            faults.extend(pickup.check(
                self,
                gifts,
                Spot::default().key("pickups").key(name),
                "gift",
            ));
        }
        faults
    }

    /// Each name becomes that of a type.
    fn check_names(&self, mut root: Checker<'_>) {
        let mut taken = Vec::from_iter(RESERVED.map(str::to_owned));
        let sections = [
            ("weapons", Vec::from_iter(self.weapons.keys())),
            ("monsters", self.monsters.keys().collect()),
            ("pickups", self.pickups.keys().collect()),
        ];
        for (section, name) in
            sections.iter().flat_map(|(section, names)| names.iter().map(move |it| (section, *it)))
        {
            if !is_name(name) {
                root.inside(section).refuse(
                    name,
                    format!("a name is 1 to {NAME_BYTES} bytes of text in lower case"),
                );
            } else if taken.contains(name) {
                root.inside(section).refuse(name, "there is another type of this name");
            }
            taken.push(name.clone());
        }
        for (name, weapon) in
            self.weapons.iter().filter(|it| it.1.behaviour == Behaviour::Projectile)
        {
            let shot = weapon.projectile_type(name);
            if taken.contains(&shot) || weapon.projectile.is_some() && !is_name(&shot) {
                root.inside("weapons").inside(name).refuse(
                    "projectile",
                    format!("its projectiles cannot be of the type {shot:?}"),
                );
            }
        }
    }
}

fn is_name(name: &str) -> bool {
    (1..=NAME_BYTES).contains(&name.len())
        && name == name.trim().to_lowercase()
        && !name.contains(char::is_control)
}

impl Weapon {
    fn check(&self, roster: &Roster, mut at: Checker<'_>) {
        let start = self.falloff_start.unwrap_or(0.0);
        at.numbers([
            ("slot", self.slot as f32, 0.0..=9.0),
            ("damage", self.damage, 0.0..=MUCH),
            ("rate", self.rate, 0.01..=60.0),
            ("rays", self.rays as f32, 1.0..=64.0),
            ("spread", self.spread, 0.0..=1.5),
            ("range", self.range, 0.1..=2000.0),
            ("falloff-start", start, 0.0..=2000.0),
            ("falloff-end", self.falloff_end.unwrap_or(0.0), 0.0..=2000.0),
            ("min-fraction", self.min_fraction, 0.0..=1.0),
            ("knockback", self.knockback, 0.0..=100.0),
            ("speed", self.speed, 0.1..=900.0),
            ("gravity", self.gravity, 0.0..=1000.0),
            ("blast-damage", self.blast_damage, 0.0..=MUCH),
            ("blast-radius", self.blast_radius, 0.0..=100.0),
            ("breach-radius", self.breach_radius.unwrap_or(0.0), 0.0..=100.0),
            ("ammo-given", self.ammo_given as f32, 0.0..=MUCH),
        ]);
        match self.falloff_end {
            Some(end) if end < start => {
                at.refuse("falloff-end", format!("it is before `falloff-start`, {start}"))
            }
            None if start > self.range => {
                at.refuse("falloff-start", format!("it is beyond `range`, {}", self.range))
            }
            _ => {}
        }
        if self.blast_damage > 0.0 && self.blast_radius == 0.0 {
            at.refuse("blast-damage", "a blast needs a `blast-radius`");
        }
        if self.blast_radius > 0.0 && self.behaviour != Behaviour::Projectile {
            at.refuse("blast-radius", "only a projectile has a blast");
        }
        match self.ammo.as_ref().map(|kind| find("ammo", kind, &roster.ammo)) {
            Some(Ok(&most)) => {
                at.numbers([("ammo-per-shot", self.ammo_per_shot as f32, 1.0..=most.max(1) as f32)])
            }
            Some(Err(message)) => at.refuse("ammo", message),
            None => {}
        }
    }
}

impl Monster {
    fn check(&self, roster: &Roster, mut at: Checker<'_>) {
        at.numbers([
            ("health", self.health, 0.01..=MUCH),
            ("speed", self.speed, 0.0..=100.0),
            ("jump", self.jump, 0.0..=100.0),
            ("radius", self.radius, 0.05..=10.0),
            ("height", self.height, 0.1..=20.0),
            ("sight", self.sight, 0.0..=1000.0),
            ("alert-time", self.alert_time, 0.0..=HOUR_S),
            ("hurt-time", self.hurt_time, 0.0..=HOUR_S),
            ("pain-chance", self.pain_chance, 0.0..=1.0),
            ("pain-cooldown", self.pain_cooldown, 0.0..=HOUR_S),
            ("memory", self.memory, 0.0..=HOUR_S),
            ("bounty", self.bounty, -MUCH..=MUCH),
        ]);
        at.known("attack", "weapon", &self.attack, &roster.weapons);
        if let Some(name) = self.drop.as_ref().filter(|&it| !roster.weapons.contains_key(it)) {
            at.known("drop", "pickup or weapon", name, &roster.pickups);
        }
    }
}

impl Pickup {
    pub(crate) fn check(
        &self,
        roster: &Roster,
        gifts: &Gifts,
        at: Spot,
        gift_key: &str,
    ) -> Vec<Fault> {
        let mut faults = Vec::new();
        let mut at = Checker { at, faults: &mut faults };
        at.numbers([
            ("amount", self.amount.unwrap_or(1.0), 0.0..=MUCH),
            ("respawn", self.respawn.unwrap_or(0.0), -MUCH..=MUCH),
        ]);
        match find("gift", &self.gift, gifts).map(|gift| gift.check(roster, self.of.as_deref())) {
            Ok(Ok(())) => {}
            Ok(Err(message)) => at.refuse("of", message),
            Err(message) => at.refuse(gift_key, message),
        }
        if self.message.as_ref().is_some_and(|it| it.len() > 1024) {
            at.refuse("message", "it is over the limit of 1,024 bytes");
        }
        faults
    }
}
