//! Which servers there are, and which has each zone.
//!
//! No clocks are compared. A server counts its beats, and another that has watched that count stand
//! still for long enough evicts it. Safety does not rest on that, but on the fence.

use std::fmt;
use std::time::Duration;

use super::Signal;
use crate::database::{Durability, Param, Row, Tenure, Transaction};
use crate::{Error, Store};

/// One server's place among those of its world.
#[derive(Clone, Debug)]
pub struct Roster(Store);

/// How to reach a server.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Card {
    /// Its URL.
    pub address: String,
    /// As PEM, if it speaks TLS.
    pub certificate: Option<String>,
    /// What other servers show it.
    pub secret: String,
}

/// A server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// It is new with each start.
    pub token: i64,
    /// How often it has said that it lives.
    pub beats: i64,
    /// Whether it is to give up its zones.
    pub is_draining: bool,
    /// How to reach it.
    pub card: Card,
    /// What it said with its last beat.
    pub report: Vec<u8>,
}

/// The right to write one zone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lease {
    /// The zone.
    pub name: String,
    /// The token of its server, unless it is free.
    pub server: Option<i64>,
    /// It rises with each claim.
    pub fence: i64,
    pub(crate) zone: i64,
}

/// All servers and leases.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Roll {
    /// In order of token.
    pub members: Vec<Member>,
    /// In the order in which the store came to know their zones.
    pub leases: Vec<Lease>,
}

#[doc(hidden)]
impl Store {
    /// On PostgreSQL it has a connection of its own, so that no beat waits behind other work.
    pub async fn roster(&self) -> Result<Roster, Error> {
        if !self.registry.is_postgres() {
            return Ok(Roster(self.clone()));
        }
        let registry = self.registry.clone();
        Ok(Roster(self.with_database(
            crate::store::blocking(move || registry.sibling(Tenure::Shared)).await?,
        )))
    }
}

impl Roster {
    /// This server's.
    pub fn token(&self) -> i64 {
        self.0.database.server()
    }

    /// Says that this server lives, and joins it if it is not there. With `is_news`, the others are told.
    pub async fn beat(&self, card: &Card, report: Vec<u8>, is_news: bool) -> Result<Roll, Error> {
        let (token, card) = (self.token(), card.clone());
        let upsert = "INSERT INTO servers VALUES ($1, 0, 0, $2, $3, $4, $5)
                      ON CONFLICT (token) DO UPDATE SET beats = servers.beats + 1, report = excluded.report";
        let database = self.0.database.clone();
        self.0
            .in_turn(&self.0.queue, async move {
                let mut writer = database.writer().await?;
                let mut transaction = writer.begin(Durability::Repeatable).await?;
                let Card { address, certificate, secret } = &card;
                let params = [
                    Param::Int(token),
                    Param::Text(address),
                    Param::OptionalText(certificate.as_deref()),
                    Param::Text(secret),
                    Param::Bytes(&report),
                ];
                transaction.connection.execute(upsert, &params).await?;
                let roll = read_roll(&mut transaction).await?;
                transaction.signals.extend(is_news.then_some(Signal::Roster));
                transaction.commit().await.map(|()| roll)
            })
            .await
    }

    /// Takes a zone if it is free. The next [`beat`](Self::beat) shows whether it was.
    pub async fn claim(&self, lease: &Lease) -> Result<(), Error> {
        let update =
            "UPDATE leases SET server = $1, fence = fence + 1 WHERE zone = $2 AND fence = $3
                      AND NOT EXISTS (SELECT 1 FROM servers WHERE token = leases.server)";
        self.change(update, vec![self.token(), lease.zone, lease.fence]).await.map(drop)
    }

    /// Frees a zone, unless it has been claimed since.
    pub async fn release(&self, lease: &Lease) -> Result<(), Error> {
        let update = "UPDATE leases SET server = 0 WHERE zone = $1 AND fence = $2";
        self.change(update, vec![lease.zone, lease.fence]).await.map(drop)
    }

    /// Returns whether there is such a server.
    pub async fn set_draining(&self, token: i64, is_draining: bool) -> Result<bool, Error> {
        self.change(
            "UPDATE servers SET draining = $1 WHERE token = $2",
            vec![is_draining.into(), token],
        )
        .await
    }

    /// Removes a server, and so frees its zones, unless it has beaten since. Returns whether it did.
    pub async fn evict(&self, member: &Member) -> Result<bool, Error> {
        let delete = "DELETE FROM servers WHERE token = $1 AND beats = $2";
        let is_evicted = self.change(delete, vec![member.token, member.beats]).await?;
        if is_evicted && self.0.database.is_postgres() {
            // A frozen server may hold locks.
            let end = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name
                       LIKE 'demesne ' || lpad(to_hex($1), 16, '0') || '%' AND usename = current_user";
            self.change(end, vec![member.token]).await?;
        }
        Ok(is_evicted)
    }

    /// Removes the servers that have no connection, so that one which restarts need not wait for itself.
    /// After a start of PostgreSQL they first have `grace` to connect again.
    pub async fn evict_the_absent(&self, grace: Duration) -> Result<(), Error> {
        let (delete, params) = match self.0.database.is_postgres() {
            true => (
                "DELETE FROM servers WHERE token <> $1
                 AND pg_postmaster_start_time() < now() - $2 * interval '1 millisecond'
                 AND NOT EXISTS (SELECT 1 FROM pg_stat_activity
                     WHERE application_name LIKE 'demesne ' || lpad(to_hex(token), 16, '0') || '%')",
                vec![self.token(), grace.as_millis() as i64],
            ),
            false => ("DELETE FROM servers WHERE token <> $1", vec![self.token()]),
        };
        self.change(delete, params).await.map(drop)
    }

    /// Removes this server.
    pub async fn leave(self) -> Result<(), Error> {
        let left = self.change("DELETE FROM servers WHERE token = $1", vec![self.token()]).await;
        if self.0.database.is_postgres() {
            self.0.close().await;
        }
        left.map(drop)
    }

    async fn change(&self, sql: &'static str, params: Vec<i64>) -> Result<bool, Error> {
        let database = self.0.database.clone();
        self.0
            .in_turn(&self.0.queue, async move {
                let mut writer = database.writer().await?;
                let mut transaction = writer.begin(Durability::Repeatable).await?;
                let params = Vec::from_iter(params.into_iter().map(Param::Int));
                let has_changed = transaction.connection.execute(sql, &params).await? > 0;
                transaction.signals.extend(has_changed.then_some(Signal::Roster));
                transaction.commit().await.map(|()| has_changed)
            })
            .await
    }
}

impl Card {
    /// A card with these parts.
    pub fn new(address: String, certificate: Option<String>, secret: String) -> Self {
        Self { address, certificate, secret }
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Card").field("address", &self.address).finish_non_exhaustive()
    }
}

async fn read_roll(transaction: &mut Transaction<'_>) -> Result<Roll, Error> {
    // The leases first: a server is there before it claims one.
    let leases = transaction
        .connection
        .all("SELECT name, server, fence, zone FROM leases ORDER BY zone", &[])
        .await?;
    let select = "SELECT token, beats, draining, address, certificate, secret, report FROM servers ORDER BY token";
    let member = |row: &Row| {
        let card = Card { address: row.get(3)?, certificate: row.get(4)?, secret: row.get(5)? };
        Ok(Member {
            token: row.int(0)?,
            beats: row.int(1)?,
            is_draining: row.int(2)? != 0,
            card,
            report: row.get(6)?,
        })
    };
    let members: Vec<_> = transaction
        .connection
        .all(select, &[])
        .await?
        .iter()
        .map(member)
        .collect::<Result<_, Error>>()?;
    let lease = |row: &Row| {
        let server = Some(row.int(1)?).filter(|&token| members.iter().any(|it| it.token == token));
        Ok(Lease { name: row.get(0)?, server, fence: row.int(2)?, zone: row.int(3)? })
    };
    let leases = leases.iter().map(lease).collect::<Result<_, Error>>()?;
    Ok(Roll { members, leases })
}
