//! The text of a world folder, laid out for people to edit.

use std::collections::BTreeMap;

use demesne_domains::Value;

use super::entities::Plan;
use super::limits;
use super::terrain::{SPACING, Terrain};
use super::types::Types;
use super::values::Map;

const REFERENCE: &str = "$entity";
/// A longer list of tables or lists has a line for each.
const LINE_CHARS: usize = 100;

const HEADER: &str = "\
# Imported from a WorldForge dump. Each entity's label is its id there.
# Lengths are in metres and angles in radians; y is up. The types are in types/.

format = 1
";

pub(super) fn files(plan: &Plan, types: &Types) -> BTreeMap<String, String> {
    let mut files = BTreeMap::<String, String>::new();
    let mut add_type = |group: &str, name: &str, extends: Option<&str>, own: &Map| {
        let group = if files.len() < limits::TYPE_FILES { file_stem(group) } else { "more".into() };
        let text = files.entry(format!("types/{group}.toml")).or_default();
        *text += &format!("{}[{}]\n", if text.is_empty() { "" } else { "\n" }, key(name));
        *text += &extends.map_or(String::new(), |parent| format!("extends = {}\n", quoted(parent)));
        *text += &props("", own, plan);
    };
    if !plan.root_props.is_empty() {
        add_type("world", "world", None, &plan.root_props);
    }
    let mut declared: Vec<_> = types.all.iter().filter(|it| !it.is_built_in).collect();
    declared.sort_by_key(|it| &it.name);
    for it in declared {
        let parent = it.parent.map(|parent| types.all[parent].name.as_str());
        add_type(&it.group, &it.name, parent, &it.own);
    }

    let mut world = HEADER.to_owned();
    world.extend(plan.terrain.iter().map(|ground| terrain("terrain", ground)));
    world.extend(plan.terrains.iter().map(|(name, it)| terrain(&format!("terrains.{name}"), it)));
    plan.top.iter().for_each(|&index| entity(plan, index, "entities", &mut world));
    files.insert("world.toml".to_owned(), world);
    files
}

fn terrain(header: &str, terrain: &Terrain) -> String {
    let row = |heights: &Vec<f64>| format!("    {},\n", list(heights));
    format!(
        "\n[{header}]\n\
         # Heights, `spacing` apart. The first is at `origin`; each row runs along x.\n\
         origin = {}\nspacing = {SPACING}\npoints = [\n{}]\n",
        list(&terrain.origin),
        terrain.rows.iter().map(row).collect::<String>()
    )
}

fn entity(plan: &Plan, index: usize, header: &str, text: &mut String) {
    let it = &plan.entities[index];
    *text += &format!("\n[[{header}]]\ntype = {}\n", quoted(&it.type_name));
    let lines = [
        ("label", Some(&it.label).filter(|label| !label.is_empty()).map(|label| quoted(label))),
        ("slot", it.slot.as_deref().map(quoted)),
        ("pos", it.pos.map(|pos| list(&pos))),
        ("orientation", it.orientation.map(|turn| list(&turn))),
    ];
    text.extend(lines.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))));
    *text += &props("props.", &it.own, plan);
    *text += &props("props.", &it.references, plan);
    for &child in &it.children {
        entity(plan, child, &format!("{header}.contents"), text);
    }
}

fn props(prefix: &str, props: &Map, plan: &Plan) -> String {
    let line = |(name, value): (&String, &Value)| {
        let (name, value) = (format!("{prefix}{}", key(name)), to_toml(value, plan));
        let whole = format!("{name} = {value}\n");
        match &value {
            _ if whole.len() <= LINE_CHARS => whole,
            toml::Value::Array(items) if items.iter().all(|it| it.is_table() || it.is_array()) => {
                let lines: String = items.iter().map(|item| format!("    {item},\n")).collect();
                format!("{name} = [\n{lines}]\n")
            }
            toml::Value::Table(entries) if !entries.is_empty() => entries
                .iter()
                .map(|(inner, it)| format!("{name}.{} = {it}\n", key(inner)))
                .collect(),
            _ => whole,
        }
    };
    props.iter().map(line).collect()
}

fn to_toml(value: &Value, plan: &Plan) -> toml::Value {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::String(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(|it| to_toml(it, plan)).collect::<Vec<_>>().into(),
        Value::Map(entries) => {
            // Data that looked like a reference would be read as one.
            let safe =
                |key: &String| if key == REFERENCE { format!("atlas-{key}") } else { key.clone() };
            toml::Value::Table(
                entries.iter().map(|(key, it)| (safe(key), to_toml(it, plan))).collect(),
            )
        }
        Value::Entity(index) => {
            let index = index.0 as usize;
            let label = if Some(index) == plan.root { "root" } else { &plan.entities[index].label };
            toml::Value::Table([(REFERENCE.to_owned(), label.into())].into_iter().collect())
        }
        // Atlas has neither.
        Value::Null | Value::Bytes(_) => "".into(),
    }
}

fn list(numbers: &[f64]) -> String {
    let short = |&number: &f64| format!("{:?}", number + 0.0).trim_end_matches(".0").to_owned();
    format!("[{}]", numbers.iter().map(short).collect::<Vec<_>>().join(", "))
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn key(name: &str) -> String {
    let entry = toml::Table::from_iter([(name.to_owned(), 0.into())]).to_string();
    entry.trim_end().strip_suffix(" = 0").unwrap_or(name).to_owned()
}

/// A name that any file system takes, and that a world folder does not skip.
fn file_stem(group: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    let stem: String = group.chars().take(40).map(plain).collect();
    Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("rules").to_owned()
}
