//! What the tick thread keeps for those who watch the world: recent ops, and what has changed. It
//! keeps them only while somebody asks, and hands them over unread.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use demesne_domains::{EntityId, Event, Remark, State, TickOutput, TracedOp};

use crate::limits;

/// How long after the last call it goes on keeping things.
const INTEREST: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Watch {
    /// Numbers the happenings, kept or not.
    count: u64,
    ops: VecDeque<Arc<Happening>>,
    /// Remarks and reloads, which are always kept.
    notable: VecDeque<Arc<Happening>>,
    ops_wanted: Option<Instant>,
    /// Numbers the turns.
    turn: u64,
    /// What changed in each of the last turns, up to `turn`.
    changed: VecDeque<Arc<[EntityId]>>,
    changed_count: usize,
    reshaped_in: u64,
    changes_wanted: Option<Instant>,
}

pub(crate) struct Happening {
    pub(crate) number: u64,
    pub(crate) tick: u64,
    pub(crate) target: EntityId,
    pub(crate) target_type: String,
    pub(crate) what: What,
}

pub(crate) enum What {
    Op(TracedOp),
    Event(Event),
    Remark(Remark),
    Reload,
}

/// The entities that have changed, some of them many times, and whether any ground has.
pub(crate) type Changes = (Vec<Arc<[EntityId]>>, bool);

impl Watch {
    pub(super) fn wants_ops(&self) -> bool {
        is_recent(self.ops_wanted)
    }

    pub(super) fn note(&mut self, world: &State, output: &mut TickOutput) {
        self.note_changes(output);
        let tracing = std::mem::take(&mut output.tracing);
        self.count += tracing.missed;
        if self.wants_ops() {
            tracing.ops.into_iter().for_each(|it| self.keep(world, it.op.to, What::Op(it)));
            for event in output.events.iter().take(limits::HAPPENINGS) {
                if let &(Event::Joined(subject)
                | Event::Left(subject)
                | Event::Named { subject, .. }
                | Event::Failed { subject, .. }) = event
                {
                    self.keep(world, subject, What::Event(event.clone()));
                }
            }
        } else {
            self.ops.clear();
        }
        tracing.remarks.into_iter().for_each(|it| self.keep(world, it.subject, What::Remark(it)));
        if output.reloaded.is_some() {
            self.keep(world, world.root().id(), What::Reload);
        }
    }

    /// Those after the number `after`, in no order, and the number of the last.
    pub(crate) fn happenings(
        &mut self,
        after: Option<u64>,
        wants_ops: bool,
    ) -> (Vec<Arc<Happening>>, u64) {
        self.ops_wanted = wants_ops.then(Instant::now).or(self.ops_wanted);
        let since = |kept: &VecDeque<Arc<Happening>>, after| {
            Vec::from_iter(kept.iter().rev().take_while(|it| it.number > after).cloned())
        };
        let mut found = since(&self.notable, after.unwrap_or(0));
        found.extend(after.filter(|_| wants_ops).into_iter().flat_map(|it| since(&self.ops, it)));
        (found, self.count)
    }

    /// The number of this turn, and what has changed since the turn `since`, if that is known.
    pub(crate) fn changes(&mut self, since: Option<u64>) -> (u64, Option<Changes>) {
        self.changes_wanted = Some(Instant::now());
        let first = |since| {
            let turns = usize::try_from(self.turn.checked_sub(since)?).ok()?;
            Some((self.changed.len().checked_sub(turns)?, self.reshaped_in > since))
        };
        let from = |(first, reshaped)| (self.changed.range(first..).cloned().collect(), reshaped);
        (self.turn, since.and_then(first).map(from))
    }

    fn note_changes(&mut self, output: &TickOutput) {
        self.turn += 1;
        if !output.reshaped.is_empty() {
            self.reshaped_in = self.turn;
        }
        if !is_recent(self.changes_wanted) || output.reloaded.is_some() {
            self.changed_count = 0;
            return self.changed.clear();
        }
        let came_or_went = output.events.iter().filter_map(|event| match *event {
            Event::Created(id) | Event::Deleted(id) | Event::Attached(id) | Event::Detached(id) => {
                Some(id)
            }
            Event::Split { part: id, .. } | Event::Merged { entity: id, .. } => Some(id),
            _ => None,
        });
        let (moved, updated) = (output.moved.iter(), output.updates.iter());
        let ids = moved.map(|it| it.entity).chain(updated.map(|it| it.entity)).chain(came_or_went);
        let ids: Arc<[EntityId]> = ids.collect();
        self.changed_count += ids.len() + 1;
        self.changed.push_back(ids);
        while self.changed_count > limits::MAP_CHANGES {
            self.changed_count -= self.changed.pop_front().map_or(0, |oldest| oldest.len()) + 1;
        }
    }

    fn keep(&mut self, world: &State, target: EntityId, what: What) {
        let (kept, most) = match what {
            What::Op(_) | What::Event(_) => (&mut self.ops, limits::HAPPENINGS),
            What::Remark(_) | What::Reload => (&mut self.notable, limits::REMARKS),
        };
        if kept.len() == most {
            kept.pop_front();
        }
        self.count += 1;
        let target_type = world.entity(target).map_or("", |it| it.entity_type().name()).to_owned();
        let (number, tick) = (self.count, world.tick());
        kept.push_back(Arc::new(Happening { number, tick, target, target_type, what }));
    }
}

fn is_recent(wanted: Option<Instant>) -> bool {
    wanted.is_some_and(|at| at.elapsed() < INTEREST)
}
