//! Reads the save, with the journal applied.

use std::collections::HashSet;

use demesne_domains::Save;

use crate::Error;
use crate::format::{Entry, row_checksum};
use crate::sqlite::Database;

/// Reads from newest to oldest and takes the first row of each key. So it holds the journal's keys,
/// but never a value that is not the one in force.
pub(crate) async fn load(database: &Database) -> Result<Save, Error> {
    let mut reader = database.reader().await;
    let mut snapshot = reader.snapshot().await?;
    let mut save = Save::default();
    let mut journalled = HashSet::<Box<[u8]>>::new();

    let extent = snapshot.extent().await?;
    let mut expected = extent.head;
    let read_entry = |entry: Entry| {
        if entry.sequence < expected {
            return Err(Entry::missing(expected));
        }
        if entry.sequence > expected || entry.sequence <= extent.folded {
            return Err(Error::Damaged(format!("journal entry {} is a stray", entry.sequence)));
        }
        expected -= 1;
        for (key, value) in entry.decode()? {
            if journalled.insert(key.into())
                && let Some(value) = value
            {
                save.add_row(key, value).map_err(Error::from_load)?;
            }
        }
        Ok(())
    };
    snapshot.for_each_entry_newest_first(read_entry).await?;
    if expected != extent.folded {
        return Err(Entry::missing(expected));
    }

    let read_row = |key: &[u8], checksum, value: &[u8]| {
        if checksum != row_checksum(key, value) {
            let key = key.escape_ascii();
            return Err(Error::Damaged(format!("the save's row {key} fails its checksum")));
        }
        if journalled.contains(key) {
            return Ok(());
        }
        save.add_row(key, value).map_err(Error::from_load)
    };
    snapshot.for_each_saved_row(read_row).await?;

    // Otherwise the server would take it for a new store, and start a second world in it.
    if save.is_empty() && extent.head > 0 {
        return Err(Error::Damaged("it has held a world, and holds none now".to_owned()));
    }
    Ok(save)
}
