//! Writing a new folder whole, or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::CreateError;
use crate::folder::files::Contents;

/// What a file browser puts in a folder that looks empty.
const BROWSER_FILES: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

/// Refuses a `directory` that has anything in it. Returns its absolute path.
pub(super) fn check_vacant(directory: &Path) -> Result<PathBuf, CreateError> {
    let failed = |error| CreateError::Write(directory.to_owned(), error);
    match directory.read_dir() {
        Ok(entries) => {
            for entry in entries {
                let name = entry.map_err(failed)?.file_name();
                if !BROWSER_FILES.iter().any(|litter| name == *litter) {
                    return Err(CreateError::Occupied(directory.to_owned()));
                }
            }
            directory.canonicalize().map_err(failed)
        }
        Err(_) if directory.is_file() => Err(CreateError::Occupied(directory.to_owned())),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            std::path::absolute(directory).map_err(failed)
        }
        Err(error) => Err(failed(error)),
    }
}

/// On failure, removes each file and folder that it made, and no other.
pub(super) fn write_all(directory: &Path, contents: &Contents) -> Result<(), CreateError> {
    let mut made = Vec::new();
    let written = contents.iter().try_for_each(|(path, bytes)| {
        let path = directory.join(path);
        write_new(&path, bytes, &mut made).map_err(|error| CreateError::Write(path, error))
    });
    if written.is_err() {
        for path in made.iter().rev() {
            // The first failure is the one to report.
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
    written
}

fn write_new(path: &Path, bytes: &[u8], made: &mut Vec<PathBuf>) -> io::Result<()> {
    let folders: Vec<&Path> = path.ancestors().skip(1).collect();
    for folder in folders.into_iter().rev() {
        if !folder.as_os_str().is_empty() && !folder.is_dir() {
            fs::create_dir(folder)?;
            made.push(folder.to_owned());
        }
    }
    let mut file = File::create_new(path)?;
    made.push(path.to_owned());
    file.write_all(bytes)
}
