//! The tick thread, which owns the world, and the handle through which the services reach it.

mod clients;
mod clock;
mod columns;
mod engine;
mod intents;
mod link;
mod pacing;
mod recording;
mod runner;
mod watch;

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle, Thread};

use demesne_domains::{ChangeSet, Entity, EntityId, Input, Op, Outcome, Reload, Rules, World};
use demesne_persistence::{Journal, Store, Ticket};
use demesne_protocol::v1;
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot};
use tonic::{Code, Status};

pub(crate) use engine::{Advance, Durability, Engine};
pub(crate) use intents::Intents;
pub(crate) use link::{Frames, Link};
pub(crate) use recording::Recording;
use runner::Runner;
pub(crate) use watch::{Happening, Watch, What};

use crate::limits;

/// How many ids the store reserves at a time. Those unused at a stop are never used.
pub(crate) const ID_BLOCK: u64 = 100_000;

/// What a zone tells its clients of itself.
pub(crate) struct Identity {
    pub(crate) world_name: String,
    /// Empty in a world that declares none.
    pub(crate) zone: String,
    pub(crate) epoch: u64,
    pub(crate) budget_bytes_per_s: u32,
}

/// An answer, and the ticket of the change set that has to be on disk before it is given.
type Answer<T, K = Ticket> = oneshot::Sender<Result<(T, Option<K>), Status>>;

type Reading = Box<dyn FnOnce(&World, &mut Watch) + Send>;

enum Request {
    Read(Reading),
    Reload(Box<Reload>, Answer<()>),
    Announce(String, Answer<u64>),
    Input { input: Input, durable: bool, answer: Answer<Outcome> },
    Ids(Option<Range<u64>>),
    Dismiss(Status),
    Control(Control, Answer<v1::WorldStatus>),
    Client(EntityId, Link, ClientRequest),
}

/// Commands to the clock.
pub(crate) enum Control {
    Status,
    Pause,
    Resume,
    Step(u64),
}

/// What a play stream asks of the tick thread.
pub(crate) enum ClientRequest {
    /// With the claim of the stream that it resumes, if it does.
    Join(Option<u64>),
    Act {
        number: u64,
        op: Op,
        /// Why it is to be refused, unless it has been applied before.
        barred: Option<Status>,
    },
    Prefer(v1::Preferences),
    /// The client has sent all that it will. `Err` ends the stream at once, with that status.
    Close(Result<(), Status>),
}

/// Starts the tick thread. It must be called inside a tokio runtime.
pub(crate) fn spawn(
    engine: Engine<Journal>,
    paused: bool,
    store: Store,
) -> io::Result<(ZoneHandle, JoinHandle<()>)> {
    let (inbox, requests) = mpsc::channel(limits::INBOX);
    let stopping = Arc::new(AtomicBool::new(false));
    let (root, journal) = (engine.world.root().id(), engine.journal.clone());
    let runner = Runner::new(engine, paused, store, inbox.downgrade());
    let stop = stopping.clone();
    let (alive, life) = tokio::sync::watch::channel(());
    let thread = thread::Builder::new().name("tick".into()).spawn(move || {
        runner.run(requests, &stop);
        drop(alive);
    })?;
    let thread_handle = thread.thread().clone();
    Ok((ZoneHandle { root, inbox, thread: thread_handle, journal, stopping, life }, thread))
}

/// The thread stops when told to, or when the last handle is dropped.
#[derive(Clone)]
pub(crate) struct ZoneHandle {
    root: EntityId,
    inbox: mpsc::Sender<Request>,
    thread: Thread,
    journal: Journal,
    stopping: Arc<AtomicBool>,
    /// It closes as the thread ends, which is after its last replies.
    life: tokio::sync::watch::Receiver<()>,
}

impl ZoneHandle {
    pub(crate) fn root(&self) -> EntityId {
        self.root
    }

    /// Runs `read` between two ticks. It holds the tick up, so it must be quick.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&World) -> Result<T, demesne_domains::Error> + Send + 'static,
    ) -> Result<T, Status> {
        self.watch(|world, _| read(world)).await
    }

    /// As [`read`](Self::read), with what has been kept for those who watch.
    pub(crate) async fn watch<T: Send + 'static>(
        &self,
        read: impl FnOnce(&World, &mut Watch) -> Result<T, demesne_domains::Error> + Send + 'static,
    ) -> Result<T, Status> {
        self.ask(|answer| {
            Request::Read(Box::new(|world, watch| {
                let found = read(world, watch).map(|found| (found, None));
                _ = answer.send(found.map_err(crate::wire::status));
            }))
        })
        .await
    }

    /// Reads any number of entities, so few at a time that no tick waits. `Err` is one that is gone.
    pub(crate) async fn read_each<T: Send + 'static>(
        &self,
        ids: &[EntityId],
        read: impl Fn(Result<Entity<'_>, EntityId>) -> Option<T> + Copy + Send + 'static,
    ) -> Result<Vec<T>, Status> {
        let mut all = Vec::with_capacity(ids.len());
        for part in ids.chunks(limits::READ_AT_ONCE).map(<[_]>::to_vec) {
            let read = move |world: &World| {
                let entities = part.into_iter().map(|id| world.entity(id).map_err(|_| id));
                Ok(Vec::from_iter(entities.filter_map(read)))
            };
            all.extend(self.read(read).await?);
        }
        Ok(all)
    }

    pub(crate) async fn rules(&self) -> Result<Arc<Rules>, Status> {
        self.read(|world| Ok(world.rules().clone())).await
    }

    /// Returns once the world has the new rules, and what they have changed is on disk.
    pub(crate) async fn reload(&self, reload: Reload) -> Result<(), Status> {
        self.ask(|answer| Request::Reload(Box::new(reload), answer)).await
    }

    /// Returns how many players are told.
    pub(crate) async fn announce(&self, text: String) -> Result<u64, Status> {
        self.ask(|answer| Request::Announce(text, answer)).await
    }

    /// Has the next tick admit `input`, and returns once its effects are on disk.
    pub(crate) async fn change(&self, input: Input) -> Result<Outcome, Status> {
        self.ask(|answer| Request::Input { input, durable: true, answer }).await
    }

    /// As [`change`](Self::change), but a failure of the store comes without its cause.
    pub(crate) async fn change_for_player(&self, input: Input) -> Result<Outcome, Status> {
        self.change(input).await.map_err(|status| match status.code() {
            Code::Unavailable if self.stopping.load(Ordering::Relaxed) => stopping(),
            Code::Unavailable => store_trouble_for_players(),
            _ => status,
        })
    }

    /// Has the next tick admit an input that asks and does not change, such as a Look.
    pub(crate) async fn query(&self, input: Input) -> Result<Outcome, Status> {
        self.ask(|answer| Request::Input { input, durable: false, answer }).await
    }

    pub(crate) async fn control(&self, control: Control) -> Result<v1::WorldStatus, Status> {
        self.ask(|answer| Request::Control(control, answer)).await
    }

    /// Waits while the inbox is full, which holds that one stream back.
    pub(crate) async fn tell(&self, character: EntityId, link: &Link, request: ClientRequest) {
        match self.inbox.send(Request::Client(character, link.clone(), request)).await {
            Ok(()) => self.thread.unpark(),
            Err(_) => link.end(Err(stopping())),
        }
    }

    /// Ready once the tick thread has ended. Requests that still waited then are never answered.
    pub(crate) async fn stopped(&self) -> Status {
        _ = self.life.clone().changed().await;
        stopping()
    }

    /// Returns once all that has been applied is on disk.
    pub(crate) async fn durable(&self) -> Result<(), Status> {
        let ticket = self.journal.submit(ChangeSet::default(), true);
        self.journal.durable(ticket).await.map_err(|error| Status::unavailable(error.to_string()))
    }

    /// Ends every stream, if the inbox has room.
    pub(crate) fn dismiss(&self, why: Status) {
        _ = self.inbox.try_send(Request::Dismiss(why));
        self.thread.unpark();
    }

    pub(crate) fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.thread.unpark();
    }

    async fn ask<T>(&self, request: impl FnOnce(Answer<T>) -> Request) -> Result<T, Status> {
        let (answer, answered) = oneshot::channel();
        self.inbox.try_send(request(answer)).map_err(|error| match error {
            TrySendError::Closed(_) => stopping(),
            TrySendError::Full(_) => Status::resource_exhausted(format!(
                "{} requests are waiting for the world already; try again",
                limits::INBOX
            )),
        })?;
        self.thread.unpark();
        let (value, ticket) = answered.await.map_err(|_| stopping())??;
        if let Some(ticket) = ticket {
            self.journal
                .durable(ticket)
                .await
                .map_err(|error| Status::unavailable(error.to_string()))?;
        }
        Ok(value)
    }
}

fn stopping() -> Status {
    Status::unavailable("the server is stopping")
}

fn store_trouble(cause: &str) -> Status {
    Status::unavailable(format!("{}: {cause}", store_trouble_for_players().message()))
}

/// The cause may name the server's files or its database.
fn store_trouble_for_players() -> Status {
    Status::unavailable("nothing can be changed until the store recovers")
}
