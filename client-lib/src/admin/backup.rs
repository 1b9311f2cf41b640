//! Taking a backup into a file.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use demesne_protocol::v1;
use tempfile::NamedTempFile;

use super::Admin;
use crate::Error;

/// The form of a backup. `world-server run --restore` reads both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackupFormat {
    /// Compact, and checksummed throughout.
    Binary,
    /// One JSON object a line, for a person to read and edit.
    JsonLines,
}

/// How far a backup has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BackupProgress {
    /// Rows of the store so far.
    pub done: u64,
    /// Rows in all, or 0 until they have been counted.
    pub total: u64,
}

impl Admin {
    /// Copies the running world, its accounts and its settings into a file, and returns its tick.
    /// The copy has all that was acknowledged before the call.
    ///
    /// The file is for its owner only, and replaces any that is there only once it is whole and on
    /// disk. Writing it blocks this task briefly at a time.
    pub async fn backup(
        &self,
        path: impl AsRef<Path>,
        format: BackupFormat,
        mut report: impl FnMut(BackupProgress),
    ) -> Result<u64, Error> {
        let path = path.as_ref();
        let failure = |cause: io::Error| Error::CannotWrite {
            path: path.to_owned(),
            cause: cause.to_string(),
        };
        let mut draft = draft_beside(path).map_err(failure)?;
        let request = v1::BackupRequest { readable: format == BackupFormat::JsonLines };
        let mut pieces = self.client().backup(request).await?.into_inner();
        while let Some(v1::BackupPiece { bytes, done, total, tick }) = pieces.message().await? {
            draft.as_file_mut().write_all(&bytes).map_err(failure)?;
            report(BackupProgress { done, total });
            if let Some(tick) = tick {
                return publish(draft, path).map(|()| tick).map_err(failure);
            }
        }
        Err(Error::Disconnected { cause: "the backup ended before its last piece".to_owned() })
    }
}

/// It is removed if it is dropped.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(io::Error::other("it is a folder or a device"));
    }
    if is_of_a_database(path) {
        return Err(io::Error::other("it is a database's file, which a backup must not replace"));
    }
    // Its own error would name a file that the caller has never heard of.
    let draft = tempfile::Builder::new().prefix(".backup-").tempfile_in(folder_of(path));
    draft.map_err(|error| io::Error::new(error.kind(), format!("its folder: {}", error.kind())))
}

fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    // Not every platform can sync a folder.
    File::open(folder_of(path)).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether it is a SQLite database, or one of the files that are kept beside one.
fn is_of_a_database(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stems = ["", "-wal", "-shm", "-commits", ".lock"].map(|suffix| name.strip_suffix(suffix));
    stems.into_iter().flatten().any(|stem| {
        let mut start = [0; 16];
        let read =
            File::open(path.with_file_name(stem)).and_then(|mut it| it.read_exact(&mut start));
        read.is_ok() && start == *b"SQLite format 3\0"
    })
}
