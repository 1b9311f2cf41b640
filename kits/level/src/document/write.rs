//! A level as the text of its file. What is unset, or as it is by default, is left out.

use std::fmt::Write;

use demesne_domains::Value;

use super::{
    BakeSettings, Brush, Falloff, Form, Land, Level, LevelEntity, Light, Material, Pattern, Rise,
    Shadow, Sky,
};
use crate::limits;

impl Level {
    /// The text of a `level.toml` that [reads](Self::read) back as this level. Properties that TOML
    /// cannot hold (null, bytes and references) are left out.
    pub fn to_toml(&self) -> String {
        let mut text = format!("format = {}\n", limits::FORMAT);
        // These come before any header, or they would belong to its table.
        text += &rows("brushes", self.brushes.iter().map(|it| brush(it).inline()));
        text += &rows("lights", self.lights.iter().map(|it| light(it).inline()));
        let mut materials = Table::default();
        for (name, it) in &self.materials {
            materials.set(name, material(it).inline());
        }
        for (header, table) in [("[bake]", bake(&self.bake)), ("[materials]", materials)] {
            if !table.0.is_empty() {
                text += &table.under(header);
            }
        }
        text.extend(self.sky.iter().map(|it| sky(it).under("[sky]")));
        text.extend(self.heightfield.iter().map(|it| land(it).under("[heightfield]")));
        text.extend(self.entities.iter().map(|it| entity(it).under("[[entities]]")));
        text
    }
}

#[derive(Default)]
struct Table(Vec<String>);

impl Table {
    fn set(&mut self, name: &str, text: String) {
        self.0.push(format!("{} = {text}", key(name)));
    }

    fn maybe(&mut self, name: &str, text: Option<String>) {
        text.into_iter().for_each(|text| self.set(name, text));
    }

    fn unless<T: PartialEq + ToString>(&mut self, name: &str, value: T, usual: T) {
        self.maybe(name, (value != usual).then(|| value.to_string()));
    }

    fn inline(self) -> String {
        if self.0.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", self.0.join(", ")) }
    }

    fn under(self, header: &str) -> String {
        self.0.iter().fold(format!("\n{header}\n"), |text, line| text + line + "\n")
    }
}

fn bake(bake: &BakeSettings) -> Table {
    let (mut table, usual) = (Table::default(), BakeSettings::default());
    table.unless("texel-size", bake.texel_size, usual.texel_size);
    table.unless("samples", bake.samples, usual.samples);
    table.unless("bounces", bake.bounces, usual.bounces);
    table.unless("ambient", bake.ambient, usual.ambient);
    table.unless("cell-size", bake.cell_size, usual.cell_size);
    table
}

fn sky(sky: &Sky) -> Table {
    let (mut table, usual) = (Table::default(), Sky::default());
    table.set("hour", sky.hour.to_string());
    table.unless("latitude", sky.latitude, usual.latitude);
    table.unless("sun", sky.sun, usual.sun);
    table.unless("sun-color", color(sky.sun_color), color(usual.sun_color));
    table.unless("color", color(sky.color), color(usual.color));
    table
}

fn material(material: &Material) -> Table {
    let (mut table, usual) = (Table::default(), Material::default());
    table.set("color", color(material.color));
    table.maybe("pattern", material.pattern.map(|it| word(&Pattern::WORDS, it)));
    table.maybe("texture", material.texture.as_deref().map(quoted));
    table.unless("scale", material.scale, usual.scale);
    table.unless("roughness", material.roughness, usual.roughness);
    table.unless("metallic", material.metallic, usual.metallic);
    table.unless("glow", material.glow, usual.glow);
    table.unless("hidden", material.hidden, false);
    table.unless("breakable", material.breakable, false);
    table
}

fn land(land: &Land) -> Table {
    let mut table = Table::default();
    table.set("origin", list(land.origin.to_array()));
    table.set("cell-size", land.cell_size.to_string());
    table.maybe("material", land.material.as_deref().map(quoted));
    table.set("heights", lines(land.heights.iter().map(list)));
    table
}

fn brush(brush: &Brush) -> Table {
    let mut table = Table::default();
    match &brush.form {
        Form::Box(bounds) => table.set("box", list(bounds)),
        Form::Ramp(bounds, rise) => {
            table.set("ramp", list(bounds));
            table.set("rises", word(&Rise::WORDS, *rise));
        }
        Form::Points(points) => table.set("points", list(points.iter().map(list))),
        Form::Planes(planes) => table.set("planes", list(planes.iter().map(list))),
    }
    table.maybe("material", brush.material.as_deref().map(quoted));
    table.maybe("top", brush.top.as_deref().map(quoted));
    table.maybe("bottom", brush.bottom.as_deref().map(quoted));
    table.unless("materials", list(brush.materials.iter().map(|it| quoted(it))), "[]".to_owned());
    table.maybe("shadow", brush.shadow.map(|it| word(&Shadow::WORDS, it)));
    table.unless("breakable", brush.breakable, false);
    table.unless("solid", brush.solid, true);
    table
}

fn light(light: &Light) -> Table {
    let (mut table, usual) = (Table::default(), Light::at(light.pos));
    table.set("pos", list(light.pos.to_array()));
    table.unless("color", color(light.color), color(usual.color));
    table.unless("strength", light.strength, usual.strength);
    table.unless("range", light.range, usual.range);
    let [falloff, usual_falloff] = [light, &usual].map(|it| word(&Falloff::WORDS, it.falloff));
    table.unless("falloff", falloff, usual_falloff);
    table.unless("radius", light.radius, usual.radius);
    table.maybe("direction", light.spot.map(|it| list(it.direction.to_array())));
    table.maybe("angle", light.spot.map(|it| it.angle.to_string()));
    table
}

fn entity(entity: &LevelEntity) -> Table {
    let (mut table, probe) = (Table::default(), entity.probe);
    table.set("kind", quoted(&entity.kind));
    table.maybe("pos", entity.pos.map(|it| list(it.to_array())));
    for (name, number) in [
        ("yaw", entity.yaw),
        ("radius", probe.radius),
        ("intensity", probe.intensity),
        ("face-size", probe.face_size.map(|it| it as f32)),
        ("levels", probe.levels.map(|it| it as f32)),
        ("near", probe.near),
        ("far", probe.far),
    ] {
        table.maybe(name, number.map(|it| it.to_string()));
    }
    for (name, prop) in &entity.props {
        table.0.extend(value(prop).map(|text| format!("props.{} = {text}", key(name))));
    }
    if !entity.brushes.is_empty() {
        table.set("brushes", lines(entity.brushes.iter().map(|it| brush(it).inline())));
    }
    table
}

fn value(given: &Value) -> Option<String> {
    Some(match given {
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::String(text) => quoted(text),
        Value::List(items) => list(items.iter().filter_map(value)),
        Value::Map(entries) => {
            let mut table = Table::default();
            entries.iter().for_each(|(name, item)| table.maybe(name, value(item)));
            table.inline()
        }
        Value::Null | Value::Bytes(_) | Value::Entity(_) => return None,
    })
}

fn rows(name: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    if items.len() == 0 { String::new() } else { format!("\n{name} = {}\n", lines(items)) }
}

fn lines(items: impl Iterator<Item = String>) -> String {
    items.fold("[\n".to_owned(), |text, item| text + "    " + &item + ",\n") + "]"
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|it| it.to_string())).join(", "))
}

fn word<T: PartialEq>(words: &[(&str, T)], meaning: T) -> String {
    quoted(words.iter().find(|it| it.1 == meaning).map_or("", |it| it.0))
}

fn color(color: u32) -> String {
    format!("\"#{:06x}\"", color & 0xffffff)
}

fn key(name: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if !name.is_empty() && name.chars().all(is_bare) { name.to_owned() } else { quoted(name) }
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            _ if c.is_control() => write!(quoted, "\\u{:04X}", u32::from(c)),
            _ => write!(quoted, "{c}"),
        };
    }
    quoted + "\""
}
