//! The recent states of what moves, to draw it between the two that lie about the shown tick.

use std::collections::{HashMap, VecDeque};

use super::Pose;
use crate::{EntityId, Event, Replica};

/// Far more than the shown tick ever lags. It bounds a game that receives and never updates.
const MOST_STATES: usize = 128;

/// What has no track is drawn where the replica has it.
#[derive(Default)]
pub(super) struct Tracks(HashMap<EntityId, VecDeque<(f64, Pose)>>);

impl Tracks {
    pub(super) fn follow(&mut self, replica: &Replica, events: &[Event], shown_tick: f64) {
        for event in events {
            match event {
                Event::Moved { id, teleported: false, .. } => self.extend(replica, *id, shown_tick),
                Event::Moved { id, .. } => _ = self.0.remove(id),
                Event::Disappeared(entity) => _ = self.0.remove(&entity.id()),
                _ => {}
            }
        }
    }

    pub(super) fn forget_before(&mut self, shown_tick: f64) {
        self.0.retain(|_, track| {
            while track.get(1).is_some_and(|&(tick, _)| tick <= shown_tick) {
                track.pop_front();
            }
            track.len() > 1
        });
    }

    pub(super) fn pose(&self, id: EntityId, shown_tick: f64) -> Option<Pose> {
        let track = self.0.get(&id)?;
        let next = track.iter().position(|&(tick, _)| tick > shown_tick)?;
        let [(start, from), (end, to)] = [track[next.saturating_sub(1)], track[next]];
        Some(if next == 0 {
            to
        } else {
            from.towards(to, ((shown_tick - start) / (end - start)) as f32)
        })
    }

    fn extend(&mut self, replica: &Replica, id: EntityId, shown_tick: f64) {
        let Some(entity) = replica.entity(id) else { return };
        let (Some(to), Some(from)) = (entity.pose(), entity.travel.from) else { return };
        let (tick, track) = (entity.travel.tick as f64, self.0.entry(id).or_default());
        // It stood still until the last tick. If its motion was missed instead, it sets off now.
        let start = if entity.travel.ticks > 1 { shown_tick.min(tick - 1.0) } else { tick - 1.0 };
        track.pop_back_if(|&mut (last, _)| last >= tick);
        if track.back().is_none_or(|&(last, _)| last < start) {
            track.push_back((start, from));
        }
        track.push_back((tick, to));
        track.drain(..track.len().saturating_sub(MOST_STATES));
    }
}
