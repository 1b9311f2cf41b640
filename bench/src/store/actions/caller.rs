//! One player on a connection of its own. It speaks the bare protocol, because the client library
//! awaits each reply before the next action.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use demesne_protocol::v1::play_service_client::PlayServiceClient;
use demesne_protocol::v1::{self, action, intent};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Request, Streaming};

use super::books::Account;

/// Actions that await their replies at once. A reply takes two ticks, so 90 a second need this many.
const IN_FLIGHT: usize = 6;
/// The least mean time between actions, which keeps to a session's limit of 100 a second.
const GAP: Duration = Duration::from_micros(1_000_000 / 90);
/// So that the ground has all come before the timing starts.
const TERRAIN_RANGE_M: u32 = 32;

pub(super) struct Caller {
    account: Account,
    intents: mpsc::UnboundedSender<v1::Intent>,
    frames: Streaming<v1::Frame>,
}

impl Caller {
    /// Returns once it has its first view.
    pub(super) async fn join(address: String, account: Account) -> Result<Self> {
        let mut client = PlayServiceClient::connect(address).await?;
        let login = v1::LoginRequest {
            protocol_version: demesne_protocol::VERSION,
            name: account.name.clone(),
            password: String::new(),
        };
        let token = client.login(login).await?.into_inner().token;
        client.take_character(with_token(&token, v1::TakeCharacterRequest::default())?).await?;

        let (intents, outgoing) = mpsc::unbounded_channel();
        let wanted = v1::Preferences { terrain_range_m: TERRAIN_RANGE_M, ..Default::default() };
        intents.send(v1::Intent { kind: Some(intent::Kind::Preferences(wanted)) })?;
        let request = with_token(&token, UnboundedReceiverStream::new(outgoing))?;
        let mut frames = client.play(request).await?.into_inner();
        let mut pending = 0;
        loop {
            let frame = frames.message().await?.context("the stream ended at once")?;
            pending = frame.first_view_pending.unwrap_or(pending);
            if pending == 0 {
                return Ok(Self { account, intents, frames });
            }
        }
    }

    /// Acts until the stream ends. Returns its books, and the wait for each reply that came in
    /// `timed`.
    pub(super) async fn act(mut self, timed: Range<Instant>) -> Result<(Account, Vec<Duration>)> {
        let (mut in_flight, mut waits) = (VecDeque::new(), Vec::new());
        let mut allowed_at = Instant::now();
        loop {
            if allowed_at > Instant::now() {
                sleep_until(allowed_at).await;
            }
            while in_flight.len() < IN_FLIGHT {
                self.send();
                in_flight.push_back(Instant::now());
                allowed_at += GAP;
            }
            let Ok(Some(frame)) = self.frames.message().await else {
                return Ok((self.account, waits));
            };
            let now = Instant::now();
            for v1::Reply { number, refusal, .. } in frame.replies {
                if let Some(refusal) = refusal {
                    bail!("an action was refused, so the count is void: {}", refusal.message);
                }
                self.account.acknowledged += 1;
                ensure!(number == self.account.acknowledged, "reply {number} came out of turn");
                let sent_at = in_flight.pop_front().context("a reply came to no action")?;
                waits.extend(timed.contains(&now).then(|| now - sent_at));
            }
        }
    }

    fn send(&mut self) {
        let Account { character, heap, sent, .. } = &mut self.account;
        *sent += 1;
        let take = v1::MoveAction { entity: heap.0, to: character.0, pos: None, amount: Some(1) };
        let kind = Some(action::Kind::Move(take));
        let action = v1::Action { number: *sent, kind, ..Default::default() };
        // If the stream has ended, the next read says so.
        _ = self.intents.send(v1::Intent { kind: Some(intent::Kind::Action(action)) });
    }
}

fn with_token<T>(token: &str, message: T) -> Result<Request<T>> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse()?);
    Ok(request)
}
