//! A folder of rule files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use demesne_domains::Value;

use super::{text, upright, xml};
use crate::atlas::attributes::OPERATIONS;
use crate::atlas::notes::{Notes, Topic};
use crate::atlas::values::{Map, id_in};
use crate::atlas::{Error, Up, limits};

#[derive(Default)]
pub(in crate::atlas) struct RuleBook {
    pub(in crate::atlas) rules: BTreeMap<String, Rule>,
    /// For each name in lower case that a skipped file seems to define, what is wrong with it.
    pub(in crate::atlas) broken: BTreeMap<String, String>,
}

pub(in crate::atlas) struct Rule {
    pub(in crate::atlas) parent: Option<String>,
    /// In the form that an entity has them, with keys such as `usages!append`.
    pub(in crate::atlas) attributes: Map,
    /// The folder or file that it came from, directly under the folder of rules.
    pub(in crate::atlas) group: String,
    /// A recipe for entities. It stands for its first one, if the dump uses it as a type.
    pub(in crate::atlas) is_archetype: bool,
}

impl RuleBook {
    pub(in crate::atlas) fn read(folder: &Path, notes: &Notes) -> Result<Self, Error> {
        let mut listing = Listing::default();
        listing.add(folder, 0)?;
        let mut book = Self::default();
        for path in listing.files {
            let first = path.strip_prefix(folder).ok().and_then(|inside| inside.iter().next());
            let group = first.and_then(|name| Path::new(name).file_stem()).unwrap_or_default();
            let text = text::read(&path, notes);
            let names = text.as_deref().map(ids_in_text).unwrap_or_default();
            match text.and_then(|text| xml::parse(&text, &path)) {
                Ok(rules) => book.add(rules, &group.to_string_lossy(), None, notes),
                Err(error) => {
                    notes.add(Topic::SkippedFile, error.to_string());
                    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                    for name in names.into_iter().chain([stem.into_owned()]) {
                        book.broken.insert(name.to_lowercase(), error.to_string());
                    }
                }
            }
        }
        Ok(book)
    }

    /// These are the rules that the world last ran by, so they replace those of the folder.
    pub(in crate::atlas) fn add_from_dump(&mut self, rules: Vec<Value>, up: Up, notes: &Notes) {
        let mut exported = Self::default();
        exported.add(rules, "dump", Some(up), notes);
        self.rules.extend(exported.rules);
    }

    fn add(&mut self, rules: Vec<Value>, group: &str, up: Option<Up>, notes: &Notes) {
        for rule in rules {
            let Value::Map(mut rule) = rule else { continue };
            let Some(name) = rule.get("id").and_then(id_in) else {
                notes.add(Topic::UnusedRules, "no-id");
                continue;
            };
            let kind = rule.get("objtype").and_then(id_in).unwrap_or_else(|| "class".to_owned());
            let mut parent = rule.get("parent").or(rule.get("parents")).and_then(id_in);
            // The list of parents went at about the time that y became up.
            let is_z_up = up.map_or(rule.contains_key("parents"), |up| up == Up::Z);
            if kind != "class" {
                notes.add(Topic::UnusedRules, &kind);
            }
            let mut attributes = match kind.as_str() {
                "class" => flatten(rule.remove("attributes")),
                "archetype" => first_entity(&rule, &mut parent),
                _ => continue,
            };
            if is_z_up {
                upright::turn(&mut attributes);
            }
            let is_archetype = kind == "archetype";
            match self.rules.get(&name) {
                Some(first) if is_archetype || !first.is_archetype => {
                    notes.add(Topic::Repaired, format!("{name} has two rules; the first is used"));
                }
                _ => {
                    let group = group.to_owned();
                    self.rules.insert(name, Rule { parent, attributes, group, is_archetype });
                }
            }
        }
    }
}

/// A class wraps each value in a map that says how it combines with the inherited one.
fn flatten(attributes: Option<Value>) -> Map {
    let Some(Value::Map(attributes)) = attributes else { return Map::new() };
    let mut flat = Map::new();
    for (name, attribute) in attributes {
        match attribute {
            Value::Map(mut parts) if OPERATIONS.iter().any(|it| parts.contains_key(*it)) => {
                flat.extend(parts.remove("default").map(|value| (name.clone(), value)));
                for operation in OPERATIONS {
                    flat.extend(
                        parts.remove(operation).map(|it| (format!("{name}!{operation}"), it)),
                    );
                }
            }
            Value::Map(parts) if parts.keys().all(|key| key == "visibility") => {}
            // Some rules forget the wrapper.
            bare => drop(flat.insert(name, bare)),
        }
    }
    flat
}

fn first_entity(archetype: &Map, parent: &mut Option<String>) -> Map {
    let first = archetype.get("entities").and_then(|all| all.as_list()?.first()?.as_map());
    let mut entity = first.cloned().unwrap_or_default();
    let [named, listed, ..] =
        ["parent", "parents", "id", "objtype", "contains"].map(|key| entity.remove(key));
    *parent = named.or(listed).as_ref().and_then(id_in).or(parent.take());
    parent.take_if(|parent| parent == "archetype");
    entity.retain(|name, _| !name.starts_with("attached_"));
    entity
}

/// What a file that cannot be parsed seems to define.
fn ids_in_text(text: &str) -> Vec<String> {
    let after = text.split("\"id\"").skip(1).chain(text.split("'id'").skip(1));
    let id = |rest: &str| Some(rest.split_once('>')?.1.split('<').next()?.trim().to_owned());
    after.filter_map(id).take(limits::TYPES).collect()
}

#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    entries: usize,
    bytes: u64,
    /// The true paths of the folders that were entered, as links may lead in circles.
    folders: Vec<PathBuf>,
}

impl Listing {
    fn add(&mut self, folder: &Path, depth: usize) -> Result<(), Error> {
        let unreadable = |cause| Error::Unreadable { path: folder.to_owned(), cause };
        let absolute = folder.canonicalize().map_err(unreadable)?;
        if self.folders.contains(&absolute) {
            return Ok(());
        }
        self.folders.push(absolute);
        if depth > limits::RULE_FOLDER_DEPTH {
            return Err(Error::limit(
                format!("the depth of {folder:?}"),
                limits::RULE_FOLDER_DEPTH,
            ));
        }
        let mut paths = Vec::new();
        for entry in folder.read_dir().map_err(unreadable)? {
            self.entries += 1;
            if self.entries > limits::RULE_FILES {
                return Err(Error::limit(
                    "the number of files among the rules",
                    limits::RULE_FILES,
                ));
            }
            let entry = entry.map_err(unreadable)?;
            if !entry.file_name().to_string_lossy().starts_with(['.', '~', '#']) {
                paths.push(entry.path());
            }
        }
        paths.sort();
        for path in paths {
            if path.is_dir() {
                self.add(&path, depth + 1)?;
            } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("xml")) {
                self.bytes += path.metadata().map_or(0, |metadata| metadata.len());
                if self.bytes > limits::BYTES {
                    let limit = format!("{} MiB", limits::BYTES >> 20);
                    return Err(Error::limit("the size of the rule files", limit));
                }
                self.files.push(path);
            }
        }
        Ok(())
    }
}
