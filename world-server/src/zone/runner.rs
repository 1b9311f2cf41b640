//! The tick thread's loop: it keeps time, and takes requests between turns.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use demesne_domains::Input;
use demesne_persistence::{Journal, Store, Ticket};
use demesne_protocol::v1;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, error::TryRecvError};
use tonic::Status;

use super::clock::Clock;
use super::{Advance, Answer, Control, Engine, ID_BLOCK, Request, store_trouble};
use crate::limits;

/// How often a paused world looks whether the disk has what a client waits for.
const DISK_POLL: Duration = Duration::from_millis(2);
/// How often a paused world sends more of what its clients are owed.
const STREAMING_GAP: Duration = Duration::from_millis(33);
/// How long a paused world sleeps when nobody waits. A request wakes it at once.
const IDLE: Duration = Duration::from_millis(250);
/// How long a stop waits for the disk, in order to send the last replies.
const LAST_REPLIES: Duration = Duration::from_secs(2);
const ID_RETRY: Duration = Duration::from_secs(1);

pub(super) struct Runner {
    engine: Engine<Journal>,
    clock: Clock,
    store: Store,
    runtime: Handle,
    inbox: mpsc::WeakSender<Request>,
    /// The `step` command that is running, with the ticks that it has left.
    stepping: Option<(u64, Answer<v1::WorldStatus>)>,
    ids_requested: bool,
}

impl Runner {
    pub(super) fn new(
        engine: Engine<Journal>,
        paused: bool,
        store: Store,
        inbox: mpsc::WeakSender<Request>,
    ) -> Self {
        let mut clock = Clock::new(engine.world.rules().settings().tick_rate);
        if !paused {
            clock.resume(Instant::now());
        }
        let runtime = Handle::current();
        Self { engine, clock, store, runtime, inbox, stepping: None, ids_requested: false }
    }

    pub(super) fn run(mut self, mut requests: mpsc::Receiver<Request>, stop: &AtomicBool) {
        while !stop.load(Ordering::Relaxed) {
            let Ok(drained) = self.receive(&mut requests) else { break };
            self.show_figures();
            let wait = match self.clock.due() {
                Some(due) if due > Instant::now() => due.saturating_duration_since(Instant::now()),
                Some(_) => {
                    self.advance(Advance::Tick);
                    continue;
                }
                None if self.stepping.is_some() => {
                    self.step_on_command();
                    continue;
                }
                None => {
                    self.advance(Advance::Inputs);
                    if !drained {
                        continue;
                    }
                    let Engine { clients, columns, .. } = &self.engine;
                    match (clients.awaits_disk(), clients.awaits_more() || columns.is_busy()) {
                        (true, _) => DISK_POLL,
                        (_, true) => STREAMING_GAP,
                        _ => IDLE,
                    }
                }
            };
            thread::park_timeout(wait);
        }
        drop(requests);
        self.shut_down();
    }

    /// Takes requests until the next tick is due or has all the inputs that it admits. Returns
    /// whether that emptied the inbox, or an error once no handle is left.
    fn receive(&mut self, requests: &mut mpsc::Receiver<Request>) -> Result<bool, TryRecvError> {
        // Even a world that is always late answers some requests between its ticks.
        let least = Instant::now() + Duration::from_millis(2);
        let until = self.clock.due().map_or(least, |due| due.max(least));
        while self.engine.inputs_waiting() < limits::INPUTS_PER_TICK && Instant::now() < until {
            match requests.try_recv() {
                Ok(request) => self.handle(request),
                Err(TryRecvError::Empty) => return Ok(true),
                Err(closed) => return Err(closed),
            }
        }
        Ok(false)
    }

    fn handle(&mut self, request: Request) {
        match request {
            Request::Read(read) => read(&self.engine.world, &mut self.engine.watch),
            Request::Reload(reload, answer) => _ = answer.send(self.engine.reload(reload)),
            Request::Announce(text, answer) => {
                let told = self.engine.clients.announce(self.engine.world.root().id(), text);
                _ = answer.send(Ok((told as u64, None)));
            }
            Request::Input { input, durable, answer } => self.engine.call(input, durable, answer),
            Request::Ids(block) => {
                block.into_iter().for_each(|block| self.engine.admit(Input::Ids(block)));
                // The next turn admits the block before anything asks how many ids are left.
                self.ids_requested = false;
            }
            Request::Dismiss(_) if self.engine.clients.len() == 0 => {}
            Request::Dismiss(why) => {
                self.engine.clients.end_all(&why);
                self.engine.admit(Input::LeaveAll);
            }
            Request::Control(control, answer) => self.control(control, answer),
            Request::Client(character, link, request) => {
                self.engine.client(character, link, request)
            }
        }
    }

    fn control(&mut self, control: Control, answer: Answer<v1::WorldStatus>) {
        let ticket = match control {
            Control::Status => Ok(None),
            Control::Pause => {
                self.clock.pause();
                // A store in trouble may never have it, and its status says so.
                Ok(self.advance(Advance::Flush).filter(|_| self.engine.journal.trouble().is_none()))
            }
            Control::Resume => {
                if let Some((left, stepper)) = self.stepping.take() {
                    _ = stepper.send(Err(Status::aborted(format!(
                        "the world was resumed with {left} ticks to go"
                    ))));
                }
                self.clock.resume(Instant::now());
                Ok(None)
            }
            Control::Step(_) if self.clock.due().is_some() => {
                Err(Status::failed_precondition("the world is running; pause it first"))
            }
            Control::Step(_) if self.stepping.is_some() => Err(Status::failed_precondition(
                "another step command is running; wait for it to end",
            )),
            Control::Step(ticks) => {
                self.stepping = Some((ticks, answer));
                return;
            }
        };
        _ = answer.send(ticket.map(|ticket| (self.status(), ticket)));
    }

    /// Runs one tick of a `step` command. The command ends early if its caller hangs up.
    fn step_on_command(&mut self) {
        let Some((left, answer)) = self.stepping.take() else { return };
        if let Some(cause) = self.engine.journal.trouble() {
            _ = answer.send(Err(store_trouble(&cause)));
        } else if left > 0 && !answer.is_closed() {
            self.advance(Advance::Tick);
            self.stepping = Some((left - 1, answer));
        } else {
            let ticket = self.advance(Advance::Flush);
            _ = answer.send(Ok((self.status(), ticket)));
        }
    }

    fn advance(&mut self, advance: Advance) -> Option<Ticket> {
        let start = Instant::now();
        let ticket = self.engine.advance(advance)?;
        self.top_up_ids();
        if advance == Advance::Tick {
            self.clock.ticked(start, Instant::now());
        }
        Some(ticket)
    }

    /// Asks for the next block long before the last is used up, so that the step never waits for it.
    fn top_up_ids(&mut self) {
        if self.ids_requested || self.engine.world.ids_left() >= ID_BLOCK / 2 {
            return;
        }
        self.ids_requested = true;
        let (store, inbox) = (self.store.clone(), self.inbox.clone());
        self.runtime.spawn(async move {
            let block = store.reserve_ids(ID_BLOCK).await;
            if let Err(error) = &block {
                tracing::warn!(%error, "cannot reserve ids");
                tokio::time::sleep(ID_RETRY).await;
            }
            if let Some(inbox) = inbox.upgrade() {
                _ = inbox.send(Request::Ids(block.ok())).await;
            }
        });
    }

    fn show_figures(&self) {
        let Engine { world, metrics, clients, .. } = &self.engine;
        metrics.tick.set(world.tick());
        metrics.entities.set(world.entity_count() as u64);
        metrics.clients.set(clients.len() as u64);
        metrics.sent_bytes.set(clients.sent_bytes);
        metrics.paused.set(self.clock.due().is_none().into());
        metrics.overruns.set(self.clock.overruns());
    }

    fn status(&self) -> v1::WorldStatus {
        let paused = self.clock.due().is_none();
        let [tick_ms_p50, tick_ms_p99] = self.clock.percentiles_ms();
        v1::WorldStatus {
            tick: self.engine.world.tick(),
            entities: self.engine.world.entity_count() as u64,
            clients: self.engine.clients.len() as u64,
            paused,
            overruns: self.clock.overruns(),
            digest: paused.then(|| self.engine.world.digest()),
            tick_ms_p50,
            tick_ms_p99,
            world: self.engine.clients.world_name().to_owned(),
            root: self.engine.world.root().id().0,
            tick_rate: self.engine.world.rules().settings().tick_rate,
            // The admin service adds it.
            store: None,
        }
    }

    /// Applies and answers what has been accepted, then has everyone leave.
    fn shut_down(mut self) {
        self.advance(Advance::Flush);
        let deadline = Instant::now() + LAST_REPLIES;
        while self.engine.clients.awaits_disk() && Instant::now() < deadline {
            thread::sleep(DISK_POLL);
            self.advance(Advance::Inputs);
        }
        self.engine.close();
    }
}
