//! The server's tick thread over a simulated store, with no sockets, threads or sleeps.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Deref;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use demesne_domains::{ChangeSet, EntityId, Input, Outcome, Row, Rules, Save, World};
use demesne_protocol::v1;
use prost::Message;
use tokio::sync::oneshot;
use tokio_stream::Stream;
use tonic::Status;

use crate::zone::{Advance, ClientRequest, Durability, Engine, Frames, Identity, Intents, Link};
use crate::{Error, limits};

const IDS_PER_START: u64 = 1 << 32;

/// Runs the server's own code for streams, replies and frames, one call at a time. A test decides
/// when the store writes, fails and crashes, and when messages arrive, so a seed can reproduce any
/// order of events. It reads as the [`World`].
pub struct Simulator(Engine<SimulatedStore>);

/// A store in memory, which makes nothing durable until it is told to.
#[derive(Clone, Default)]
pub struct SimulatedStore {
    rows: BTreeMap<Vec<u8>, Vec<u8>>,
    unwritten: VecDeque<ChangeSet>,
    written: u64,
    fault: Option<Arc<str>>,
    starts: u64,
}

/// An input that waits for its answer, as an admin's call does.
pub struct SimulatedCall {
    answer: oneshot::Receiver<Result<(Outcome, Option<u64>), Status>>,
    applied: Option<(Outcome, Option<u64>)>,
}

/// The client's end of a play stream.
pub struct SimulatedStream {
    intents: Intents,
    frames: Frames,
}

impl Simulator {
    /// Opens what is durable in `store`, or else a world that holds only its root.
    pub fn start(rules: impl Into<Arc<Rules>>, mut store: SimulatedStore) -> Result<Self, Error> {
        (store.unwritten, store.fault) = Default::default();
        let ids = 1 + store.starts * IDS_PER_START..(store.starts + 1) * IDS_PER_START;
        store.starts += 1;
        let mut save = Save::default();
        store.rows.iter().try_for_each(|(key, value)| save.add_row(key, value))?;
        let (world, changes) = if save.is_empty() {
            let world = World::new(rules, ids)?;
            let changes = world.save();
            (world, changes)
        } else {
            let mut world = World::open(rules, save)?;
            let changes = world.apply([Input::Ids(ids), Input::LeaveAll]).changes;
            (world, changes)
        };
        store.submit(changes, true);
        store.write(1);
        let identity = Identity {
            zone: String::new(),
            world_name: "simulated".to_owned(),
            epoch: store.starts,
            budget_bytes_per_s: limits::BUDGET_BYTES_PER_S,
        };
        Ok(Self(Engine::new(world, identity, store, None)))
    }

    /// Runs one tick, which admits all that has been sent.
    pub fn step(&mut self) {
        self.0.advance(Advance::Tick);
    }

    /// The store. To crash, [`start`](Self::start) another simulator on a clone of it.
    pub fn store(&mut self) -> &mut SimulatedStore {
        &mut self.0.journal
    }

    /// Sends an input that is answered once it is durable.
    pub fn call(&mut self, input: Input) -> SimulatedCall {
        let (sender, answer) = oneshot::channel();
        self.0.call(input, true, sender);
        SimulatedCall { answer, applied: None }
    }

    /// The answer to a call, once a caller would have it. It comes once.
    pub fn answer(&self, call: &mut SimulatedCall) -> Option<Result<Outcome, Status>> {
        match call.answer.try_recv() {
            Ok(Ok(applied)) => call.applied = Some(applied),
            Ok(Err(refusal)) => return Some(Err(refusal)),
            Err(_) => {}
        }
        let is_durable = |ticket| self.0.journal.is_durable(ticket);
        call.applied.take_if(|(_, ticket)| ticket.is_none_or(is_durable)).map(|it| Ok(it.0))
    }

    /// Starts a play stream for a character that an [`Input::TakeCharacter`] gave.
    pub fn connect(&mut self, character: EntityId) -> SimulatedStream {
        let (link, frames) = Link::new();
        let stream = SimulatedStream { intents: Intents::new(character, link), frames };
        self.tell(&stream, ClientRequest::Join(None));
        stream
    }

    /// Passes on one message of a client. There is no limit on their rate.
    pub fn send(&mut self, stream: &mut SimulatedStream, intent: v1::Intent) {
        let request = stream.intents.read(intent);
        if let Some(request) = request.unwrap_or_else(|it| Some(ClientRequest::Close(Err(it)))) {
            self.tell(stream, request);
        }
    }

    /// The client has sent all that it will, and reads on until its stream ends.
    pub fn log_out(&mut self, stream: &SimulatedStream) {
        self.tell(stream, ClientRequest::Close(Ok(())));
    }

    /// The connection is lost, and the server notices.
    pub fn disconnect(&mut self, stream: SimulatedStream) {
        self.tell(&stream, ClientRequest::Close(Err(Status::cancelled("the client has gone"))));
    }

    fn tell(&mut self, SimulatedStream { intents, .. }: &SimulatedStream, request: ClientRequest) {
        self.0.client(intents.character, intents.link.clone(), request);
    }
}

impl Deref for Simulator {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0.world
    }
}

impl SimulatedStore {
    /// Makes the oldest change sets durable, at most `count` of them, unless the store is failing.
    /// Each tick makes one.
    pub fn write(&mut self, count: usize) {
        let count = if self.fault.is_some() { 0 } else { count.min(self.unwritten.len()) };
        for changes in self.unwritten.drain(..count) {
            for Row { key, value } in changes.rows() {
                match value {
                    Some(value) => self.rows.insert(key, value),
                    None => self.rows.remove(&key),
                };
            }
            self.written += 1;
        }
    }

    /// Has the store fail for this reason, or recover.
    pub fn set_fault(&mut self, cause: Option<&str>) {
        self.fault = cause.map(Arc::from);
    }
}

impl Durability for SimulatedStore {
    type Ticket = u64;

    fn submit(&mut self, changes: ChangeSet, _awaited: bool) -> u64 {
        self.unwritten.push_back(changes);
        self.written + self.unwritten.len() as u64
    }

    fn is_durable(&self, ticket: u64) -> bool {
        self.written >= ticket
    }

    fn trouble(&self) -> Option<Arc<str>> {
        self.fault.clone()
    }
}

impl SimulatedStream {
    /// The next frame, or the error that ends the stream; `None` after its end.
    pub fn receive(&mut self) -> Poll<Option<Result<v1::Frame, Status>>> {
        let next = Pin::new(&mut self.frames).poll_next(&mut Context::from_waker(Waker::noop()));
        next.map_ok(|frame| v1::Frame::decode(frame.0).expect("the server's frames decode"))
    }
}
