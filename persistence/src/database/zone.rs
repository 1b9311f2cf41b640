//! A zone's one row: who writes it, and what its journal and its save must hold.

use super::{Connection, Param};
use crate::Error;
use crate::format::fields_checksum;

/// The zone of a world that is one zone.
pub(super) const ZONE: i64 = 0;

/// The migrations describe the columns.
#[derive(Clone, Copy)]
pub(crate) struct Zone {
    pub(super) owner: i64,
    pub(super) commits: i64,
    pub(crate) folded: i64,
    pub(crate) head: i64,
    pub(super) saved_rows: i64,
    pub(super) saved_sum: i64,
}

impl Zone {
    pub(super) async fn read(connection: &mut Connection) -> Result<Self, Error> {
        let select = "SELECT owner, commits, folded, head, saved_rows, saved_sum, checksum
                      FROM zones WHERE id = $1";
        let row = connection.optional(select, &[Param::Int(ZONE)]).await?;
        let row = row.ok_or_else(|| Error::Damaged(format!("zone {ZONE} is missing")))?;
        let zone = Self {
            owner: row.int(0)?,
            commits: row.int(1)?,
            folded: row.int(2)?,
            head: row.int(3)?,
            saved_rows: row.int(4)?,
            saved_sum: row.int(5)?,
        };
        if row.int(6)? != zone.checksum() {
            return Err(Error::Damaged(format!("zone {ZONE} fails its checksum")));
        }
        Ok(zone)
    }

    /// Returns false, and writes nothing, unless the stored row is that of the commit before.
    pub(super) async fn write(&self, connection: &mut Connection) -> Result<bool, Error> {
        let update = "UPDATE zones SET owner = $1, commits = $2, folded = $3, head = $4,
                          saved_rows = $5, saved_sum = $6, checksum = $7
                      WHERE id = $8 AND commits = $2 - 1";
        let Self { owner, commits, folded, head, saved_rows, saved_sum } = *self;
        let params = [owner, commits, folded, head, saved_rows, saved_sum, self.checksum(), ZONE];
        Ok(connection.execute(update, &params.map(Param::Int)).await? == 1)
    }

    fn checksum(&self) -> i64 {
        let Self { owner, commits, folded, head, saved_rows, saved_sum } = *self;
        fields_checksum(&("zone", ZONE, owner, commits, folded, head, saved_rows, saved_sum))
    }
}
