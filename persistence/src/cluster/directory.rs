//! Which zone each character is in, or on its way to.

use demesne_domains::{EntityId, Passport};

use crate::database::{Durability, Param, Row, Transaction};
use crate::{Error, Store};

#[doc(hidden)]
impl Store {
    /// Notes characters of this zone. With its name, they are all that it has.
    pub async fn list_characters(
        &self,
        passports: Vec<Passport>,
        all_of: Option<&str>,
    ) -> Result<(), Error> {
        let (database, zone) = (self.database.clone(), all_of.map(str::to_owned));
        self.in_turn(&self.queue, async move {
            let mut writer = database.writer().await?;
            let mut transaction = writer.begin(Durability::Repeatable).await?;
            note(&mut transaction, passports.iter().collect()).await?;
            if let Some(zone) = &zone {
                transaction
                    .connection
                    .execute("UPDATE leases SET listed = 1 WHERE name = $1", &[Param::Text(zone)])
                    .await?;
            }
            transaction.commit().await
        })
        .await
    }

    /// The zones whose characters may be missing, since they have not run after a restore, or ever.
    pub async fn unlisted_zones(&self) -> Result<Vec<String>, Error> {
        let rows = self
            .read_with(async |it| it.read("SELECT name FROM leases WHERE listed = 0", &[]).await);
        rows.await?.iter().map(|row| row.get(0)).collect()
    }

    /// That of a character that has not been deleted.
    pub async fn passport(&self, character: EntityId) -> Result<Option<Passport>, Error> {
        let select = "SELECT id, name, account, zone, journeys FROM characters WHERE id = $1";
        let id = character.0.cast_signed();
        let rows = self.read_with(async move |it| it.read(select, &[Param::Int(id)]).await);
        Ok(living(&rows.await?)?.pop())
    }

    /// The same, by name.
    pub async fn passport_named(&self, name: &str) -> Result<Option<Passport>, Error> {
        let select = "SELECT id, name, account, zone, journeys FROM characters WHERE key = $1";
        Ok(self.passports_by(select, name).await?.pop())
    }

    /// Those of an account's characters, oldest first.
    pub async fn passports_of(&self, account: &str) -> Result<Vec<Passport>, Error> {
        let select = "SELECT id, name, account, zone, journeys FROM characters WHERE account = $1 ORDER BY id";
        self.passports_by(select, account).await
    }

    async fn passports_by(&self, select: &'static str, name: &str) -> Result<Vec<Passport>, Error> {
        let key = name.to_lowercase();
        living(&self.read_with(async move |it| it.read(select, &[Param::Text(&key)]).await).await?)
    }
}

/// Only a later passport replaces one, so their order does not matter.
pub(super) async fn note(
    transaction: &mut Transaction<'_>,
    mut passports: Vec<&Passport>,
) -> Result<(), Error> {
    // Two zones that lock rows in the same order cannot deadlock.
    passports.sort_by_cached_key(|it| it.name.to_lowercase());
    let upsert =
        "INSERT INTO characters VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (key) DO UPDATE
                  SET name = $2, account = $3, id = $4, zone = $5, journeys = $6
                  WHERE (characters.id, characters.journeys) < ($4, $6)";
    for Passport { id, name, account, zone, journeys, .. } in passports {
        let (key, [id, journeys]) =
            (name.to_lowercase(), [id.0, *journeys].map(|it| Param::Int(it.cast_signed())));
        let params = [
            Param::Text(&key),
            Param::Text(name),
            Param::Text(account),
            id,
            Param::OptionalText(zone.as_deref()),
            journeys,
        ];
        transaction.connection.execute(upsert, &params).await?;
    }
    Ok(())
}

fn living(rows: &[Row]) -> Result<Vec<Passport>, Error> {
    let passport = |row: &Row| {
        let (id, journeys) = (EntityId(row.int(0)?.cast_unsigned()), row.int(4)?.cast_unsigned());
        Ok(Passport::new(id, row.get(1)?, row.get(2)?, row.get(3)?, journeys))
    };
    let all = rows.iter().map(passport).collect::<Result<Vec<_>, Error>>()?;
    Ok(all.into_iter().filter(|it| it.zone.is_some()).collect())
}
