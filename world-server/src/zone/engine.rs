//! What the tick thread does in one turn: inputs, step, journal, frames. It keeps no time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use demesne_domains::{ChangeSet, EntityId, Event, Input, Outcome, TickOutput, Turn, World};
use demesne_persistence::{Journal, Ticket};

use super::clients::Clients;
use super::{Answer, ClientRequest, Identity, Link, Recording, stopping, store_trouble};
use crate::wire;

/// A broken system fails every tick, and must not fill the disk with its log.
const WARNING_GAP: Duration = Duration::from_secs(1);

/// Where change sets go: the [`Journal`], or a simulated one. Each method is as the journal's.
pub(crate) trait Durability {
    type Ticket: Copy + PartialEq;

    fn submit(&mut self, changes: ChangeSet, awaited: bool) -> Self::Ticket;
    fn is_durable(&self, ticket: Self::Ticket) -> bool;
    fn trouble(&self) -> Option<Arc<str>>;
}

pub(crate) struct Engine<D: Durability> {
    pub(crate) world: World,
    pub(crate) journal: D,
    pub(super) clients: Clients<D>,
    /// Inputs for the next turn that did not come from a play stream.
    calls: Vec<Call<D>>,
    recording: Option<Recording>,
    warned_at: Option<Instant>,
}

struct Call<D: Durability> {
    input: Input,
    /// Who waits for the outcome, and whether for the disk too.
    caller: Option<(Answer<Outcome, D::Ticket>, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Advance {
    /// One tick.
    Tick,
    /// No time passes.
    Inputs,
    /// No time passes, and somebody waits for all motion to be on disk.
    Flush,
}

impl<D: Durability> Engine<D> {
    pub(crate) fn new(
        world: World,
        identity: Identity,
        journal: D,
        recording: Option<Recording>,
    ) -> Self {
        let clients = Clients::new(identity);
        Self { world, journal, clients, calls: Vec::new(), recording, warned_at: None }
    }

    /// Has the next turn admit `input`. If it is to be `durable`, its answer comes with a ticket.
    pub(crate) fn call(&mut self, input: Input, durable: bool, answer: Answer<Outcome, D::Ticket>) {
        match self.journal.trouble() {
            Some(cause) if durable => _ = answer.send(Err(store_trouble(&cause))),
            _ => self.calls.push(Call { input, caller: Some((answer, durable)) }),
        }
    }

    /// Has the next turn admit an input that nobody waits for.
    pub(super) fn admit(&mut self, input: Input) {
        self.calls.push(Call { input, caller: None });
    }

    pub(crate) fn client(&mut self, character: EntityId, link: Link, request: ClientRequest) {
        self.clients.request(character, link, request, &self.world, &self.journal);
    }

    pub(super) fn inputs_waiting(&self) -> usize {
        self.calls.len() + self.clients.inputs_waiting()
    }

    /// Runs the world once, and hands on what comes of it. Returns the ticket of its change set, or
    /// `None` if there was nothing to do.
    pub(crate) fn advance(&mut self, advance: Advance) -> Option<D::Ticket> {
        let (mut inputs, callers): (Vec<_>, Vec<_>) =
            self.calls.drain(..).map(|call| (call.input, call.caller)).unzip();
        let (played, streams): (Vec<_>, Vec<_>) = self
            .clients
            .take_inputs((advance == Advance::Tick).then(|| self.world.dt()))
            .into_iter()
            .unzip();
        inputs.extend(played);
        if advance == Advance::Inputs && inputs.is_empty() {
            self.clients.publish(&self.world, &TickOutput::default(), &self.journal);
            return None;
        }

        let turn = if advance == Advance::Tick { Turn::Step(inputs) } else { Turn::Apply(inputs) };
        let mut output = match &mut self.recording {
            Some(recording) => recording.play(&mut self.world, turn),
            None => self.world.play(turn),
        };
        let awaited = advance == Advance::Flush
            || callers.iter().flatten().any(|&(_, durable)| durable)
            || streams.iter().any(Option::is_some);
        let ticket = self.journal.submit(std::mem::take(&mut output.changes), awaited);

        let mut outcomes = std::mem::take(&mut output.outcomes).into_iter();
        for (caller, outcome) in callers.into_iter().zip(&mut outcomes) {
            if let Some((answer, durable)) = caller {
                let outcome = outcome.map(|outcome| (outcome, durable.then_some(ticket)));
                _ = answer.send(outcome.map_err(wire::status));
            }
        }
        for (awaiting, outcome) in streams.into_iter().zip(outcomes) {
            if let Some(awaiting) = awaiting {
                self.clients.settle(awaiting, outcome, ticket, &self.world);
            }
        }
        self.clients.publish(&self.world, &output, &self.journal);
        self.log_events(&output);
        Some(ticket)
    }

    /// Ends every stream, and has everyone leave.
    pub(super) fn close(mut self) {
        self.clients.end_all(&stopping());
        self.admit(Input::LeaveAll);
        self.advance(Advance::Flush);
        self.recording.into_iter().for_each(Recording::finish);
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

impl Durability for Journal {
    type Ticket = Ticket;

    fn submit(&mut self, changes: ChangeSet, awaited: bool) -> Ticket {
        Journal::submit(self, changes, awaited)
    }

    fn is_durable(&self, ticket: Ticket) -> bool {
        Journal::is_durable(self, ticket)
    }

    fn trouble(&self) -> Option<Arc<str>> {
        Journal::trouble(self)
    }
}
