//! The files of a store, and the locks that keep them to one server.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::Error;

const LOCK_FILE: &str = "lock";

/// Held until this is dropped, or the process dies.
pub(crate) struct Lock(File);

impl Lock {
    /// Creates the data folder if it is missing. One that exists keeps its permissions.
    pub(crate) fn on_folder(path: &Path) -> Result<Self, Error> {
        let path = std::path::absolute(path).map_err(at(path))?;
        create_private_folder(&path).map_err(at(&path))?;
        Self::on_file(&path.join(LOCK_FILE))?.ok_or(Error::InUse(path))
    }

    /// `None` if another has it. The file is never removed, or two could each lock a different one.
    pub(crate) fn on_file(path: &Path) -> Result<Option<Self>, Error> {
        let file = open_private_file(path).map_err(at(path))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(at(path)(cause)),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process, between fork and exec, shares the file.
        self.0.unlock().ok();
    }
}

/// Creates a file and its folder, for their owner only, if they are missing. Returns its real path.
pub(crate) fn private_file(path: &Path) -> Result<PathBuf, Error> {
    let path = std::path::absolute(path).map_err(at(path))?;
    // Closing a file that exists would drop any lock that SQLite has on it in this process.
    if !path.is_file() {
        path.parent().map_or(Ok(()), create_private_folder).map_err(at(&path))?;
        open_private_file(&path).map_err(at(&path))?;
    }
    path.canonicalize().map_err(at(&path))
}

fn create_private_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)?;
    // SQLite syncs the folder, but not the entry that names it. Not every platform can.
    if let Some(parent) = path.parent() {
        File::open(parent).and_then(|parent| parent.sync_all()).ok();
    }
    Ok(())
}

fn open_private_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.write(true).create(true).truncate(false).open(path)
}

pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Folder { path: path.to_owned(), cause }
}
