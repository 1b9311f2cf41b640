//! What the tick thread does in one turn: inputs, step, journal, frames. It keeps no time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use demesne_domains::{
    ChangeSet, EntityId, Event, Input, Outcome, Reload, Remark, TickOutput, Turn, World,
};
use demesne_persistence::{Journal, Ticket};
use tonic::Status;

use super::clients::Clients;
use super::{Answer, ClientRequest, Identity, Link, Recording, Watch, stopping, store_trouble};
use crate::metrics::{Metrics, Stopwatch};
use crate::{limits, wire};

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
    pub(super) columns: super::columns::Columns,
    recording: Option<Recording>,
    pub(crate) metrics: Arc<Metrics>,
    pub(super) watch: Watch,
    warned_at: Option<Instant>,
    /// The prints and the errors that have been logged in the second from then.
    remarked: (Instant, [u32; 2]),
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
        let (calls, columns, metrics, watch, warned_at) = Default::default();
        let remarked = (Instant::now(), [0; 2]);
        Self {
            world,
            journal,
            clients,
            calls,
            columns,
            recording,
            metrics,
            watch,
            warned_at,
            remarked,
        }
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
        let mut stopwatch = Stopwatch::start();
        self.columns.take_inputs(&self.world).into_iter().for_each(|input| self.admit(input));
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

        self.metrics.inputs.add(inputs.len() as u64);
        let turn = if advance == Advance::Tick { Turn::Step(inputs) } else { Turn::Apply(inputs) };
        let mut output = self.play(turn, &mut stopwatch);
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
        for event in &output.events {
            if let Event::Departed(character) = *event {
                self.clients.see_off(character, ticket);
            }
        }
        self.hand_on(output);
        if advance == Advance::Tick {
            self.metrics.count_tick(stopwatch);
        }
        Some(ticket)
    }

    /// Has the world take other rules now, in a turn of its own.
    pub(super) fn reload(
        &mut self,
        reload: Box<Reload>,
    ) -> Result<((), Option<D::Ticket>), Status> {
        if let Some(cause) = self.journal.trouble() {
            return Err(store_trouble(&cause));
        }
        let mut output = self.play(Turn::Reload(reload), &mut Stopwatch::start());
        let ticket = self.journal.submit(std::mem::take(&mut output.changes), true);
        let refusal = output.outcomes.pop().and_then(Result::err);
        self.hand_on(output);
        refusal.map_or(Ok(((), Some(ticket))), |error| Err(wire::status(error)))
    }

    fn play(&mut self, turn: Turn, stopwatch: &mut Stopwatch) -> TickOutput {
        self.world.trace_ops(self.watch.wants_ops());
        let entering = |phase| stopwatch.enter(Some(phase));
        let output = match &mut self.recording {
            Some(recording) => recording.play(&mut self.world, turn, entering),
            None => self.world.play_watched(turn, entering),
        };
        stopwatch.enter(None);
        output
    }

    fn hand_on(&mut self, mut output: TickOutput) {
        self.clients.publish(&self.world, &output, &self.journal);
        self.log_events(&output);
        output.tracing.remarks.iter().for_each(|remark| self.log_remark(output.tick, remark));
        self.watch.note(&self.world, &mut output);
    }

    fn log_remark(&mut self, tick: u64, Remark { subject, text, is_error, .. }: &Remark) {
        self.metrics.rule_errors.add((*is_error).into());
        if self.remarked.0.elapsed() >= WARNING_GAP {
            self.remarked = (Instant::now(), [0; 2]);
        }
        let count = &mut self.remarked.1[usize::from(*is_error)];
        *count += 1;
        let text = crate::folder::escape(text);
        match (*count <= limits::LOGGED_REMARKS_PER_S, is_error) {
            (true, true) => tracing::error!(tick, %subject, "{text}"),
            (true, false) => tracing::info!(tick, %subject, "{text}"),
            (false, _) => {}
        }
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
