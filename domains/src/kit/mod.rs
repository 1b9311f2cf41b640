//! How a kit reads its own files from a world's folder, though it does no I/O.

mod fault;
mod field;

use std::sync::Arc;

use demesne_physics::Heightfield;

pub use fault::{Fault, Spot};
pub use field::Field;

use crate::{NewEntity, Rules, RulesBuilder, Value};

/// A part of a game that a world declares in files of its own, such as a level or a roster.
pub trait Kit: Send + Sync {
    /// Adds what the folder declares to `rules`, and reports each mistake. It is called whenever
    /// a folder is read, whether or not that has the kit's files.
    fn load(&self, folder: &mut dyn Folder, rules: RulesBuilder) -> RulesBuilder;
}

/// A check that needs the finished rules.
pub type LateCheck = Box<dyn FnOnce(&Rules) -> Vec<Fault>>;

/// A world's folder, as a [`Kit`] has it. Paths start there, and letter case does not matter.
///
/// A file that is missing gives `None`. So does one that cannot be read, which is also reported.
/// All that is read counts as a part of the rules, so a recording notices if it has changed.
pub trait Folder {
    /// Whether there is such a file, readable or not.
    fn has(&self, path: &str) -> bool;

    /// The paths of the files in `directory` and below it, in order.
    fn list(&mut self, directory: &str) -> Vec<String>;

    /// A file of at most `limit` bytes.
    fn bytes(&mut self, path: &str, limit: u64) -> Option<Vec<u8>>;

    /// A text file in any usual encoding, with `\n` at the end of its lines.
    fn text(&mut self, path: &str) -> Option<String>;

    /// A TOML file, to read as a [`Field`].
    fn toml(&mut self, path: &str) -> Option<Value>;

    /// The ground that `world.toml` gives the root.
    fn ground(&self) -> Option<Arc<Heightfield>>;

    /// Adds a mistake, or a warning, to those of the world.
    fn report(&mut self, fault: Fault);

    /// Has `check` run once all kits and types are in the rules.
    fn check_later(&mut self, check: LateCheck);

    /// Adds a child of the root to those that seed an empty store. A refusal is reported `at`.
    fn seed(&mut self, entity: NewEntity, at: Spot);

    /// Lets clients fetch `bytes` under `path`.
    fn serve(&mut self, path: &str, bytes: Vec<u8>);
}
