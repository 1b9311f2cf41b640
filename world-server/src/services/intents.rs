//! Reads the intents of one play stream, and passes them to the tick thread.

use std::sync::Arc;

use demesne_domains::{EntityId, Verb};
use demesne_protocol::v1;
use tokio_stream::{Stream, StreamExt};
use tonic::Status;

use super::moderation;
use super::sessions::Session;
use crate::wire;
use crate::zone::{ClientRequest, Intents, Link, ZoneHandle};

/// The intents of a `Play` call, or of many calls to `SendIntents`.
pub(super) trait Messages: Stream<Item = Result<v1::Intent, Status>> + Unpin {}

impl<S: Stream<Item = Result<v1::Intent, Status>> + Unpin> Messages for S {}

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

    pub(super) async fn run(mut self, messages: impl Messages, claim: Option<u64>) {
        self.tell(ClientRequest::Join(claim)).await;
        let (link, session) = (self.intents.link.clone(), self.session.clone());
        let zone = self.zone.clone();
        let end = tokio::select! {
            biased;
            why = session.ended() => Err(why),
            end = self.read(messages) => end,
            () = link.ended() => Err(Status::cancelled("the client has gone")),
            why = zone.stopped() => Err(why),
        };
        self.tell(ClientRequest::Close(end)).await;
    }

    async fn read(&mut self, mut messages: impl Messages) -> Result<(), Status> {
        while let Some(intent) = messages.try_next().await? {
            self.session.charge_intents(match &intent.kind {
                Some(v1::intent::Kind::Steers(batch)) => batch.steers.len(),
                _ => 1,
            })?;
            if let Some(request) = self.intents.read(intent)? {
                self.pass_on(request).await?;
            }
            // Intents that are already buffered never wait, so a flood could keep this thread.
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    async fn pass_on(&self, mut request: ClientRequest) -> Result<(), Status> {
        if let ClientRequest::Act { op, barred, .. } = &mut request
            && matches!(op.verb, Verb::Talk(_))
        {
            *barred = moderation::refusal("muted", &self.session.standing().mute);
        }
        match (self.session.charge(), &request) {
            (Ok(()), _) => {}
            (Err(refusal), &ClientRequest::Act { number, .. }) => {
                return self.intents.link.send_replies(vec![wire::reply(number, Err(refusal))]);
            }
            (Err(refusal), _) => return Err(refusal),
        }
        self.tell(request).await;
        Ok(())
    }

    async fn tell(&self, request: ClientRequest) {
        self.zone.tell(self.intents.character, &self.intents.link, request).await;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use demesne_domains::{Rules, World};
    use demesne_persistence::{Account, Store};
    use tokio::sync::oneshot;

    use super::*;
    use crate::services::sessions::Sessions;
    use crate::zone::{self, Engine, Identity};

    #[tokio::test]
    async fn a_stream_ends_if_its_zone_stops_with_its_join_still_queued() {
        let folder = tempfile::TempDir::new().unwrap();
        let store = Store::open(folder.path()).await.unwrap();
        let world = World::new(Rules::builder().build().unwrap(), 1..100).unwrap();
        let (world_name, zone) = Default::default();
        let identity = Identity { world_name, zone, epoch: 1, budget_bytes_per_s: 100_000 };
        let engine = Engine::new(world, identity, store.journal().await.unwrap(), None);
        let (zone, _thread) = zone::spawn(engine, true, store).unwrap();

        // The tick thread is held for longer than it takes requests at a stretch.
        let ((enter, entered), (release, released)) = (oneshot::channel(), oneshot::channel());
        let holding = zone.read(move |_| {
            enter.send(()).unwrap();
            released.blocking_recv().unwrap();
            std::thread::sleep(Duration::from_millis(20));
            Ok(())
        });
        let session = Sessions::default().open("ada".into(), Account::new("Ada", None)).unwrap();
        let (link, mut frames) = Link::new();
        let reader = IntentReader::new(zone.clone(), EntityId(2), session, link);
        let joining = async {
            entered.await.unwrap();
            tokio::spawn(reader.run(tokio_stream::pending(), None));
            tokio::task::yield_now().await;
            zone.stop();
            release.send(()).unwrap();
            tokio::time::timeout(Duration::from_secs(60), frames.next()).await
        };
        let end = tokio::join!(holding, joining).1.expect("the stream was left open");
        assert_eq!(end.unwrap().err().map(|it| it.code()), Some(tonic::Code::Unavailable));
    }
}
