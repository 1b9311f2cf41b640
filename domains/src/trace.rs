//! What operators are told of a step. None of it is state: it outlives an undo, and is in no digest.

use crate::{Context, EntityId, Error, Op, World, limits};

/// An op that was routed while the world was [tracing](World::trace_ops).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TracedOp {
    /// The op, before any ruleset changed it.
    pub op: Op,
    /// How many ops and hooks led to it within its tick.
    pub depth: u32,
    /// Why it was refused, or undone with what it was a part of.
    pub error: Option<Error>,
}

/// A line that a ruleset has for the server's log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The entity that it is about.
    pub subject: EntityId,
    /// What there is to say.
    pub text: String,
    /// Whether it tells of a fault.
    pub is_error: bool,
}

/// The ops and remarks of one step, each in order, as far as [`limits::TRACED`] goes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tracing {
    /// Empty unless the world is [tracing](World::trace_ops).
    pub ops: Vec<TracedOp>,
    /// What rulesets had to say.
    pub remarks: Vec<Remark>,
    /// How many more there were of both.
    pub missed: u64,
}

impl World {
    /// Whether the steps from now on list their ops in their output. It changes no result.
    pub fn trace_ops(&mut self, wanted: bool) {
        self.log.is_tracing = wanted;
    }
}

impl Context<'_> {
    /// Tells the server's operators something, even if this transaction is then dropped.
    pub fn remark(&mut self, subject: EntityId, text: impl Into<String>) {
        self.add_remark(Remark { subject, text: text.into(), is_error: false });
    }

    /// As [`remark`](Self::remark), of a fault in the rules.
    pub fn remark_error(&mut self, subject: EntityId, text: impl Into<String>) {
        self.add_remark(Remark { subject, text: text.into(), is_error: true });
    }

    #[inline]
    pub(crate) fn trace(&mut self, op: &Op, depth: u32) {
        if !self.log.is_tracing {
            return;
        }
        let tracing = &mut self.log.tracing;
        match tracing.ops.len() < limits::TRACED {
            true => tracing.ops.push(TracedOp { op: op.clone(), depth, error: None }),
            false => tracing.missed += 1,
        }
    }

    fn add_remark(&mut self, mut remark: Remark) {
        remark.text.truncate(remark.text.floor_char_boundary(limits::REMARK_BYTES));
        let Tracing { remarks, missed, .. } = &mut self.log.tracing;
        // Errors have room of their own, so that a flood of prints hides none.
        match remarks.len() < limits::TRACED / if remark.is_error { 1 } else { 2 } {
            true => remarks.push(remark),
            false => *missed += 1,
        }
    }
}

impl Tracing {
    /// Notes that the ops from `first` on came to nothing.
    pub(crate) fn undo(&mut self, first: usize, error: &Error) {
        for traced in &mut self.ops[first..] {
            traced.error.get_or_insert_with(|| error.clone());
        }
    }
}
