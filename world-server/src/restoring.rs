//! Brings a backup from its file into an empty store.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use demesne_persistence::{Backup, Store};

use crate::Error;
use crate::progress::Bar;

/// Reads and checks all of it, before any store is touched.
pub(crate) async fn read(path: &Path) -> Result<Backup, Error> {
    let path = path.to_owned();
    let read = move || {
        let file = match File::open(&path) {
            Ok(file) => file,
            Err(source) => return Err(Error::File { path, source }),
        };
        let total = file.metadata().map_or(0, |it| it.len());
        let file = Watched { file, done: 0, total, bar: Bar::new("Checking the backup") };
        Backup::read(file).map_err(|source| Error::Restore { path, source })
    };
    tokio::task::spawn_blocking(read).await.map_err(|it| Error::System(io::Error::other(it)))?
}

pub(crate) async fn write(backup: Backup, store: &Store) -> Result<(), Error> {
    let (tick, reporter) = (backup.tick(), Bar::new("Restoring").reporter());
    store.restore(backup, reporter).await?;
    tracing::info!(tick, "restored; from now on, start without --restore");
    Ok(())
}

struct Watched {
    file: File,
    done: u64,
    total: u64,
    bar: Bar,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.done += length as u64;
        self.bar.set(self.done, self.total);
        Ok(length)
    }
}
