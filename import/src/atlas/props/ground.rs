//! `terrainmod`, which has our spelling by now but not our form.

use demesne_domains::Value;

use super::set_aside;
use crate::atlas::attributes::Attributes;
use crate::atlas::values::{Map, field, numbers, tidy, tidy_list};

pub(super) fn translate(props: &mut Attributes, ground: f64) {
    let Some(theirs) = props.get("terrain-mod") else { return };
    let Some(ours) = terrain_mod(theirs, ground) else { return set_aside(props, "terrain-mod") };
    props.set("terrain-mod", ours);
    // Here only what is planted shapes the ground.
    props.set("mode", "planted");
}

fn terrain_mod(theirs: &Value, ground: f64) -> Option<Map> {
    let number = |key| field(theirs, key).and_then(Value::as_f64);
    let mut ours = area(field(theirs, "shape")?)?;
    let kind = field(theirs, "type")?.as_str()?.trim_end_matches("mod");
    // Their `height` counts from zero, and ours from the ground, as their `heightoffset` does.
    let level = number("height").map(|height| height - ground).or(number("heightoffset"));
    let (key, amount) = match kind {
        "level" | "slope" => ("height", level.unwrap_or(0.0)),
        "adjust" => ("height", number("height").or(number("heightoffset")).unwrap_or(0.0)),
        "crater" => ("depth", ours.get("disc")?.as_f64()?),
        _ => return None,
    };
    if kind == "slope" {
        ours.insert("gradient".into(), tidy_list(numbers::<2>(field(theirs, "slopes")?)?));
    }
    ours.extend([("type".into(), kind.into()), (key.into(), tidy(amount))]);
    Some(ours)
}

fn area(shape: &Value) -> Option<Map> {
    let point = |value: &Value| numbers(value).or(numbers(value).map(|[x, _, z]| [x, z]));
    let point_at = |key| field(shape, key).and_then(point);
    if let Some(radius) = field(shape, "radius").and_then(Value::as_f64) {
        let centre = point_at("position").unwrap_or_default();
        return Some([("disc".into(), tidy(radius)), ("centre".into(), tidy_list(centre))].into());
    }
    let corners: Vec<[f64; 2]> = match point_at("size") {
        Some([width, depth]) => {
            let [x, z] = point_at("point").or(point_at("position")).unwrap_or_default();
            vec![[x, z], [x + width, z], [x + width, z + depth], [x, z + depth]]
        }
        None => field(shape, "points")?.as_list()?.iter().map(point).collect::<Option<_>>()?,
    };
    let corners = corners.into_iter().map(Value::from).collect::<Vec<_>>();
    Some([("polygon".into(), corners.into())].into())
}
