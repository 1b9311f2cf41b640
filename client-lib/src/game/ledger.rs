//! The actions that have had no reply, kept to be sent again.

use std::collections::BTreeMap;

use demesne_protocol::v1;

use crate::{Action, Code, Error, Event, action};

/// As far back as the server knows which numbers it applied.
const MOST_UNANSWERED: u64 = 256;

#[derive(Default)]
pub(super) struct Ledger {
    unanswered: BTreeMap<u64, v1::Action>,
    last_number: u64,
    /// The server's last action as the stream began.
    applied_before: u64,
}

impl Ledger {
    /// What is to be sent again, in order.
    pub(super) fn start_stream(&mut self, last_action: u64) -> impl Iterator<Item = v1::Action> {
        // After a crash the server may be behind this client, and its numbers must not be reused.
        (self.last_number, self.applied_before) = (self.last_number.max(last_action), last_action);
        self.unanswered.values().cloned()
    }

    pub(super) fn open(&mut self, action: Action, seen_tick: f64) -> Result<v1::Action, Error> {
        let number = self.last_number.saturating_add(1);
        if self.unanswered.keys().next().is_some_and(|oldest| number - oldest >= MOST_UNANSWERED) {
            return Err(Error::Backlog);
        }
        let action = action.numbered(number, Some(seen_tick))?;
        self.last_number = number;
        self.unanswered.insert(number, action.clone());
        Ok(action)
    }

    /// The action, if it was sent again and that was refused as too fast. It may have been applied.
    pub(super) fn unsettled(&self, reply: &v1::Reply) -> Option<v1::Action> {
        let is_too_fast = reply.refusal.as_ref()?.code == Code::ResourceExhausted as i32;
        let action = self.unanswered.get(&reply.number)?;
        (is_too_fast && action.number <= self.applied_before).then(|| action.clone())
    }

    pub(super) fn settle(&mut self, reply: v1::Reply) -> Option<Event> {
        let number = self.unanswered.remove(&reply.number)?.number;
        let outcome = action::outcome(reply).or_else(|refusal| {
            let was_applied =
                number <= self.applied_before && refusal.code() == Some(Code::AlreadyExists);
            if was_applied { Ok(None) } else { Err(refusal) }
        });
        Some(Event::Replied { number, outcome })
    }
}
