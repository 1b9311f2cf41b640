//! Events that wait to be read.

use std::collections::VecDeque;

use crate::Event;

const CAPACITY: usize = 65_536;

/// Keeps the newest events, and counts those that it drops.
#[derive(Default)]
pub(crate) struct EventQueue {
    events: VecDeque<Event>,
    missed: u64,
}

impl EventQueue {
    pub(crate) fn extend(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            if self.events.len() == CAPACITY {
                self.events.pop_front();
                self.missed += 1;
            }
            self.events.push_back(event);
        }
    }

    pub(crate) fn pop(&mut self) -> Option<Event> {
        match std::mem::take(&mut self.missed) {
            0 => self.events.pop_front(),
            count => Some(Event::Missed { count }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::EntityId;

    #[test]
    fn overflow_drops_the_oldest_and_says_so_in_their_place() {
        let moved = |id| Event::Moved { id: EntityId(id), reparented: false, teleported: false };
        let mut queue = EventQueue::default();
        queue.extend((1..=CAPACITY as u64 + 3).map(moved));

        assert_eq!(queue.pop(), Some(Event::Missed { count: 3 }));
        assert_eq!(queue.pop(), Some(moved(4)));
        assert_eq!(std::iter::from_fn(|| queue.pop()).count(), CAPACITY - 1);
    }
}
