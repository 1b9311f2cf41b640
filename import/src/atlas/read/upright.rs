//! From z up to y up. It is a quarter turn about x, so (x, y, z) becomes (x, z, -y).

use demesne_domains::Value;

use super::Dumped;
use crate::atlas::Up;
use crate::atlas::values::{Map, numbers};

/// Flat dumps are z-up and nested ones y-up, but for a time flat ones were y-up too. So the layout
/// decides, unless things both spread out across the other axis and are turned about it.
pub(super) fn axis(entities: &[Dumped], is_flat: bool) -> Up {
    let all = |key| entities.iter().filter_map(move |entity| entity.attributes.get(key));
    let turns: Vec<[f64; 4]> = all("orientation").filter_map(numbers).collect();
    let places: Vec<[f64; 3]> = all("pos").filter_map(numbers).collect();
    let turning = |axis: usize| turns.iter().map(|turn| turn[axis].abs()).sum::<f64>();
    let spread = |axis: usize| {
        let mean = places.iter().map(|pos| pos[axis]).sum::<f64>() / places.len() as f64;
        places.iter().map(|pos| (pos[axis] - mean).abs()).sum::<f64>()
    };
    let is_up = |up, level| turning(up) > 2.0 * turning(level) + 0.5 && spread(up) < spread(level);
    if is_up(2, 1) || is_flat && !is_up(1, 2) { Up::Z } else { Up::Y }
}

/// Turns every attribute that is known to have axes.
pub(super) fn turn(attributes: &mut Map) {
    for (name, value) in attributes {
        match name.split('!').next().unwrap_or_default().replace('-', "_").as_str() {
            "pos" | "velocity" | "propel" | "angular" | "orientation" | "planted_rotation"
            | "active_rotation" => direction(value),
            "bbox" => bbox(value),
            "scale" => swap_y_and_z(value),
            "terrainmod" => {
                inside(value, "shape", outline);
                inside(value, "slopes", on_map);
            }
            "area" => inside(value, "shape", outline),
            "terrain" => inside(value, "points", |points| each(points, base_point)),
            "terrain_points" => each(value, base_point),
            "transforms" => transform(value),
            "geometry" => {
                inside(value, "type", shape_name);
                inside(value, "shapes", |all| each(all, |part| inside(part, "points", bbox)));
            }
            _ => {}
        }
    }
}

/// A vector, or a quaternion, whose axis is one.
fn direction(value: &mut Value) {
    if numbers::<3>(value).is_some() || numbers::<4>(value).is_some() {
        swap_y_and_z(value);
        negate(value, 2);
    }
}

fn bbox(value: &mut Value) {
    let from_origin = numbers(value).map(|[x, y, z]| [0.0, 0.0, 0.0, x, y, z]);
    if let Some([x0, y0, z0, x1, y1, z1]) = numbers(value).or(from_origin) {
        *value = [x0, z0, 0.0 - y1, x1, z1, 0.0 - y0].into();
    }
}

fn outline(shape: &mut Value) {
    inside(shape, "points", |points| each(points, on_map));
    for key in ["position", "point", "size"] {
        inside(shape, key, on_map);
    }
}

/// A place on the map, which may have a height after it.
fn on_map(point: &mut Value) {
    if numbers::<3>(point).is_some() { direction(point) } else { negate(point, 1) }
}

/// Two grid coordinates, and then the height.
fn base_point(point: &mut Value) {
    negate(point, 1);
}

fn transform(value: &mut Value) {
    let Value::Map(entries) = value else { return };
    for (key, entry) in entries {
        if entry.as_map().is_some() {
            transform(entry);
        } else if key.starts_with("translate") || key == "rotate" {
            direction(entry);
        }
    }
}

fn shape_name(value: &mut Value) {
    if let Some((shape, axis @ ("y" | "z"))) = value.as_str().and_then(|it| it.split_once('-')) {
        *value = format!("{shape}-{}", if axis == "y" { "z" } else { "y" }).into();
    }
}

fn swap_y_and_z(value: &mut Value) {
    if let Value::List(items) = value
        && items.len() >= 3
    {
        items.swap(1, 2);
    }
}

fn negate(value: &mut Value, index: usize) {
    if let Value::List(items) = value
        && let Some(number) = items.get(index).and_then(Value::as_f64)
    {
        items[index] = Value::Float(0.0 - number);
    }
}

fn inside(value: &mut Value, key: &str, change: impl FnOnce(&mut Value)) {
    if let Value::Map(entries) = value
        && let Some(entry) = entries.get_mut(key)
    {
        change(entry);
    }
}

fn each(value: &mut Value, change: impl FnMut(&mut Value)) {
    match value {
        Value::List(items) => items.iter_mut().for_each(change),
        Value::Map(entries) => entries.values_mut().for_each(change),
        _ => {}
    }
}
