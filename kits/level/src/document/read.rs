//! From a TOML file's values to a level. Ranges are the validator's business.

use demesne_domains::kit::{Fault, Field};
use demesne_domains::{Value, Vec2, Vec3};

use super::{
    BakeSettings, Brush, Falloff, Form, Land, Level, LevelEntity, Light, Material, Pattern, Probe,
    Rise, Shadow, Sky, Spotlight,
};
use crate::limits;

const BOUNDS: &str = "[min x, y, z, max x, y, z]";
const FORMS: [&str; 4] = ["box", "ramp", "points", "planes"];
/// Stands in for a shape that cannot be read, so that its mistake is told once.
const STAND_IN: [f64; 6] = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];

impl Level {
    /// As much of a document as can be read, and what could not be. [Validate](Self::faults) it next.
    pub fn read(document: &Value) -> (Self, Vec<Fault>) {
        Field::read(document, |root| level(&root).unwrap_or_default())
    }
}

fn level(root: &Field<'_>) -> Option<Level> {
    if let Some(format) = root.get("format")
        && let Some(newer) = format.whole().filter(|&it| it > limits::FORMAT)
    {
        let message = format!("it is {newer}, but this release reads {}", limits::FORMAT);
        root.report(format.at().fault(message).with_help("use a newer world-server"));
        return None;
    }
    let keys =
        ["format", "bake", "sky", "materials", "heightfield", "brushes", "lights", "entities"];
    root.table(&keys)?;
    let materials = root.get("materials").map(|it| it.entries()).unwrap_or_default();
    Some(Level {
        bake: root.get("bake").and_then(|it| bake(&it)).unwrap_or_default(),
        sky: root.get("sky").and_then(|it| sky(&it)),
        materials: materials.iter().map(|(name, it)| (name.to_string(), material(it))).collect(),
        heightfield: root.get("heightfield").and_then(|it| land(&it)),
        brushes: list(root, "brushes", limits::BRUSHES, brush),
        lights: list(root, "lights", limits::LIGHTS, light),
        entities: list(root, "entities", limits::ENTITIES, entity),
    })
}

fn list<T>(table: &Field<'_>, key: &str, most: usize, read: fn(&Field<'_>) -> T) -> Vec<T> {
    table.get(key).map_or_else(Vec::new, |it| it.items(most).iter().map(read).collect())
}

fn text(table: &Field<'_>, key: &str) -> Option<String> {
    table.get(key)?.text().map(str::to_owned)
}

fn bake(table: &Field<'_>) -> Option<BakeSettings> {
    table.table(&["texel-size", "samples", "bounces", "ambient", "cell-size"])?;
    let mut bake = BakeSettings::default();
    table.fill("texel-size", &mut bake.texel_size, Field::number);
    table.fill("samples", &mut bake.samples, Field::whole);
    table.fill("bounces", &mut bake.bounces, Field::whole);
    table.fill("ambient", &mut bake.ambient, Field::number);
    table.fill("cell-size", &mut bake.cell_size, Field::number);
    Some(bake)
}

fn sky(table: &Field<'_>) -> Option<Sky> {
    table.table(&["hour", "latitude", "sun", "sun-color", "color"])?;
    let mut sky = Sky::default();
    table.fill("hour", &mut sky.hour, Field::number);
    table.fill("latitude", &mut sky.latitude, Field::number);
    table.fill("sun", &mut sky.sun, Field::number);
    table.fill("sun-color", &mut sky.sun_color, Field::color);
    table.fill("color", &mut sky.color, Field::color);
    Some(sky)
}

fn material(table: &Field<'_>) -> Material {
    let looks = ["color", "pattern", "texture", "scale", "roughness", "metallic", "glow"];
    table.table(&[&looks[..], &["hidden", "breakable"]].concat());
    let pattern = table.get("pattern").and_then(|it| it.word(&Pattern::WORDS));
    let mut material = Material { pattern, texture: text(table, "texture"), ..Material::default() };
    if material.texture.is_some() {
        material.color = 0xffffff;
    }
    table.fill("color", &mut material.color, Field::color);
    table.fill("scale", &mut material.scale, Field::number);
    table.fill("roughness", &mut material.roughness, Field::number);
    table.fill("metallic", &mut material.metallic, Field::number);
    table.fill("glow", &mut material.glow, Field::number);
    table.fill("hidden", &mut material.hidden, Field::flag);
    table.fill("breakable", &mut material.breakable, Field::flag);
    material
}

fn land(table: &Field<'_>) -> Option<Land> {
    table.table(&["origin", "cell-size", "heights", "material"])?;
    let row = |row: &Field<'_>| {
        let heights = row.items(limits::HEIGHTFIELD_SIDE).into_iter();
        heights.map(|it| it.number().unwrap_or_default()).collect()
    };
    let heights = table.need("heights")?.items(limits::HEIGHTFIELD_SIDE).iter().map(row).collect();
    let mut land =
        Land { material: text(table, "material"), ..Land::new(Vec2::ZERO, 1.0, heights) };
    let origin = |it: &Field<'_>| it.numbers("[x, z]").map(|[x, z]| Vec2::new(x as f32, z as f32));
    table.fill("origin", &mut land.origin, origin);
    table.fill("cell-size", &mut land.cell_size, Field::number);
    Some(land)
}

fn brush(table: &Field<'_>) -> Brush {
    let rest = ["rises", "material", "top", "bottom", "materials", "shadow", "breakable", "solid"];
    let form = table.table(&[&FORMS[..], &rest].concat()).and_then(form);
    let names = |it: &Field<'_>| it.text().unwrap_or_default().to_owned();
    let materials = list(table, "materials", limits::PLANES, names);
    let mut brush = Brush {
        material: text(table, "material"),
        top: text(table, "top"),
        bottom: text(table, "bottom"),
        materials: if form.is_some() { materials } else { Vec::new() },
        shadow: table.get("shadow").and_then(|it| it.word(&Shadow::WORDS)),
        ..Brush::new(form.unwrap_or(Form::Box(STAND_IN)))
    };
    table.fill("breakable", &mut brush.breakable, Field::flag);
    table.fill("solid", &mut brush.solid, Field::flag);
    brush
}

fn form(table: &Field<'_>) -> Option<Form> {
    fn rows<const N: usize>(list: &Field<'_>, most: usize, form: &str) -> Option<Vec<[f64; N]>> {
        Vec::from_iter(list.items(most).iter().map(|it| it.numbers(form))).into_iter().collect()
    }
    let given = Vec::from_iter(FORMS.iter().filter_map(|&key| Some((key, table.get(key)?))));
    let [(key, numbers)] = &given[..] else {
        table.report(table.at().fault("a brush has one of `box`, `ramp`, `points` and `planes`"));
        return None;
    };
    if let Some(rises) = table.get("rises").filter(|_| *key != "ramp") {
        table.report(rises.at().fault("only a `ramp` rises"));
    }
    match *key {
        "box" => numbers.numbers(BOUNDS).map(Form::Box),
        "ramp" => {
            let rise = table.need("rises").and_then(|it| it.word(&Rise::WORDS));
            Some(Form::Ramp(numbers.numbers(BOUNDS)?, rise?))
        }
        "points" => rows(numbers, limits::POINTS, "[x, y, z]").map(Form::Points),
        _ => rows(numbers, limits::PLANES, "[a, b, c, d]").map(Form::Planes),
    }
}

fn light(table: &Field<'_>) -> Light {
    table.table(&["pos", "color", "strength", "range", "falloff", "radius", "direction", "angle"]);
    let mut light = Light::at(table.need("pos").and_then(|it| it.point()).unwrap_or_default());
    table.fill("color", &mut light.color, Field::color);
    table.fill("strength", &mut light.strength, Field::number);
    table.fill("range", &mut light.range, Field::number);
    table.fill("falloff", &mut light.falloff, |it| it.word(&Falloff::WORDS));
    table.fill("radius", &mut light.radius, Field::number);
    if table.get("direction").or(table.get("angle")).is_some() {
        let spot = light.spot.insert(Spotlight::new(Vec3::NEG_Y, 1.0));
        table.fill("direction", &mut spot.direction, Field::point);
        table.fill("angle", &mut spot.angle, Field::number);
    }
    light
}

fn entity(table: &Field<'_>) -> LevelEntity {
    // A probe has no other faults to follow from a missing kind.
    let kind = table.need("kind").and_then(|it| it.text());
    let mut entity = LevelEntity::of(kind.unwrap_or(Probe::KIND));
    entity.pos = table.get("pos").map(|it| it.point().unwrap_or_default());
    if kind.is_none() {
        table.value().as_map().or_else(|| table.expected("a table"));
        return entity.at(Vec3::ZERO);
    }
    if entity.is(Probe::KIND) {
        table.table(&["kind", "pos", "radius", "intensity", "face-size", "levels", "near", "far"]);
        let (number, whole) = (|key| table.get(key)?.number(), |key| table.get(key)?.whole());
        entity.probe = Probe {
            radius: number("radius"),
            intensity: number("intensity"),
            face_size: whole("face-size"),
            levels: whole("levels"),
            near: number("near"),
            far: number("far"),
        };
        return entity;
    }
    table.table(&["kind", "pos", "yaw", "brushes", "props"]);
    entity.yaw = table.get("yaw").and_then(|it| it.number());
    entity.brushes = list(table, "brushes", limits::ENTITY_BRUSHES, brush);
    let props = table.get("props").map(|it| it.entries()).unwrap_or_default().into_iter();
    entity.props = props.map(|(name, it)| (usual_spelling(name), it.value().clone())).collect();
    entity
}

/// Any name that is not known is the game's own, and stays as it is.
fn usual_spelling(written: &str) -> String {
    let folded = written.to_ascii_lowercase().replace(['_', ' '], "-");
    let mut known = demesne_domains::known_properties().chain(["mechanism", "look"]);
    known.find(|&name| name == folded).unwrap_or(written).to_owned()
}
