//! Properties, as a type or an entity writes them.

use std::collections::BTreeMap;

use demesne_domains::{Error, Rules, Value, closest, known_properties};
use demesne_gameplay::Harvest;
use demesne_protocol::look;

use super::assets;
use super::document::{Entry, Kind, Node};
use super::problem::{Problem, Report};
use super::text::{Place, quote, same_word};

/// Names that games often use, and that happen to be close to a known one.
const COMMON_NAMES: [&str; 2] = ["model", "models"];

/// Properties by name, with known names in their usual spelling.
pub(super) type Props = BTreeMap<String, Prop>;

pub(super) struct Prop {
    pub(super) value: Value,
    pub(super) node: Node,
}

/// Those of `entries` that are values a world can hold.
pub(super) fn read<'a>(entries: impl IntoIterator<Item = &'a Entry>, report: &Report) -> Props {
    let mut props = Props::new();
    for entry in entries {
        let written = entry.key.trim();
        let name = known_spelling(written).unwrap_or_else(|| {
            near_miss(written, &entry.at).into_iter().for_each(|warning| report.add(warning));
            written
        });
        if props.contains_key(name) {
            report.add(entry.repeats(name));
        } else if let Some(value) = report.keep(value(&entry.value)) {
            props.insert(name.to_owned(), Prop { value, node: entry.value.clone() });
        }
    }
    props
}

/// The known property that `written` is a spelling of.
pub(super) fn known_spelling(written: &str) -> Option<&'static str> {
    known_names().chain(look::PROPERTIES.iter().copied()).find(|known| same_word(written, known))
}

impl Prop {
    /// Reports a type that it names, as the property `name`, and that is not declared; or a look
    /// that clients cannot read.
    pub(super) fn check_types(&self, name: &str, rules: &Rules, report: &Report) {
        assets::check_look(name, self, report);
        if let Err(error) = Harvest::check_types(rules, name, &self.value) {
            let help = "declare it in a file in types/";
            report.add(Problem::refusal(&self.node.at, &error).or_help(Some(help)));
        }
    }

    /// Reports the world's refusal of it, as the property `name`.
    pub(super) fn refuse(&self, name: &str, error: &Error, rules: &Rules, report: &Report) {
        let errors_before = report.error_count();
        // The world stops at the first name in a list that it does not know.
        if let ("rulesets", Some(names)) = (name, self.value.as_list()) {
            for (ruleset, item) in names.iter().zip(self.node.items()) {
                if let Err(error) = rules.check_property(name, &[ruleset.clone()].into()) {
                    report.add(Problem::refusal(&item.at, &error));
                }
            }
        }
        if report.error_count() == errors_before {
            let is_quoted = |text: &str| {
                let meant = text.parse().map(Value::Bool).or(text.parse().map(Value::Float));
                meant.is_ok_and(|meant| rules.check_property(name, &meant).is_ok())
            };
            let help = self.value.as_str().is_some_and(is_quoted).then_some("remove the quotes");
            report.add(Problem::refusal(&self.node.at, error).or_help(help));
        }
    }
}

fn known_names() -> impl Iterator<Item = &'static str> {
    known_properties().chain(demesne_gameplay::PROPERTIES.iter().copied())
}

fn near_miss(written: &str, at: &Place) -> Option<Problem> {
    if written.starts_with('_') || COMMON_NAMES.contains(&written) {
        return None;
    }
    let public = known_names().filter(|known| !known.starts_with('_'));
    let meant = closest(written, public.chain(["extends"]))?;
    let message = format!("the server gives no meaning to the property {}", quote(written));
    let help = match meant {
        "extends" if same_word(written, meant) => "only a type extends another".to_owned(),
        _ => format!("did you mean {meant:?}?"),
    };
    Some(Problem::warning(at, message).with_help(help))
}

pub(super) fn value(node: &Node) -> Result<Value, Problem> {
    Ok(match &node.kind {
        Kind::Text(text) => text.as_str().into(),
        Kind::Integer(number) => Value::Int(i64::try_from(*number).map_err(|_| {
            node.expected("a whole number that fits in 64 bits").with_help("put it in quotes")
        })?),
        Kind::Float(number) if number.is_finite() => Value::Float(*number),
        Kind::Float(_) => {
            let problem = node.expected("a finite number");
            return Err(problem.with_help("a property cannot hold nan or inf; use a large number"));
        }
        Kind::Bool(flag) => Value::Bool(*flag),
        Kind::Datetime => {
            return Err(Problem::error(&node.at, "a property cannot hold a date or time")
                .with_help(format!("keep it as text: {}", quote(node.at.text()))));
        }
        Kind::List(items) => Value::List(items.iter().map(value).collect::<Result<_, _>>()?),
        Kind::Table { entries, .. } => Value::Map(
            (entries.iter().map(|entry| Ok((entry.key.clone(), value(&entry.value)?))))
                .collect::<Result<_, Problem>>()?,
        ),
    })
}
