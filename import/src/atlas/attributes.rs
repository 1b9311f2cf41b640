//! All the attributes of a type or an entity, as WorldForge would work them out.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use demesne_domains::{Value, known_properties};

use super::limits;
use super::notes::{Notes, Topic};
use super::values::{Map, fits, plain_name, truth};

/// How a value combines with the inherited one, in the order that they apply.
pub(super) const OPERATIONS: [&str; 5] =
    ["default", "prepend", "append", "subtract", "add_fraction"];

/// Values are shared with the types that they came from.
#[derive(Clone, Default)]
pub(super) struct Attributes(pub(super) BTreeMap<String, Rc<Value>>);

impl Attributes {
    /// These, with the `own` attributes of `who` on top.
    pub(super) fn with(&self, own: &Map, who: &str, notes: &Notes) -> Self {
        let mut changes: Vec<_> = (own.iter())
            .map(|(key, value)| {
                let split = key.rsplit_once('!').and_then(|(name, operation)| {
                    Some((OPERATIONS.iter().position(|it| *it == operation)?, name, value))
                });
                split.unwrap_or((0, key, value))
            })
            .collect();
        changes.sort_by_key(|&(operation, ..)| operation);

        let mut all = self.clone();
        for (operation, name, value) in changes {
            let name = our_spelling(name);
            let value = combine(OPERATIONS[operation], all.get(&name), value);
            if fits(&value) && (all.0.len() < limits::ATTRIBUTES || all.has(&name)) {
                all.set(&name, value);
            } else if name != "terrain" && name != "terrain_points" {
                // Base points are read apart, however many there are.
                notes.add(Topic::Dropped, format!("{name} of {who}"));
            }
        }
        all
    }

    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).map(|value| &**value)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.as_f64()
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    pub(super) fn is(&self, name: &str) -> bool {
        self.get(name).and_then(truth) == Some(true)
    }

    pub(super) fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), Rc::new(value.into()));
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Rc<Value>> {
        self.0.remove(name)
    }
}

/// A known property's name as it is spelt here. Any other stays as it is.
pub(super) fn our_spelling(name: &str) -> String {
    static KNOWN: LazyLock<BTreeMap<String, &str>> = LazyLock::new(|| {
        known_properties().chain(["extends"]).map(|it| (squash(it), it)).collect()
    });
    let name = plain_name(name);
    KNOWN.get(&squash(&name)).map_or(name, |known| (*known).to_owned())
}

/// What is left of a name once all that a world folder ignores is gone.
fn squash(name: &str) -> String {
    let (privacy, rest) = name.split_at(name.len() - name.trim_start_matches('_').len());
    privacy.to_owned() + &rest.replace(['-', '_', ' '], "").to_ascii_lowercase()
}

fn combine(operation: &str, base: Option<&Value>, value: &Value) -> Value {
    let Some(base) = base else {
        return match (operation, value.as_f64()) {
            ("subtract", Some(number)) => Value::Float(0.0 - number),
            ("add_fraction", Some(_)) => Value::Float(0.0),
            _ => value.clone(),
        };
    };
    match (operation, base, value) {
        ("append", first, second) | ("prepend", second, first) => {
            join(first, second).unwrap_or_else(|| value.clone())
        }
        ("subtract", Value::List(items), Value::List(gone)) => {
            Value::List(items.iter().filter(|item| !gone.contains(item)).cloned().collect())
        }
        ("subtract", Value::Map(entries), Value::Map(gone)) => {
            let kept = entries.iter().filter(|(key, _)| !gone.contains_key(*key));
            Value::Map(kept.map(|(key, item)| (key.clone(), item.clone())).collect())
        }
        _ => match (operation, base.as_f64(), value.as_f64()) {
            ("subtract", Some(base), Some(less)) => Value::Float(base - less),
            ("add_fraction", Some(base), Some(share)) => Value::Float(base + base * share),
            _ => value.clone(),
        },
    }
}

fn join(first: &Value, second: &Value) -> Option<Value> {
    Some(match (first, second) {
        (Value::List(first), Value::List(second)) => Value::List([&first[..], second].concat()),
        (Value::Map(first), Value::Map(second)) => {
            Value::Map(first.clone().into_iter().chain(second.clone()).collect())
        }
        (Value::String(first), Value::String(second)) => format!("{first}{second}").into(),
        (Value::Int(first), Value::Int(second)) => Value::Int(first.saturating_add(*second)),
        _ => Value::Float(first.as_f64()? + second.as_f64()?),
    })
}
