//! One client's side of replication.

mod draft;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use demesne_domains::blocks::{BlockGround, Feed};
use demesne_domains::{Entity, EntityId, Perception, Reloaded, Sighting, State, TickOutput};
use demesne_protocol::{EncodedFrame, v1};

use self::draft::Draft;
use super::budget::Budget;
use super::debts::{Debts, Owed};
use super::ground::GroundStream;
use super::news::News;
use super::parts::{self, Part};
use super::states::States;
use super::tiles::TileCache;
use crate::limits;

pub(crate) struct Viewer {
    pub(crate) character: EntityId,
    /// While it is false the client gets no frames, and what it misses becomes debts.
    pub(crate) is_reading: bool,
    /// The number of the last movement input applied, and how many more had come by then.
    pub(crate) input: (u64, u32),
    /// This turn's items of news, in order.
    pub(super) inbox: Vec<u32>,
    /// This turn's changes to the character's private properties.
    pub(super) private: Part,
    pub(super) ground: GroundStream,
    blocks: Option<Box<dyn Feed>>,
    /// Of the next frame, all that is not shared bytes.
    own: v1::Frame,
    /// Of the next frame, the shared parts.
    parts: Vec<u8>,
    frame: Option<EncodedFrame>,
    debts: Debts,
    /// Its first view is worked out in this turn.
    first_turn: u64,
    budget: Budget,
    most_bytes_per_s: u32,
    perceptions: VecDeque<Arc<Part>>,
    perception_bytes: usize,
    /// Each with the turn that applied its action.
    replies: VecDeque<(u64, v1::Reply)>,
    sent: Sent,
}

/// What the client has been told, and is not told twice.
#[derive(Default)]
struct Sent {
    types: HashSet<String>,
    models: HashSet<u32>,
    mover: Option<v1::Mover>,
    first_view_pending: Option<u32>,
}

impl Viewer {
    pub(super) fn new(welcome: v1::Welcome, budget_bytes_per_s: u32, turn: u64) -> Self {
        Self {
            character: EntityId(welcome.character),
            is_reading: true,
            input: (0, 0),
            inbox: Vec::new(),
            private: Part::new(),
            ground: GroundStream::default(),
            blocks: None,
            own: v1::Frame { welcome: Some(welcome), ..Default::default() },
            parts: Vec::new(),
            frame: None,
            debts: Debts::default(),
            first_turn: turn,
            budget: Budget::new(budget_bytes_per_s),
            most_bytes_per_s: budget_bytes_per_s,
            perceptions: VecDeque::new(),
            perception_bytes: 0,
            replies: VecDeque::new(),
            sent: Sent::default(),
        }
    }

    pub(crate) fn prefer(&mut self, preferences: v1::Preferences) {
        let v1::Preferences { budget_bytes_per_s, terrain_range_m } = preferences;
        let wanted = Some(budget_bytes_per_s).filter(|&it| it > 0).unwrap_or(u32::MAX);
        self.budget
            .set_rate(wanted.max(limits::LEAST_BUDGET_BYTES_PER_S).min(self.most_bytes_per_s));
        self.ground.set_range(terrain_range_m);
    }

    pub(crate) fn pong(&mut self, ping: u32) {
        self.own.pong = ping;
    }

    /// Sends a reply as soon as the client has all that `turn` changed.
    pub(crate) fn reply(&mut self, turn: u64, reply: v1::Reply) {
        self.replies.push_back((turn, reply));
    }

    pub(crate) fn replies_waiting(&self) -> usize {
        self.replies.len()
    }

    pub(crate) fn into_replies(self) -> impl Iterator<Item = v1::Reply> {
        self.replies.into_iter().map(|(_, reply)| reply)
    }

    pub(crate) fn take_frame(&mut self) -> Option<EncodedFrame> {
        self.frame.take()
    }

    pub(super) fn is_owed(&self) -> bool {
        let queued = self.perceptions.len() + self.replies.len() + self.own.disappeared.len();
        let is_owed_blocks = self.blocks.as_ref().is_some_and(|feed| feed.is_owing());
        queued > 0 || !self.debts.is_empty() || self.ground.has_pending() || is_owed_blocks
    }

    pub(super) fn sight(&mut self, world: &State, sightings: &[Sighting], turn: u64) {
        if turn == self.first_turn {
            return;
        }
        self.debts.stand_at(world, world.entity(self.character).ok());
        for &Sighting { entity, appeared, .. } in sightings {
            if appeared {
                let distance = self.debts.standpoint().distance_to(world, entity);
                self.debts.add(entity, Owed::Appearance, distance, turn);
            } else if self.debts.remove(entity) != Some(Owed::Appearance) {
                self.own.disappeared.push(entity.0);
            }
        }
    }

    /// After a reload, it is owed again what the new rules may have changed, and gets each type
    /// again with the first entity that needs it.
    pub(super) fn relearn(&mut self, world: &State, reloaded: &Reloaded, turn: u64) {
        let is_stale = |name: &str| match reloaded {
            Reloaded::Types(changed) => changed.iter().any(|changed| changed == name),
            _ => true,
        };
        let known = self.sent.types.len();
        self.sent.types.retain(|name| !is_stale(name));
        if *reloaded == Reloaded::Everything {
            self.sent.models.clear();
        }
        if known == self.sent.types.len() {
            return;
        }
        let character = world.entity(self.character).ok();
        self.debts.stand_at(world, character);
        for id in character.map(Entity::view).unwrap_or_default() {
            if world.entity(id).is_ok_and(|entity| is_stale(entity.entity_type().name())) {
                let distance = self.debts.standpoint().distance_to(world, id);
                self.debts.add(id, Owed::Refresh, distance, turn);
            }
        }
    }

    /// Past their bound the oldest are dropped, since they leave no state that could be sent instead.
    pub(super) fn perceive(&mut self, part: Arc<Part>) {
        self.perception_bytes += part.len();
        self.perceptions.push_back(part);
        while self.perception_bytes > limits::PERCEPTION_BYTES {
            self.perception_bytes -= self.perceptions.pop_front().map_or(0, |oldest| oldest.len());
        }
    }

    /// The first half of building a frame, which takes turns at the tiles.
    pub(super) fn add_ground(&mut self, world: &State, tiles: &mut TileCache) {
        self.budget.earn(world.rules().settings().tick_rate);
        // A character that has moved is news to itself, so an idle one is not even looked at.
        let may_have_moved = !self.inbox.is_empty() || self.is_owed() || self.own.welcome.is_some();
        if self.is_reading && (may_have_moved || self.ground.is_restless()) {
            let (character, credit) = (world.entity(self.character).ok(), &mut self.budget.terrain);
            self.own.ground = self.ground.advance(character, tiles, credit, &mut self.parts);
        }
    }

    /// Blocks spend the credit of terrain.
    pub(super) fn add_blocks(
        &mut self,
        world: &State,
        ground: &dyn BlockGround,
        output: &TickOutput,
    ) {
        let Ok(character) = world.entity(self.character) else { return };
        let (feed, credit) =
            (self.blocks.get_or_insert_with(|| ground.feed()), self.budget.terrain);
        for message in feed.advance(character, output, self.is_reading.then_some(credit)) {
            let part = parts::perception(&Perception::Message(message));
            self.budget.terrain -= part.len() as i64;
            self.parts.extend(part);
        }
    }

    /// The second half, which runs beside that of other viewers.
    pub(super) fn build(&mut self, world: &State, news: &News, states: &States, turn: u64) {
        let character = world.entity(self.character).ok();
        self.debts.stand_at(world, character);
        if turn == self.first_turn {
            self.debts.add_first_view(world, character.map(Entity::view).unwrap_or_default(), turn);
        }
        let mut draft = Draft::new(self, world, news, states, turn);
        draft.fill();
        draft.finish();
        if self.is_reading {
            self.add_own(character);
            self.seal(world.tick());
        }
    }

    fn add_own(&mut self, character: Option<Entity<'_>>) {
        let mover = character.map(|entity| parts::mover(entity, self.input));
        if mover != self.sent.mover {
            self.own.mover.clone_from(&mover);
            self.sent.mover = mover;
        }
        let pending = Some(self.debts.first_view());
        if std::mem::replace(&mut self.sent.first_view_pending, pending) != pending {
            self.own.first_view_pending = pending;
        }
        if !self.replies.is_empty() {
            let unshown = self.debts.unshown_since().unwrap_or(u64::MAX);
            let shown =
                std::iter::from_fn(|| self.replies.pop_front_if(|(turn, _)| *turn < unshown));
            self.own.replies.extend(shown.map(|(_, reply)| reply));
        }
    }

    fn seal(&mut self, tick: u64) {
        if self.parts.is_empty() && self.own == v1::Frame::default() {
            return;
        }
        let own = v1::Frame { tick, ..std::mem::take(&mut self.own) };
        let length = prost::Message::encoded_len(&own);
        self.budget.entities -= (length - own.moved.len() - own.placed.len()) as i64;
        let mut bytes = Vec::with_capacity(length + self.parts.len());
        prost::Message::encode(&own, &mut bytes).expect("a Vec has room for anything");
        // The buffer keeps about the size of a usual frame, not that of the first.
        self.parts.shrink_to(2 * self.parts.len() + 1024);
        bytes.append(&mut self.parts);
        self.frame = Some(EncodedFrame(bytes.into()));
    }
}
