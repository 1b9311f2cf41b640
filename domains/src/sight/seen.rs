//! The set of entities that one observer sees.

use crate::tree::Slot;

/// A set that is changed far more often than it is read, kept as a log of changes.
///
/// Appending costs no wait for memory, where a hash set of hundreds for each of thousands of
/// observers misses the cache at every sighting. A slot is a member if it is in the log an odd
/// number of times.
#[derive(Default)]
pub(super) struct Seen {
    log: Vec<Slot>,
    len: usize,
}

impl Seen {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Adds a slot that is not a member, or removes one that is.
    #[inline]
    pub(super) fn toggle(&mut self, slot: Slot, joins: bool) {
        if self.log.len() == self.log.capacity() || self.log.len() > 4 * self.len + 64 {
            self.make_room();
        }
        self.log.push(slot);
        self.len = if joins { self.len + 1 } else { self.len - 1 };
    }

    /// The members, in order.
    pub(super) fn members(&self) -> Vec<Slot> {
        let mut members = self.log.clone();
        cancel_pairs(&mut members);
        members
    }

    #[cold]
    fn make_room(&mut self) {
        if self.log.len() > self.len {
            cancel_pairs(&mut self.log);
        }
        let room = self.len / 2 + 16;
        self.log.shrink_to(self.len + 2 * room);
        self.log.reserve_exact(room);
    }
}

fn cancel_pairs(log: &mut Vec<Slot>) {
    // This sort makes use of the run that the last one left.
    log.sort();
    let mut kept = 0;
    for at in 0..log.len() {
        if kept > 0 && log[kept - 1] == log[at] {
            kept -= 1;
        } else {
            log[kept] = log[at];
            kept += 1;
        }
    }
    log.truncate(kept);
}
