//! Tells how far the opening of a save has got.

use crate::tree::Slot;

/// How many entities are visited between two reports.
const STRIDE: u32 = 4096;

/// Opening is some passes over every entity. This counts the visits of all of them.
pub(crate) struct Meter<'a> {
    entities: u32,
    visits: u64,
    report: Option<&'a mut dyn FnMut(u64)>,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(entities: usize, report: Option<&'a mut dyn FnMut(u64)>) -> Self {
        Self { entities: entities as u32, visits: 0, report }
    }

    /// One pass over the slots.
    pub(crate) fn pass(&mut self) -> impl Iterator<Item = Slot> + use<'_, 'a> {
        (0..self.entities).map(|at| {
            self.visits += 1;
            if (at.is_multiple_of(STRIDE) || at + 1 == self.entities)
                && let Some(report) = &mut self.report
            {
                report(self.visits);
            }
            Slot(at)
        })
    }
}
