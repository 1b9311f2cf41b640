//! The server's end of one play stream.

use std::time::Duration;

use demesne_protocol::{
    EncodedFrame,
    motion::Motion,
    v1::{self, action, intent},
};
use tokio::sync::mpsc;
use tonic::{Status, Streaming};

use super::{ADA, record, reparent};
use crate::{EntityId, Vec3, wire};

pub(crate) struct Peer {
    pub(super) intents: Streaming<v1::Intent>,
    pub(super) frames: mpsc::Sender<Result<EncodedFrame, Status>>,
}

impl Peer {
    pub(crate) async fn send(&self, frame: v1::Frame) {
        self.frames.send(Ok(EncodedFrame::from(&frame))).await.unwrap();
    }

    pub(crate) async fn reply(&self, number: u64, refusal: Option<v1::Refusal>) {
        let replies = vec![v1::Reply { number, refusal, entity: None }];
        self.send(v1::Frame { replies, ..Default::default() }).await;
    }

    pub(crate) async fn end_with(self, status: Status) {
        self.frames.send(Err(status)).await.unwrap();
    }

    /// `None` once the client has closed its half.
    pub(crate) async fn next_intent(&mut self) -> Option<intent::Kind> {
        self.intents.message().await.ok()??.kind
    }

    pub(crate) async fn next_action(&mut self) -> v1::Action {
        match self.next_intent().await {
            Some(intent::Kind::Action(action)) => action,
            other => panic!("expected an action, not {other:?}"),
        }
    }

    /// Walks Ada at 4 m/s in fast-forwarded ticks of 1/30 s, and grants every action.
    pub(crate) async fn simulate(mut self) {
        let (mut pos, mut mover) = (Vec3::ZERO, v1::Mover::default());
        let mut velocity = Vec3::ZERO;
        loop {
            let mut frame = v1::Frame::default();
            match tokio::time::timeout(Duration::from_millis(5), self.next_intent()).await {
                Ok(None) => return,
                Ok(Some(intent::Kind::Steer(steer))) => {
                    mover.last_input = steer.number;
                    velocity = wire::read_vec3_or_zero(steer.propel) * 4.0;
                }
                Ok(Some(intent::Kind::Action(action))) => {
                    if let Some(action::Kind::Move(moved)) = action.kind {
                        frame.updated.push(reparent(EntityId(moved.entity), EntityId(moved.to)));
                    }
                    frame.replies.push(v1::Reply { number: action.number, ..Default::default() });
                }
                _ => {}
            }
            pos += velocity / 30.0;
            frame.placed = record(
                ADA,
                Motion { steps: (pos * 1024.0).as_ivec3().into(), ..Motion::default() },
            );
            frame.mover = Some(mover.clone());
            if self.frames.send(Ok(EncodedFrame::from(&frame))).await.is_err() {
                return;
            }
        }
    }
}
