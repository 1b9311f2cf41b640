//! Inspecting and changing a running world, with the admin token or an admin's login.
//!
//! ```no_run
//! use demesne_client_lib::{Admin, Vec3, admin::{Filter, NewEntity}};
//!
//! # async fn example() -> Result<(), demesne_client_lib::Error> {
//! let admin = Admin::from_data_folder("data").await?;
//! let rock = admin.create(NewEntity::of("thing").at(Vec3::X).with("name", "rock")).await?;
//! let nearby = admin.find(Filter::default().near(Vec3::ZERO, 5.0)).await?;
//! assert!(nearby.iter().any(|entity| entity.id == rock.id));
//! # Ok(())
//! # }
//! ```

mod accounts;
mod answers;
mod backup;
mod files;
mod operations;
mod queries;
mod requests;
#[cfg(test)]
mod tests;
mod zones;

use std::path::Path;

use demesne_protocol::v1::{
    self, admin_service_client::AdminServiceClient,
    operations_service_client::OperationsServiceClient,
};

pub use self::{
    accounts::{Account, Role, Sanction},
    answers::{Explanation, SightStep, StoreStatus, WorldStatus},
    backup::{BackupFormat, BackupProgress},
    queries::{Nearest, Ray, RayHit},
    requests::{Destination, Filter, NewEntity},
};
use crate::{
    Connection, Description, EntityId, Error, Props, Session, Surface, Use,
    connection::{AuthorisedChannel, Bearer, MAX_MESSAGE_BYTES},
    wire,
};

/// A client of the admin service. Clones share one connection.
///
/// A call that changes the world returns once the change is on disk, and one that is refused
/// changes nothing. Entities come with all their properties, private ones included.
#[derive(Clone, Debug)]
pub struct Admin {
    client: AdminServiceClient<AuthorisedChannel>,
    operations: OperationsServiceClient<AuthorisedChannel>,
    connection: Connection,
    bearer: Bearer,
}

impl Admin {
    /// Connects to the server that runs on a data folder, by its `server.json` and `admin.token`.
    pub async fn from_data_folder(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let path = folder.join(files::SERVER_FILE);
        if matches!(path.try_exists(), Ok(false)) {
            return Err(Error::NoServer { folder: folder.to_owned() });
        }
        let (address, trust) = files::read_address(&path)?;
        let token = files::read_token(&folder.join(files::TOKEN_FILE))?;
        let connection = Connection::open_with(&address, trust).await;
        connection.and_then(|connection| Self::with_token(connection, &token)).map_err(|error| {
            match error {
                Error::Unreachable { url, cause } => Error::StaleServerFile { path, url, cause },
                Error::BadAddress { cause, .. } => {
                    Error::BadFile { path, cause: format!("its address is unusable: {cause}") }
                }
                other => other,
            }
        })
    }

    /// Connects to an address with the token in a file.
    pub async fn from_token_file(address: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::connect(address, &files::read_token(path.as_ref())?).await
    }

    /// Connects to an address with a token. A wrong one shows at the first call.
    pub async fn connect(address: &str, token: &str) -> Result<Self, Error> {
        Self::with_token(Connection::open(address).await?, token)
    }

    /// Uses a token on a connection, such as one from [`Connection::open_trusting`].
    pub fn with_token(connection: Connection, token: &str) -> Result<Self, Error> {
        Ok(Self::over(Bearer::new(token.trim())?, connection))
    }

    /// The same, with the token in a file.
    pub fn with_token_file(connection: Connection, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with_token(connection, &files::read_token(path.as_ref())?)
    }

    /// Logs in to an account, for a day at most. Its [`Role`] decides which calls are refused.
    pub async fn with_login(
        connection: Connection,
        name: &str,
        password: &str,
    ) -> Result<Self, Error> {
        let session = Session::open(&connection, name, password).await?;
        Ok(Self::over(session.route.bearer().clone(), connection))
    }

    fn over(bearer: Bearer, connection: Connection) -> Self {
        let channel = connection.authorised(bearer.clone());
        let operations = OperationsServiceClient::new(channel.clone())
            .max_decoding_message_size(MAX_MESSAGE_BYTES);
        let client = AdminServiceClient::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES);
        Self { client, operations, connection, bearer }
    }

    /// Its connection, which carries no token by itself.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// How the world is doing.
    pub async fn status(&self) -> Result<WorldStatus, Error> {
        Ok(self.client().status(v1::StatusRequest {}).await?.into_inner().into())
    }

    /// Creates an entity.
    pub async fn create(&self, entity: NewEntity) -> Result<Description, Error> {
        Ok(self.client().create(entity.into_request()).await?.into_inner().into())
    }

    /// Describes an entity.
    pub async fn get(&self, id: EntityId) -> Result<Description, Error> {
        Ok(self.client().get(v1::GetRequest { id: id.0 }).await?.into_inner().into())
    }

    /// Applies a merge patch to an entity's properties: maps merge key by key, null removes, and
    /// anything else replaces.
    pub async fn set(&self, id: EntityId, patch: Props) -> Result<Description, Error> {
        Ok(self.client().set(v1::SetRequest { id: id.0, patch }).await?.into_inner().into())
    }

    /// Moves or turns an entity, or gives it a new parent. For a stack, returns the one that
    /// results: the part that was split off, or the stack that it joined.
    pub async fn move_entity(&self, id: EntityId, to: Destination) -> Result<Description, Error> {
        Ok(self.client().r#move(to.into_request(id)).await?.into_inner().into())
    }

    /// Deletes an entity. Its children drop into its parent, at its place.
    pub async fn delete(&self, id: EntityId) -> Result<(), Error> {
        self.client().delete(v1::DeleteRequest { id: id.0 }).await?;
        Ok(())
    }

    /// Puts an item from the holder's inventory in a slot, or empties it. Returns the holder.
    pub async fn equip(
        &self,
        holder: EntityId,
        slot: &str,
        item: Option<EntityId>,
    ) -> Result<Description, Error> {
        let item = item.map(|item| item.0);
        let request = v1::EquipRequest { id: holder.0, slot: slot.to_owned(), item };
        Ok(self.client().equip(request).await?.into_inner().into())
    }

    /// Has an actor use a target that it sees, on the terms that hold for a player. Returns the actor.
    pub async fn use_entity(
        &self,
        actor: EntityId,
        target: EntityId,
        verb: &str,
    ) -> Result<Description, Error> {
        let request = v1::UseRequest { actor: actor.0, target: target.0, verb: verb.to_owned() };
        Ok(self.client().r#use(request).await?.into_inner().into())
    }

    /// The uses that a target has for an actor, in order of verb.
    pub async fn uses(&self, actor: EntityId, target: EntityId) -> Result<Vec<Use>, Error> {
        let request = v1::ActorUsesRequest { actor: actor.0, target: target.0 };
        Ok(self
            .client()
            .uses(request)
            .await?
            .into_inner()
            .uses
            .into_iter()
            .map(Use::from)
            .collect())
    }

    /// Every entity that passes the filter, in order of id.
    ///
    /// A large answer comes in pages, between which the world moves on unless it is paused.
    pub async fn find(&self, filter: Filter) -> Result<Vec<Description>, Error> {
        let mut request = filter.into_request();
        let mut found = Vec::new();
        loop {
            let page = self.client().find(request.clone()).await?.into_inner();
            found.extend(page.entities.into_iter().map(Description::from));
            match page.next_page {
                Some(next) if next == request.page => {
                    return Err(Error::BadAnswer("names its own page as the next"));
                }
                Some(next) => request.page = next,
                None => break,
            }
        }
        found.sort_by_key(|entity| entity.id);
        found.dedup_by_key(|entity| entity.id);
        Ok(found)
    }

    /// What an observer sees, itself and its domain's holder included, in order of id.
    pub async fn sees(&self, observer: EntityId) -> Result<Vec<EntityId>, Error> {
        let response = self.client().sees(v1::SeesRequest { observer: observer.0 }).await?;
        Ok(response.into_inner().ids.into_iter().map(EntityId).collect())
    }

    /// The observers that see an entity, in order of id.
    pub async fn seen_by(&self, target: EntityId) -> Result<Vec<EntityId>, Error> {
        let response = self.client().seen_by(v1::SeenByRequest { target: target.0 }).await?;
        Ok(response.into_inner().ids.into_iter().map(EntityId).collect())
    }

    /// Explains why an observer does or does not see a target.
    pub async fn why(&self, observer: EntityId, target: EntityId) -> Result<Explanation, Error> {
        let request = v1::WhyRequest { observer: observer.0, target: target.0 };
        Ok(self.client().why(request).await?.into_inner().into())
    }

    /// The ground at a point of the physical domain that `holder` holds, or else of the root.
    pub async fn ground(&self, x: f32, z: f32, holder: Option<EntityId>) -> Result<Surface, Error> {
        let request = v1::GroundRequest { x, z, domain: holder.map(|id| id.0) };
        let ground = self.client().ground(request).await?.into_inner();
        Ok(Surface::new(ground.height, wire::read_vec3_or_zero(ground.normal)))
    }

    /// Stops time. Commands still apply, at once.
    pub async fn pause(&self) -> Result<WorldStatus, Error> {
        Ok(self.client().pause(v1::PauseRequest {}).await?.into_inner().into())
    }

    /// Lets time run again.
    pub async fn resume(&self) -> Result<WorldStatus, Error> {
        Ok(self.client().resume(v1::ResumeRequest {}).await?.into_inner().into())
    }

    /// Runs a paused world for 1 to 1,000,000 ticks, as fast as it can.
    pub async fn step(&self, ticks: u64) -> Result<WorldStatus, Error> {
        Ok(self.client().step(v1::StepRequest { ticks }).await?.into_inner().into())
    }

    /// tonic's calls need `&mut`, and its clients are made to be cloned for that.
    fn client(&self) -> AdminServiceClient<AuthorisedChannel> {
        self.client.clone()
    }
}
