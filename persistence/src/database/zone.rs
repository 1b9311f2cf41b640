//! A zone's one row: who writes it, and what its journal and its save must hold.

use super::{Connection, Param};
use crate::Error;
use crate::format::fields_checksum;

/// The migrations describe the columns. A world that declares no zones is zone 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Zone {
    pub(super) id: i64,
    pub(super) owner: i64,
    pub(super) commits: i64,
    pub(crate) folded: i64,
    pub(crate) head: i64,
    pub(super) saved_rows: i64,
    pub(super) saved_sum: i64,
}

impl Zone {
    /// Unless it is there.
    pub(crate) async fn create(connection: &mut Connection, id: i64) -> Result<(), Error> {
        let insert =
            "INSERT INTO zones VALUES ($1, 0, 0, 0, 0, 0, 0, $2) ON CONFLICT (id) DO NOTHING";
        let params = [id, Self { id, ..Self::default() }.checksum()];
        connection.execute(insert, &params.map(Param::Int)).await.map(drop)
    }

    /// The ids of those that hold a world.
    pub(super) async fn in_use(connection: &mut Connection) -> Result<Vec<i64>, Error> {
        let rows = connection
            .all("SELECT id FROM zones WHERE head > 0 OR saved_rows > 0 ORDER BY id", &[])
            .await?;
        rows.iter().map(|row| row.int(0)).collect()
    }

    pub(super) async fn read(connection: &mut Connection, id: i64) -> Result<Self, Error> {
        let select = "SELECT owner, commits, folded, head, saved_rows, saved_sum, checksum
                      FROM zones WHERE id = $1";
        let row = connection.optional(select, &[Param::Int(id)]).await?;
        let row = row.ok_or_else(|| Error::Damaged(format!("zone {id} is missing")))?;
        let zone = Self {
            id,
            owner: row.int(0)?,
            commits: row.int(1)?,
            folded: row.int(2)?,
            head: row.int(3)?,
            saved_rows: row.int(4)?,
            saved_sum: row.int(5)?,
        };
        if row.int(6)? != zone.checksum() {
            return Err(Error::Damaged(format!("zone {id} fails its checksum")));
        }
        Ok(zone)
    }

    /// Returns false, and writes nothing, unless the stored row is that of the commit before.
    pub(super) async fn write(&self, connection: &mut Connection) -> Result<bool, Error> {
        let update = "UPDATE zones SET owner = $1, commits = $2, folded = $3, head = $4,
                          saved_rows = $5, saved_sum = $6, checksum = $7
                      WHERE id = $8 AND commits = $2 - 1";
        let Self { id, owner, commits, folded, head, saved_rows, saved_sum } = *self;
        let params = [owner, commits, folded, head, saved_rows, saved_sum, self.checksum(), id];
        Ok(connection.execute(update, &params.map(Param::Int)).await? == 1)
    }

    fn checksum(&self) -> i64 {
        let Self { id, owner, commits, folded, head, saved_rows, saved_sum } = *self;
        fields_checksum(&("zone", id, owner, commits, folded, head, saved_rows, saved_sum))
    }
}
