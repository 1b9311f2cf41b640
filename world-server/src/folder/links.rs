//! Labels, and the properties that refer to them.
//!
//! An entity has no id until it is seeded. So each one with a label or a reference is created with
//! a mark, by which it is found afterwards. The mark also keeps a stack from joining another.

use std::collections::BTreeMap;

use demesne_domains::{EntityId, Op, Patch, State, Value, closest};

use super::document::{Kind, Node};
use super::entities::Template;
use super::problem::{Problem, Report};
use super::props::{Prop, Props};
use super::text::{Place, quote};

pub(super) const MARK: &str = "__seed-mark";
/// The label that the root has without being given one.
const ROOT: &str = "root";
/// The one key of a reference, as in `world-admin`'s JSON.
const REFERENCE: &str = "$entity";
/// These hold nothing but references, so a bare label will do.
const REFERRING: [&str; 3] = ["launched-by", "owner", "planted-on"];

/// The references between a world's first entities.
#[derive(Clone, Debug, Default)]
pub struct Links {
    /// The mark of each label, which is in lower case.
    labels: BTreeMap<String, i64>,
    /// The referring properties of each mark.
    patches: BTreeMap<i64, Patch>,
}

impl Links {
    /// The ops that finish seeding `world`, once the entities have been created in it.
    pub fn ops(&self, world: &State) -> Vec<Op> {
        let marked = self.marked(world);
        let ids = self.ids(world, &marked);
        let op = |(mark, id): &(i64, EntityId)| {
            let props = self.patches.get(mark).into_iter().flatten();
            let mut patch: Patch = props
                .filter_map(|(name, value)| Some((name.clone(), resolve(value, &ids)?)))
                .collect();
            patch.insert(MARK.to_owned(), Value::Null);
            Op::patch(*id, patch)
        };
        marked.iter().map(op).collect()
    }

    /// Gathers from `placed` and `scattered`, and reports the labels that are repeated or missing.
    pub(super) fn gather(
        placed: &[&Template<'_>],
        scattered: &[&Template<'_>],
        report: &Report,
    ) -> Self {
        let mut links = Self::default();
        let mut places = BTreeMap::<String, &Place>::new();
        for template in placed {
            let Some((label, at)) = template.label else { continue };
            let help = match places.get(&fold(label)) {
                Some(first) => format!("the first is on line {}", first.line()),
                None if fold(label) == ROOT => "it is the label of the root".to_owned(),
                None => {
                    places.insert(fold(label), at);
                    links.labels.insert(fold(label), template.mark());
                    continue;
                }
            };
            let message = format!("the label {} is taken", quote(label));
            report.add(Problem::error(at, message).with_help(help));
        }
        for (_, at) in scattered.iter().filter_map(|template| template.label) {
            report.add(
                Problem::error(at, "a label names one entity, and a scatter makes many")
                    .with_help("remove it, or list this one in [[entities]]"),
            );
        }
        for template in placed.iter().chain(scattered) {
            for (name, prop) in &template.references {
                links.check_labels(&prop.node, true, report);
                let patch = links.patches.entry(template.mark()).or_default();
                patch.insert(name.clone(), prop.value.clone());
            }
        }
        links
    }

    /// Every marked entity, in the order of creation.
    pub(super) fn marked(&self, world: &State) -> Vec<(i64, EntityId)> {
        let mut marked = Vec::new();
        let is_needed = !(self.labels.is_empty() && self.patches.is_empty());
        let mut waiting: Vec<_> = is_needed.then(|| world.root()).into_iter().collect();
        while let Some(entity) = waiting.pop() {
            marked.extend(entity.prop(MARK).and_then(Value::as_i64).map(|it| (it, entity.id())));
            waiting.extend(entity.children());
        }
        marked.sort_by_key(|&(_, id)| id);
        marked
    }

    /// The entity of each label.
    pub(super) fn ids(&self, world: &State, marked: &[(i64, EntityId)]) -> Ids {
        let by_mark: BTreeMap<i64, EntityId> = marked.iter().copied().collect();
        let labelled = self.labels.iter();
        let ids = labelled.filter_map(|(label, mark)| Some((label.clone(), *by_mark.get(mark)?)));
        ids.chain([(ROOT.to_owned(), world.root().id())]).collect()
    }

    fn check_labels(&self, node: &Node, is_label: bool, report: &Report) {
        let is_known = |label: &str| label == ROOT || self.labels.contains_key(label);
        match &node.kind {
            Kind::Text(label) if is_label && !is_known(&fold(label)) => {
                let help = match closest(label, self.labels.keys().map(String::as_str)) {
                    Some(meant) => format!("did you mean {meant:?}?"),
                    None => format!("give an entity label = {}", quote(label)),
                };
                let message = format!("no entity has the label {}", quote(label));
                report.add(Problem::error(&node.at, message).with_help(help));
            }
            Kind::List(items) => items.iter().for_each(|it| self.check_labels(it, false, report)),
            Kind::Table { entries, .. } => {
                for entry in entries {
                    let is_label = entries.len() == 1 && entry.key == REFERENCE;
                    self.check_labels(&entry.value, is_label, report);
                }
            }
            _ => {}
        }
    }
}

pub(super) type Ids = BTreeMap<String, EntityId>;

/// Takes out the properties that hold references.
pub(super) fn take_references(props: &mut Props) -> Props {
    for (name, prop) in props.iter_mut() {
        if REFERRING.contains(&name.as_str()) && prop.value.as_str().is_some() {
            prop.value = Value::Map([(REFERENCE.to_owned(), prop.value.clone())].into());
        }
    }
    props.extract_if(.., |_, prop| refers(&prop.value)).collect()
}

/// Reports references in `what`, which outlives the labels.
pub(super) fn refuse(references: &Props, what: &str, report: &Report) {
    for Prop { node, .. } in references.values() {
        let problem = Problem::error(&node.at, format!("{what} cannot refer to an entity"));
        report.add(problem.with_help("labels work in [[entities]] and [[scatter]]"));
    }
}

/// `value` with ids for its labels, if they all have one.
pub(super) fn resolve(value: &Value, ids: &Ids) -> Option<Value> {
    if let Some(label) = label_in(value) {
        return ids.get(&fold(label)).copied().map(Value::Entity);
    }
    Some(match value {
        Value::List(items) => {
            Value::List(items.iter().map(|item| resolve(item, ids)).collect::<Option<_>>()?)
        }
        Value::Map(entries) => Value::Map(
            (entries.iter().map(|(key, item)| Some((key.clone(), resolve(item, ids)?))))
                .collect::<Option<_>>()?,
        ),
        other => other.clone(),
    })
}

fn refers(value: &Value) -> bool {
    label_in(value).is_some()
        || value.as_list().is_some_and(|items| items.iter().any(refers))
        || value.as_map().is_some_and(|entries| entries.values().any(refers))
}

fn label_in(value: &Value) -> Option<&str> {
    value.as_map().filter(|entries| entries.len() == 1)?.get(REFERENCE)?.as_str()
}

fn fold(label: &str) -> String {
    label.trim().to_lowercase()
}
