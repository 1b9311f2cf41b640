//! The properties that the core gives a meaning to, and the check on each when it is written.

use std::ops::RangeInclusive;

use demesne_physics::{MAX_COORDINATE, Vec3};

use super::profile::GREATEST_RADIUS_M;
use super::{Outside, check_name, fields, shapes, terrain_mod};
use crate::rules::Catalogue;
use crate::things::{modifiers, uses};
use crate::{Error, Value, limits};

pub(crate) const ACCOUNT: &str = "__account";
pub(crate) const ACTIVE_ROTATION: &str = "active-rotation";
pub(crate) const AFLOAT: &str = "__afloat";
pub(crate) const AMOUNT: &str = "amount";
pub(crate) const ARRIVED_IN: &str = "__arrived-in";
pub(crate) const BASE: &str = "__base";
pub(crate) const CAPACITY: &str = "capacity";
pub(crate) const COOLDOWNS: &str = "_cooldowns";
pub(crate) const EDGES: &str = "edges";
pub(crate) const PORTAL: &str = "portal";
pub(crate) const EFFECTS: &str = "effects";
pub(crate) const INSIDE: &str = "__inside";
pub(crate) const LOCKED: &str = "locked";
pub(crate) const MODE: &str = "mode";
pub(crate) const MODIFIERS: &str = "modifiers";
pub(crate) const OPENED_BY: &str = "__opened-by";
pub(crate) const OUTFIT: &str = "outfit";
pub(crate) const OWNER: &str = "owner";
pub(crate) const PARKED: &str = "__parked";
pub(crate) const PLANTED_ON: &str = "planted-on";
pub(crate) const PROPEL: &str = "propel";
pub(crate) const SPIN: &str = "spin";
pub(crate) const SUBMERGED: &str = "submerged";
pub(crate) const TASK: &str = "task";
pub(crate) const TRADES: &str = "_trades";
pub(crate) const TRANSFORMS: &str = "transforms";
pub(crate) const VELOCITY: &str = "velocity";

const FAR: f64 = MAX_COORDINATE as f64;

/// In order of name. The flag says whether the property goes into an entity's `Profile`.
const KNOWN: &[(&str, Expect, bool)] = &[
    (ACCOUNT, Expect::WrittenBy("logging in"), false),
    (AFLOAT, Expect::WrittenBy("floating"), false),
    (ARRIVED_IN, Expect::WrittenBy("coming from another zone"), false),
    (BASE, Expect::WrittenBy("setting the properties in it"), false),
    (INSIDE, Expect::WrittenBy("entering and leaving triggers"), false),
    (OPENED_BY, Expect::WrittenBy("the uses `open` and `close`"), false),
    (PARKED, Expect::WrittenBy("logging in and out"), true),
    (COOLDOWNS, Expect::WrittenBy("uses"), false),
    (TRADES, Expect::WrittenBy("trading"), false),
    (ACTIVE_ROTATION, Expect::WrittenBy("`planted-rotation`"), false),
    (AMOUNT, Expect::Count(1, limits::AMOUNT), false),
    ("bbox", Expect::Form(|value| fields::bbox(value).map(drop)), true),
    (CAPACITY, Expect::Count(0, u32::MAX as u64), false),
    ("collider", Expect::TEXT, true),
    ("domain", Expect::Domain, true),
    (EDGES, Expect::Form(crate::zones::check_edges), false),
    (EFFECTS, Expect::Form(modifiers::check_effects), false),
    ("entrance", Expect::POINT, false),
    ("exit", Expect::POINT, false),
    ("floats", Expect::Bool, true),
    ("friction", Expect::Number(0.0, 10.0), true),
    ("gravity", Expect::Number(0.0, 1000.0), true),
    ("hull", Expect::Form(|value| shapes::hull(value).map(drop)), true),
    ("key", Expect::ANY, false),
    ("launched-by", Expect::Entity, false),
    ("lock", Expect::ANY, false),
    (LOCKED, Expect::Bool, false),
    ("mass", Expect::Number(0.0, 1e12), true),
    ("max-slope", Expect::Number(0.0, 1.55), true),
    (MODE, Expect::Word(&["free", "fixed", "planted", "projectile"]), true),
    ("model", Expect::TEXT, true),
    (MODIFIERS, Expect::Form(modifiers::check), false),
    ("name", Expect::TEXT, false),
    ("open-to-view", Expect::Bool, true),
    (OUTFIT, Expect::WrittenBy("the Wield op (`world-admin equip`)"), false),
    (OWNER, Expect::Entity, false),
    ("parts", Expect::Form(|value| shapes::parts(value).map(drop)), true),
    ("perceptive", Expect::Bool, true),
    ("planted-offset", Expect::Number(-FAR, FAR), true),
    (PLANTED_ON, Expect::Entity, false),
    ("planted-rotation", Expect::Form(|value| fields::rotation(value).map(drop)), true),
    ("planted-scaled-offset", Expect::Number(-1000.0, 1000.0), true),
    ("portable", Expect::Bool, false),
    (PORTAL, Expect::Form(crate::zones::check_portal), false),
    (PROPEL, Expect::POINT, false),
    ("reach", Expect::Number(0.0, 1000.0), false),
    ("restitution", Expect::Number(0.0, 1.0), true),
    ("rulesets", Expect::Rulesets, true),
    ("shape", Expect::Word(shapes::ALL), true),
    ("shove-mass", Expect::Number(0.0, 1e12), true),
    ("solid", Expect::Bool, true),
    ("spawn-point", Expect::Bool, true),
    ("speed-flight", Expect::Number(0.0, 100.0), true),
    ("speed-ground", Expect::Number(0.0, 100.0), true),
    ("speed-jump", Expect::Number(0.0, 100.0), true),
    ("speed-water", Expect::Number(0.0, 100.0), true),
    (SPIN, Expect::Form(check_speed), false),
    ("step-height", Expect::Number(0.0, 100.0), true),
    (SUBMERGED, Expect::WrittenBy("going into water and out of it"), false),
    ("talk-range", Expect::Number(0.0, 1e6), false),
    (TASK, Expect::WrittenBy("a use that has a duration"), false),
    ("terrain", Expect::Terrain, true),
    ("terrain-mod", Expect::Form(|value| terrain_mod::read(value).map(drop)), true),
    (TRANSFORMS, Expect::Form(|value| Outside::of(value, Vec3::ONE).map(drop)), true),
    ("trigger", Expect::Bool, true),
    ("uses", Expect::Form(uses::check), false),
    (VELOCITY, Expect::Form(check_speed), false),
    ("vis-dist", Expect::Number(0.0, GREATEST_RADIUS_M as f64), true),
    ("visibility", Expect::Word(&["public", "protected", "private"]), true),
    ("water-body", Expect::Bool, true),
];

#[derive(Clone, Copy)]
enum Expect {
    Bool,
    Number(f64, f64),
    Count(u64, u64),
    Word(&'static [&'static str]),
    Entity,
    Form(fn(&Value) -> Result<(), Error>),
    Domain,
    Terrain,
    Rulesets,
    WrittenBy(&'static str),
}

/// The names of the properties that the core checks and gives a meaning to.
pub fn known_properties() -> impl Iterator<Item = &'static str> {
    KNOWN.iter().map(|&(name, ..)| name)
}

pub(crate) fn is_in_profile(name: &str) -> bool {
    find(name).is_some_and(|&(.., in_profile)| in_profile)
}

/// Whether it is the core's note of where an entity is or what it is doing, rather than of what it is.
pub(crate) fn is_mark(name: &str) -> bool {
    name == PLANTED_ON || matches!(find(name), Some((_, Expect::WrittenBy(_), _)))
}

/// Whether it changes too often to be stored as a property, and so lives with the motion.
pub(crate) fn is_motion(name: &str) -> bool {
    [PROPEL, VELOCITY, SPIN].contains(&name)
}

/// The range that modifiers must keep a property in; `None` if it is not theirs to change.
pub(crate) fn modifiable_range(name: &str) -> Option<RangeInclusive<f64>> {
    match find(name) {
        Some(&(_, Expect::Number(low, high), _)) => Some(low..=high),
        Some(_) => None,
        None => Some(f64::MIN..=f64::MAX),
    }
}

/// Refuses a write, or a removal, of a property that only the core may write.
pub(crate) fn check_writable(name: &str) -> Result<(), Error> {
    check_name("property", name)?;
    match find(name) {
        Some((_, Expect::WrittenBy(writer), _)) => Err(Error::invalid("it is read-only")
            .with_hint(format!("it is changed by {writer}"))
            .about_property(name)),
        _ => Ok(()),
    }
}

/// Checks a value for the property `name`, and returns it with keywords in their usual spelling.
pub(crate) fn check(catalogue: &Catalogue, name: &str, value: Value) -> Result<Value, Error> {
    check_writable(name)?;
    let checked = value.measure().and_then(|_| match find(name) {
        Some(&(_, expect, _)) => Ok(expect.check(catalogue, name, &value)?.unwrap_or(value)),
        None => Ok(value),
    });
    let checked = checked.and_then(|value| {
        catalogue.rulesets().try_for_each(|ruleset| ruleset.check_property(name, &value))?;
        Ok(value)
    });
    checked.map_err(|error| error.about_property(name))
}

/// Checks what the core will read of a property that no write has checked under these rules.
pub(crate) fn check_stored(catalogue: &Catalogue, name: &str, value: &Value) -> Result<(), Error> {
    let Some(&(_, expect, _)) = find(name) else { return Ok(()) };
    expect.check(catalogue, name, value).map(drop).map_err(|error| error.about_property(name))
}

fn find(name: &str) -> Option<&'static (&'static str, Expect, bool)> {
    // Most names differ in their first letter, which takes no call to compare.
    let order =
        |key: &str| key.bytes().next().cmp(&name.bytes().next()).then_with(|| key.cmp(name));
    KNOWN.binary_search_by(|(key, ..)| order(key)).ok().map(|at| &KNOWN[at])
}

impl Expect {
    const ANY: Self = Self::Form(|_| Ok(()));
    const POINT: Self = Self::Form(|value| fields::point(value).map(drop));
    const TEXT: Self = Self::Form(|value| fields::text(value).map(drop));

    /// Returns the usual form of a value that may be written in several.
    fn check(
        self,
        catalogue: &Catalogue,
        name: &str,
        value: &Value,
    ) -> Result<Option<Value>, Error> {
        Ok(Some(match self {
            Self::Bool if value.as_bool().is_none() => {
                return Err(fields::expected("true or false", value));
            }
            Self::Bool | Self::WrittenBy(_) => return Ok(None),
            Self::Number(low, high) => return fields::number(value, low..=high).map(|_| None),
            Self::Form(check) => return check(value).map(|()| None),
            Self::Count(low, high) => Value::Int(fields::count(value, low..=high)? as i64),
            Self::Entity => fields::entity(value)?.into(),
            Self::Word(words) => fields::word(name, value, words.iter().copied())?.into(),
            Self::Domain => {
                fields::word(name, value, catalogue.domain_names().chain(["none"]))?.into()
            }
            Self::Terrain => fields::word(name, value, catalogue.terrain_names())?.into(),
            Self::Rulesets => check_rulesets(catalogue, value)?,
        }))
    }
}

fn check_rulesets(catalogue: &Catalogue, value: &Value) -> Result<Value, Error> {
    let mut names = Vec::new();
    for item in value.as_list().ok_or_else(|| fields::expected("a list of names", value))? {
        let name = fields::word("ruleset", item, catalogue.rulesets().map(|known| known.name()))?;
        if names.contains(&name.into()) {
            return Err(Error::invalid(format!("the ruleset {name:?} is named twice")));
        }
        names.push(name.into());
    }
    Ok(Value::List(names))
}

fn check_speed(value: &Value) -> Result<(), Error> {
    if fields::point(value)?.length() > limits::SPEED {
        return Err(Error::limit("its length", limits::SPEED as usize, "a second"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_is_in_the_order_that_the_search_needs() {
        assert!(super::known_properties().is_sorted());
    }
}
