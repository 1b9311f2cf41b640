//! What searches have found, and who may search in this tick.

use demesne_domains::{Context, Entity, EntityId, Error, Record, State, Vec3};
use serde::{Deserialize, Serialize};

use super::{NAME, Target};
use crate::events::is_turn_of;
use crate::nav::{Hop, searches_of};

const REPLAN_S: f32 = 0.6;
const SOONEST_S: f32 = 0.2;
/// A goal that has moved this far is searched for sooner.
const MOVED_M: f32 = 1.5;
/// An unreachable goal that stays where it is is tried again this often.
const RETRY_S: f32 = 3.0;
/// A longer route is cut. It is planned again long before its end.
const MOST_WAYPOINTS: usize = 12;

/// The result of a search: of one actor, or the goal of one flow field.
#[derive(Clone)]
pub(super) struct Plan {
    pub(super) made: u64,
    target: Result<EntityId, [f32; 3]>,
    /// Where the target was.
    pub(super) goal: Vec3,
    pub(super) is_blocked: bool,
    /// The waypoints that are still ahead.
    pub(super) ahead: Vec<(Vec3, Hop)>,
}

/// As a tuple, since it is read for each actor in most ticks.
#[derive(Serialize, Deserialize)]
struct Stored(u64, Result<EntityId, [f32; 3]>, [f32; 3], bool, Vec<([f32; 3], Hop)>);

impl Plan {
    pub(super) fn new(
        made: u64,
        target: Target,
        goal: Vec3,
        route: Option<Vec<(Vec3, Hop)>>,
    ) -> Self {
        let is_blocked = route.is_none();
        let mut ahead = route.unwrap_or_default();
        ahead.truncate(MOST_WAYPOINTS);
        Self { made, target: identity(target), goal, is_blocked, ahead }
    }

    pub(super) fn key(actor: EntityId) -> String {
        format!("route/{actor}")
    }

    pub(super) fn of(actor: Entity<'_>) -> Option<Self> {
        Self::load(actor.world(), &Self::key(actor.id()))
    }

    pub(super) fn load(state: &State, key: &str) -> Option<Self> {
        let Stored(made, target, goal, is_blocked, ahead) =
            state.record(NAME, key)?.decode().ok()?;
        let ahead = ahead.into_iter().map(|(pos, hop)| (pos.into(), hop)).collect();
        Some(Self { made, target, goal: goal.into(), is_blocked, ahead })
    }

    pub(super) fn store(&self, context: &mut Context<'_>, key: &str) -> Result<(), Error> {
        let ahead = self.ahead.iter().map(|&(pos, hop)| (pos.into(), hop)).collect();
        let stored = Stored(self.made, self.target, self.goal.into(), self.is_blocked, ahead);
        context.put_record(key, Record::encode(1, &stored)?)
    }

    pub(super) fn is_for(&self, target: Target) -> bool {
        self.target == identity(target)
    }

    /// Whether it is time for another search. `phase` staggers the regular ones.
    pub(super) fn is_stale(
        &self,
        state: &State,
        phase: EntityId,
        target: Target,
        goal: Vec3,
    ) -> bool {
        let (age, period) = (state.tick().saturating_sub(self.made), state.ticks_in(REPLAN_S));
        let has_moved = self.goal.distance(goal) >= MOVED_M;
        // One that the budget passed over at its turn is still owed a search.
        let is_turn = age > period || is_turn_of(phase, state.tick(), period);
        age >= state.ticks_in(SOONEST_S)
            && match (self.is_for(target), self.is_blocked) {
                (false, _) => true,
                (true, true) => has_moved && age >= period || age >= state.ticks_in(RETRY_S),
                (true, false) => has_moved || is_turn,
            }
    }
}

/// How many searches for a way one tick may make in a domain: its `navigation.searches`, or enough
/// for each of `crowd` walkers to have one every 0.6 s.
pub fn search_budget(holder: Entity<'_>, crowd: usize) -> usize {
    searches_of(holder).max(crowd.div_ceil(holder.world().ticks_in(REPLAN_S) as usize))
}

fn identity(target: Target) -> Result<EntityId, [f32; 3]> {
    match target {
        Target::Entity(id) => Ok(id),
        Target::Point(point) => Err(point.into()),
    }
}
