//! Steps the character ahead of the server with the server's own mover, and mends what turns out
//! otherwise.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use demesne_physics::{Blocks, MoverState, Scene, math, quantise};
use demesne_protocol::v1;

use super::surroundings::Surroundings;
use super::{NetStats, Pose, Steering};
use crate::{Entity, Event, Quat, Replica, Vec3, wire};

/// After a longer hitch the lost time is given up.
const MOST_CATCH_UP_S: f32 = 0.25;
/// The server keeps this many inputs. It is exceeded only at tick rates where that is under a second.
const MOST_IN_FLIGHT: usize = 32;
/// A correction is blended in: this is how long it takes to fall to a third.
const BLEND_S: f32 = 0.1;
/// A longer one is shown at once.
const SNAP_M: f32 = 2.0;
/// Over so many inputs, the fewest that waited at the server were needless delay.
const BACKLOG_WINDOW: u32 = 45;
/// The share by which steps slow down for each input that is to be shed, and at most.
const SHEDDING: (f32, f32) = (0.05, 0.25);

#[derive(Default)]
pub(super) struct Prediction {
    surroundings: Option<Surroundings>,
    /// `None` while the character is no walker in its surroundings.
    walker: Option<Walker>,
    /// The number and the wish of each input that the server has not applied.
    in_flight: VecDeque<(u64, Vec3)>,
    last_sent: v1::Steer,
    /// The share of a step that has passed since the last.
    progress: f32,
    backlog: Backlog,
    stats: NetStats,
}

struct Walker {
    state: MoverState,
    orientation: Quat,
    /// Before the last step.
    previous: Pose,
    /// What is left of corrections, added to where it is drawn.
    offset: Vec3,
}

#[derive(Default)]
struct Backlog {
    inputs_seen: u32,
    fewest: u32,
    /// In steps.
    to_shed: f32,
}

impl Prediction {
    pub(super) fn start_stream(&mut self) {
        *self = Self { stats: self.stats, ..Self::default() };
    }

    /// Goes back to the server's state, and takes again the steps that the server has yet to take.
    pub(super) fn follow(&mut self, replica: &Replica, events: &[Event], has_mover: bool) {
        if events.contains(&Event::TerrainReset) {
            (self.surroundings, self.walker) = (Surroundings::of(replica), None);
        } else if let Some(surroundings) = &mut self.surroundings {
            events.iter().for_each(|event| surroundings.follow(replica, event));
        }
        if let Some(mover) = replica.mover().filter(|_| has_mover) {
            self.in_flight.retain(|&(number, _)| number > mover.last_input);
            self.backlog.note(mover.inputs_waiting);
        }
        let Some((character, state)) = replica.character().zip(self.replay(replica)) else {
            self.walker = None;
            return;
        };
        let is_jump = |event: &Event| matches!(*event, Event::Moved { id, teleported: true, .. } if id == character.id());
        let walker = self.walker.as_mut().filter(|_| !events.iter().any(is_jump));
        let Some(walker) = walker else {
            self.walker = Some(Walker::at(state, character));
            return;
        };
        let error = state.pos - std::mem::replace(&mut walker.state, state).pos;
        walker.previous.pos += error;
        walker.offset =
            Some(walker.offset - error).filter(|it| it.length() < SNAP_M).unwrap_or_default();
        self.stats.corrections += u64::from(error != Vec3::ZERO);
        self.stats.corrected_m += error.length();
        if self.in_flight.is_empty() {
            walker.orientation = character.orientation();
        }
    }

    /// The inputs of the steps that have come due.
    pub(super) fn advance(
        &mut self,
        replica: &Replica,
        elapsed: Duration,
        steering: &mut impl FnMut() -> Steering,
    ) -> Vec<v1::Steer> {
        let elapsed = elapsed.as_secs_f32().min(MOST_CATCH_UP_S);
        if let Some(walker) = &mut self.walker {
            walker.offset *= (-elapsed / BLEND_S).exp();
        }
        self.progress += self.backlog.slow(elapsed / dt(replica));
        let mut steers = Vec::new();
        while self.progress >= 1.0 {
            self.progress -= 1.0;
            steers.extend(self.step(replica, steering()));
        }
        steers
    }

    pub(super) fn pose(&self) -> Option<Pose> {
        let walker = self.walker.as_ref()?;
        let pose = walker.previous.towards(walker.pose(), self.progress);
        Some(Pose { pos: pose.pos + walker.offset, ..pose })
    }

    pub(super) fn set_blocks(&mut self, replica: &Replica, blocks: Arc<dyn Blocks>) {
        self.surroundings.iter_mut().for_each(|it| it.set_blocks(replica, blocks.clone()));
    }

    pub(super) fn scene(&self) -> Option<&Scene> {
        self.surroundings.as_ref().map(|it| &it.scene)
    }

    pub(super) fn stats(&self) -> NetStats {
        NetStats { inputs_in_flight: self.in_flight.len(), ..self.stats }
    }

    fn replay(&mut self, replica: &Replica) -> Option<MoverState> {
        let (character, mover) = (replica.character()?, replica.mover()?);
        let surroundings = self.surroundings.as_mut().filter(|it| it.is_walker(character.id()))?;
        let mut state = MoverState::at(character.pos()?);
        (state.velocity, state.grounded) = (mover.velocity, mover.grounded);
        (state.ground_normal, state.jump_buffer) = (mover.ground_normal, mover.jump_buffer as u8);
        for &(_, propel) in &self.in_flight {
            let stepped = surroundings.step(replica, character.id(), &state, propel, dt(replica));
            state = stepped.map_or(state, |stepped| stepped.state);
        }
        Some(state)
    }

    /// A character that is at rest, or that cannot be predicted, sends only what changes its wish.
    fn step(&mut self, replica: &Replica, Steering { propel, yaw }: Steering) -> Option<v1::Steer> {
        let (propel, yaw) = (quantise::round_propel(propel), yaw.filter(|it| it.is_finite()));
        let mut steer = v1::Steer { propel: Some(wire::write_vec3(propel)), yaw, ..self.last_sent };
        self.walker.iter_mut().for_each(|walker| walker.previous = walker.pose());
        if self.in_flight.len() >= MOST_IN_FLIGHT.max((1.0 / dt(replica)) as usize) {
            return None;
        }
        steer.paced = false;
        if let Some((walker, surroundings)) = self.walker.as_mut().zip(self.surroundings.as_mut()) {
            let id = replica.character()?.id();
            let stepped = surroundings.step(replica, id, &walker.state, propel, dt(replica))?;
            walker.state = stepped.state;
            walker.orientation =
                yaw.map_or(walker.orientation, |it| math::yaw_rotation(quantise::round_yaw(it)));
            steer.paced = !stepped.at_rest || walker.orientation != walker.previous.orientation;
        }
        if !steer.paced && steer == self.last_sent {
            return None;
        }
        steer.number += 1;
        self.in_flight.push_back((steer.number, propel));
        self.last_sent = steer;
        Some(steer)
    }
}

impl Walker {
    fn at(state: MoverState, character: &Entity) -> Self {
        let orientation = character.orientation();
        Self {
            state,
            orientation,
            previous: Pose { pos: state.pos, orientation },
            offset: Vec3::ZERO,
        }
    }

    fn pose(&self) -> Pose {
        Pose { pos: self.state.pos, orientation: self.orientation }
    }
}

impl Backlog {
    fn note(&mut self, waiting: u32) {
        self.fewest = if self.inputs_seen == 0 { waiting } else { self.fewest.min(waiting) };
        self.inputs_seen = (self.inputs_seen + 1) % BACKLOG_WINDOW;
        if self.inputs_seen == 0 {
            self.to_shed = self.fewest.min(MOST_IN_FLIGHT as u32) as f32;
        }
    }

    /// How many steps to take in the time of `steps`.
    fn slow(&mut self, steps: f32) -> f32 {
        let shed = (steps * (self.to_shed.ceil() * SHEDDING.0).min(SHEDDING.1)).min(self.to_shed);
        self.to_shed -= shed;
        steps - shed
    }
}

fn dt(replica: &Replica) -> f32 {
    const FASTEST_TICK_RATE: u32 = 1000;
    1.0 / replica.welcome().map_or(1, |it| it.tick_rate.clamp(1, FASTEST_TICK_RATE)) as f32
}
