//! Playing one character.

mod actions;
mod link;
mod movement;
#[cfg(test)]
mod tests;

use std::{fmt, time::Duration};

use demesne_protocol::v1::{self, intent};
use glam::Vec3;
use tokio::sync::mpsc::{self, error::TrySendError};

use self::link::Link;
pub use self::movement::yaw_towards;
use crate::{
    Connection, Description, EntityId, Error, Event, Replica, Use, View,
    event_queue::EventQueue,
    route::{Frames, Route},
};

/// A character in the world: its [`Replica`], its events, and what it can do.
///
/// A background task reads frames as they arrive, but they are applied only inside this handle's
/// methods: [`poll`](Self::poll), [`next_event`](Self::next_event), the waits and the actions.
///
/// # Falling behind
///
/// - If none of those is called, 256 frames are buffered and then the task stops reading. No frame
///   is lost, but the server sees a stalled client and may end the stream.
/// - If frames are applied but events are not read, the newest 65,536 are kept, and one
///   [`Event::Missed`] stands for the rest.
///
/// # The end of the stream
///
/// Once the stream ends, every call that needs it returns the reason. The replica stays readable.
/// Dropping the handle cuts the stream; [`leave`](Self::leave) ends it in good order.
///
/// In a world with zones it follows its character to another zone, and a zone to another server, for
/// up to two minutes. All that was seen then disappears and appears anew, the character stands still,
/// and an action that is awaited is applied once.
pub struct Player {
    link: Link,
    character: EntityId,
    replica: Replica,
    events: EventQueue,
    ended: Option<Error>,
    last_action: u64,
    /// The last, until its reply comes.
    unanswered: Option<v1::Action>,
    last_input: u64,
    /// The wish of the last input, which holds on the server until the next.
    propel: Vec3,
}

impl Player {
    /// Connects, logs in as a guest, and plays the character named after the account.
    pub async fn join_as_guest(address: &str, name: &str) -> Result<Self, Error> {
        Connection::open(address).await?.login_as_guest(name).await?.play().await
    }

    pub(crate) async fn start(
        route: Route,
        intents: mpsc::Sender<v1::Intent>,
        frames: Frames,
    ) -> Result<Self, Error> {
        let mut link = Link::new(route, intents, frames);
        let mut replica = Replica::default();
        let mut events = EventQueue::default();
        events.extend(replica.apply(link.receive().await?).map_err(Error::BadFrame)?);
        let welcome = replica.welcome().ok_or(Error::BadAnswer("has no welcome"))?;
        let mut player = Self {
            link,
            unanswered: None,
            character: welcome.character,
            last_action: welcome.last_action,
            replica,
            events,
            ended: None,
            last_input: 0,
            propel: Vec3::ZERO,
        };
        while player.replica.first_view_pending() > 0 {
            player.receive().await?;
        }
        Ok(player)
    }

    /// The character's id.
    pub fn id(&self) -> EntityId {
        self.character
    }

    /// What the character sees, as of the last frame applied.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// Waits for the next event. The first are an appearance for each entity in the first view.
    ///
    /// Cancel-safe: dropping the future, as `select!` and `timeout` do, loses no event.
    /// Events from before the end of the stream are returned before its error.
    pub async fn next_event(&mut self) -> Result<Event, Error> {
        loop {
            if let Some(event) = self.events.pop() {
                return Ok(event);
            }
            self.receive().await?;
        }
    }

    /// Applies the frames that have arrived, without waiting.
    pub fn poll(&mut self) -> Result<(), Error> {
        self.ensure_open()?;
        // Counted, so that a fast server cannot keep a game loop here.
        for _ in 0..link::FRAME_BUFFER {
            let Some(frame) = self.link.try_receive() else { break };
            self.absorb(frame)?;
        }
        Ok(())
    }

    /// Takes the events of the frames applied so far, oldest first, without waiting.
    pub fn drain_events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.events.pop()).collect()
    }

    /// Applies frames until `condition` holds, trying it first and after each. Events are kept.
    pub async fn wait_until(
        &mut self,
        timeout: Duration,
        mut condition: impl FnMut(&Replica) -> bool,
    ) -> Result<(), Error> {
        let waiting = async {
            while !condition(&self.replica) {
                self.receive().await?;
            }
            Ok(())
        };
        let too_late = Error::Timeout { waiting_for: "the condition to hold", after: timeout };
        tokio::time::timeout(timeout, waiting).await.unwrap_or(Err(too_late))
    }

    /// Asks the server about one entity. A hidden one and a missing one both give `NotFound`.
    pub async fn look(&self, id: EntityId) -> Result<Description, Error> {
        let response =
            self.link.client.clone().look(v1::LookRequest { id: id.0 }).await?.into_inner();
        response.entity.map(Description::from).ok_or(Error::BadAnswer("has no entity"))
    }

    /// Asks the server which uses an entity has for the character, in order of verb. A hidden one
    /// and a missing one both give `NotFound`.
    pub async fn uses(&self, id: EntityId) -> Result<Vec<Use>, Error> {
        let list =
            self.link.client.clone().uses(v1::UsesRequest { target: id.0 }).await?.into_inner();
        Ok(list.uses.into_iter().map(Use::from).collect())
    }

    /// Asks the server what the character sees. The replica is neither used nor changed.
    pub async fn view(&self) -> Result<View, Error> {
        let view = self.link.client.clone().view(v1::ViewRequest {}).await?.into_inner();
        Ok(View { tick: view.tick, entities: view.entities.into_iter().map(Into::into).collect() })
    }

    /// Leaves the world, and returns once the server has parked the character.
    pub async fn leave(self) -> Result<(), Error> {
        let end = match self.ended {
            Some(end) => end,
            None => self.link.close().await,
        };
        if end == Error::Closed { Ok(()) } else { Err(end) }
    }

    fn send(&mut self, kind: intent::Kind) -> Result<(), Error> {
        self.ensure_open()?;
        match self.link.try_send(v1::Intent { kind: Some(kind) }) {
            Ok(()) => Ok(()),
            Err(TrySendError::Full(())) => Err(Error::Backlog),
            // The reason comes behind the last frames. If it is not here yet, the next call has it.
            Err(TrySendError::Closed(())) => self.poll(),
        }
    }

    /// Waits for one frame, applies it and returns its replies. Cancel-safe.
    async fn receive(&mut self) -> Result<Vec<v1::Reply>, Error> {
        self.ensure_open()?;
        let frame = self.link.receive().await;
        self.absorb(frame)
    }

    fn absorb(&mut self, frame: Result<v1::Frame, Error>) -> Result<Vec<v1::Reply>, Error> {
        let applied = frame.and_then(|mut frame| {
            let replies = std::mem::take(&mut frame.replies);
            self.unanswered.take_if(|it| replies.iter().any(|reply| reply.number == it.number));
            if let Some(welcome) = &frame.welcome {
                (self.last_input, self.propel) = (0, Vec3::ZERO);
                self.last_action = self.last_action.max(welcome.last_action);
                if let Some(action) = self.unanswered.clone() {
                    _ = self.link.try_send(v1::Intent { kind: Some(intent::Kind::Action(action)) });
                }
            }
            self.events.extend(self.replica.apply(frame).map_err(Error::BadFrame)?);
            Ok(replies)
        });
        applied.inspect_err(|error| {
            self.ended = Some(error.clone());
            self.link.cut();
        })
    }

    fn ensure_open(&self) -> Result<(), Error> {
        self.ended.clone().map_or(Ok(()), Err)
    }
}

impl fmt::Debug for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Player")
            .field("character", &self.character)
            .field("tick", &self.replica.tick())
            .field("ended", &self.ended)
            .finish_non_exhaustive()
    }
}
