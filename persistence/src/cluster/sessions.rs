//! Logins that hold on every server.

use super::Signal;
use crate::database::{Counter, Durability, Param, Row};
use crate::{Error, Store};

/// A login, as all servers know it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SharedSession {
    /// A hash of its token.
    pub digest: Vec<u8>,
    /// The key of its account.
    pub account: String,
    /// Since 1970.
    pub opened_ms: i64,
    /// The character that it has taken, or 0.
    pub character: u64,
    /// It rises whenever its account changes, or it is ended.
    pub revision: i64,
    /// Why it was ended.
    pub ended: Option<String>,
}

#[doc(hidden)]
impl Store {
    /// Adds one. Any that was opened before `expired_ms` goes, and so do its account's beyond `most`.
    pub async fn open_session(
        &self,
        session: SharedSession,
        expired_ms: i64,
        most: u32,
    ) -> Result<(), Error> {
        let database = self.registry.clone();
        self.in_turn(&self.writing, async move {
            let mut writer = database.writer().await?;
            let transaction = writer.begin(Durability::Synced).await?;
            let (connection, account) = (&mut *transaction.connection, Param::Text(&session.account));
            let insert = "INSERT INTO sessions VALUES ($1, $2, $3, 0, 0, NULL)";
            connection.execute(insert, &[Param::Bytes(&session.digest), account, Param::Int(session.opened_ms)]).await?;
            connection.execute("DELETE FROM sessions WHERE opened_ms < $1", &[Param::Int(expired_ms)]).await?;
            let trim = "DELETE FROM sessions WHERE account = $1 AND digest NOT IN
                        (SELECT digest FROM sessions WHERE account = $1 ORDER BY opened_ms DESC LIMIT $2)";
            connection.execute(trim, &[account, Param::Int(most.into())]).await?;
            transaction.commit().await
        })
        .await
    }

    /// Notes which character a session has taken.
    pub async fn bind_session(&self, digest: Vec<u8>, character: u64) -> Result<(), Error> {
        let database = self.registry.clone();
        self.in_turn(&self.writing, async move {
            let mut writer = database.writer().await?;
            let transaction = writer.begin(Durability::Synced).await?;
            let update = "UPDATE sessions SET playing = $1 WHERE digest = $2";
            transaction
                .connection
                .execute(update, &[Param::Int(character.cast_signed()), Param::Bytes(&digest)])
                .await?;
            transaction.commit().await
        })
        .await
    }

    /// Tells every server that an account has changed. With a reason, that ends all its sessions but `spared`.
    pub async fn revise_sessions(
        &self,
        account: &str,
        ended: Option<String>,
        spared: Vec<u8>,
    ) -> Result<(), Error> {
        let (database, account) = (self.registry.clone(), account.to_owned());
        self.in_turn(&self.writing, async move {
            let mut writer = database.writer().await?;
            let mut transaction = writer.begin(Durability::Synced).await?;
            // Servers take turns at the counters, so revisions become visible in order.
            let revision = Param::Int(transaction.advance(Counter::Epoch, 1).await?.cast_signed());
            let update = "UPDATE sessions SET revision = $1, ended = coalesce(ended, CASE WHEN digest <> $2 THEN $3 END)
                          WHERE account = $4";
            let params = [revision, Param::Bytes(&spared), Param::OptionalText(ended.as_deref()), Param::Text(&account)];
            transaction.connection.execute(update, &params).await?;
            transaction.signals.insert(Signal::Sessions);
            transaction.commit().await
        })
        .await
    }

    /// The session whose token has this hash.
    pub async fn session(&self, digest: Vec<u8>) -> Result<Option<SharedSession>, Error> {
        let select = "SELECT digest, account, opened_ms, playing, revision, ended FROM sessions WHERE digest = $1";
        let rows = self.read_with(async move |it| it.read(select, &[Param::Bytes(&digest)]).await);
        rows.await?.first().map(session_from).transpose()
    }

    /// Those whose revision is above `revision`.
    pub async fn sessions_revised_after(&self, revision: i64) -> Result<Vec<SharedSession>, Error> {
        let select = "SELECT digest, account, opened_ms, playing, revision, ended FROM sessions WHERE revision > $1";
        let rows = self.read_with(async move |it| it.read(select, &[Param::Int(revision)]).await);
        rows.await?.iter().map(session_from).collect()
    }
}

fn session_from(row: &Row) -> Result<SharedSession, Error> {
    Ok(SharedSession {
        digest: row.get(0)?,
        account: row.get(1)?,
        opened_ms: row.int(2)?,
        character: row.int(3)?.cast_unsigned(),
        revision: row.int(4)?,
        ended: row.get(5)?,
    })
}
