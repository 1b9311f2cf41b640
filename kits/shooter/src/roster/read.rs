//! Reads a roster's tables. Whether their numbers are possible is for `check`.

use std::collections::BTreeMap;

use demesne_domains::Value;
use demesne_domains::kit::{Fault, Field};

use super::{BEHAVIOURS, Behaviour, Mode, Monster, Pickup, Roster, Weapon};

const MOST_OF_A_KIND: usize = 1024;

/// Checks a table's keys, and fills in those that it has. Keys may be written with `-` for `_`.
macro_rules! fill {
    ($table:expr, $it:expr, [$($other:literal),*], $($field:ident: $read:expr),* $(,)?) => {
        let keys = [$($other.to_owned(),)* $(stringify!($field).replace('_', "-")),*];
        $table.table(&keys.each_ref().map(String::as_str));
        $($table.fill(stringify!($field), &mut $it.$field, $read);)*
    };
}

impl Roster {
    /// Reads the value of a `shooter.toml`, with every mistake in its form.
    pub fn read(document: &Value) -> (Self, Vec<Fault>) {
        Field::read(document, |root| {
            let mut it = Self::default();
            root.table(&[
                "format", "game", "player", "zones", "ammo", "weapons", "monsters", "pickups",
            ]);
            if let Some(format) =
                root.get("format").filter(|it| it.whole().is_some_and(|it| it != 1))
            {
                format.report(format.at().fault("this release reads only format 1"));
            }
            if let Some(game) = root.get("game") {
                let mode = |it: &Field<'_>| {
                    it.word(&[("coop", Mode::Coop), ("deathmatch", Mode::Deathmatch)])
                };
                fill!(game, it.game, [], mode: mode, friendly_fire: Field::flag, respawn: Field::number,
                    bots: Field::whole, kill_limit: Field::whole, intermission: Field::number,
                    berserk: Field::number, breaches: Field::flag);
            }
            if let Some(player) = root.get("player") {
                fill!(player, it.player, [], health: Field::number, max_armour: Field::number,
                    armour_share: Field::number, ammo: |it| Some(named(it, Field::whole)),
                    weapons: |it| Some(it.items(64).iter().filter_map(name).collect()));
            }
            if let Some(zones) = root.get("zones") {
                fill!(zones, it.zones, [], head: Field::number, head_above: Field::number,
                    legs: Field::number, legs_below: Field::number);
            }
            root.fill("ammo", &mut it.ammo, |it| Some(named(it, Field::whole)));
            root.fill("weapons", &mut it.weapons, |it| Some(named(it, weapon)));
            root.fill("monsters", &mut it.monsters, |it| Some(named(it, monster)));
            root.fill("pickups", &mut it.pickups, |it| {
                Some(named(it, |it| Pickup::read(it, "gift")))
            });
            it
        })
    }
}

fn named<'a, T>(table: &Field<'a>, read: impl Fn(&Field<'a>) -> Option<T>) -> BTreeMap<String, T> {
    let (mut all, entries) = (BTreeMap::new(), table.entries());
    if entries.len() > MOST_OF_A_KIND {
        table.report(table.at().fault(format!("there are more than {MOST_OF_A_KIND}")));
    }
    for (name, entry) in entries.into_iter().take(MOST_OF_A_KIND) {
        if read(&entry).and_then(|it| all.insert(name.to_lowercase(), it)).is_some() {
            entry.report(entry.at().fault("this is declared twice"));
        }
    }
    all
}

fn name(field: &Field<'_>) -> Option<String> {
    field.text().map(str::to_lowercase)
}

fn some_name(field: &Field<'_>) -> Option<Option<String>> {
    name(field).map(Some)
}

fn some_number(field: &Field<'_>) -> Option<Option<f32>> {
    field.number().map(Some)
}

/// One that lacks a number gets a harmless one, so that what names it is not wrong too.
fn weapon(table: &Field<'_>) -> Option<Weapon> {
    let behaviour = table.get("behaviour").and_then(|it| it.word(&BEHAVIOURS));
    let [damage, rate] =
        ["damage", "rate"].map(|key| table.need(key).and_then(|it| it.number()).unwrap_or(1.0));
    let mut it = Weapon::new(behaviour.unwrap_or(Behaviour::Hitscan), damage, rate);
    fill!(table, it, ["behaviour", "damage", "rate"], slot: Field::whole, ammo: some_name,
        ammo_per_shot: Field::whole, ammo_given: Field::whole, automatic: Field::flag,
        rays: Field::whole, spread: Field::number, range: Field::number, falloff_start: some_number,
        falloff_end: some_number, min_fraction: Field::number, knockback: Field::number,
        projectile: some_name, speed: Field::number, gravity: Field::number,
        blast_damage: Field::number, blast_radius: Field::number, breach_radius: some_number);
    Some(it)
}

fn monster(table: &Field<'_>) -> Option<Monster> {
    let health = table.need("health").and_then(|it| it.number()).unwrap_or(1.0);
    let attack = table.need("attack").and_then(|it| name(&it));
    let mut it = Monster::new(health, attack.clone().unwrap_or_default());
    fill!(table, it, ["health", "attack"], speed: Field::number, jump: Field::number,
        radius: Field::number, height: Field::number, sight: Field::number, alert_time: Field::number,
        hurt_time: Field::number, pain_chance: Field::number, pain_cooldown: Field::number,
        memory: Field::number, bounty: Field::number, drop: some_name);
    attack.map(|_| it)
}

impl Pickup {
    /// `gift_key` is `gift` in a roster, and `kind` in the property `gift`.
    pub(crate) fn read(table: &Field<'_>, gift_key: &str) -> Option<Self> {
        table.table(&[gift_key, "of", "amount", "message", "respawn"])?;
        let mut it = Self::new(name(&table.need(gift_key)?)?);
        table.fill("of", &mut it.of, some_name);
        table.fill("amount", &mut it.amount, some_number);
        table.fill("message", &mut it.message, |it| Some(Some(it.text()?.to_owned())));
        table.fill("respawn", &mut it.respawn, some_number);
        Some(it)
    }
}
