//! What the servers of a world with zones share. The database does all the coordination.
//!
//! All of this is for `demesne-server` alone, and so is hidden from the public API.

mod directory;
mod letters;
mod roster;
mod sessions;

use std::path::Path;

pub use letters::Receipts;
pub(crate) use letters::post;
pub use roster::{Card, Lease, Member, Roll, Roster};
pub use sessions::SharedSession;

use crate::database::{Durability, Param, Source, Tenure, Transaction, Zone};
use crate::{DatabaseUrl, Error, Limits, Store};

/// News that there is something to read. It may be lost, so whoever waits for it also polls.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Signal {
    /// A server or a lease has changed.
    Roster,
    /// An account that has sessions has changed.
    Sessions,
    /// There are letters for this zone.
    Letters(String),
}

#[doc(hidden)]
impl Store {
    /// Opens the store of a world with zones. It holds none of them until it has a
    /// [`zone`](Self::zone). On PostgreSQL, other servers may open it in this way too.
    pub async fn open_shared(data_dir: &Path, database: &DatabaseUrl) -> Result<Self, Error> {
        let store = Self::open_as(data_dir, database, Tenure::Shared, Limits::default()).await?;
        store.database.listen();
        Ok(store)
    }

    /// A [setting](Self::setting) in a PostgreSQL database that others may have open. `None` if
    /// anything is in the way, as opening it will then tell.
    pub async fn shared_setting(database: &DatabaseUrl, key: &str) -> Option<String> {
        Source::for_reading(database).ok()?.shared_setting(key).await
    }

    /// Gives each of these zones a place in the store, unless it has one. The first that a store is
    /// ever given takes over the world that it has held so far.
    pub async fn declare_zones(&self, names: &[String]) -> Result<(), Error> {
        let (database, names) = (self.registry.clone(), names.to_vec());
        self.in_turn(&self.writing, async move {
            let mut writer = database.writer().await?;
            let mut transaction = writer.begin(Durability::Synced).await?;
            for name in &names {
                declare(&mut transaction, name).await?;
            }
            transaction.commit().await
        })
        .await
    }

    /// The store of the zone that this server has a lease on. Once the lease is another's, it fails
    /// with [`Error::LeaseLost`], and writes nothing more.
    pub async fn zone(&self, lease: &Lease) -> Result<Self, Error> {
        let (registry, tenure) = (self.registry.clone(), Tenure::Leased(lease.clone()));
        let database = crate::store::blocking(move || registry.sibling(tenure)).await?;
        Ok(self.with_database(database))
    }

    /// Ready once any server, this one included, has given that signal after this call, or may have.
    pub fn signal(&self, wanted: Signal) -> impl Future<Output = ()> + use<> {
        let mut signals = self.database.signals();
        async move { while signals.recv().await.is_ok_and(|it| it != wanted) {} }
    }

    /// Adds lines to the audit log of all servers.
    pub async fn audit(&self, lines: Vec<String>) -> Result<(), Error> {
        let database = self.registry.clone();
        self.in_turn(&self.writing, async move {
            let mut writer = database.writer().await?;
            let transaction = writer.begin(Durability::Synced).await?;
            for line in &lines {
                transaction
                    .connection
                    .execute("INSERT INTO audit (line) VALUES ($1)", &[Param::Text(line)])
                    .await?;
            }
            transaction.commit().await
        })
        .await
    }

    /// The last `limit` of them whose numbers are below `before`, newest first.
    pub async fn audited(&self, before: u64, limit: u32) -> Result<Vec<(u64, String)>, Error> {
        let select =
            "SELECT serial, line FROM audit WHERE serial < $1 ORDER BY serial DESC LIMIT $2";
        let params = [i64::try_from(before).unwrap_or(i64::MAX), limit.into()];
        let rows = self.read_with(async move |it| it.read(select, &params.map(Param::Int)).await);
        rows.await?.iter().map(|row| Ok((row.int(0)?.cast_unsigned(), row.get(1)?))).collect()
    }
}

async fn declare(transaction: &mut Transaction<'_>, name: &str) -> Result<(), Error> {
    let key = format!("zone/{name}");
    let select = "SELECT value FROM settings WHERE key = $1";
    let number = match transaction.connection.optional(select, &[Param::Text(&key)]).await? {
        Some(row) => (row.get::<&str>(0)?.parse())
            .map_err(|_| Error::Damaged(format!("the setting {key:?} is no number")))?,
        None => {
            let count = "SELECT count(*) FROM settings WHERE key LIKE 'zone/%'";
            let number = transaction.connection.one(count, &[]).await?.int(0)?;
            transaction.set_setting(&key, &number.to_string()).await?;
            number
        }
    };
    Zone::create(transaction.connection, number).await?;
    let insert = "INSERT INTO leases VALUES ($1, $2, 0, 0, 0) ON CONFLICT (name) DO NOTHING";
    transaction.connection.execute(insert, &[Param::Text(name), Param::Int(number)]).await.map(drop)
}

impl Signal {
    pub(crate) fn spell(&self) -> String {
        match self {
            Self::Roster => "roster".to_owned(),
            Self::Sessions => "sessions".to_owned(),
            Self::Letters(zone) => format!("letters {zone}"),
        }
    }

    pub(crate) fn read(text: &str) -> Option<Self> {
        let letters = text.strip_prefix("letters ").map(|zone| Self::Letters(zone.to_owned()));
        letters.or_else(|| [Self::Roster, Self::Sessions].into_iter().find(|it| it.spell() == text))
    }
}
