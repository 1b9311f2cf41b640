//! A dump's entities as one tree, whether they were nested or linked by id.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use demesne_domains::Value;
use demesne_domains::limits::TREE_DEPTH;

use super::{text, upright, xml};
use crate::atlas::notes::{Notes, Topic};
use crate::atlas::values::{Map, id_in, plain_name};
use crate::atlas::{Error, Up, limits};

pub(in crate::atlas) struct Dump {
    pub(in crate::atlas) entities: Vec<Dumped>,
    /// The rules that were exported with it.
    pub(in crate::atlas) rules: Vec<Value>,
    pub(in crate::atlas) up: Up,
    /// The first entity with each id.
    ids: BTreeMap<String, usize>,
}

pub(in crate::atlas) struct Dumped {
    /// Its id, made unique.
    pub(in crate::atlas) label: String,
    pub(in crate::atlas) type_name: String,
    pub(in crate::atlas) attributes: Map,
    pub(in crate::atlas) parent: Option<usize>,
    loc: Option<String>,
    contains: Vec<String>,
}

impl Dump {
    pub(in crate::atlas) fn read(
        path: &Path,
        up: Option<Up>,
        notes: &Notes,
    ) -> Result<Self, Error> {
        let mut dump =
            Self { entities: Vec::new(), rules: Vec::new(), up: Up::Y, ids: BTreeMap::new() };
        let mut listed = Vec::new();
        for value in xml::parse(&text::read(path, notes)?, path)? {
            dump.sort_out(value, &mut listed, notes);
        }
        let has_parents = listed.iter().any(|entity| entity.contains_key("parents"));
        listed.into_iter().try_for_each(|entity| dump.add(entity, None, notes))?;
        if dump.entities.is_empty() {
            return Err(Error::NoEntities(path.to_owned()));
        }

        let is_nested = dump.entities.iter().any(|entity| entity.parent.is_some());
        dump.make_labels_unique(notes);
        dump.link(notes);
        dump.break_cycles(notes)?;
        let is_flat = !is_nested && (has_parents || dump.entities.len() > 1);
        dump.up = up.unwrap_or_else(|| upright::axis(&dump.entities, is_flat));
        if dump.up == Up::Z {
            dump.entities.iter_mut().for_each(|entity| upright::turn(&mut entity.attributes));
        }
        Ok(dump)
    }

    /// The entity that an id or a reference names.
    pub(in crate::atlas) fn find(&self, reference: &Value) -> Option<usize> {
        self.ids.get(&id_in(reference)?).copied()
    }

    /// Entities come in a map with `entities`, or one after another.
    fn sort_out(&mut self, value: Value, listed: &mut Vec<Map>, notes: &Notes) {
        let mut map = match value {
            Value::Map(map) => map,
            Value::List(items) => {
                return items.into_iter().for_each(|item| self.sort_out(item, listed, notes));
            }
            _ => return notes.add(Topic::Dropped, "something among the entities that is no map"),
        };
        let has_type = map.contains_key("parent") || map.contains_key("parents");
        if map.get("objtype").and_then(Value::as_str).is_some_and(|it| !it.starts_with("obj")) {
            self.rules.push(Value::Map(map));
        } else if has_type || map.contains_key("id") {
            listed.push(map);
        } else {
            for part in ["entities", "rules"].into_iter().filter_map(|key| map.remove(key)) {
                self.sort_out(part, listed, notes);
            }
            for key in map.keys().filter(|key| *key != "meta") {
                notes.add(Topic::Dropped, format!("the dump's {key:?}"));
            }
        }
    }

    fn add(&mut self, mut map: Map, parent: Option<usize>, notes: &Notes) -> Result<(), Error> {
        let index = self.entities.len();
        if index == limits::ENTITIES {
            return Err(Error::limit("the number of entities", limits::ENTITIES));
        }
        let [id, loc, type_name, old_type_name, _] = ["id", "loc", "parent", "parents", "objtype"]
            .map(|key| map.remove(key).as_ref().and_then(id_in));
        let label = id.as_deref().map_or_else(|| format!("no-id-{index}"), plain_name);
        if let Some(id) = id {
            self.ids.entry(id).or_insert(index);
        }
        let type_name = type_name.or(old_type_name).unwrap_or_else(|| {
            notes.add(Topic::Repaired, format!("entity {label} has no type, so it is a thing"));
            "thing".to_owned()
        });
        let inside = ["~contains", "contains"].map(|key| map.remove(key));
        let contains = Vec::new();
        self.entities.push(Dumped { label, type_name, attributes: map, parent, loc, contains });
        for inside in inside.into_iter().flatten() {
            let items = if let Value::List(items) = inside { items } else { vec![inside] };
            for item in items {
                match (id_in(&item), item) {
                    (Some(id), _) => self.entities[index].contains.push(id),
                    (None, Value::Map(child)) => self.add(child, Some(index), notes)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn make_labels_unique(&mut self, notes: &Notes) {
        // A world folder gives the root this label.
        let mut taken = BTreeSet::from(["root".to_owned()]);
        for (index, entity) in self.entities.iter_mut().enumerate() {
            let id = entity.label.clone();
            while !taken.insert(entity.label.to_lowercase()) {
                entity.label += &format!("-{index}");
            }
            if entity.label != id && id != "root" {
                let label = &entity.label;
                notes.add(Topic::Repaired, format!("the id {id} is used again, by entity {label}"));
            }
        }
    }

    /// Nesting decides first, then an entity's own `loc`, and then the first list that has it.
    fn link(&mut self, notes: &Notes) {
        for entity in self.entities.iter_mut().filter(|entity| entity.parent.is_none()) {
            let Some(loc) = &entity.loc else { continue };
            entity.parent = self.ids.get(loc).copied();
            if entity.parent.is_none() {
                let label = &entity.label;
                notes.add(Topic::Repaired, format!("entity {label} is in {loc}, which is missing"));
            }
        }
        for holder in 0..self.entities.len() {
            for id in std::mem::take(&mut self.entities[holder].contains) {
                if let Some(&child) = self.ids.get(&id) {
                    self.entities[child].parent.get_or_insert(holder);
                } else {
                    let label = &self.entities[holder].label;
                    let text = format!("entity {label} contains {id}, which is missing");
                    notes.add(Topic::Repaired, text);
                }
            }
        }
    }

    fn break_cycles(&mut self, notes: &Notes) -> Result<(), Error> {
        for start in 0..self.entities.len() {
            let above = |&index: &usize| self.entities[index].parent;
            let ancestors = std::iter::successors(above(&start), above);
            if ancestors.take(TREE_DEPTH).any(|ancestor| ancestor == start) {
                let entity = &mut self.entities[start];
                entity.parent = None;
                let text = format!("entity {} was inside itself, and was taken out", entity.label);
                notes.add(Topic::Repaired, text);
            }
        }
        // One level is kept for a root, in case the dump has none.
        let most = TREE_DEPTH - 1;
        for entity in &self.entities {
            let ancestors = std::iter::successors(entity.parent, |&it| self.entities[it].parent);
            if ancestors.take(most + 1).count() > most {
                let what = format!("the depth of the entity {:?} in the tree", entity.label);
                return Err(Error::limit(what, most));
            }
        }
        Ok(())
    }
}
