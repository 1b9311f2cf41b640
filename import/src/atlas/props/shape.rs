//! `bbox`, `scale` and `geometry`.

use demesne_domains::Value;

use super::{Guess, set_aside};
use crate::atlas::attributes::Attributes;
use crate::atlas::values::{field, map_of, numbers, tidy, tidy_list};

type Bbox = [f64; 6];

pub(super) fn translate(props: &mut Attributes, guess: &Guess) {
    let step_factor = props.take("step_factor").and_then(|factor| factor.as_f64());
    let given = given(props);
    if given.is_none() {
        set_aside(props, "bbox");
    }
    let Some(bbox) = given.or_else(|| guess.bbox(props)) else { return };
    let scale = scale(props);
    let bbox = ordered(std::array::from_fn(|at| bbox[at] * scale[at % 3]));
    props.set("bbox", tidy_list(bbox));
    if let Some(factor) = step_factor {
        props.set("step-height", tidy(factor * (bbox[4] - bbox[1])));
    }
    if given.is_none() && guess.is_building {
        // Nothing says where its doors are, and a solid box would shut in all that stands there.
        props.set("solid", false);
    }

    let Some(geometry) = props.get("geometry") else { return };
    let shape = match field(geometry, "type").and_then(Value::as_str) {
        Some("sphere") => "ball",
        Some("capsule-y") => "capsule",
        Some("cylinder-y") => "cylinder",
        Some("compound") => {
            let Some(parts) = parts(geometry, bbox) else { return };
            props.set("parts", parts);
            "compound"
        }
        _ => return,
    };
    props.set("shape", shape);
}

pub(super) fn volume([x0, y0, z0, x1, y1, z1]: Bbox) -> f64 {
    (x1 - x0) * (y1 - y0) * (z1 - z0)
}

/// The bbox that WorldForge has for it, before scaling. One that is a mere point counts as none.
pub(super) fn given(attributes: &Attributes) -> Option<Bbox> {
    let bbox = attributes.get("bbox")?;
    // Three numbers are the far corner. Some rules still have it with z up, as their `height` shows.
    let from_origin = numbers(bbox).map(|[x, y, z]| match attributes.number("height") {
        Some(height) if height == z => [0.0, 0.0, -y, x, z, 0.0],
        _ => [0.0, 0.0, 0.0, x, y, z],
    });
    numbers(bbox).or(from_origin).filter(|bbox| bbox[..3] != bbox[3..])
}

pub(super) fn scale(attributes: &Attributes) -> [f64; 3] {
    let scale = attributes.get("scale").and_then(|scale| {
        let uniform = scale.as_f64().or(numbers(scale).map(|[all]| all));
        uniform.map(|all| [all; 3]).or(numbers(scale))
    });
    scale.filter(|scale| scale.iter().all(|it| *it > 0.0)).unwrap_or([1.0; 3])
}

fn ordered(mut bbox: Bbox) -> Bbox {
    for axis in 0..3 {
        if bbox[axis] > bbox[axis + 3] {
            bbox.swap(axis, axis + 3);
        }
    }
    bbox
}

/// The boxes of a compound, stretched so that together they fill `bbox`.
fn parts(geometry: &Value, bbox: Bbox) -> Option<Vec<Value>> {
    let shapes = field(geometry, "shapes")?.as_list()?.iter();
    let boxes: Vec<Bbox> =
        shapes.map(|it| numbers(field(it, "points")?).map(ordered)).collect::<Option<_>>()?;
    let union = |a: Bbox, b: Bbox| {
        std::array::from_fn(|at| if at < 3 { a[at].min(b[at]) } else { a[at].max(b[at]) })
    };
    let all = boxes.iter().copied().reduce(union).filter(|&all| volume(all) > 0.0)?;
    let fitted = |part: &Bbox| {
        let corners: Bbox = std::array::from_fn(|at| {
            let (low, high) = (at % 3, at % 3 + 3);
            bbox[low] + (part[at] - all[low]) / (all[high] - all[low]) * (bbox[high] - bbox[low])
        });
        map_of([("bbox", tidy_list(corners))])
    };
    Some(boxes.iter().map(fitted).collect())
}
