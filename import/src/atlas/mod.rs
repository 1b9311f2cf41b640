//! WorldForge dumps and rule files, in Atlas XML.
//!
//! Types and entities are handled alike: work out all the attributes that WorldForge would give
//! one, translate them, and write what differs from that which it inherits here.

mod attributes;
mod entities;
mod error;
mod limits;
mod notes;
mod props;
mod read;
mod spawn;
mod terrain;
#[cfg(test)]
mod tests;
mod trial;
mod types;
mod values;
mod write;

use std::collections::BTreeMap;
use std::path::Path;

use demesne_domains::RulesBuilder;

pub use crate::notes::Note;
pub use error::Error;

use entities::Plan;
use notes::Notes;
use read::{Dump, RuleBook};
use types::Types;

/// The axis that points up in a dump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// As in Demesne, and in WorldForge since 0.7.
    #[default]
    Y,
    /// As in older dumps.
    Z,
}

/// A world folder, in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The text of each file, by its path in the folder.
    pub files: BTreeMap<String, String>,
    /// What was found on the way.
    pub summary: Summary,
}

/// What was in a dump, and what could not be carried over as it was.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The entities in the dump, its root included.
    pub entities: usize,
    /// The axis that was taken to point up.
    pub up: Up,
    /// One note for each kind of thing to report, the gravest first.
    pub notes: Vec<Note>,
}

/// Converts the dump in `file`, with the rule files under the folder `rules`. Without `up`, the axis
/// is worked out from the dump. `kits` gives the rulesets that the world will run with, whose checks
/// its properties must pass.
///
/// # Errors
/// If the dump cannot be read or is over a limit, or a rule file that it needs is malformed.
pub fn import(
    file: &Path,
    rules: &Path,
    up: Option<Up>,
    kits: impl Fn() -> RulesBuilder,
) -> Result<Imported, Error> {
    let notes = Notes::default();
    let mut dump = Dump::read(file, up, &notes)?;
    let mut book = RuleBook::read(rules, &notes)?;
    book.add_from_dump(std::mem::take(&mut dump.rules), dump.up, &notes);

    let checker = kits().build_partial().0;
    let mut types = Types::resolve(&book, &dump, &checker, &notes)?;
    let mut plan = Plan::new(&dump, &mut types, &checker, &notes);
    spawn::provide(&mut plan, dump.up, &notes);
    trial::run(&mut plan, &mut types, &kits, &notes)?;

    let summary = Summary { entities: dump.entities.len(), up: dump.up, notes: notes.finish() };
    Ok(Imported { files: write::files(&plan, &types), summary })
}
