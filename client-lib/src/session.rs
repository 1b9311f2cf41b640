//! A logged-in account, and the choice of its character.

use demesne_protocol::v1::{self, play_service_client::PlayServiceClient};
use tokio::sync::mpsc;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::Streaming;

use crate::{
    Assets, Connection, EntityId, Error, Player,
    connection::{AuthorisedChannel, MAX_MESSAGE_BYTES},
};

/// When it is full a new intent is refused.
pub(crate) const INTENT_BUFFER: usize = 1024;

pub(crate) type PlayClient = PlayServiceClient<AuthorisedChannel>;

/// A logged-in account. Take a character, then play.
#[derive(Debug)]
pub struct Session {
    client: PlayClient,
    assets: Assets,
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
        let (channel, characters) = Self::log_in(connection, name, password).await?;
        Ok(Self {
            assets: Assets::new(channel.clone()),
            client: PlayServiceClient::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES),
            characters,
            has_character: false,
        })
    }

    /// A channel that carries the new session's token, and the account's characters.
    pub(crate) async fn log_in(
        connection: &Connection,
        name: &str,
        password: &str,
    ) -> Result<(AuthorisedChannel, Vec<Character>), Error> {
        let request = v1::LoginRequest {
            protocol_version: demesne_protocol::VERSION,
            name: name.to_owned(),
            password: password.to_owned(),
        };
        let mut anonymous = PlayServiceClient::new(connection.channel.clone());
        let response = anonymous.login(request).await?.into_inner();
        let channel = connection
            .authorised(&response.token)
            .map_err(|_| Error::BadAnswer("has no usable token"))?;
        Ok((channel, response.characters.into_iter().map(Character::from).collect()))
    }

    /// Gives the account a new password, and ends its other sessions. A guest's old one is empty.
    pub async fn change_password(&mut self, old: &str, new: &str) -> Result<(), Error> {
        let request =
            v1::ChangePasswordRequest { old_password: old.into(), new_password: new.into() };
        self.client.change_password(request).await?;
        Ok(())
    }

    /// The world's models and sounds.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The account's characters, oldest first.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Chooses the character to play, creating it if it is new. An empty name means the account's.
    pub async fn take_character(&mut self, name: &str) -> Result<Character, Error> {
        let request = v1::TakeCharacterRequest { name: name.to_owned() };
        let response = self.client.take_character(request).await?.into_inner();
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
        Player::start(self.client.clone(), intents, frames).await
    }

    /// Both halves of a play stream. With an earlier stream's `claim`, it yields to a later login.
    pub(crate) async fn open_stream(
        &mut self,
        preferences: Option<v1::Preferences>,
        claim: Option<u64>,
    ) -> Result<(mpsc::Sender<v1::Intent>, Streaming<v1::Frame>), Error> {
        if !self.has_character {
            self.take_character("").await?;
        }
        let (intents, outgoing) = mpsc::channel(INTENT_BUFFER);
        let first =
            preferences.map(|it| v1::Intent { kind: Some(v1::intent::Kind::Preferences(it)) });
        let outgoing = tokio_stream::iter(first).chain(ReceiverStream::new(outgoing));
        let mut request = tonic::Request::new(outgoing);
        if let Some(claim) = claim {
            request.metadata_mut().insert(demesne_protocol::CLAIM_KEY, claim.into());
        }
        Ok((intents, self.client.play(request).await?.into_inner()))
    }
}

impl From<v1::Character> for Character {
    fn from(character: v1::Character) -> Self {
        Self { id: EntityId(character.id), name: character.name }
    }
}
