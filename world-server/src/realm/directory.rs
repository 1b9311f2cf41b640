//! Whose each character is, and where. A world with no zones knows that itself.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use demesne_domains::{EntityId, Input, limits};
use demesne_protocol::{ELSEWHERE_KEY, HERE, v1};
use tokio::sync::Mutex;
use tonic::Status;

use super::{Hosted, Realm, Site};

/// How long a call waits for a zone to take in a character that has been sent to it.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);

/// Characters of one name are created one at a time.
#[derive(Default)]
pub(super) struct Naming {
    locks: [Mutex<()>; 32],
    hasher: RandomState,
}

impl Realm {
    pub(crate) async fn characters(&self, account: &str) -> Result<Vec<v1::Character>, Status> {
        let passports = match self.has_zones() {
            true => self.store.passports_of(account).await.map_err(unreachable_store)?,
            false => {
                let account = account.to_owned();
                self.first()?.zone.read(move |world| Ok(world.passports(Some(&account)))).await?
            }
        };
        Ok(passports.into_iter().map(|it| v1::Character { id: it.id.0, name: it.name }).collect())
    }

    /// The key of the account that has a character of this name.
    pub(crate) async fn account_behind(&self, name: &str) -> Result<Option<String>, Status> {
        if self.has_zones() {
            return Ok(self
                .store
                .passport_named(name)
                .await
                .map_err(unreachable_store)?
                .map(|it| it.account));
        }
        let name = name.to_owned();
        self.first()?
            .zone
            .read(move |world| Ok(world.account_behind(&name).map(str::to_owned)))
            .await
    }

    /// Finds or creates it, and says whether it is new. Only the first zone creates.
    pub(crate) async fn take_character(
        &self,
        account: &str,
        name: &str,
    ) -> Result<(v1::Character, bool), Status> {
        let (key, Naming { locks, hasher }) = (account.to_lowercase(), &self.naming);
        let _turn = match self.has_zones() {
            true => Some(
                locks[hasher.hash_one(name.to_lowercase()) as usize % locks.len()].lock().await,
            ),
            false => None,
        };
        if self.has_zones()
            && let Some(known) = self.find_or_make_room(&key, name).await?
        {
            return Ok((known, false));
        }
        let first = self.first()?;
        let outcome = first
            .zone
            .change_for_player(Input::TakeCharacter {
                account: account.to_owned(),
                name: name.to_owned(),
            })
            .await?;
        let (id, passports) = (
            outcome.entity.map(|it| it.id()),
            first.zone.read(move |world| Ok(world.passports(Some(&key)))).await?,
        );
        let passport = passports.into_iter().find(|it| Some(it.id) == id).ok_or_else(deleted)?;
        if self.has_zones() {
            first
                .store
                .list_characters(vec![passport.clone()], None)
                .await
                .map_err(unreachable_store)?;
        }
        Ok((v1::Character { id: passport.id.0, name: passport.name }, outcome.created))
    }

    /// `None` if it may be created.
    async fn find_or_make_room(
        &self,
        account: &str,
        name: &str,
    ) -> Result<Option<v1::Character>, Status> {
        // First: once a zone is listed, its characters are there to be found.
        let unlisted = self.store.unlisted_zones().await.map_err(unreachable_store)?;
        match self.store.passport_named(name).await.map_err(unreachable_store)? {
            Some(it) if it.account == account => {
                return Ok(Some(v1::Character { id: it.id.0, name: it.name }));
            }
            Some(_) => {
                return Err(Status::already_exists(format!(
                    "the name {name:?} belongs to another account's character; choose another"
                )));
            }
            None => {}
        }
        if let Some(zone) = unlisted.iter().find(|it| self.names.contains(it)) {
            return Err(Status::unavailable(format!(
                "the zone {zone:?} has yet to open; try again soon"
            )));
        }
        if self.characters(account).await?.len() >= limits::CHARACTERS {
            return Err(Status::resource_exhausted(format!(
                "an account has at most {} characters",
                limits::CHARACTERS
            )));
        }
        Ok(None)
    }

    /// The zone that a character is in, if that runs here. Otherwise the error says where to go.
    pub(crate) async fn locate(&self, character: EntityId) -> Result<Arc<Hosted>, Status> {
        if !self.has_zones() {
            return self.first();
        }
        let (deadline, mut arrivals) = (Instant::now() + PATIENCE, self.arrivals.subscribe());
        loop {
            arrivals.mark_unchanged();
            let passport = self.store.passport(character).await.map_err(unreachable_store)?;
            let zone = passport.and_then(|it| it.zone).ok_or_else(deleted)?;
            let why_not = match self.site(Some(&zone)) {
                Ok(Site::There(card)) => return Err(elsewhere(&card.address)),
                Ok(Site::Here(hosted)) => {
                    if hosted.zone.read(move |world| Ok(world.entity(character).is_ok())).await? {
                        return Ok(hosted);
                    }
                    Status::unavailable("the character is arriving in its zone; try again soon")
                }
                Err(_) if !self.names.contains(&zone) => {
                    return Err(Status::failed_precondition(format!(
                        "the character is in the zone {zone:?}, which this world no longer has"
                    )));
                }
                Err(not_running) => not_running,
            };
            if Instant::now() >= deadline {
                return Err(why_not);
            }
            _ = tokio::time::timeout(POLL, arrivals.changed()).await;
        }
    }

    fn first(&self) -> Result<Arc<Hosted>, Status> {
        match self.site(None)? {
            Site::Here(hosted) => Ok(hosted),
            Site::There(card) => Err(elsewhere(&card.address)),
        }
    }
}

/// Asks a client to make its call again at `address`, which may be [`HERE`].
pub(crate) fn elsewhere(address: &str) -> Status {
    let mut status = Status::unavailable(match address {
        HERE => "the character has gone to another zone; play again to follow it".to_owned(),
        _ => format!("that is for the server at {address}; call it with the same token"),
    });
    address
        .parse()
        .into_iter()
        .for_each(|value| _ = status.metadata_mut().insert(ELSEWHERE_KEY, value));
    status
}

/// The cause may name the database, so it is not for players.
pub(crate) fn unreachable_store(error: demesne_persistence::Error) -> Status {
    tracing::debug!(%error, "cannot read or write what the servers share");
    Status::unavailable("the server cannot reach its database; try again")
}

fn deleted() -> Status {
    Status::not_found("the character has been deleted")
}
