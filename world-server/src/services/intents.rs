//! Reads the intents of one play stream, and passes them to the tick thread.

use std::sync::Arc;

use demesne_domains::EntityId;
use demesne_protocol::v1;
use tonic::{Status, Streaming};

use super::sessions::Session;
use crate::wire;
use crate::zone::{ClientRequest, Intents, Link, ZoneHandle};

pub(super) struct IntentReader {
    zone: ZoneHandle,
    session: Arc<Session>,
    intents: Intents,
}

impl IntentReader {
    pub(super) fn new(
        zone: ZoneHandle,
        character: EntityId,
        session: Arc<Session>,
        link: Link,
    ) -> Self {
        Self { zone, session, intents: Intents::new(character, link) }
    }

    pub(super) async fn run(mut self, messages: Streaming<v1::Intent>) {
        self.tell(ClientRequest::Join).await;
        let link = self.intents.link.clone();
        let end = tokio::select! {
            end = self.read(messages) => end,
            () = link.ended() => Err(Status::cancelled("the client has gone")),
        };
        self.tell(ClientRequest::Close(end)).await;
    }

    async fn read(&mut self, mut messages: Streaming<v1::Intent>) -> Result<(), Status> {
        while let Some(intent) = messages.message().await? {
            if let Some(request) = self.intents.read(intent)? {
                self.pass_on(request).await?;
            }
            // Intents that are already buffered never wait, so a flood could keep this thread.
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    async fn pass_on(&self, request: ClientRequest) -> Result<(), Status> {
        match (self.session.charge(), &request) {
            (Ok(()), _) => {}
            (Err(too_fast), &ClientRequest::Act { number, .. }) => {
                return self.intents.link.send_replies(vec![wire::reply(number, Err(too_fast))]);
            }
            (Err(too_fast), _) => return Err(too_fast),
        }
        self.tell(request).await;
        Ok(())
    }

    async fn tell(&self, request: ClientRequest) {
        self.zone.tell(self.intents.character, &self.intents.link, request).await;
    }
}
