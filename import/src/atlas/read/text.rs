//! The text of a dump or a rule file.

use std::io;
use std::path::Path;

use crate::atlas::notes::{Notes, Topic};
use crate::atlas::{Error, limits};
use crate::text;

/// The text of a plain file, with every line ending in `\n`.
pub(super) fn read(path: &Path, notes: &Notes) -> Result<String, Error> {
    let bytes = text::read(path, limits::BYTES).map_err(|cause| match cause.kind() {
        io::ErrorKind::FileTooLarge => {
            Error::limit(format!("{path:?}"), format!("{} MiB", limits::BYTES >> 20))
        }
        _ => Error::Unreadable { path: path.to_owned(), cause },
    })?;
    if !text::is_unicode(&bytes) && !declares_latin(&bytes) {
        let path = path.display();
        notes.add(Topic::Repaired, format!("{path}: not UTF-8, so read as Windows-1252"));
    }
    Ok(text::decode(&bytes))
}

fn declares_latin(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(80)]).to_lowercase();
    ["8859-1", "1252", "latin"].iter().any(|name| head.contains(name))
}
