//! Lays TOML over a declaration. What it does not mention stays, which is how one is derived.

use std::collections::BTreeMap;

use demesne_domains::Value;
use demesne_domains::kit::{Fault, Field, Spot};

use super::{Biome, Declaration, Loot, Ore, Recipe, Spawning, check};
use crate::{
    BlockType, Circuit, Form, Gait, Generation, Goal, Graphics, Icon, ItemType, MobType, Pattern,
    PlayerType, Surface, WorldSettings, limits,
};

pub(crate) const EXTENDS: &str = "extends";

impl Declaration {
    /// The game that comes with the kit. Its text is `classic.toml` in the crate.
    pub fn classic() -> Self {
        Self::default().extend(include_str!("../../classic.toml")).expect("a test reads it")
    }

    /// Derives another from it: `text` is TOML that adds and changes entries, and removes those that
    /// it sets to `false`.
    ///
    /// # Errors
    /// Every mistake in the text, and in the result.
    pub fn extend(mut self, text: &str) -> Result<Self, Vec<Fault>> {
        let table = text.trim_start_matches('\u{feff}').parse::<toml::Table>();
        let table = table.map_err(|error| vec![Spot::default().fault(error.to_string())])?;
        let mut faults = self.overlay(&value_of(table.into()), &[]);
        faults.extend(self.faults());
        faults.retain(|fault| !fault.is_warning);
        if faults.is_empty() { Ok(self) } else { Err(faults) }
    }

    /// `more` are keys that the caller reads itself.
    pub(crate) fn overlay(&mut self, document: &Value, more: &[&str]) -> Vec<Fault> {
        let keys = [
            "blocks",
            "items",
            "recipes",
            "mobs",
            "generation",
            "player",
            "world",
            "sounds",
            "graphics",
        ];
        let read = |table: Field<'_>| {
            table.table(&[&keys, more].concat());
            let faults = |key: &str, read: &mut dyn FnMut(&Field<'_>)| {
                table.get(key).iter().for_each(read);
            };
            faults("blocks", &mut |it| _ = self.blocks.read(it));
            faults("items", &mut |it| _ = self.items.read(it));
            faults("recipes", &mut |it| _ = self.recipes.read(it));
            faults("mobs", &mut |it| _ = self.mobs.read(it));
            faults("generation", &mut |it| _ = self.generation.read(it));
            faults("player", &mut |it| _ = self.player.read(it));
            faults("world", &mut |it| _ = self.world.read(it));
            faults("sounds", &mut |it| _ = self.sounds.read(it));
            faults("graphics", &mut |it| _ = self.graphics.read(it));
        };
        Field::read(document, read).1
    }
}

/// Takes what a field says. On a mistake, which the field notes, it gives `None`.
trait Read {
    fn read(&mut self, field: &Field<'_>) -> Option<()>;
}

macro_rules! plain {
    ($($kind:ty => $read:expr;)*) => {$(
        impl Read for $kind {
            fn read(&mut self, field: &Field<'_>) -> Option<()> {
                let read: fn(&Field<'_>) -> Option<$kind> = $read;
                read(field).map(|value| *self = value)
            }
        }
    )*};
}

plain! {
    f32 => |it| it.number();
    u32 => |it| it.whole();
    bool => |it| it.flag();
    Value => |it| Some(it.value().clone());
    String => |it| it.text().map(check::fold);
    [f32; 2] => |it| Some(it.numbers("[width, height]")?.map(|it| it as f32));
    [u32; 2] => |it| match &it.items(2)[..] {
        [] => it.expected("a number, or [least, most]"),
        ends => Some([ends[0].whole()?, ends[ends.len() - 1].whole()?]),
    };
    Vec<String> => |it| list(it, |it| it.text().map(check::fold));
    Vec<Goal> => |it| list(it, |it| word(it, Goal::ALL));
    Vec<Loot> => |it| list(it, loot);
    Surface => |it| word(it, Surface::ALL);
    Form => |it| word(it, Form::ALL);
    Gait => |it| word(it, Gait::ALL);
    Option<Circuit> => |it| unless_false(it, |it| word(it, Circuit::ALL));
    Option<Pattern> => |it| unless_false(it, |it| word(it, Pattern::ALL));
    Option<Icon> => |it| unless_false(it, |it| word(it, Icon::ALL));
    Option<String> => |it| unless_false(it, |it| it.text().map(check::fold));
    Option<Vec<Loot>> => |it| list(it, loot).map(Some);
}

macro_rules! words {
    ($($kind:ident: $($word:ident)*;)*) => {$(
        impl $kind {
            const ALL: &[(&str, Self)] = &[$((stringify!($word), Self::$word)),*];
        }
    )*};
}

words! {
    Surface: Solid Cutout Liquid Glowing;
    Form: Cube Cross Post Plate Door;
    Circuit: Source Wire Switch Lamp Door Inverter;
    Pattern: Plain Smooth Stone Cobble Turf Log Planks Bricks Ore Leaves Glass Tuft Flower Crate
        Bench Furnace Lamp Charge Ribs;
    Icon: Pick Axe Shovel Sword Stick Lump Ingot Gem Dust Meat Fruit;
    Gait: Walk Hop Fly;
    Goal: Flee Hunt Shoot Explode Follow Wander;
}

/// Each field is read from the key of its name, by its type or by the function after it.
macro_rules! tables {
    ($($kind:ty: $($field:ident $(($with:expr))?)*;)*) => {$(
        impl Read for $kind {
            fn read(&mut self, table: &Field<'_>) -> Option<()> {
                let keys = [$(stringify!($field).replace('_', "-")),*];
                table.table(&keys.each_ref().map(String::as_str))?;
                $(if let Some(field) = table.get(stringify!($field)) {
                    tables!(@one self.$field, field $(, $with)?);
                })*
                Some(())
            }
        }
    )*};
    (@one $slot:expr, $field:ident) => { $slot.read(&$field) };
    (@one $slot:expr, $field:ident, $with:expr) => { $with(&$field).map(|value| $slot = value) };
}

tables! {
    BlockType: color(Field::color) top(tint) bottom(tint) lit(tint) accent(tint) pattern variation
        surface form light glow hardness breakable tool tier drops sound flow flow_seconds harm
        circuit slots blast;
    ItemType: color(Field::color) icon tool tier speed damage heals stack;
    Recipe: makes amount shape(rows) key(letters) from at;
    MobType: look size gait speed health loot goals sight damage every projectile_speed blast lure
        spawn;
    Spawning: on light most every;
    Generation: height ground hills scale rock floor sea sea_level shore caves biomes ores;
    Biome: warmth wetness relief top soil trees trunk leaves plants;
    Ore: below veins size;
    PlayerType: health speed jump flight reach slots damage breath safe_fall regeneration
        respawn_seconds keeps_items kit;
    WorldSettings: day_length hour gravity updates_per_tick drop_seconds;
    Graphics: view_radius region rebuild_ms occlusion fog;
    Loot: item amount chance;
}

impl<T: Read + Default> Read for BTreeMap<String, T> {
    fn read(&mut self, table: &Field<'_>) -> Option<()> {
        let mut seen = std::collections::BTreeSet::new();
        for (name, field) in table.entries() {
            let name = check::fold(name);
            if !seen.insert(name.clone()) {
                field.report(field.at().fault("this is declared twice"));
            } else if is_false(&field) {
                self.remove(&name);
            } else {
                self.entry(name).or_default().read(&field);
            }
        }
        Some(())
    }
}

impl Read for Option<Spawning> {
    fn read(&mut self, field: &Field<'_>) -> Option<()> {
        if is_false(field) {
            self.take().map(drop)
        } else {
            self.get_or_insert_default().read(field)
        }
    }
}

fn is_false(field: &Field<'_>) -> bool {
    field.value().as_bool() == Some(false)
}

fn unless_false<T>(field: &Field<'_>, read: fn(&Field<'_>) -> Option<T>) -> Option<Option<T>> {
    if is_false(field) { Some(None) } else { read(field).map(Some) }
}

fn word<T: Copy>(field: &Field<'_>, all: &[(&str, T)]) -> Option<T> {
    let lower = Vec::from_iter(all.iter().map(|&(word, meaning)| (word.to_lowercase(), meaning)));
    field.word(&Vec::from_iter(lower.iter().map(|(word, meaning)| (word.as_str(), *meaning))))
}

fn list<T>(field: &Field<'_>, read: fn(&Field<'_>) -> Option<T>) -> Option<Vec<T>> {
    Some(field.items(limits::LIST).iter().filter_map(read).collect())
}

fn tint(field: &Field<'_>) -> Option<Option<u32>> {
    unless_false(field, |it| it.color())
}

fn loot(field: &Field<'_>) -> Option<Loot> {
    let mut loot = Loot::of("", 1);
    match field.value() {
        Value::Map(_) => loot.read(field).and(field.need("item")).map(drop)?,
        _ => loot.item.read(field)?,
    }
    Some(loot)
}

/// The spaces around a row are gaps, so they are kept.
fn rows(field: &Field<'_>) -> Option<Vec<String>> {
    list(field, |row| row.text().and(row.value().as_str()).map(str::to_owned))
}

fn letters(field: &Field<'_>) -> Option<BTreeMap<char, String>> {
    let entry = |(key, item): (&str, Field<'_>)| {
        let letter = key.parse().ok().or_else(|| {
            item.report(item.at().fault("a key of a recipe is one letter"));
            None
        });
        Some((letter?, check::fold(item.text()?)))
    };
    Some(field.entries().into_iter().filter_map(entry).collect())
}

fn value_of(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => Value::List(items.into_iter().map(value_of).collect()),
        toml::Value::Table(table) => Value::map(table.into_iter().map(|(k, v)| (k, value_of(v)))),
    }
}
