//! From WorldForge's attributes to a world's properties.

mod ground;
mod guess;
mod shape;

use demesne_domains::{Rules, Value, known_properties};

pub(super) use guess::Guess;

use super::attributes::{Attributes, our_spelling};
use super::notes::{Notes, Topic};
use super::values::{Map, field, numbers, tidy, truth};

const ASIDE: &str = "atlas-";
/// These mean something else here, or would set things moving.
const FALSE_FRIENDS: [&str; 9] = [
    "__seed-mark",
    "effects",
    "extends",
    "model",
    "propel",
    "rulesets",
    "spin",
    "terrain",
    "velocity",
];
/// These are kept as data too, but have had their effect.
const UNDERSTOOD: [&str; 7] =
    ["__spawn", "density", "geometry", "rooted", "scale", "spawn", "description"];
const FLAGS: [&str; 7] =
    ["floats", "locked", "perceptive", "portable", "solid", "trigger", "water-body"];
/// The most that WorldForge lets a person lift.
const PORTABLE_KG: f64 = 50.0;

/// The properties of something that has these `attributes`, and stands on ground at `ground`.
pub(super) fn translate(attributes: &Attributes, guess: &Guess, ground: f64) -> Attributes {
    let mut props = attributes.clone();
    for name in ["pos", "orientation", "terrain_points"] {
        props.take(name);
    }
    FALSE_FRIENDS.into_iter().for_each(|name| set_aside(&mut props, name));
    for name in FLAGS {
        if let Some(flag) = props.get(name).and_then(truth) {
            props.set(name, flag);
        }
    }
    if let Some(sight) = props.take("perception_sight") {
        props.set("perceptive", truth(&sight) == Some(true));
    }
    if props.has("__spawn") || props.has("spawn") {
        props.set("spawn-point", true);
    }
    mode(&mut props);
    domain(&mut props);
    shape::translate(&mut props, guess);
    ground::translate(&mut props, ground);
    transforms(&mut props);
    modifiers(&mut props);
    uses(&mut props);
    weigh(&mut props, guess.applies_to(attributes));
    props
}

/// What must be written so that something which inherits `base` has the properties `wanted`.
pub(super) fn difference(wanted: &Attributes, base: &Attributes) -> Map {
    let changed = wanted.0.iter().filter(|(name, value)| base.0.get(*name) != Some(value));
    let mut own: Map = changed.map(|(name, value)| (name.clone(), (**value).clone())).collect();
    // TOML has no null to remove an inherited property with, so its default is spelt out.
    for (name, inherited) in base.0.iter().filter(|(name, _)| !wanted.has(name)) {
        let default: Value = match name.as_str() {
            "domain" => "none".into(),
            "mode" => "free".into(),
            "shape" => "box".into(),
            "visibility" => "public".into(),
            "solid" => true.into(),
            "perceptive" | "portable" | "spawn-point" | "water-body" => false.into(),
            _ => continue,
        };
        if default != **inherited {
            own.insert(name.clone(), default);
        }
    }
    own
}

/// Sets aside each of `own` that `checker` refuses, and notes those that it has no meaning for.
pub(super) fn vet(own: &mut Map, checker: &Rules, notes: &Notes) {
    for name in own.keys().cloned().collect::<Vec<_>>() {
        if let Err(error) = checker.check_property(&name, &own[&name]) {
            refuse(own, &name, &error.message, notes);
        } else if let Some(original) = name.trim_start_matches('_').strip_prefix(ASIDE) {
            notes.add(Topic::SetAside, format!("{original}: it cannot keep its meaning here"));
        } else if !is_known(&name) && !UNDERSTOOD.contains(&name.as_str()) {
            notes.add(Topic::NotUnderstood, name);
        }
    }
}

/// Keeps the property `name` as mere data.
pub(super) fn refuse(own: &mut Map, name: &str, why: &str, notes: &Notes) {
    let Some(value) = own.remove(name) else { return };
    if super::values::fits(&value) {
        notes.add(Topic::SetAside, why);
        own.insert(aside_name(name), value);
    } else {
        notes.add(Topic::Dropped, why);
    }
}

pub(super) fn is_known(name: &str) -> bool {
    known_properties().any(|known| known == name)
}

pub(super) fn set_aside(props: &mut Attributes, name: &str) {
    if let Some(value) = props.take(name) {
        props.0.insert(aside_name(name), value);
    }
}

/// It stays as private as it was.
fn aside_name(name: &str) -> String {
    let (privacy, rest) = name.split_at(name.len() - name.trim_start_matches('_').len());
    format!("{privacy}{ASIDE}{rest}")
}

fn mode(props: &mut Attributes) {
    let mode = match props.text("mode").map(str::to_lowercase).as_deref() {
        // Water that stood on the ground would leave its level.
        _ if props.is("water-body") => "fixed",
        Some("floating") => {
            props.set("floats", true);
            "planted"
        }
        Some("submerged" | "swimming" | "standing" | "walking" | "running" | "projectile") => {
            "free"
        }
        Some("planted") => "planted",
        Some("fixed") => "fixed",
        _ => return,
    };
    props.set("mode", mode);
}

fn domain(props: &mut Attributes) {
    match props.text("domain").map(str::to_lowercase).as_deref() {
        Some("stackable") => {
            props.take("domain");
            if !props.has("amount") {
                props.set("amount", 1);
            }
        }
        Some("") => drop(props.take("domain")),
        Some(kind) => props.set("domain", kind),
        None => {}
    }
    if let Some(amount) = props.number("amount").filter(|amount| amount.fract() == 0.0) {
        props.set("amount", amount as i64);
    }
}

/// The entity's own part is in its `pos` already, and planting is applied afresh.
fn transforms(props: &mut Attributes) {
    let Some(all) = props.get("transforms") else { return };
    let Some(named) = field(all, "external").unwrap_or(all).as_map() else { return };
    let entry = |(name, entry): (&String, &Value)| {
        let part = |(key, value): (&String, &Value)| {
            let is_scaled = key.to_lowercase().ends_with("scaled");
            (if is_scaled { "translate-scaled" } else { key }.to_owned(), value.clone())
        };
        let is_outside = !["", "own", "external"].contains(&name.as_str());
        let parts = entry.as_map().filter(|_| is_outside && !name.starts_with("planted"))?;
        Some((name.clone(), Value::Map(parts.iter().map(part).collect())))
    };
    let entries: Map = named.iter().filter_map(entry).collect();
    props.take("transforms");
    if !entries.is_empty() {
        props.set("transforms", entries);
    }
}

/// Their constraints, which ask that the item be worn, are what `modifiers` mean here anyway.
fn modifiers(props: &mut Attributes) {
    let Some(entries) = props.get("modify").and_then(Value::as_list) else { return };
    let mut ours = Map::new();
    let mut is_whole = true;
    for (name, change) in entries.iter().filter_map(|it| field(it, "modifiers")?.as_map()).flatten()
    {
        let part = |key| field(change, key).and_then(Value::as_f64);
        let added = [part("append"), part("prepend"), part("subtract").map(|less| -less)];
        let added = added.into_iter().flatten().reduce(|sum, more| sum + more);
        let parts = [("add", added), ("add-fraction", part("add_fraction"))].into_iter();
        let parts: Map = parts.filter_map(|(key, it)| Some((key.into(), it?.into()))).collect();
        is_whole &= !parts.is_empty() && ours.insert(our_spelling(name), parts.into()).is_none();
    }
    if !ours.is_empty() {
        props.set("modifiers", ours);
    }
    if is_whole {
        props.take("modify");
    }
}

/// A usage with targets is something done with a tool to another thing, so it is no use of the tool.
fn uses(props: &mut Attributes) {
    let Some(usages) = props.get("usages").and_then(Value::as_map) else { return };
    let is_use = |(verb, usage): &(&String, &Value)| {
        *verb != "open_container" && field(usage, "params").is_none()
    };
    let uses: Map =
        usages.iter().filter(is_use).map(|(verb, _)| (verb.clone(), Map::new().into())).collect();
    if !uses.is_empty() {
        props.set("uses", uses);
    }
    // Under its own name, `check` would take it for a misspelling.
    set_aside(props, "usages");
}

/// In WorldForge nearly all things are planted, and those that are light can still be picked up.
fn weigh(props: &mut Attributes, is_size_guessed: bool) {
    let volume = props.get("bbox").and_then(numbers).map(shape::volume);
    let derived = volume.zip(props.number("density")).map(|(volume, density)| volume * density);
    let Some(mass) = props.number("mass").or(derived) else { return };
    if !props.has("mass") && !is_size_guessed && mass >= 1e-3 {
        props.set("mass", tidy(mass));
    }
    let is_loose = !props.is("rooted") && !props.is("perceptive") && !props.has("terrain-mod");
    let is_planted = props.text("mode") == Some("planted");
    if mass <= PORTABLE_KG && is_loose && is_planted && !props.has("portable") {
        props.set("portable", true);
    }
}
