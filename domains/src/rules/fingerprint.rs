//! Tells whether two sets of rules are the same, and where not.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use demesne_physics::Heightfield;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::Rules;
use crate::Difference;
use crate::store::hash;

/// A hash of each part of a set of rules, by what a person would call that part. Of rulesets and
/// domains, which are code, it has only the names. It holds within one release.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint(BTreeMap<String, u64>);

impl Rules {
    /// Each part in which `now` differs from these rules, but for types, as a person would call it.
    /// The first call on either hashes its terrains and models.
    pub fn differences_to(&self, now: &Self) -> Vec<(String, Difference)> {
        let all = self.fingerprint().differences_to(now.fingerprint());
        let others = all.filter(|(part, _)| !part.starts_with("the type "));
        others.map(|(part, how)| (part.clone(), how)).collect()
    }

    pub(crate) fn fingerprint(&self) -> &Fingerprint {
        self.fingerprint.get_or_init(|| self.hash_parts())
    }

    fn hash_parts(&self) -> Fingerprint {
        let catalogue = &self.catalogue;
        let mut parts = BTreeMap::from([("the settings".to_owned(), of_debug(&self.settings))]);
        let mut add = |what: &str, name: &str, hash| {
            parts.insert(format!("the {what} {name:?}"), hash);
        };
        for known in self.entity_types() {
            let parent = known.ancestors().next().map(|parent| parent.name());
            add("type", known.name(), hash(&(parent, &known.props)));
        }
        for (name, terrain) in &catalogue.terrains {
            add("terrain", name, of_terrain(terrain));
        }
        for (name, model) in &catalogue.models {
            add("model", name, of_debug(&(&model.mesh, &model.compound)));
        }
        catalogue.blocks.iter().for_each(|it| add("blocks of", it.ruleset(), it.fingerprint()));
        catalogue.colliders.keys().for_each(|name| add("collider", name, 0));
        catalogue.sources.iter().for_each(|(path, &hash)| add("file", path, hash));
        catalogue.rulesets().for_each(|ruleset| add("ruleset", ruleset.name(), 0));
        catalogue.domain_names().for_each(|name| add("domain", name, 0));
        Fingerprint(parts)
    }
}

impl Fingerprint {
    /// Says what has become of these rules in `now`, if anything has.
    pub(crate) fn difference_to(&self, now: &Self) -> Option<String> {
        const NAMED: usize = 3;
        let spelled = |(part, how)| match how {
            Difference::Added => (part, "was added"),
            Difference::Changed => (part, "changed"),
            Difference::Removed => (part, "went missing"),
        };
        let all: Vec<(&String, _)> = self.differences_to(now).map(spelled).collect();
        let mut named: Vec<_> = (all.iter().take(NAMED))
            .map(|(part, how)| format!("{} {how}", part.replace(char::is_control, " ")))
            .collect();
        named.extend((all.len() > NAMED).then(|| format!("and {} more", all.len() - NAMED)));
        (!all.is_empty()).then(|| named.join(", "))
    }

    fn differences_to<'a>(
        &'a self,
        now: &'a Self,
    ) -> impl Iterator<Item = (&'a String, Difference)> {
        let changed = self.0.iter().filter_map(|(part, hash)| match now.0.get(part) {
            Some(other) => (other != hash).then_some((part, Difference::Changed)),
            None => Some((part, Difference::Removed)),
        });
        let added = now.0.keys().filter(|part| !self.0.contains_key(*part));
        changed.chain(added.map(|part| (part, Difference::Added)))
    }
}

fn of_terrain(terrain: &Heightfield) -> u64 {
    let (columns, rows) = (terrain.columns(), terrain.rows());
    let mut hasher = Xxh3::with_seed(hash(&(columns, rows, terrain.cell_size(), terrain.origin())));
    for row in 0..rows {
        let samples = (0..columns).map(|column| terrain.sample(column, row).to_le_bytes());
        hasher.update(samples.collect::<Vec<_>>().as_flattened());
    }
    hasher.digest()
}

/// For what has no stored form. `Debug` prints every field, and floats exactly.
fn of_debug(value: &impl fmt::Debug) -> u64 {
    struct Hashing(Xxh3);
    impl Write for Hashing {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.update(text.as_bytes());
            Ok(())
        }
    }
    let mut hashing = Hashing(Xxh3::new());
    _ = write!(hashing, "{value:?}");
    hashing.0.digest()
}
