//! A logged-in account, and the choice of its character.

use demesne_protocol::v1::{self, play_service_client::PlayServiceClient};
use tokio::sync::mpsc;

use crate::route::{Frames, Route};
use crate::{Assets, Connection, EntityId, Error, Player, connection::Bearer};

/// A logged-in account. Take a character, then play. In a world with several servers, it goes on to
/// whichever has the character.
#[derive(Debug)]
pub struct Session {
    pub(crate) route: Route,
    characters: Vec<Character>,
    has_character: bool,
}

/// A character that belongs to an account.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Character {
    /// Its entity.
    pub id: EntityId,
    /// Its name, which is unique in the world.
    pub name: String,
}

impl Session {
    pub(crate) async fn open(
        connection: &Connection,
        name: &str,
        password: &str,
    ) -> Result<Self, Error> {
        let request = v1::LoginRequest {
            protocol_version: demesne_protocol::VERSION,
            name: name.to_owned(),
            password: password.to_owned(),
        };
        let mut anonymous = PlayServiceClient::new(connection.channel.clone());
        let (metadata, response, _) = anonymous.login(request).await?.into_parts();
        let bearer =
            Bearer::new(&response.token).map_err(|_| Error::BadAnswer("has no usable token"))?;
        Ok(Self {
            route: Route::new(connection.clone(), bearer, &metadata),
            characters: response.characters.into_iter().map(Character::from).collect(),
            has_character: false,
        })
    }

    /// Gives the account a new password, and ends its other sessions. A guest's old one is empty.
    pub async fn change_password(&mut self, old: &str, new: &str) -> Result<(), Error> {
        let request =
            v1::ChangePasswordRequest { old_password: old.into(), new_password: new.into() };
        self.route.client().change_password(request).await?;
        Ok(())
    }

    /// The world's models and sounds.
    pub fn assets(&self) -> &Assets {
        &self.route.assets
    }

    /// The account's characters, oldest first.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Chooses the character to play, creating it if it is new. An empty name means the account's.
    pub async fn take_character(&mut self, name: &str) -> Result<Character, Error> {
        let request = || v1::TakeCharacterRequest { name: name.to_owned() };
        let response = self
            .route
            .call(|mut client| async move { client.take_character(request()).await })
            .await?;
        let character = response.character.ok_or(Error::BadAnswer("has no character"))?;
        let character = Character::from(character);
        if !self.characters.iter().any(|known| known.id == character.id) {
            self.characters.push(character.clone());
        }
        self.has_character = true;
        Ok(character)
    }

    /// Brings the character into the world, and returns once the replica holds its first view.
    ///
    /// If none was taken, this takes the one named after the account. If the character is being
    /// played already, the new player takes it over.
    pub async fn play(&mut self) -> Result<Player, Error> {
        let (intents, frames) = self.open_stream(None, None).await?;
        Player::start(self.route.clone(), intents, frames).await
    }

    pub(crate) async fn open_stream(
        &mut self,
        preferences: Option<v1::Preferences>,
        claim: Option<u64>,
    ) -> Result<(mpsc::Sender<v1::Intent>, Frames), Error> {
        if !self.has_character {
            self.take_character("").await?;
        }
        self.route.open_stream(preferences, claim).await
    }
}

impl From<v1::Character> for Character {
    fn from(character: v1::Character) -> Self {
        Self { id: EntityId(character.id), name: character.name }
    }
}
