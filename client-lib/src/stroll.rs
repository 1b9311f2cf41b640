//! A bot that only walks, and is cheap enough to run by the thousand.

use std::collections::VecDeque;
use std::f32::consts::TAU;
use std::time::Duration;

use demesne_protocol::v1::{self, intent};
use tokio::time::{Instant, MissedTickBehavior};

use crate::bot::Dice;
use crate::{Error, Replica, Session, Vec3, wire, yaw_towards};

/// A gRPC message's prefix, and the header of the HTTP/2 frame around it.
const FRAMING_BYTES: u64 = 5 + 9;
const LEG_S: u64 = 2;

/// A load test's bot. It takes a new heading every two seconds, sends an input for every tick, and
/// applies every frame to a replica.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stroll {
    /// Fixes its headings.
    pub seed: u64,
    /// How many inputs go in one message; 1 at first.
    pub batch: u32,
    /// The budget and the range of terrain to ask for.
    pub preferences: v1::Preferences,
    /// If it is further than this from where it started, it heads back.
    pub roam_m: f32,
}

/// What one [`Stroll`] received.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StrollReport {
    /// How long its stream was open.
    pub duration: Duration,
    /// The frames.
    pub frames: u64,
    /// Their bytes, with the framing of gRPC and HTTP/2.
    pub bytes: u64,
    /// For each input, the milliseconds from sending it to the frame that had it applied.
    pub ack_ms: Vec<f32>,
    /// How far it walked.
    pub walked_m: f32,
    /// Why its stream ended, if that was not its own doing.
    pub dropped: Option<Error>,
}

struct Walk {
    replica: Replica,
    dice: Dice,
    home: Option<Vec3>,
    heading: Vec3,
    last_input: u64,
    sent: VecDeque<(u64, Instant)>,
    /// The fewest inputs that have waited at the server since the last message.
    surplus: Option<u32>,
    report: StrollReport,
}

impl Stroll {
    /// One that roams freely.
    pub fn new(seed: u64) -> Self {
        Self { seed, batch: 1, preferences: v1::Preferences::default(), roam_m: f32::INFINITY }
    }

    /// Walks the session's character until `stop` is ready.
    pub async fn run(&self, session: &mut Session, stop: impl Future<Output = ()>) -> StrollReport {
        let mut walk = Walk {
            replica: Replica::default(),
            dice: Dice(self.seed),
            home: None,
            heading: Vec3::ZERO,
            last_input: 0,
            sent: VecDeque::new(),
            surplus: None,
            report: StrollReport::default(),
        };
        let started = Instant::now();
        let dropped = tokio::select! {
            ended = self.play(session, &mut walk) => ended.err(),
            () = stop => None,
        };
        StrollReport { duration: started.elapsed(), dropped, ..walk.report }
    }

    async fn play(&self, session: &mut Session, walk: &mut Walk) -> Result<(), Error> {
        let (intents, mut frames) = session.open_stream(Some(self.preferences), None).await?;
        walk.receive(frames.next().await?)?;
        let tick_rate =
            walk.replica.welcome().ok_or(Error::BadAnswer("has no welcome"))?.tick_rate.max(1);
        let period = (Duration::from_secs(self.batch.max(1).into()) / tick_rate)
            .max(Duration::from_millis(1));
        // Real clients are in no step with the server's ticks.
        let first = Instant::now() + period.mul_f32(walk.dice.fraction());
        let mut timer = tokio::time::interval_at(first, period);
        timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            tokio::select! {
                frame = frames.next() => walk.receive(frame?)?,
                _ = timer.tick() => {
                    let steers = walk.next_inputs(self, tick_rate);
                    let kind = (!steers.is_empty()).then_some(intent::Kind::Steers(v1::SteerBatch { steers }));
                    if kind.is_some() && intents.try_send(v1::Intent { kind }).is_err_and(|_| !intents.is_closed()) {
                        return Err(Error::Backlog);
                    }
                }
            }
        }
    }
}

impl Walk {
    fn receive(&mut self, frame: v1::Frame) -> Result<(), Error> {
        self.report.frames += 1;
        self.report.bytes += frame.wire_bytes() as u64 + FRAMING_BYTES;
        let waiting = frame.mover.as_ref().map(|mover| mover.inputs_waiting);
        self.surplus = self.surplus.into_iter().chain(waiting).min();

        let before = self.pos();
        self.replica.apply(frame).map_err(Error::BadFrame)?;
        self.report.walked_m += before.zip(self.pos()).map_or(0.0, |(from, to)| from.distance(to));
        self.home = self.home.or(before);
        let (applied, now) = (self.replica.last_input(), Instant::now());
        while let Some((_, sent)) = self.sent.pop_front_if(|(number, _)| *number <= applied) {
            self.report.ack_ms.push((now - sent).as_secs_f32() * 1000.0);
        }
        Ok(())
    }

    fn next_inputs(&mut self, plan: &Stroll, tick_rate: u32) -> Vec<v1::Steer> {
        // An input that waits at the server is delay, so one fewer is sent.
        let count = plan.batch.max(1) - self.surplus.take().unwrap_or(0).min(1);
        let input = |_| {
            if self.last_input.is_multiple_of(LEG_S * u64::from(tick_rate)) {
                let (sin, cos) = (self.dice.fraction() * TAU).sin_cos();
                let way_home =
                    self.home.zip(self.pos()).map(|(home, pos)| (home - pos).with_y(0.0));
                let way_home = way_home.filter(|way| way.length() > plan.roam_m);
                self.heading = way_home.map_or(Vec3::new(sin, 0.0, cos), Vec3::normalize_or_zero);
            }
            self.last_input += 1;
            self.sent.push_back((self.last_input, Instant::now()));
            let (propel, yaw) =
                (Some(wire::write_vec3(self.heading)), Some(yaw_towards(self.heading)));
            v1::Steer { number: self.last_input, propel, yaw, paced: false }
        };
        (0..count).map(input).collect()
    }

    fn pos(&self) -> Option<Vec3> {
        self.replica.character()?.pos()
    }
}
