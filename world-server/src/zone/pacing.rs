//! A client's movement inputs, from their arrival to the tick that applies each.

use std::collections::VecDeque;

use demesne_domains::{EntityId, Input, Vec3};

use crate::limits;

/// Each step that is taken earns back this share of a tick's waiting. That covers a slow clock, and
/// is too little to hover on.
const PATIENCE_EARNED: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Steer {
    pub(super) number: u64,
    pub(super) propel: Vec3,
    pub(super) yaw: Option<f32>,
    /// It is for one step, and does not hold.
    pub(super) paced: bool,
}

/// One input leaves it each tick, and past its bound the oldest is dropped. So a client that sends
/// too fast moves no faster.
#[derive(Default)]
pub(super) struct JitterBuffer(VecDeque<Steer>);

/// Decides what a character does in a tick for which no input has come.
#[derive(Default)]
pub(super) struct Pacing {
    expects_more: bool,
    /// Ticks of waiting that have not been earned back.
    waited: f32,
}

impl JitterBuffer {
    pub(super) fn push(&mut self, steer: Steer) {
        let bound = |it: &Steer| {
            if it.paced { limits::PACED_STEERS_WAITING } else { limits::STEERS_WAITING }
        };
        while self.0.front().is_some_and(|oldest| self.0.len() >= bound(oldest)) {
            self.0.pop_front();
        }
        self.0.push_back(steer);
    }

    /// The oldest, and how many are left.
    pub(super) fn pop(&mut self) -> Option<(Steer, usize)> {
        Some((self.0.pop_front()?, self.0.len()))
    }
}

impl Pacing {
    pub(super) fn input(
        &mut self,
        entity: EntityId,
        next: Option<Steer>,
        dt: f32,
    ) -> Option<Input> {
        if next.is_none() && self.expects_more && (self.waited + 1.0) * dt <= limits::INPUT_WAIT_S {
            self.waited += 1.0;
            return Some(Input::Wait(entity));
        }
        self.earn();
        let expected = std::mem::replace(&mut self.expects_more, next.is_some_and(|it| it.paced));
        match next {
            Some(Steer { propel, yaw, .. }) => Some(Input::Steer { entity, propel, yaw }),
            None => expected.then_some(Input::Steer { entity, propel: Vec3::ZERO, yaw: None }),
        }
    }

    /// Notes a tick with no waiting. Returns whether some is still to be earned back.
    pub(super) fn earn(&mut self) -> bool {
        self.waited = (self.waited - PATIENCE_EARNED).max(0.0);
        self.waited > 0.0
    }

    pub(super) fn for_another_stream(self) -> Self {
        Self { expects_more: false, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADA: EntityId = EntityId(2);

    fn steer(number: u64, paced: bool) -> Steer {
        Steer { number, propel: Vec3::X, yaw: None, paced }
    }

    #[test]
    fn a_full_jitter_buffer_drops_its_oldest_input() {
        for (paced, kept) in [(false, 97..=100), (true, 69..=100)] {
            let mut buffer = JitterBuffer::default();
            (1..=100).for_each(|number| buffer.push(steer(number, paced)));
            assert!(std::iter::from_fn(|| buffer.pop()).map(|(it, _)| it.number).eq(kept));
        }
    }

    #[test]
    fn a_character_waits_half_a_second_for_a_paced_input_and_then_stops() {
        let mut pacing = Pacing::default();
        let mut input = |next| pacing.input(ADA, next, 1.0 / 32.0);
        input(Some(steer(1, false)));
        assert_eq!(input(None), None, "an input that is not paced holds");
        input(Some(steer(2, true)));
        assert!((0..16).all(|_| input(None) == Some(Input::Wait(ADA))));
        assert_eq!(input(None), Some(Input::Steer { entity: ADA, propel: Vec3::ZERO, yaw: None }));
        assert_eq!(input(None), None);
    }

    #[test]
    fn a_client_cannot_slow_its_fall_by_holding_inputs_back() {
        let mut pacing = Pacing::default();
        let inputs = (0..3000).map(|tick| (tick % 8 == 0).then_some(steer(tick, true)));
        let waits =
            inputs.filter(|&it| pacing.input(ADA, it, 1.0 / 30.0) == Some(Input::Wait(ADA)));
        assert!(waits.count() <= 15 + 3000 / 10);
    }
}
