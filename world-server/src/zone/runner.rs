//! The tick thread's loop: inbox, step, journal, frames.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use demesne_domains::{Event, Input, Outcome, TickOutput, World};
use demesne_persistence::{Journal, Store, Ticket};
use demesne_protocol::v1;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, error::TryRecvError};
use tonic::Status;

use super::clients::Clients;
use super::clock::Clock;
use super::{Answer, Control, ID_BLOCK, Identity, Request, stopping, store_trouble};
use crate::{limits, wire};

/// How often a paused world looks whether the disk has what a client waits for.
const DISK_POLL: Duration = Duration::from_millis(2);
/// How often a paused world sends the next tiles.
const TERRAIN_GAP: Duration = Duration::from_millis(20);
/// How long a paused world sleeps when nobody waits. A request wakes it at once.
const IDLE: Duration = Duration::from_millis(250);
/// How long a stop waits for the disk, in order to send the last replies.
const LAST_REPLIES: Duration = Duration::from_secs(2);
/// A broken system fails every tick, and must not fill the disk with its log.
const WARNING_GAP: Duration = Duration::from_secs(1);
const ID_RETRY: Duration = Duration::from_secs(1);

pub(super) struct Runner {
    world: World,
    clock: Clock,
    clients: Clients,
    journal: Journal,
    store: Store,
    runtime: Handle,
    inbox: mpsc::WeakSender<Request>,
    /// Inputs for the next step that did not come from a play stream.
    calls: Vec<Call>,
    /// The `step` command that is running, with the ticks that it has left.
    stepping: Option<(u64, Answer<v1::WorldStatus>)>,
    ids_requested: bool,
    warned_at: Option<Instant>,
}

struct Call {
    input: Input,
    /// Who waits for the outcome, and whether for the disk too.
    caller: Option<(Answer<Outcome>, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Advance {
    /// One tick.
    Tick,
    /// No time passes.
    Inputs,
    /// No time passes, and somebody waits for all motion to be on disk.
    Flush,
}

impl Runner {
    pub(super) fn new(
        world: World,
        identity: Identity,
        paused: bool,
        store: Store,
        journal: Journal,
        inbox: mpsc::WeakSender<Request>,
    ) -> Self {
        let mut clock = Clock::new(world.rules().settings().tick_rate);
        if !paused {
            clock.resume(Instant::now());
        }
        let (clients, runtime) = (Clients::new(identity), Handle::current());
        Self {
            world,
            clock,
            clients,
            journal,
            store,
            runtime,
            inbox,
            calls: Vec::new(),
            stepping: None,
            ids_requested: false,
            warned_at: None,
        }
    }

    pub(super) fn run(mut self, mut requests: mpsc::Receiver<Request>, stop: &AtomicBool) {
        while !stop.load(Ordering::Relaxed) {
            let Ok(drained) = self.receive(&mut requests) else { break };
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
                    match (self.clients.awaits_disk(), self.clients.awaits_terrain()) {
                        (true, _) => DISK_POLL,
                        (_, true) => TERRAIN_GAP,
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
        while self.calls.len() + self.clients.inputs_waiting() < limits::INPUTS_PER_TICK
            && Instant::now() < until
        {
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
            Request::Read(read) => read(&self.world),
            Request::Input { input, durable, answer } => match self.journal.trouble() {
                Some(cause) if durable => _ = answer.send(Err(store_trouble(&cause))),
                _ => self.calls.push(Call { input, caller: Some((answer, durable)) }),
            },
            Request::Ids(Some(block)) => {
                self.calls.push(Call { input: Input::Ids(block), caller: None })
            }
            Request::Ids(None) => self.ids_requested = false,
            Request::Control(control, answer) => self.control(control, answer),
            Request::Client(character, link, request) => {
                self.clients.request(character, link, request, &self.journal)
            }
        }
    }

    fn control(&mut self, control: Control, answer: Answer<v1::WorldStatus>) {
        let ticket = match control {
            Control::Status => Ok(None),
            Control::Pause => {
                self.clock.pause();
                Ok(self.advance(Advance::Flush))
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
        if let Some(cause) = self.journal.trouble() {
            _ = answer.send(Err(store_trouble(&cause)));
        } else if left > 0 && !answer.is_closed() {
            self.advance(Advance::Tick);
            self.stepping = Some((left - 1, answer));
        } else {
            let ticket = self.advance(Advance::Flush);
            _ = answer.send(Ok((self.status(), ticket)));
        }
    }

    /// Runs the world once, and hands on what comes of it. Returns the ticket of its change set, or
    /// `None` if there was nothing to do.
    fn advance(&mut self, advance: Advance) -> Option<Ticket> {
        let start = Instant::now();
        let (mut inputs, callers): (Vec<_>, Vec<_>) =
            self.calls.drain(..).map(|call| (call.input, call.caller)).unzip();
        let (played, streams): (Vec<_>, Vec<_>) =
            self.clients.take_inputs(advance == Advance::Tick).into_iter().unzip();
        inputs.extend(played);
        if advance == Advance::Inputs && inputs.is_empty() {
            self.clients.publish(&self.world, &TickOutput::default(), &self.journal);
            return None;
        }
        self.ids_requested &= !inputs.iter().any(|input| matches!(input, Input::Ids(_)));

        let mut output = if advance == Advance::Tick {
            self.world.step(inputs)
        } else {
            self.world.apply(inputs)
        };
        let awaited = advance == Advance::Flush
            || callers.iter().flatten().any(|&(_, durable)| durable)
            || streams.iter().any(Option::is_some);
        let ticket = self.journal.submit(std::mem::take(&mut output.changes), awaited);

        let mut outcomes = std::mem::take(&mut output.outcomes).into_iter();
        for (caller, outcome) in callers.into_iter().zip(&mut outcomes) {
            if let Some((answer, durable)) = caller {
                _ = answer.send(
                    outcome
                        .map(|outcome| (outcome, durable.then_some(ticket)))
                        .map_err(wire::status),
                );
            }
        }
        for (awaiting, outcome) in streams.into_iter().zip(outcomes) {
            if let Some(awaiting) = awaiting {
                self.clients.settle(awaiting, outcome, ticket, &self.world);
            }
        }
        self.clients.publish(&self.world, &output, &self.journal);
        self.log_events(&output);
        self.top_up_ids();
        drop(output);
        if advance == Advance::Tick {
            self.clock.ticked(start, Instant::now());
        }
        Some(ticket)
    }

    /// Asks for the next block long before the last is used up, so that the step never waits for it.
    fn top_up_ids(&mut self) {
        if self.ids_requested || self.world.ids_left() >= ID_BLOCK / 2 {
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

    fn status(&self) -> v1::WorldStatus {
        let paused = self.clock.due().is_none();
        let [tick_ms_p50, tick_ms_p99] = self.clock.percentiles_ms();
        v1::WorldStatus {
            tick: self.world.tick(),
            entities: self.world.entity_count() as u64,
            clients: self.clients.len() as u64,
            paused,
            overruns: self.clock.overruns(),
            digest: paused.then(|| self.world.digest()),
            tick_ms_p50,
            tick_ms_p99,
            world: self.clients.world_name().to_owned(),
            root: self.world.root().id().0,
            tick_rate: self.world.rules().settings().tick_rate,
        }
    }

    /// Applies and answers what has been accepted, then has everyone leave.
    fn shut_down(mut self) {
        self.advance(Advance::Flush);
        let deadline = Instant::now() + LAST_REPLIES;
        while self.clients.awaits_disk() && Instant::now() < deadline {
            thread::sleep(DISK_POLL);
            self.advance(Advance::Inputs);
        }
        self.clients.end_all(&stopping());
        self.calls.push(Call { input: Input::LeaveAll, caller: None });
        self.advance(Advance::Flush);
    }

    fn log_events(&mut self, output: &TickOutput) {
        for event in &output.events {
            tracing::trace!(tick = output.tick, ?event);
            if let Event::Failed { subject, error, .. } = event
                && self.warned_at.is_none_or(|last| last.elapsed() >= WARNING_GAP)
            {
                self.warned_at = Some(Instant::now());
                let error = error.to_string();
                tracing::warn!(tick = output.tick, %subject, ?error, "a queued op or a system failed");
            }
        }
    }
}
