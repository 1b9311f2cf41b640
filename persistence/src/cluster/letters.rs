//! Carries letters between zones. Each call is a transaction of a zone's own store, so it is fenced.
//!
//! A letter's row is written by the journal's commit that sends it, and is its target's from then on.
//! It stays until its sender has forgotten it. Its target takes it and its sender recalls it by
//! changing the same `state`, so only one of the two can.

use demesne_domains::Letter;

use super::Signal;
use super::directory::note;
use crate::database::{Durability, Param, Transaction};
use crate::{Error, Store};

/// What has become of a zone's letters, by number.
#[derive(Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Receipts {
    /// Their targets have them on disk.
    pub delivered: Vec<u64>,
    /// Their targets will never get them.
    pub recalled: Vec<u64>,
}

#[doc(hidden)]
impl Store {
    /// For the outbox of a zone that is being opened, since a backup holds no rows of letters.
    pub async fn post_again(&self, letters: Vec<Letter>) -> Result<(), Error> {
        if letters.is_empty() {
            return Ok(());
        }
        let database = self.database.clone();
        self.in_turn(&self.queue, async move {
            let mut writer = database.writer().await?;
            let mut transaction = writer.begin(Durability::Repeatable).await?;
            post(&mut transaction, &letters).await?;
            transaction.commit().await
        })
        .await
    }

    /// Takes the oldest letters for `zone` that are not [delivered](Self::mark_delivered) yet.
    ///
    /// A sender's letters wait while it has a recalled one to take back. If a later one were counted
    /// first, a backup of that moment would send the traveller again, to be ignored as a repeat.
    pub async fn collect(&self, zone: &str, limit: u32) -> Result<Vec<Letter>, Error> {
        let (database, zone) = (self.database.clone(), zone.to_owned());
        self.in_turn(&self.queue, async move {
            let mut writer = database.writer().await?;
            let transaction = writer.begin(Durability::Repeatable).await?;
            let select = "SELECT serial FROM letters WHERE target = $1 AND state < 2
                          AND sender NOT IN (SELECT sender FROM letters WHERE target = $1 AND state = 3)
                          ORDER BY serial LIMIT $2";
            let last = transaction.connection.optional(select, &[Param::Text(&zone), Param::Int(limit.into())]).await?;
            let Some(last) = last else { return transaction.roll_back().await.map(|()| Vec::new()) };
            let params = [Param::Text(&zone), Param::Int(last.int(0)?)];
            let take = "UPDATE letters SET state = 1 WHERE target = $1 AND state = 0 AND serial <= $2";
            transaction.connection.execute(take, &params).await?;
            let select = "SELECT body FROM letters WHERE target = $1 AND state = 1 AND serial <= $2
                          AND sender NOT IN (SELECT sender FROM letters WHERE target = $1 AND state = 3)
                          ORDER BY serial";
            let rows = transaction.connection.all(select, &params).await?;
            transaction.commit().await?;
            rows.iter().map(|row| Letter::from_bytes(row.get(0)?).map_err(|it| Error::Damaged(it.message))).collect()
        })
        .await
    }

    /// For letters that this zone has received and has on disk, each as its sender and its number.
    pub async fn mark_delivered(&self, letters: Vec<(String, u64)>) -> Result<(), Error> {
        self.change_letters(
            "UPDATE letters SET state = 2 WHERE sender = $1 AND number = $2",
            letters,
        )
        .await
    }

    /// Makes sure that those of these letters that have not been taken never are.
    pub async fn recall(&self, letters: Vec<(String, u64)>) -> Result<(), Error> {
        self.change_letters(
            "UPDATE letters SET state = 3 WHERE sender = $1 AND number = $2 AND state = 0",
            letters,
        )
        .await
    }

    /// For letters that this zone has forgotten, and has that on disk.
    pub async fn discard(&self, letters: Vec<(String, u64)>) -> Result<(), Error> {
        self.change_letters("DELETE FROM letters WHERE sender = $1 AND number = $2", letters).await
    }

    /// Of the oldest letters of `zone` whose fate is settled.
    pub async fn receipts(&self, zone: &str, limit: u32) -> Result<Receipts, Error> {
        let (database, zone) = (self.database.clone(), zone.to_owned());
        self.in_turn(&self.queue, async move {
            let mut writer = database.writer().await?;
            let transaction = writer.begin_reading().await?;
            let select = "SELECT number, state FROM letters WHERE sender = $1 AND state >= 2 ORDER BY number LIMIT $2";
            let mut receipts = Receipts::default();
            for row in transaction.connection.all(select, &[Param::Text(&zone), Param::Int(limit.into())]).await? {
                let list = if row.int(1)? == 2 { &mut receipts.delivered } else { &mut receipts.recalled };
                list.push(row.int(0)?.cast_unsigned());
            }
            transaction.roll_back().await.map(|()| receipts)
        })
        .await
    }

    async fn change_letters(
        &self,
        sql: &'static str,
        letters: Vec<(String, u64)>,
    ) -> Result<(), Error> {
        if letters.is_empty() {
            return Ok(());
        }
        let database = self.database.clone();
        self.in_turn(&self.queue, async move {
            let mut writer = database.writer().await?;
            let transaction = writer.begin(Durability::Repeatable).await?;
            for (sender, number) in &letters {
                transaction
                    .connection
                    .execute(sql, &[Param::Text(sender), Param::Int(number.cast_signed())])
                    .await?;
            }
            transaction.commit().await
        })
        .await
    }
}

/// Gives letters to their targets and notes their passports, which is harmless to do twice. Returns
/// their size.
pub(crate) async fn post(
    transaction: &mut Transaction<'_>,
    letters: &[Letter],
) -> Result<usize, Error> {
    let insert = "INSERT INTO letters (sender, number, target, state, body)
                  VALUES ($1, $2, $3, $4, $5) ON CONFLICT (sender, number) DO NOTHING";
    let mut bytes = 0;
    for letter in letters {
        let (body, state) = (letter.to_bytes(), if letter.to.is_some() { 0 } else { 2 });
        let params = [
            Param::Text(&letter.from),
            Param::Int(letter.number.cast_signed()),
            Param::OptionalText(letter.to.as_deref()),
            Param::Int(state),
            Param::Bytes(&body),
        ];
        transaction.connection.execute(insert, &params).await?;
        transaction.signals.extend(letter.to.clone().map(Signal::Letters));
        bytes += body.len();
    }
    note(transaction, letters.iter().flat_map(|it| &it.passports).collect()).await?;
    Ok(bytes)
}
