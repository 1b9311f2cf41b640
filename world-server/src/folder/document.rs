//! A TOML file as a tree in which everything knows its place.

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::files::Files;
use super::limits;
use super::problem::{Problem, Report};
use super::syntax::{self, Salvage};
use super::text::{self, Place, TextFile, quote, same_word};

pub(super) struct Document {
    pub(super) root: Node,
    /// The names of the tables whose header could not be read.
    pub(super) lost_tables: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Node {
    /// For a table under a header, the header.
    pub(super) at: Place,
    pub(super) kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    Text(String),
    Integer(i128),
    Float(f64),
    Bool(bool),
    Datetime,
    List(Vec<Node>),
    /// `is_damaged` if a syntax error took one of its statements away.
    Table {
        entries: Vec<Entry>,
        is_damaged: bool,
    },
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) key: String,
    pub(super) at: Place,
    pub(super) value: Node,
}

impl Document {
    /// As much of the file at `path` as can be read.
    pub(super) fn read(files: &Files, path: &str, report: &Report) -> Self {
        let found = files.find(path);
        let name = files.show(found.as_deref().unwrap_or(path));
        match found.and_then(|path| files.read(&path, limits::TEXT_BYTES)) {
            Ok(bytes) => Self::parse(name, &bytes, report),
            Err(error) => {
                let at = Place::whole(name);
                let problem = Problem::error(&at, format!("cannot read the file: {error}"));
                Self::unreadable(problem.or_help(error.help()), report)
            }
        }
    }

    pub(super) fn parse(name: String, bytes: &[u8], report: &Report) -> Self {
        let (text, fault) = text::decode(bytes);
        if text.contains('\0') {
            let problem = Problem::error(&Place::whole(name), "this is not a text file");
            return Self::unreadable(problem.with_help("save it as plain text, in UTF-8"), report);
        }
        let file = TextFile::new(name, text);
        if let Some(at) = fault {
            let problem = Problem::error(&file.place(at..at + 1), "the file is not in UTF-8");
            report.add(problem.with_help("save it again, choosing the encoding UTF-8"));
        }

        let text = syntax::with_literal_paths(&file.text);
        let (table, errors) = DeTable::parse_recoverable(&text);
        if errors.is_empty() {
            return Self::of(&file, table.get_ref(), &Salvage::default());
        }
        let salvage = syntax::salvage(&file, text.clone(), &errors, report);
        // Each statement is sound by itself now, so what remains are clashes between them.
        let (table, clashes) = DeTable::parse_recoverable(&salvage.text);
        for clash in clashes {
            let at = file.place(clash.span().unwrap_or_default());
            let problem = Problem::error(&at, format!("invalid TOML: {}", clash.message()));
            let help = format!("{} is set further up already; keep one", quote(at.text()));
            report.add(problem.with_help(help));
        }
        Self::of(&file, table.get_ref(), &salvage)
    }

    /// Whether the table `name` is missing because its header is broken.
    pub(super) fn has_lost(&self, name: &str) -> bool {
        self.lost_tables.iter().any(|lost| same_word(lost, name))
    }

    fn of(file: &Arc<TextFile>, table: &DeTable<'_>, salvage: &Salvage) -> Self {
        let converter = Converter { file, damaged: &salvage.damaged };
        let is_damaged = salvage.damaged.first() == Some(&(0..0));
        let kind = Kind::Table { entries: converter.entries(table), is_damaged };
        Self { root: Node { at: file.place(0..0), kind }, lost_tables: salvage.lost_tables.clone() }
    }

    fn unreadable(problem: Problem, report: &Report) -> Self {
        let kind = Kind::Table { entries: Vec::new(), is_damaged: true };
        let root = Node { at: problem.at.clone(), kind };
        report.add(problem);
        Self { root, lost_tables: Vec::new() }
    }
}

impl Node {
    /// The entries of a table, in the order of the file. Anything else has none.
    pub(super) fn entries(&self) -> &[Entry] {
        if let Kind::Table { entries, .. } = &self.kind { entries } else { &[] }
    }

    /// The entry of a table under `key`, however that is spelt.
    pub(super) fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| same_word(&entry.key, key))
    }

    /// The value of a table under `key`, or the item of a list with that number, counted from 1.
    pub(super) fn inner(&self, key: &str) -> Option<&Node> {
        let exact = self.entries().iter().find(|entry| entry.key == key);
        let item = || self.items().get(key.parse::<usize>().ok()?.checked_sub(1)?);
        exact.or_else(|| self.entry(key)).map(|entry| &entry.value).or_else(item)
    }

    /// The items of a list. Anything else is taken as a list of one.
    pub(super) fn items(&self) -> &[Node] {
        if let Kind::List(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    pub(super) fn is_damaged(&self) -> bool {
        matches!(self.kind, Kind::Table { is_damaged: true, .. })
    }
}

struct Converter<'a> {
    file: &'a Arc<TextFile>,
    damaged: &'a [Range<usize>],
}

impl Converter<'_> {
    fn entries(&self, table: &DeTable<'_>) -> Vec<Entry> {
        let mut entries: Vec<Entry> = (table.iter())
            .map(|(key, value)| Entry {
                key: key.get_ref().to_string(),
                at: self.file.place(key.span()),
                value: self.node(value),
            })
            .collect();
        entries.sort_by_key(|entry| entry.at.span.start);
        entries
    }

    fn node(&self, value: &Spanned<DeValue<'_>>) -> Node {
        let kind = match value.get_ref() {
            DeValue::String(text) => Kind::Text(text.to_string()),
            // Whoever reads a number checks its range, which neither stand-in is within.
            DeValue::Integer(number) => Kind::Integer(
                i128::from_str_radix(number.as_str(), number.radix()).unwrap_or(i128::MAX),
            ),
            DeValue::Float(number) => Kind::Float(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Kind::Bool(*flag),
            DeValue::Datetime(_) => Kind::Datetime,
            DeValue::Array(items) => Kind::List(items.iter().map(|item| self.node(item)).collect()),
            DeValue::Table(table) => {
                let start = value.span().start;
                let next = self.damaged.partition_point(|header| header.end <= start);
                let is_damaged = self.damaged.get(next).is_some_and(|line| line.contains(&start));
                Kind::Table { entries: self.entries(table), is_damaged }
            }
        };
        Node { at: self.file.place(value.span()), kind }
    }
}
