//! The data folder, and the lock that keeps it to one server.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::Error;

const LOCK_FILE: &str = "lock";

/// A data folder that nobody else can open until this is dropped, or the process dies.
pub(crate) struct Folder {
    path: PathBuf,
    lock: File,
}

impl Folder {
    /// Creates the folder if it is missing. One that exists keeps its permissions.
    pub(crate) fn lock(path: &Path) -> Result<Self, Error> {
        // SQLite would read a relative path that starts with `file:` as a URI.
        let path = std::path::absolute(path).map_err(at(path))?;
        create_private_folder(&path).map_err(at(&path))?;
        // The file is never removed, or two servers could each lock a different one.
        let lock_path = path.join(LOCK_FILE);
        let lock = open_private_file(&lock_path).map_err(at(&lock_path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, lock }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(path)),
            Err(TryLockError::Error(cause)) => Err(at(&lock_path)(cause)),
        }
    }

    /// The path of a file in the folder. If it is missing, it is created for its owner only.
    pub(crate) fn private_file(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.path.join(name);
        open_private_file(&path).map_err(at(&path))?;
        Ok(path)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing is not enough while a child process, between fork and exec, shares the file.
        self.lock.unlock().ok();
    }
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

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Folder { path: path.to_owned(), cause }
}
