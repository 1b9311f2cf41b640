//! The files of a world, as a recording keeps them: a folder that is reloaded has been edited, so a
//! replay can find neither the old rules nor the new ones there.

use std::collections::BTreeMap;

use prost::Message;

use crate::folder::Copies;

/// The files that the world runs by.
#[derive(Default)]
pub(crate) struct Sources {
    files: Copies,
    /// Whether the recording has them.
    is_recorded: bool,
}

/// What one reload records.
#[derive(Message)]
struct Edit {
    /// In the first reload only, the files that the recording started with.
    #[prost(btree_map = "string, bytes", tag = "1")]
    start: BTreeMap<String, Vec<u8>>,
    #[prost(btree_map = "string, bytes", tag = "2")]
    written: BTreeMap<String, Vec<u8>>,
    #[prost(string, repeated, tag = "3")]
    removed: Vec<String>,
}

impl Sources {
    pub(super) fn starting_with(files: Copies) -> Self {
        Self { files, is_recorded: false }
    }

    /// The sources after a reload to `files`, and the bytes that tell a replay of it.
    pub(super) fn then(&self, files: Copies) -> (Self, Vec<u8>) {
        let written = files.iter().filter(|&(path, bytes)| self.files.get(path) != Some(bytes));
        let edit = Edit {
            start: if self.is_recorded { Copies::new() } else { self.files.clone() },
            written: written.map(|(path, bytes)| (path.clone(), bytes.clone())).collect(),
            removed: self.files.keys().filter(|it| !files.contains_key(*it)).cloned().collect(),
        };
        (Self { files, is_recorded: true }, edit.encode_to_vec())
    }

    /// The files that a recording started with, from the bytes of its first reload.
    pub(crate) fn at_start(bytes: &[u8]) -> Option<Copies> {
        Edit::decode(bytes).ok().map(|edit| edit.start)
    }

    /// Follows the next reload of a recording, and returns the files as they were after it.
    pub(crate) fn follow(&mut self, bytes: &[u8]) -> Option<Copies> {
        let Edit { start, written, removed } = Edit::decode(bytes).ok()?;
        self.files.extend(start.into_iter().chain(written));
        removed.iter().for_each(|path| _ = self.files.remove(path));
        Some(self.files.clone())
    }
}
