//! Reading the tables and values of `world.toml`, whose keys are all known.

use std::ops::RangeInclusive;

use demesne_domains::{Vec2, closest};
use demesne_physics::MAX_COORDINATE;

use super::document::{Entry, Kind, Node};
use super::problem::{Problem, Report};
use super::props;
use super::text::{Place, quote, same_word};

/// Any coordinate.
pub(super) const ANYWHERE: RangeInclusive<f32> = -MAX_COORDINATE..=MAX_COORDINATE;
/// Any distance.
pub(super) const DISTANCE: RangeInclusive<f32> = 0.0..=2.0 * MAX_COORDINATE;

/// A table whose keys have been checked. Whatever is wrong with a value is reported as it is read.
pub(super) struct Table<'a> {
    pub(super) node: &'a Node,
    pub(super) report: &'a Report,
    what: &'a str,
    /// The keys that its unknown keys seem to be misspellings of.
    misspelt: Vec<&'a str>,
    errors_before: usize,
}

impl<'a> Table<'a> {
    /// Reports each key of `node` that is not one of `keys`, or is there twice. `what` names it.
    pub(super) fn open(
        node: &'a Node,
        what: &'a str,
        keys: &[&'a str],
        report: &'a Report,
    ) -> Option<Self> {
        let Kind::Table { entries, .. } = &node.kind else {
            let problem = node.expected(&format!("{what} to be a table"));
            report.add(problem.or_help(Some(format!("its keys are {}", keys.join(", ")))));
            return None;
        };
        let errors_before = report.error_count();
        let mut table = Self { node, report, what, misspelt: Vec::new(), errors_before };
        let mut seen = Vec::new();
        for entry in entries {
            match keys.iter().find(|key| same_word(&entry.key, key)) {
                Some(key) if seen.contains(key) => report.add(entry.repeats(key)),
                Some(key) => seen.push(*key),
                None => table.refuse(entry, keys),
            }
        }
        Some(table)
    }

    pub(super) fn value(&self, key: &str) -> Option<&'a Node> {
        self.node.entry(key).map(|entry| &entry.value)
    }

    /// The value of `key`, if it is there and `convert` accepts it.
    pub(super) fn read<T>(
        &self,
        key: &str,
        convert: impl FnOnce(&'a Node) -> Result<T, Problem>,
    ) -> Option<T> {
        self.report.keep(convert(self.value(key)?).map_err(|problem| problem.about(key)))
    }

    /// As [`read`](Self::read), and reports a missing key with an `example` of its value.
    pub(super) fn require<T>(
        &self,
        key: &str,
        example: &str,
        convert: impl FnOnce(&'a Node) -> Result<T, Problem>,
    ) -> Option<T> {
        if self.value(key).is_none() && !self.may_have_lost(key) {
            let problem = Problem::error(&self.node.at, format!("{} needs `{key}`", self.what));
            self.report.add(problem.with_help(format!("add it, such as {key} = {example}")));
        }
        self.read(key, convert)
    }

    /// The place of the value of `key`, or else of the table.
    pub(super) fn place(&self, key: &str) -> &'a Place {
        &self.value(key).unwrap_or(self.node).at
    }

    /// Whether a mistake that has been reported could be why `key` is missing.
    pub(super) fn may_have_lost(&self, key: &str) -> bool {
        self.node.is_damaged() || self.misspelt.contains(&key)
    }

    /// Whether all of it that has been read so far was right.
    pub(super) fn is_sound(&self) -> bool {
        !self.node.is_damaged() && self.report.error_count() == self.errors_before
    }

    fn refuse(&mut self, entry: &Entry, keys: &[&'a str]) {
        let written = entry.key.trim().to_lowercase();
        let is_stem = |key: &&str| key.len() >= 3 && written.starts_with(key);
        let meant = closest(&written, keys.iter().copied())
            .or_else(|| keys.iter().copied().find(is_stem))
            .or_else(|| keys.iter().copied().find(|key| key.split('-').any(|a| a == written)));
        let help = match meant {
            _ if keys.contains(&"props") && props::known_spelling(&written).is_some() => {
                format!("it is a property, so it goes in props = {{ {written} = ... }}")
            }
            Some(key) => format!("did you mean {key:?}?"),
            None => format!("its keys are {}", keys.join(", ")),
        };
        self.misspelt.extend(meant);
        let message = format!("{} has no key {}", self.what, quote(&entry.key));
        self.report.add(Problem::error(&entry.at, message).with_help(help));
    }
}

impl Entry {
    /// It is a second spelling of `key` in its table.
    pub(super) fn repeats(&self, key: &str) -> Problem {
        Problem::error(&self.at, format!("{} is set twice", quote(key)))
            .with_help("letter case, - and _ do not tell these keys apart; keep one")
    }
}

impl Node {
    /// Text, without the spaces around it.
    pub(super) fn text(&self) -> Result<&str, Problem> {
        match &self.kind {
            Kind::Text(text) => Ok(text.trim()),
            _ => Err(self.expected("text in quotes")),
        }
    }

    /// The meaning of one of some keywords.
    pub(super) fn keyword<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Problem> {
        let written = self.text()?;
        let found = choices.iter().find(|(word, _)| same_word(written, word));
        found.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let words: Vec<&str> = choices.iter().map(|&(word, _)| word).collect();
            let message = format!("{} is not one of {}", quote(written), words.join(", "));
            let help = closest(written, words).map(|word| format!("did you mean {word:?}?"));
            Problem::error(&self.at, message).or_help(help)
        })
    }

    pub(super) fn whole(&self, range: RangeInclusive<u64>) -> Result<u64, Problem> {
        let number = match self.kind {
            Kind::Integer(number) => number,
            Kind::Float(number) if number.fract() == 0.0 => number as i128,
            _ => return Err(self.expected("a whole number")),
        };
        let fitting = u64::try_from(number).ok().filter(|number| range.contains(number));
        fitting.ok_or_else(|| self.expected(&format!("{} to {}", range.start(), range.end())))
    }

    /// Any 64 bits. A negative number stands for its two's complement.
    pub(super) fn seed(&self) -> Result<u64, Problem> {
        match self.kind {
            Kind::Integer(number) if i64::try_from(number).is_ok() => Ok(number as u64),
            _ => self.whole(0..=u64::MAX),
        }
    }

    pub(super) fn number(&self, range: RangeInclusive<f32>) -> Result<f32, Problem> {
        let number = match self.kind {
            Kind::Integer(number) => number as f32,
            Kind::Float(number) => number as f32,
            _ => return Err(self.expected("a number")),
        };
        if range.contains(&number) {
            return Ok(number);
        }
        Err(self.expected(&format!("a number from {} to {}", range.start(), range.end())))
    }

    /// A list of `N` coordinates, laid out as `form`.
    pub(super) fn numbers<const N: usize>(&self, form: &str) -> Result<[f32; N], Problem> {
        if self.items().len() != N {
            return Err(self.expected(form));
        }
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(self.items()) {
            *number = item.number(ANYWHERE)?;
        }
        Ok(numbers)
    }

    /// A place on the map.
    pub(super) fn point(&self) -> Result<Vec2, Problem> {
        self.numbers("[x, z]").map(Vec2::from_array)
    }

    pub(super) fn height_range(&self) -> Result<[f32; 2], Problem> {
        let [low, high] = self.numbers("[lowest, highest]")?;
        if low > high {
            return Err(Problem::error(&self.at, format!("{low} is above {high}"))
                .with_help(format!("put the lowest first: [{high}, {low}]")));
        }
        Ok([low, high])
    }

    /// It is not `what` it should be.
    pub(super) fn expected(&self, what: &str) -> Problem {
        let found = match &self.kind {
            Kind::Text(text) => format!("the text {}", quote(text)),
            Kind::Integer(_) | Kind::Float(_) if self.at.span.len() > 40 => "one so long".into(),
            Kind::Integer(_) | Kind::Float(_) | Kind::Bool(_) => self.at.text().to_owned(),
            Kind::Datetime => "a date or time".to_owned(),
            Kind::List(items) => format!("a list of {}", items.len()),
            Kind::Table { .. } => "a table".to_owned(),
        };
        let help = match &self.kind {
            Kind::Text(text) if text.trim().parse::<f64>().is_ok() => {
                Some("write a number without quotes")
            }
            Kind::List(_) if self.at.text().starts_with("[[") && what.ends_with("table") => {
                Some("there is only one, so write its header with single brackets")
            }
            _ => None,
        };
        Problem::error(&self.at, format!("expected {what}, not {found}")).or_help(help)
    }
}
