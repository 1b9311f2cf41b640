//! Dumps and rules are written here as TOML and turned into Atlas XML, which is too long to read.

mod entities;
mod files;
mod old_dumps;
mod properties;
mod types;

use std::fs;

use demesne_domains::Rules;
use toml::Value as Toml;

use super::*;

/// Flat ground at y = 5, from -64 to 64.
const LAND: &str =
    "id = 'land', parent = 'land', terrain_points = { a = [-1, -1, 5], b = [1, 1, 5] }";

fn toml(text: &str) -> Toml {
    format!("it = {text}").parse::<toml::Table>().unwrap_or_else(|error| panic!("{error}"))["it"]
        .clone()
}

fn element(name: Option<&str>, value: &Toml) -> String {
    let escape = |text: &str| quick_xml::escape::escape(text).into_owned();
    let (tag, inner) = match value {
        Toml::String(text) => ("string", escape(text)),
        Toml::Integer(number) => ("int", number.to_string()),
        Toml::Float(number) => ("float", number.to_string()),
        Toml::Array(items) => ("list", items.iter().map(|item| element(None, item)).collect()),
        Toml::Table(all) => ("map", all.iter().map(|(key, it)| element(Some(key), it)).collect()),
        other => panic!("Atlas has no {other}"),
    };
    let name = name.map_or(String::new(), |name| format!(" name=\"{}\"", escape(name)));
    format!("<{tag}{name}>{inner}</{tag}>\n")
}

/// A document that holds these maps.
fn xml(maps: &str) -> String {
    let maps = toml(&format!("[{maps}]"));
    let inner: String = maps.as_array().unwrap().iter().map(|map| element(None, map)).collect();
    format!("<atlas>\n{inner}</atlas>\n")
}

fn import_files(dump: &[u8], rules: &[(&str, &[u8])]) -> Result<Folder, Error> {
    let scratch = tempfile::tempdir().unwrap();
    let (file, folder) = (scratch.path().join("dump.xml"), scratch.path().join("rules"));
    fs::write(&file, dump).unwrap();
    fs::create_dir(&folder).unwrap();
    for (path, bytes) in rules {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), bytes).unwrap();
    }
    import(&file, &folder, None, Rules::builder).map(Folder::new)
}

/// A dump that lists `entities`.
fn import_list(entities: &str, rules: &str) -> Folder {
    let dump = xml(&format!("{{ entities = [{entities}] }}"));
    import_files(dump.as_bytes(), &[("a.xml", xml(rules).as_bytes())]).unwrap()
}

/// A newer dump, with `entities` on [`LAND`].
fn import_land(entities: &str, rules: &str) -> Folder {
    let land = format!("{{ {LAND}, '~contains' = [{entities}] }}");
    import_list(&format!("{{ id = '0', parent = 'world', '~contains' = [{land}] }}"), rules)
}

#[derive(Debug)]
struct Folder {
    world: Toml,
    types: Toml,
    summary: Summary,
}

impl Folder {
    fn new(Imported { mut files, summary }: Imported) -> Self {
        let parse =
            |text: String| Toml::Table(text.parse().unwrap_or_else(|error| panic!("{error}")));
        let world = parse(files.remove("world.toml").unwrap());
        Self { world, types: parse(files.into_values().collect()), summary }
    }

    /// Each entity, with the label of its holder.
    fn entities(&self) -> Vec<(&str, &Toml)> {
        fn list<'a>(table: &'a Toml, key: &str) -> &'a [Toml] {
            table.get(key).and_then(Toml::as_array).map_or(&[], Vec::as_slice)
        }
        let mut all: Vec<_> = list(&self.world, "entities").iter().map(|it| ("root", it)).collect();
        let mut visited = 0;
        while let Some(&(_, holder)) = all.get(visited) {
            all.extend(
                list(holder, "contents").iter().map(|it| (holder["label"].as_str().unwrap(), it)),
            );
            visited += 1;
        }
        all
    }

    #[track_caller]
    fn find(&self, label: &str) -> (&str, &Toml) {
        let is_it = |(_, it): &(&str, &Toml)| it.get("label").and_then(Toml::as_str) == Some(label);
        self.entities().into_iter().find(is_it).unwrap_or_else(|| panic!("no {label} in {self:?}"))
    }

    /// A key of the entity, or else its property, inherited or its own.
    fn get(&self, label: &str, name: &str) -> Option<&Toml> {
        let entity = self.find(label).1;
        let declared = |name: &Toml| self.types.get(name.as_str()?);
        let mut types =
            std::iter::successors(declared(&entity["type"]), |it| declared(it.get("extends")?));
        let own = entity.get(name).or_else(|| entity.get("props")?.get(name));
        own.or_else(|| types.find_map(|it| it.get(name)))
    }

    /// The entity has each key or property of `expected`. An empty string stands for none.
    #[track_caller]
    fn check(&self, label: &str, expected: &str) {
        for (name, value) in toml(&format!("{{ {expected} }}")).as_table().unwrap() {
            let found = self.get(label, name).cloned().unwrap_or("".into());
            assert!(
                same(&found, value),
                "{name} of {label} is {found}, not {value}\n{:?}",
                self.summary
            );
        }
    }

    #[track_caller]
    fn check_note(&self, kind: &str, words: &str) {
        let notes = self.summary.notes.iter().filter(|note| note.kind == kind);
        let is_noted = notes.flat_map(|note| &note.subjects).any(|subject| subject.contains(words));
        assert!(is_noted, "no {kind} note says {words:?}: {:?}", self.summary);
    }
}

/// Equal, but for whether numbers are whole, and for rounding.
fn same(a: &Toml, b: &Toml) -> bool {
    let number = |value: &Toml| value.as_float().or(value.as_integer().map(|it| it as f64));
    match (a, b) {
        (Toml::Array(a), Toml::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Toml::Table(a), Toml::Table(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => number(a).zip(number(b)).map_or(a == b, |(a, b)| (a - b).abs() < 1e-3),
    }
}
