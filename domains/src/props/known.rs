//! The properties that the core gives a meaning to, and the check on each when it is written.

use demesne_physics::{MAX_COORDINATE, Shape, Vec3};

use super::check_name;
use super::profile::GREATEST_RADIUS_M;
use crate::rules::Catalogue;
use crate::{Code, Error, Value};

pub(crate) const ACCOUNT: &str = "__account";
pub(crate) const OUTFIT: &str = "outfit";
pub(crate) const PARKED: &str = "__parked";
pub(crate) const PROPEL: &str = "propel";

const FAR: f64 = MAX_COORDINATE as f64;

/// In order of name. The flag says whether the property goes into an entity's `Profile`.
const KNOWN: &[(&str, Expect, bool)] = &[
    (ACCOUNT, Expect::WrittenBy("logging in"), false),
    (PARKED, Expect::WrittenBy("logging in and out"), true),
    ("bbox", Expect::Bbox, true),
    ("domain", Expect::Domain, true),
    ("gravity", Expect::Number(0.0, 1000.0), true),
    ("hull", Expect::Hull, true),
    ("mass", Expect::Number(0.0, 1e12), false),
    ("max-slope", Expect::Number(0.0, 1.55), true),
    ("mode", Expect::Word(&["free", "fixed", "planted"]), true),
    ("name", Expect::Text, false),
    (OUTFIT, Expect::WrittenBy("the Wield op (`world-admin equip`)"), false),
    ("perceptive", Expect::Bool, true),
    ("planted-offset", Expect::Number(-FAR, FAR), true),
    ("planted-scaled-offset", Expect::Number(-1000.0, 1000.0), true),
    ("portable", Expect::Bool, false),
    (PROPEL, Expect::Vector, false),
    ("reach", Expect::Number(0.0, 1000.0), false),
    ("rulesets", Expect::Rulesets, true),
    ("shape", Expect::Word(&["box", "ball", "capsule", "cylinder", "hull"]), true),
    ("solid", Expect::Bool, true),
    ("spawn-point", Expect::Bool, true),
    ("speed-ground", Expect::Number(0.0, 100.0), true),
    ("speed-jump", Expect::Number(0.0, 100.0), true),
    ("step-height", Expect::Number(0.0, 100.0), true),
    ("talk-range", Expect::Number(0.0, 1e6), false),
    ("terrain", Expect::Terrain, true),
    ("vis-dist", Expect::Number(0.0, GREATEST_RADIUS_M as f64), true),
    ("visibility", Expect::Word(&["public", "protected", "private"]), true),
    ("water-body", Expect::Bool, false),
];

#[derive(Clone, Copy)]
enum Expect {
    Bool,
    Text,
    Number(f64, f64),
    Word(&'static [&'static str]),
    Vector,
    Bbox,
    Hull,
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
        Some(&(_, expect, _)) => expect.check(catalogue, name, value),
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
    let checked = expect.check(catalogue, name, value.clone());
    checked.map(drop).map_err(|error| error.about_property(name))
}

fn find(name: &str) -> Option<&'static (&'static str, Expect, bool)> {
    KNOWN.binary_search_by(|(key, ..)| (*key).cmp(name)).ok().map(|at| &KNOWN[at])
}

impl Expect {
    fn check(self, catalogue: &Catalogue, name: &str, value: Value) -> Result<Value, Error> {
        let expected =
            |what: &str| Error::invalid(format!("expected {what}, not {}", value.kind()));
        let text = || value.as_str().ok_or_else(|| expected("a string"));
        match self {
            Self::Bool => drop(value.as_bool().ok_or_else(|| expected("true or false"))?),
            Self::Text => drop(text()?),
            Self::Number(low, high) => {
                let number = value.as_number().ok_or_else(|| expected("a number"))?;
                if !(low..=high).contains(&number) {
                    return Err(Error::invalid(format!("{number:?} is not from {low} to {high}")));
                }
            }
            Self::Vector => drop(point(&value)?),
            Self::Bbox => check_bbox(&value)?,
            Self::Hull => drop(hull(&value)?),
            Self::Word(words) => return choose(name, text()?, words.iter().copied()),
            Self::Domain => return choose(name, text()?, catalogue.domain_names().chain(["none"])),
            Self::Terrain => return choose(name, text()?, catalogue.terrain_names()),
            Self::Rulesets => {
                let items = value.as_list().ok_or_else(|| expected("a list of names"))?;
                return check_rulesets(catalogue, items);
            }
            Self::WrittenBy(_) => {}
        }
        Ok(value)
    }
}

fn choose<'a>(
    what: &str,
    word: &str,
    choices: impl Iterator<Item = &'a str> + Clone,
) -> Result<Value, Error> {
    let found = choices.clone().find(|choice| choice.eq_ignore_ascii_case(word.trim()));
    found.map(Value::from).ok_or_else(|| Error::unknown(Code::Invalid, what, word, choices))
}

fn check_rulesets(catalogue: &Catalogue, items: &[Value]) -> Result<Value, Error> {
    let mut names = Vec::new();
    for item in items {
        let word = item.as_str().ok_or_else(|| Error::invalid("expected a list of names"))?;
        let name = choose("ruleset", word, catalogue.rulesets().map(|ruleset| ruleset.name()))?;
        if names.contains(&name) {
            return Err(Error::invalid(format!("the ruleset {word:?} is named twice")));
        }
        names.push(name);
    }
    Ok(Value::List(names))
}

fn point(value: &Value) -> Result<Vec3, Error> {
    let point =
        value.as_vec3().ok_or_else(|| Error::invalid("expected three numbers, [x, y, z]"))?;
    within_range(point)
}

fn within_range(point: Vec3) -> Result<Vec3, Error> {
    if point.abs().max_element() > MAX_COORDINATE {
        return Err(Error::invalid(format!("each number must be within ±{MAX_COORDINATE}")));
    }
    Ok(point)
}

fn check_bbox(value: &Value) -> Result<(), Error> {
    const ORDER: &str = "[min x, min y, min z, max x, max y, max z]";
    let bbox =
        value.as_aabb().ok_or_else(|| Error::invalid(format!("expected six numbers, {ORDER}")))?;
    within_range(bbox.min)?;
    within_range(bbox.max)?;
    match (0..3).find(|&axis| bbox.min[axis] > bbox.max[axis]) {
        Some(axis) => {
            let axis = ["x", "y", "z"][axis];
            Err(Error::invalid(format!("min {axis} is above max {axis}"))
                .with_hint(format!("the order is {ORDER}")))
        }
        None => Ok(()),
    }
}

pub(super) fn hull(value: &Value) -> Result<Shape, Error> {
    let items = value.as_list().ok_or_else(|| Error::invalid("expected a list of points"))?;
    let points: Vec<Vec3> = items.iter().map(point).collect::<Result<_, _>>()?;
    Shape::hull(&points).map_err(|error| Error::invalid(error.to_string()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_is_in_the_order_that_the_search_needs() {
        assert!(super::known_properties().is_sorted());
    }
}
