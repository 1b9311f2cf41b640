//! `types/*.toml`: the declarations, and the way back from a rule's error to where it was written.

use std::collections::BTreeMap;

use demesne_domains::{Rules, RulesBuilder, RulesError, TypeDeclaration, Value};

use super::document::{Document, Entry, Kind, Node};
use super::files::{FileError, Files, is_litter};
use super::problem::{Problem, Report};
use super::props::{self, Prop, Props};
use super::text::{Place, quote, same_word};
use super::{limits, links};

const FOLDER: &str = "types";
const ROOT_TYPE: &str = "world";

/// The declared types, by their name in lower case.
#[derive(Default)]
pub(super) struct Types(BTreeMap<String, Declared>);

struct Declared {
    name: String,
    at: Place,
    extends: Option<(String, Place)>,
    props: Props,
    /// A mistake in it has been reported, so it is not quite the type that its author meant.
    is_faulty: bool,
}

impl Types {
    pub(super) fn read(files: &Files, report: &Report) -> Self {
        let mut types = Self::default();
        let mut lost = Vec::new();
        for path in paths(files, report) {
            let document = Document::read(files, &path, report);
            document.root.entries().iter().for_each(|entry| types.add(entry, report));
            lost.extend(
                document.lost_tables.into_iter().map(|name| (name, document.root.at.clone())),
            );
        }
        // Stand-ins, so that whatever names a type with a broken header is not wrong too.
        for (name, at) in lost.into_iter().filter(|(name, _)| !name.is_empty()) {
            let stand_in = Declared { is_faulty: true, ..Declared::new(&name, &at) };
            types.0.entry(fold(&name)).or_insert(stand_in);
        }
        types
    }

    /// Gives the root's type a default that `world.toml` sets at `node`.
    pub(super) fn give_root(&mut self, name: &str, value: Value, node: &Node, report: &Report) {
        let root = self.0.entry(ROOT_TYPE.into()).or_insert(Declared::new(ROOT_TYPE, &node.at));
        let prop = Prop { value, node: node.clone() };
        if let Some(other) = root.props.insert(name.to_owned(), prop) {
            let message = format!("world.toml sets the world's `{name}` already");
            report.add(Problem::error(&other.node.at, message).with_help("remove it here"));
        }
    }

    pub(super) fn declare(&self, builder: RulesBuilder) -> RulesBuilder {
        self.0.values().fold(builder, |builder, declared| {
            let mut declaration = TypeDeclaration::new(&declared.name);
            declaration.extends = declared.extends.as_ref().map(|(parent, _)| parent.clone());
            let props = declared.props.iter();
            declaration.props =
                props.map(|(name, prop)| (name.clone(), prop.value.clone())).collect();
            builder.with_type(declaration)
        })
    }

    /// Reports `error` at its place, unless it is about none of these types.
    pub(super) fn explain(&mut self, error: &RulesError, rules: &Rules, report: &Report) -> bool {
        let Some(name) = &error.type_name else { return false };
        let follows_on = self.is_faulty(name, rules);
        let Some(declared) = self.0.get_mut(&fold(name)) else { return false };
        let key = error.key.as_deref().unwrap_or_default();
        match (declared.props.get(key), &declared.extends) {
            (Some(prop), _) => prop.refuse(key, &error.error, rules, report),
            (None, Some((_, at))) if key == "extends" => {
                report.add(Problem::refusal(at, &error.error));
            }
            _ if follows_on => {}
            _ => report.add(Problem::refusal(&declared.at, &error.error)),
        }
        declared.is_faulty = true;
        true
    }

    /// Reports the types that their properties name, and that are not declared.
    pub(super) fn check_types(&self, rules: &Rules, report: &Report) {
        self.props().for_each(|(name, prop)| prop.check_types(name, rules, report));
    }

    /// The properties of all of them, as they are written.
    pub(super) fn props(&self) -> impl Iterator<Item = (&String, &Prop)> {
        self.0.values().flat_map(|declared| &declared.props)
    }

    /// Whether the type `name`, or one that it extends, has a mistake that has been reported.
    pub(super) fn is_faulty(&self, name: &str, rules: &Rules) -> bool {
        let is_faulty = |name: &str| self.0.get(&fold(name)).is_some_and(|known| known.is_faulty);
        is_faulty(name)
            || rules
                .entity_type(name)
                .is_ok_and(|known| known.ancestors().any(|ancestor| is_faulty(ancestor.name())))
    }

    fn add(&mut self, entry: &Entry, report: &Report) {
        let name = entry.key.trim();
        if let Some(first) = self.0.get(&fold(name)) {
            let message = format!("the type {} is declared twice", quote(name));
            let help = format!("the first is at {}:{}", first.at.file.name, first.at.line());
            return report.add(Problem::error(&entry.at, message).with_help(help));
        }
        let errors_before = report.error_count();
        let mut declared = Declared::new(name, &entry.at);
        if !matches!(entry.value.kind, Kind::Table { .. }) {
            let problem = Problem::error(&entry.at, format!("{} is not a type", quote(name)));
            report
                .add(problem.with_help("a type is a header such as [barrel], then its properties"));
        }
        let (parents, defaults): (Vec<_>, Vec<_>) =
            entry.value.entries().iter().partition(|entry| same_word(&entry.key, "extends"));
        parents.iter().skip(1).for_each(|again| report.add(again.repeats("extends")));
        if let Some(Entry { value, .. }) = parents.first() {
            let parent = report.keep(value.text().map_err(|problem| problem.about("extends")));
            declared.extends = parent.map(|parent| (parent.to_owned(), value.at.clone()));
        }
        declared.props = props::read(defaults, report);
        links::refuse(&links::take_references(&mut declared.props), "a type", report);
        declared.is_faulty = entry.value.is_damaged() || report.error_count() > errors_before;
        self.0.insert(fold(name), declared);
    }
}

impl Declared {
    fn new(name: &str, at: &Place) -> Self {
        let name = name.to_owned();
        Self { name, at: at.clone(), extends: None, props: Props::new(), is_faulty: false }
    }
}

/// The files of types, in order of name.
fn paths(files: &Files, report: &Report) -> Vec<String> {
    let whole = |path: &str| Place::whole(files.show(path));
    let listing = files.find(FOLDER).and_then(|folder| Ok((files.list(&folder)?, folder)));
    let (names, folder) = match listing {
        Ok(listing) => listing,
        Err(FileError::Missing { .. }) => return Vec::new(),
        Err(error) => {
            let message = format!("cannot read the folder: {error}");
            report.add(Problem::error(&whole(FOLDER), message).or_help(error.help()));
            return Vec::new();
        }
    };
    let mut paths = Vec::new();
    for name in names.iter().filter(|name| !is_litter(name)) {
        let (path, name) = (format!("{folder}/{name}"), name.to_lowercase());
        if name.ends_with(".toml") {
            paths.push(path);
        } else if name.ends_with(".toml.txt")
            || files.list(&path).is_ok_and(|in_it| !in_it.is_empty())
        {
            let warning = Problem::warning(&whole(&path), "this is not read");
            report
                .add(warning.with_help("types go in files that end in .toml, directly in types/"));
        }
    }
    if paths.len() > limits::TYPE_FILES {
        let message = format!("there are over {} files of types", limits::TYPE_FILES);
        let problem = Problem::error(&whole(&folder), message);
        report.add(problem.with_help("one file can hold many types"));
        paths.truncate(limits::TYPE_FILES);
    }
    paths
}

fn fold(name: &str) -> String {
    name.trim().to_lowercase()
}
