//! Which bodies there are, and those that rapier does not hold.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::body::Body;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Roster {
    places: BTreeMap<u64, Place>,
    /// The ids whose place is [`Place::Waiting`].
    waiting: BTreeSet<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Place {
    Asleep(Body),
    /// New or just woken, and yet to be given to rapier.
    Waiting(Body),
    /// The simulation has the body.
    Awake,
}

impl Roster {
    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = u64> {
        self.places.keys().copied()
    }

    pub(super) fn awake_ids(&self) -> impl Iterator<Item = u64> {
        self.places.iter().filter(|it| matches!(it.1, Place::Awake)).map(|it| *it.0)
    }

    pub(super) fn place(&self, id: u64) -> Option<&Place> {
        self.places.get(&id)
    }

    /// Lists `body` as asleep or waiting, as its state says.
    pub(super) fn enter(&mut self, id: u64, body: Body) {
        if body.state.asleep {
            self.waiting.remove(&id);
            self.places.insert(id, Place::Asleep(body));
        } else {
            self.waiting.insert(id);
            self.places.insert(id, Place::Waiting(body));
        }
    }

    pub(super) fn remove(&mut self, id: u64) {
        self.places.remove(&id);
        self.waiting.remove(&id);
    }

    /// Makes `id` wait if it is a sleeper, and says whether it was.
    pub(super) fn wake(&mut self, id: u64) -> bool {
        let Some(place) = self.places.get_mut(&id) else { return false };
        let Place::Asleep(body) = place else { return false };
        *place = Place::Waiting(body.clone());
        self.waiting.insert(id)
    }

    pub(super) fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub(super) fn waiting_ids(&self) -> Vec<u64> {
        self.waiting.iter().copied().collect()
    }

    pub(super) fn waiting_mut(&mut self, id: u64) -> Option<&mut Body> {
        match self.places.get_mut(&id)? {
            Place::Waiting(body) => Some(body),
            _ => None,
        }
    }

    /// Hands over the waiting body `id`, if `has_room` for it.
    pub(super) fn admit(&mut self, id: u64, has_room: impl FnOnce(&Body) -> bool) -> Option<Body> {
        let body = self.waiting_mut(id).filter(|body| has_room(body))?.clone();
        self.places.insert(id, Place::Awake);
        self.waiting.remove(&id);
        Some(body)
    }
}
