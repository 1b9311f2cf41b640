//! What a game loop needs of a play stream: a clock, prediction and interpolation. It does no I/O.

mod clock;
mod colliders;
mod ledger;
mod prediction;
mod surroundings;
mod tracks;

use std::time::Duration;

use demesne_protocol::v1::{self, intent};
use prost::Message;

pub use self::colliders::Collider;
use self::{clock::Clock, ledger::Ledger, prediction::Prediction, tracks::Tracks};
use crate::{
    Action, EntityId, Error, Event, FrameError, Impact, Posed, Quat, Replica, Vec3,
    event_queue::EventQueue,
};

/// One character's view of the world, in time: its own steps are predicted, and others move smoothly
/// a little in the past.
///
/// [`Client`](crate::Client) runs one over a connection. Use it directly to bring your own transport
/// or to test with your own clock. Every time is measured from any one moment that you choose.
#[derive(Default)]
pub struct Game {
    replica: Replica,
    events: EventQueue,
    clock: Clock,
    prediction: Prediction,
    tracks: Tracks,
    ledger: Ledger,
    outbox: Vec<v1::Intent>,
    /// From a welcome until the stream is lost.
    is_live: bool,
    updated_at: Duration,
    frames: u64,
    bytes: u64,
}

/// What the player wants of one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Steering {
    /// A direction in the domain's frame, as a fraction of the character's speed. Positive y jumps.
    pub propel: Vec3,
    /// The way to face (see [`yaw_towards`](crate::yaw_towards)), or `None` not to turn.
    pub yaw: Option<f32>,
}

/// Where to draw an entity, in its parent's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Its position.
    pub pos: Vec3,
    /// Its orientation.
    pub orientation: Quat,
}

/// How the connection and the prediction are doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NetStats {
    /// The least of the recent round trips, once there has been one.
    pub round_trip: Option<Duration>,
    /// How far others are drawn behind the newest frame.
    pub interpolation_delay: Duration,
    /// Inputs that the server has not yet applied.
    pub inputs_in_flight: usize,
    /// How often the server has disagreed with the prediction, teleports aside.
    pub corrections: u64,
    /// All those corrections together, in metres.
    pub corrected_m: f32,
    /// Frames received.
    pub frames: u64,
    /// The size of all those frames.
    pub bytes: u64,
}

impl Game {
    /// Applies a frame that arrived at `arrival`. One with a welcome starts a new stream, on which
    /// the actions that have had no reply are sent again.
    pub fn receive(&mut self, mut frame: v1::Frame, arrival: Duration) -> Result<(), FrameError> {
        (self.frames, self.bytes) = (self.frames + 1, self.bytes + frame.encoded_len() as u64);
        let (replies, pong) = (std::mem::take(&mut frame.replies), frame.pong);
        let (is_welcome, has_mover) = (frame.welcome.is_some(), frame.mover.is_some());
        let events = self.replica.apply(frame)?;
        if let Some(welcome) = self.replica.welcome().filter(|_| is_welcome) {
            (self.clock, self.tracks, self.is_live) =
                (Clock::new(welcome.tick_rate), Tracks::default(), true);
            self.prediction.start_stream();
            self.outbox.clear();
            let again = self.ledger.start_stream(welcome.last_action);
            self.outbox.extend(again.map(|action| intent(intent::Kind::Action(action))));
        }
        self.clock.note_frame(self.replica.tick(), pong, arrival);
        self.tracks.follow(&self.replica, &events, self.clock.shown_tick());
        self.prediction.follow(&self.replica, &events, has_mover);
        self.events.extend(events);
        for reply in replies {
            match self.ledger.unsettled(&reply) {
                Some(action) => self.outbox.push(intent(intent::Kind::Action(action))),
                None => self.events.extend(self.ledger.settle(reply)),
            }
        }
        Ok(())
    }

    /// The stream has ended for this reason. The character stands still until the next begins.
    pub fn lose_stream(&mut self, cause: Error) {
        self.outbox.clear();
        if std::mem::take(&mut self.is_live) {
            self.events.extend([Event::StreamLost(cause)]);
        }
    }

    /// Brings the clock to `now`, and takes the steps that are due. Call it once for each drawn
    /// frame. `steering` is asked once for each step, so a button press that it consumes counts once.
    pub fn update(&mut self, now: Duration, mut steering: impl FnMut() -> Steering) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.updated_at, now));
        self.clock.advance(now, elapsed);
        self.tracks.forget_before(self.clock.shown_tick());
        if self.is_live {
            let steers = self.prediction.advance(&self.replica, elapsed, &mut steering);
            let steers = Some(v1::SteerBatch { steers }).filter(|it| !it.steers.is_empty());
            let ping = self.clock.ping(now).map(intent::Kind::Ping);
            self.outbox
                .extend(steers.map(intent::Kind::Steers).into_iter().chain(ping).map(intent));
        }
    }

    /// Has the character do something once, however often the stream is lost. Returns the number
    /// that its [`Event::Replied`] will have.
    ///
    /// # Errors
    ///
    /// [`Error::Backlog`] while 256 actions wait for their replies, and [`Error::NoPlace`] before
    /// the first frame.
    pub fn act(&mut self, action: Action) -> Result<u64, Error> {
        self.replica.welcome().ok_or(Error::NoPlace)?;
        let action = self.ledger.open(action, self.clock.shown_tick())?;
        let number = action.number;
        self.outbox.extend(self.is_live.then_some(intent(intent::Kind::Action(action))));
        Ok(number)
    }

    /// Gives prediction the root's blocks, as a kit has sent them. They hold until the next call or
    /// the next stream. The character takes no step beside blocks that are missing.
    pub fn set_blocks(&mut self, blocks: std::sync::Arc<dyn crate::Blocks>) {
        self.prediction.set_blocks(&self.replica, blocks);
    }

    /// What is to be sent to the server, in order.
    pub fn take_intents(&mut self) -> Vec<v1::Intent> {
        std::mem::take(&mut self.outbox)
    }

    /// Takes the events so far, oldest first. Unread, the newest 65,536 are kept.
    pub fn drain_events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.events.pop()).collect()
    }

    /// What the character sees, as of the newest frame.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// Whether there is a stream.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// Where to draw an entity now. `None` if it is out of sight or has no place.
    pub fn pose(&self, id: EntityId) -> Option<Pose> {
        let latest = self.replica.entity(id)?.pose()?;
        let is_own = self.replica.welcome().is_some_and(|it| it.character == id);
        let predicted = is_own.then(|| self.prediction.pose()).flatten();
        Some(predicted.or_else(|| self.tracks.pose(id, self.clock.shown_tick())).unwrap_or(latest))
    }

    /// The accepted solid or walker of the character's domain that `moving` meets first, as of the
    /// newest frame. The ground is not one of them: see [`Replica::ground`].
    pub fn cast(
        &self,
        moving: Posed<'_>,
        direction: Vec3,
        max_distance: f32,
        mut accept: impl FnMut(EntityId) -> bool,
    ) -> Option<(EntityId, Impact)> {
        let scene = self.prediction.scene()?;
        let met = scene.cast(moving, direction, max_distance, |id| accept(EntityId(id)));
        met.map(|(id, impact)| (EntityId(id), impact))
    }

    /// What walkers meet of an entity. Its shape is built afresh, so keep what you need often.
    pub fn collider(&self, id: EntityId) -> Option<Collider> {
        Collider::of(self.replica.entity(id)?, &self.replica)
    }

    /// The tick that the server is at now, as near as can be told.
    pub fn server_tick(&self) -> f64 {
        self.clock.server_tick(self.updated_at)
    }

    /// The tick at which others are drawn.
    pub fn shown_tick(&self) -> f64 {
        self.clock.shown_tick()
    }

    /// Figures for a debug overlay.
    pub fn stats(&self) -> NetStats {
        let (round_trip, interpolation_delay) =
            (self.clock.round_trip(), self.clock.delay(self.updated_at));
        let Self { frames, bytes, .. } = *self;
        NetStats { round_trip, interpolation_delay, frames, bytes, ..self.prediction.stats() }
    }
}

impl Steering {
    /// Moves this way, and faces `yaw` if there is one.
    pub fn new(propel: Vec3, yaw: Option<f32>) -> Self {
        Self { propel, yaw }
    }
}

impl Pose {
    /// Turns the short way round.
    fn towards(self, other: Self, share: f32) -> Self {
        Self {
            pos: self.pos.lerp(other.pos, share),
            orientation: self.orientation.slerp(other.orientation, share),
        }
    }
}

fn intent(kind: intent::Kind) -> v1::Intent {
    v1::Intent { kind: Some(kind) }
}
