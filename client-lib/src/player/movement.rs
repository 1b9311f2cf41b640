//! Steering a character, by hand or to a point.

use std::time::Duration;

use demesne_protocol::v1::{self, intent};
use glam::Vec3;

use super::Player;
use crate::{Error, Value, wire};

/// A walk slows down over its last this many seconds, so that a late input does not overshoot.
const BRAKING_S: f32 = 0.3;

/// The slowest wish of a walk, so that braking does not last for ever.
const CRAWL: f32 = 0.05;

/// A smaller change of wish is not worth an input.
const WISH_TOLERANCE: f32 = 0.02;

/// Assumed for braking if the character has no `speed-ground`.
const USUAL_SPEED_M_S: f32 = 4.0;

impl Player {
    /// Sets the wish to move, which holds until the next, and returns the input's number.
    ///
    /// `propel` is a direction in the domain's frame, as a fraction of the character's speed;
    /// positive y jumps. `yaw` is the way to face (see [`yaw_towards`]), or `None` not to turn.
    /// The server applies one input a tick, and [`Replica::last_input`](crate::Replica::last_input)
    /// says how far it has got.
    pub fn steer(&mut self, propel: Vec3, yaw: Option<f32>) -> Result<u64, Error> {
        // The server would end the stream over this.
        if !propel.is_finite() || yaw.is_some_and(|yaw| !yaw.is_finite()) {
            return Err(Error::NotFinite("a direction or yaw"));
        }
        let number = self.last_input + 1;
        let steer = v1::Steer { number, propel: Some(wire::write_vec3(propel)), yaw, paced: false };
        // First, as sending may apply the welcome of a stream that starts afresh.
        let before = (self.last_input, self.propel);
        (self.last_input, self.propel) = (number, propel);
        self.send(intent::Kind::Steer(steer))
            .inspect_err(|_| (self.last_input, self.propel) = before)?;
        Ok(number)
    }

    /// Stands still, and returns the input's number.
    pub fn stop(&mut self) -> Result<u64, Error> {
        self.steer(Vec3::ZERO, None)
    }

    /// How many inputs the replica does not yet show as applied.
    pub fn inputs_in_flight(&self) -> u64 {
        self.last_input.saturating_sub(self.replica.last_input())
    }

    /// Walks straight at `point`, and returns once the character stands still `within` metres of
    /// it, heights ignored. It finds no way around obstacles.
    ///
    /// On a timeout the character is told to stop. If the future is dropped it keeps walking.
    pub async fn walk_to(
        &mut self,
        point: Vec3,
        within: f32,
        timeout: Duration,
    ) -> Result<(), Error> {
        if !point.is_finite() || !within.is_finite() {
            return Err(Error::NotFinite("a destination"));
        }
        if let Ok(outcome) = tokio::time::timeout(timeout, self.approach(point, within)).await {
            return outcome;
        }
        self.stop()?;
        Err(Error::Timeout { waiting_for: "the character to arrive", after: timeout })
    }

    async fn approach(&mut self, point: Vec3, within: f32) -> Result<(), Error> {
        loop {
            self.poll()?;
            // One input at a time, so that none waits in a queue while it goes stale.
            if self.inputs_in_flight() == 0 {
                let wish = self.wish_towards(point, within)?;
                match (wish == Vec3::ZERO, self.propel == Vec3::ZERO) {
                    (true, true) => return Ok(()),
                    (true, false) => _ = self.stop()?,
                    _ if wish.distance(self.propel) < WISH_TOLERANCE => {}
                    _ => _ = self.steer(wish, Some(yaw_towards(wish)))?,
                }
            }
            self.receive().await?;
        }
    }

    fn wish_towards(&self, point: Vec3, within: f32) -> Result<Vec3, Error> {
        let character = self.replica.character().ok_or(Error::NoPlace)?;
        let offset = (point - character.pos().ok_or(Error::NoPlace)?).with_y(0.0);
        let distance = offset.length();
        if distance <= within {
            return Ok(Vec3::ZERO);
        }
        let speed = character.prop("speed-ground").and_then(Value::as_f64);
        let speed = speed.map_or(USUAL_SPEED_M_S, |speed| speed as f32);
        Ok(offset.normalize_or_zero() * (distance / (speed * BRAKING_S)).clamp(CRAWL, 1.0))
    }
}

/// The yaw that faces along `direction`: radians about +y, where 0 faces -z.
pub fn yaw_towards(direction: Vec3) -> f32 {
    (-direction.x).atan2(-direction.z)
}
