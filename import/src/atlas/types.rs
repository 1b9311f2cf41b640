//! WorldForge's classes as types.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use demesne_domains::Rules;
use demesne_domains::limits::TYPE_DEPTH;

use super::attributes::Attributes;
use super::notes::{Notes, Topic};
use super::props::{self, Guess};
use super::read::{Dump, RuleBook};
use super::values::{Map, plain_name};
use super::{Error, limits};

/// WorldForge's own bases, which no rule file defines. `thing` takes their place.
const BASES: [&str; 4] = ["game_entity", "root_entity", "root", "admin_entity"];

/// Every type comes after its parent.
#[derive(Default)]
pub(super) struct Types {
    pub(super) all: Vec<Type>,
    /// By their names in the rules and the dump.
    indices: BTreeMap<String, usize>,
    /// Their names here, in lower case.
    taken: BTreeSet<String>,
}

pub(super) struct Type {
    pub(super) name: String,
    pub(super) parent: Option<usize>,
    /// The name of the file that it is written to.
    pub(super) group: String,
    /// Players and the root are made of the built-in types, so these are not changed. What their
    /// rules say goes to their subtypes and instances.
    pub(super) is_built_in: bool,
    pub(super) attributes: Attributes,
    pub(super) guess: Guess,
    /// All its defaults here.
    pub(super) props: Attributes,
    /// Those that are written for it.
    pub(super) own: Map,
    depth: usize,
}

struct Resolver<'a> {
    types: Types,
    book: &'a RuleBook,
    /// A name in the rules for each one in lower case.
    folded: BTreeMap<String, &'a str>,
    built_in: &'a Rules,
    notes: &'a Notes,
}

impl Types {
    /// Every class, and whatever else the dump names as a type.
    pub(super) fn resolve(
        book: &RuleBook,
        dump: &Dump,
        built_in: &Rules,
        notes: &Notes,
    ) -> Result<Self, Error> {
        let folded = book.rules.keys().map(|name| (name.to_lowercase(), name.as_str())).collect();
        let mut resolver = Resolver { types: Self::default(), book, folded, built_in, notes };
        // What the dump uses comes first, so that it keeps its name in a clash.
        for entity in &dump.entities {
            resolver.resolve(&entity.type_name, true)?;
        }
        for (name, _) in book.rules.iter().filter(|(_, rule)| !rule.is_archetype) {
            resolver.resolve(name, false)?;
        }
        Ok(resolver.types)
    }

    /// The type of one of the dump's entities.
    pub(super) fn index(&self, name: &str) -> usize {
        self.indices[name]
    }

    /// Gives each type its properties. `volumes` are those of the instances of each.
    pub(super) fn translate(&mut self, volumes: Vec<Vec<f64>>, checker: &Rules, notes: &Notes) {
        for (index, volumes) in volumes.into_iter().enumerate() {
            let base = self.all[index].parent.map(|parent| self.all[parent].props.clone());
            let it = &mut self.all[index];
            it.guess = it.guess.fitted_to(volumes);
            if !it.is_built_in {
                it.props = props::translate(&it.attributes, &it.guess, 0.0);
                it.props.take("mode_data");
                it.own = props::difference(&it.props, &base.unwrap_or_default());
                props::vet(&mut it.own, checker, notes);
            }
        }
    }
}

impl Resolver<'_> {
    fn resolve(&mut self, wanted: &str, is_needed: bool) -> Result<(), Error> {
        // Climb to the first type that is resolved, and then resolve back down.
        let mut chain: Vec<String> = Vec::new();
        let mut seen = BTreeSet::new();
        let mut next = Some(self.spelling(wanted));
        while let Some(name) = next.take_if(|name| !self.types.indices.contains_key(name)) {
            if !seen.insert(name.clone()) {
                let last = chain.last().unwrap_or(&name);
                self.changed(format!(
                    "{last} extends itself by way of {name}, so it extends thing"
                ));
                break;
            }
            next = match self.book.rules.get(&name) {
                Some(rule) => rule.parent.as_deref().filter(|parent| !BASES.contains(parent)),
                None => match self.book.broken.get(&name.to_lowercase()).filter(|_| is_needed) {
                    Some(cause) => return Err(Error::BrokenRule { name, cause: cause.clone() }),
                    None => Some("thing").filter(|_| !name.eq_ignore_ascii_case("thing")),
                },
            }
            .map(|parent| self.spelling(parent));
            chain.push(name);
        }
        let mut parent = next.map(|name| self.types.indices[&name]);
        for name in chain.into_iter().rev() {
            parent = Some(self.add(name, parent)?);
        }
        self.types.indices.extend(parent.map(|index| (wanted.to_owned(), index)));
        Ok(())
    }

    /// A name that has no rule may be another's, or a stand-in's, in other letter case.
    fn spelling(&self, name: &str) -> String {
        if self.book.rules.contains_key(name) {
            return name.to_owned();
        }
        let folded = name.to_lowercase();
        let is_built_in = self.built_in.entity_type(&folded).is_ok();
        let stand_in = || self.types.all.iter().find(|it| it.name.to_lowercase() == folded);
        match self.folded.get(&folded) {
            Some(&known) => known.to_owned(),
            None if is_built_in => folded,
            None if self.types.indices.contains_key(name) => name.to_owned(),
            None if !self.types.taken.contains(&folded) => name.to_owned(),
            None => stand_in().map_or(name, |it| &it.name).to_owned(),
        }
    }

    fn add(&mut self, theirs: String, mut parent: Option<usize>) -> Result<usize, Error> {
        let index = self.types.all.len();
        if index == limits::TYPES {
            return Err(Error::limit("the number of types", limits::TYPES));
        }
        let rule = self.book.rules.get(&theirs);
        let name = self.free_name(&theirs);
        let built_in = self.built_in.entity_type(&name).ok();
        if rule.is_none() && built_in.is_none() {
            self.notes.add(Topic::UnknownType, &name);
        }

        let above = parent.map(|parent| &self.types.all[parent]);
        let mut attributes = above.map(|it| it.attributes.clone()).unwrap_or_default();
        let guess = above.map(|it| it.guess).unwrap_or_default();
        let guess = guess.for_subtype(&name, rule.is_some() || built_in.is_some());
        let mut depth = above.map_or(1, |it| it.depth + 1);
        // Its defaults are still right: with no parent, they are all written out.
        if let Some(above) = above.filter(|_| depth >= TYPE_DEPTH || built_in.is_some()) {
            if above.name != "thing" {
                self.changed(format!("{name} cannot extend {} here", above.name));
            }
            (parent, depth) = (None, 1);
        }

        let defaults = built_in.into_iter().flat_map(|it| it.props());
        let props = Attributes(defaults.map(|(k, v)| (k.to_owned(), Rc::new(v.clone()))).collect());
        // A rule for `water` may be for a drink, but these two mean what they do here.
        let folded = name.to_lowercase();
        if folded == "character" || folded == "container" || rule.is_none() && folded != "world" {
            attributes.0.extend(props.0.clone());
        }
        if folded == "character" {
            attributes.take("mode");
        }
        if let Some(rule) = rule {
            attributes = attributes.with(&rule.attributes, &name, self.notes);
        }

        let group = rule.map_or("stand-ins", |rule| &rule.group).to_owned();
        let (is_built_in, own) = (built_in.is_some(), Map::new());
        let made = Type { name, parent, group, is_built_in, attributes, guess, props, own, depth };
        self.types.all.push(made);
        self.types.indices.insert(theirs, index);
        Ok(index)
    }

    /// Letter case does not tell types apart here.
    fn free_name(&mut self, theirs: &str) -> String {
        let plain = plain_name(theirs);
        let mut names = (2..).map(|number| format!("{plain}-{number}"));
        let mut name = plain.clone();
        while !self.types.taken.insert(name.to_lowercase()) {
            name =
                names.find(|name| !self.folded.contains_key(&name.to_lowercase())).unwrap_or(name);
        }
        if name != theirs {
            self.changed(format!("{theirs} is called {name}"));
        }
        name
    }

    fn changed(&self, text: String) {
        self.notes.add(Topic::ChangedType, text);
    }
}
