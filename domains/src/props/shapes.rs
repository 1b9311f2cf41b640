//! The shape that `shape`, `bbox`, `hull`, `parts`, `model` and `collider` add up to.

use demesne_physics::{Aabb, Quat, Shape, ShapeError, Vec3};

use super::fields::{self, Fields};
use crate::rules::Catalogue;
use crate::{Error, Value, limits};

const FITTED: [&str; 4] = ["box", "ball", "capsule", "cylinder"];
pub(super) const ALL: &[&str] = &["box", "ball", "capsule", "cylinder", "hull", "compound", "mesh"];

/// Reads the properties that `prop` gives, each of which has passed its own check.
pub(super) fn of<'a>(
    catalogue: &Catalogue,
    prop: impl Fn(&str) -> Option<&'a Value>,
) -> Result<Option<Shape>, Error> {
    if let Some(name) = prop("collider").and_then(Value::as_str) {
        return catalogue.collider(name).cloned().map(Some);
    }
    let word = prop("shape").and_then(Value::as_str);
    let model = || prop("model").and_then(Value::as_str).map(|name| catalogue.model(name));
    let lacks = |what: &str, remedy: &str| {
        let word = word.unwrap_or_default();
        Error::invalid(format!("the shape is {word:?}, but there {what}")).with_hint(remedy)
    };
    Ok(Some(match (word, prop("hull"), prop("parts")) {
        (Some("compound") | None, _, Some(list)) => parts(list)?,
        (Some("hull") | None, Some(points), _) => hull(points)?,
        (Some("hull"), ..) => {
            return Err(lacks("are no points", "list them in `hull`, as [[x, y, z], ...]"));
        }
        (Some("compound"), ..) => {
            let missing = || lacks("are no parts", "list them in `parts`, or name a `model`");
            model().ok_or_else(missing)??.compound.clone()
        }
        (Some("mesh"), ..) => {
            let missing = || lacks("is no model", "name a glTF file in `model`");
            model().ok_or_else(missing)??.mesh.clone()
        }
        _ => match prop("bbox") {
            Some(bbox) => fitted(word, fields::bbox(bbox)?),
            None => return Ok(None),
        },
    }))
}

pub(super) fn hull(value: &Value) -> Result<Shape, Error> {
    let items = value.as_list().ok_or_else(|| Error::invalid("expected a list of points"))?;
    let points: Vec<Vec3> = items.iter().map(fields::point).collect::<Result<_, _>>()?;
    Shape::hull(&points).map_err(refusal)
}

pub(super) fn parts(value: &Value) -> Result<Shape, Error> {
    let items = value.as_list().ok_or_else(|| fields::expected("a list of parts", value))?;
    if items.len() > limits::PARTS {
        return Err(Error::limit("the list", limits::PARTS, "parts"));
    }
    let numbered = |(at, item)| part(item).map_err(|error| fields::under(&format!("{at}"), error));
    let parts: Vec<_> = (1..).zip(items).map(numbered).collect::<Result<_, _>>()?;
    Shape::compound(parts).map_err(refusal)
}

fn part(value: &Value) -> Result<(Shape, Vec3, Quat), Error> {
    let part = Fields::of(value, &["bbox", "shape", "hull", "translate", "rotate"])?;
    let word = part.read("shape", |word| fields::word("shape", word, FITTED))?;
    let shape = match (part.read("hull", hull)?, part.read("bbox", fields::bbox)?) {
        (Some(hull), None) => hull,
        (None, Some(bbox)) => fitted(word, bbox),
        _ => return Err(Error::invalid("a part has either a `bbox` or a `hull`")),
    };
    let translate = part.read("translate", fields::point)?.unwrap_or_default();
    Ok((shape, translate, part.read("rotate", fields::rotation)?.unwrap_or_default()))
}

fn fitted(word: Option<&str>, bbox: Aabb) -> Shape {
    match word {
        Some("ball") => Shape::ball(bbox),
        Some("capsule") => Shape::capsule(bbox),
        Some("cylinder") => Shape::cylinder(bbox),
        _ => Shape::cuboid(bbox),
    }
}

fn refusal(error: ShapeError) -> Error {
    Error::invalid(error.to_string())
}
