//! Notes beside a SQLite database how many commits it has confirmed.
//!
//! SQLite takes a damaged or missing log for one that a crash cut short, and opens without its
//! commits. The note is written after each sync and is never synced itself, so it may be behind the
//! database but cannot be ahead of it, unless commits were lost.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::sqlite::beside;
use crate::Error;
use crate::folder::private_file;
use crate::format::fields_checksum;

pub(super) struct Witness {
    path: PathBuf,
    log: PathBuf,
    /// As this was made. A note that is torn says nothing.
    noted: Option<i64>,
    /// `None` until this store has something to note.
    file: Option<File>,
}

impl Witness {
    /// If a server may be writing, make it before the database is read.
    pub(super) fn of(database: &Path, zone: i64) -> Self {
        let path = beside(
            database,
            &if zone == 0 { "-commits".to_owned() } else { format!("-commits-{zone}") },
        );
        let text = fs::read_to_string(&path).unwrap_or_default();
        let noted = text.split(' ').next().and_then(|noted| noted.parse().ok());
        let noted = noted.filter(|&noted| line(noted) == text);
        Self { path, log: beside(database, "-wal"), noted, file: None }
    }

    /// Fails if the database has fewer commits than were noted.
    pub(super) fn check(&self, commits: i64) -> Result<(), Error> {
        match self.noted {
            Some(noted) if noted > commits => Err(Error::Damaged(format!(
                "it has {commits} of the {noted} commits that it confirmed, as when its log is \
                 deleted or damaged; to carry on without the rest, delete {}",
                self.path.display()
            ))),
            _ => Ok(()),
        }
    }

    /// The commit stands whether or not this works.
    pub(super) fn note(&mut self, commits: i64) {
        if let Err(error) = self.write(&line(commits)) {
            tracing::debug!(%error, "cannot note the number of commits");
        }
    }

    /// Once the log is folded in, the database is one file that an operator may move or replace.
    pub(super) fn retire(self, with_all_zones: bool) {
        if self.log.exists() || self.file.is_none() && !with_all_zones {
            return;
        }
        let name = self.path.file_name().unwrap_or_default().as_encoded_bytes();
        let files = self.path.parent().into_iter().flat_map(Path::read_dir).flatten().flatten();
        for file in files.filter(|it| it.file_name().as_encoded_bytes().starts_with(name)) {
            fs::remove_file(file.path()).ok();
        }
    }

    fn write(&mut self, line: &str) -> io::Result<()> {
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                let path = private_file(&self.path).map_err(io::Error::other)?;
                OpenOptions::new().write(true).open(path)?
            }
        };
        file.rewind()?;
        self.file.insert(file).write_all(line.as_bytes())
    }
}

/// Always of one length, so that each is written over the last.
fn line(commits: i64) -> String {
    format!("{commits:019} {:016x}\n", fields_checksum(&("commits", commits)))
}
