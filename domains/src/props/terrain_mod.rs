//! `terrain-mod`: how a planted entity reshapes the ground.

use demesne_physics::{GroundArea, GroundEffect, GroundMod, Vec2};

use super::fields::{self, Fields};
use crate::{Error, Value};

const KEYS: &[&str] = &["type", "height", "gradient", "depth", "disc", "centre", "box", "polygon"];

pub(super) fn read(value: &Value) -> Result<GroundMod, Error> {
    let modifier = Fields::of(value, KEYS)?;
    GroundMod::new(effect(&modifier)?, area(&modifier)?)
        .map_err(|error| Error::invalid(error.to_string()))
}

fn effect(modifier: &Fields<'_>) -> Result<GroundEffect, Error> {
    const TYPES: [&str; 4] = ["level", "adjust", "slope", "crater"];
    let kind =
        modifier.read("type", |kind| fields::word("type", kind, TYPES))?.ok_or_else(|| {
            Error::invalid("it has no `type`")
                .with_hint(format!("use one of: {}", TYPES.join(", ")))
        })?;
    let height = modifier.read("height", fields::length)?;
    let gradient = modifier.read("gradient", pair)?;
    Ok(match (kind, height, gradient, modifier.read("depth", fields::length)?) {
        ("level", _, None, None) => GroundEffect::Level { height: height.unwrap_or(0.0) },
        ("adjust", Some(height), None, None) => GroundEffect::Adjust { height },
        ("slope", _, Some(gradient), None) => {
            GroundEffect::Slope { height: height.unwrap_or(0.0), gradient }
        }
        ("crater", None, None, Some(depth)) => GroundEffect::Crater { depth },
        _ => {
            let takes = match kind {
                "slope" => "a `gradient`, and perhaps a `height`",
                "crater" => "a `depth` only",
                _ => "a `height` only",
            };
            return Err(Error::invalid(format!("the type {kind:?} takes {takes}")));
        }
    })
}

fn area(modifier: &Fields<'_>) -> Result<GroundArea, Error> {
    let corners = modifier.read("box", |it| fields::lengths(it, "[min x, min z, max x, max z]"))?;
    let points = modifier.read("polygon", |points| {
        let list = points.as_list().ok_or_else(|| fields::expected("a list of points", points))?;
        list.iter().map(pair).collect()
    })?;
    let (radius, centre) = (modifier.read("disc", fields::length)?, modifier.read("centre", pair)?);
    match (radius, centre, corners, points) {
        (Some(radius), _, None, None) => {
            Ok(GroundArea::Disc { centre: centre.unwrap_or_default(), radius })
        }
        (None, None, Some([a, b, c, d]), None) => {
            Ok(GroundArea::Box { min: Vec2::new(a, b), max: Vec2::new(c, d) })
        }
        (None, None, None, Some(points)) => Ok(GroundArea::Polygon(points)),
        _ => Err(Error::invalid("it needs exactly one area")
            .with_hint("give a `disc` (which may have a `centre`), a `box` or a `polygon`")),
    }
}

fn pair(value: &Value) -> Result<Vec2, Error> {
    fields::lengths(value, "[x, z]").map(Vec2::from_array)
}
