//! The play streams of a zone, from joining to leaving.

use std::collections::{BTreeMap, VecDeque};

use demesne_domains::{EntityId, Error, Input, Outcome, TickOutput, World};
use demesne_protocol::{HERE, v1};
use tonic::Status;

use super::link::unread;
use super::pacing::Pacing;
use super::{ClientRequest, Durability, Identity, Link, store_trouble_for_players};
use crate::realm::elsewhere;
use crate::replication::{Replicator, Viewer};
use crate::{limits, wire};

pub(super) struct Clients<D: Durability> {
    identity: Identity,
    /// By character, so that inputs are admitted in an order that does not depend on timing.
    streams: BTreeMap<EntityId, Client<D::Ticket>>,
    replicator: Replicator,
    /// Inputs for the next step, with what to do about the outcome of each.
    inputs: Vec<(Input, Option<Awaiting>)>,
    /// The highest claim so far. The epoch is its upper half.
    last_claim: u64,
    /// Of streams that have just ended, so that opening another is no way to hover.
    resting: BTreeMap<EntityId, Pacing>,
    /// In all frames so far.
    pub(super) sent_bytes: u64,
}

struct Client<Ticket> {
    link: Link,
    claim: u64,
    stage: Stage<Ticket>,
    /// Actions that no step has admitted yet.
    unapplied: usize,
    /// Each waits until the disk has the turn, of this number, that applied or refused it.
    replies: VecDeque<(Ticket, u64, v1::Reply)>,
    pacing: Pacing,
    /// Kept until it has joined.
    preferences: v1::Preferences,
    /// The last tick at which it kept up with its frames.
    read_at: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage<Ticket> {
    Joining {
        closed: bool,
    },
    Playing,
    /// The client has sent all that it will. Its character leaves once that has been applied.
    Closed,
    Leaving,
    /// The stream ends once this is on disk.
    Left(Ticket),
    /// The same, as its character has gone to another zone. What it sends now, it must send there.
    Gone(Ticket),
}

/// A stream that waits for the outcome of an input.
pub(super) struct Awaiting {
    character: EntityId,
    link: Link,
    of: Purpose,
}

enum Purpose {
    Join,
    Action(u64),
    Leave,
}

impl<D: Durability> Clients<D> {
    pub(super) fn new(identity: Identity) -> Self {
        Self {
            last_claim: identity.epoch << 32,
            resting: BTreeMap::new(),
            sent_bytes: 0,
            identity,
            streams: BTreeMap::new(),
            replicator: Replicator::default(),
            inputs: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.streams.len()
    }

    pub(super) fn world_name(&self) -> &str {
        &self.identity.world_name
    }

    pub(super) fn inputs_waiting(&self) -> usize {
        self.inputs.len()
    }

    pub(super) fn request(
        &mut self,
        character: EntityId,
        link: Link,
        request: ClientRequest,
        world: &World,
        journal: &D,
    ) {
        let client = self.streams.get_mut(&character).filter(|client| client.link == link);
        match (request, client) {
            (ClientRequest::Join(claim), _) => self.join(character, link, claim, world),
            // The stream has been ended or taken over.
            (_, None) => {}
            (ClientRequest::Act { .. }, Some(Client { stage: Stage::Gone(_), .. })) => {}
            (ClientRequest::Act { number, op, barred }, Some(client)) => {
                // One that is sent again changes nothing, and may have been applied the first time.
                let is_again = || {
                    let is_queued = |(input, _): &(Input, _)| is_action(input, character, number);
                    client.replies.len() < limits::REPLIES_WAITING
                        && (number <= world.last_action(character)
                            || self.inputs.iter().any(is_queued))
                };
                let barred = barred.filter(|_| number > world.last_action(character));
                let trouble = journal.trouble().filter(|_| !is_again());
                if let Some(refusal) = barred.or(trouble.map(|_| store_trouble_for_players())) {
                    return self.send_replies(character, vec![wire::reply(number, Err(refusal))]);
                }
                client.unapplied += 1;
                let awaiting = Awaiting { character, link, of: Purpose::Action(number) };
                self.inputs
                    .push((Input::Act { character, number: Some(number), op }, Some(awaiting)));
            }
            (ClientRequest::Prefer(preferences), Some(client)) => {
                client.preferences = preferences;
                self.replicator.viewer(character).into_iter().for_each(|it| it.prefer(preferences));
            }
            (ClientRequest::Close(Err(status)), Some(_)) => self.expel(character, status),
            (ClientRequest::Close(Ok(())), Some(client)) => match &mut client.stage {
                Stage::Joining { closed } => *closed = true,
                Stage::Playing => client.stage = Stage::Closed,
                _ => {}
            },
        }
    }

    fn join(&mut self, character: EntityId, link: Link, resumed: Option<u64>, world: &World) {
        // One that was never given out here is from another world, or from before a restore.
        let standing =
            self.streams.get(&character).map_or(0, |it| it.claim).max(world.claim(character));
        // A traveller may bring a higher one than this zone's.
        self.last_claim = self.last_claim.max(standing);
        let resumed = resumed.filter(|&claim| claim <= self.last_claim);
        let taken_over = || Err(Status::aborted("another login has taken the character over"));
        if resumed.is_some_and(|claim| claim < standing) {
            return link.end(taken_over());
        }
        self.end(character, taken_over());
        self.last_claim += u64::from(resumed.is_none());
        let claim = resumed.unwrap_or(self.last_claim);
        let client = Client {
            link: link.clone(),
            claim,
            stage: Stage::Joining { closed: false },
            unapplied: 0,
            replies: VecDeque::new(),
            pacing: self.resting.remove(&character).unwrap_or_default(),
            preferences: v1::Preferences::default(),
            read_at: 0,
        };
        self.streams.insert(character, client);
        let awaiting = Awaiting { character, link, of: Purpose::Join };
        self.inputs.push((Input::Join(character), Some(awaiting)));
        self.inputs.push((Input::Claim(character, claim), None));
    }

    /// The inputs for the next turn. Movement is taken only if it is a tick, of `dt` seconds.
    pub(super) fn take_inputs(&mut self, dt: Option<f32>) -> Vec<(Input, Option<Awaiting>)> {
        self.resting.retain(|_, pacing| dt.is_none() || pacing.earn());
        for (&character, client) in &mut self.streams {
            let dt = dt.filter(|_| matches!(client.stage, Stage::Playing | Stage::Closed));
            let next = dt.and_then(|_| client.link.pop_steer());
            let input = dt.and_then(|dt| client.pacing.input(character, next.map(|it| it.0), dt));
            self.inputs.extend(input.map(|input| (input, None)));
            if let Some((steer, waiting)) = next {
                let viewer = self.replicator.viewer(character);
                viewer.into_iter().for_each(|it| it.input = (steer.number, waiting as u32));
            } else if client.stage == Stage::Closed && client.unapplied == 0 {
                client.stage = Stage::Leaving;
                let awaiting =
                    Awaiting { character, link: client.link.clone(), of: Purpose::Leave };
                self.inputs.push((Input::Leave(character), Some(awaiting)));
            }
        }
        std::mem::take(&mut self.inputs)
    }

    /// Acts on the outcome of an input, which the change set of `ticket` holds.
    pub(super) fn settle(
        &mut self,
        awaiting: Awaiting,
        outcome: Result<Outcome, Error>,
        ticket: D::Ticket,
        world: &World,
    ) {
        let Awaiting { character, link, of } = awaiting;
        let Some(client) = self.streams.get_mut(&character).filter(|client| client.link == link)
        else {
            return;
        };
        match (of, outcome) {
            (Purpose::Action(number), outcome) => {
                client.unapplied -= 1;
                let result = outcome.map(|done| done.entity.map(|entity| entity.id()));
                let reply = wire::reply(number, result.map_err(wire::status));
                client.replies.push_back((ticket, self.replicator.turn(), reply));
            }
            (Purpose::Join, Ok(_)) => {
                let closed = client.stage == Stage::Joining { closed: true };
                client.stage = if closed { Stage::Closed } else { Stage::Playing };
                client.read_at = world.tick();
                let welcome = v1::Welcome {
                    character: character.0,
                    tick_rate: world.rules().settings().tick_rate,
                    last_action: world.last_action(character),
                    epoch: self.identity.epoch,
                    world: self.identity.world_name.clone(),
                    claim: client.claim,
                    zone: self.identity.zone.clone(),
                };
                let viewer = self.replicator.add(welcome, self.identity.budget_bytes_per_s);
                viewer.prefer(client.preferences);
                tracing::info!(%character, "joined");
            }
            (Purpose::Leave, Ok(_)) => {
                client.stage = Stage::Left(ticket);
                let unsent = self.replicator.remove(character).into_iter();
                self.send_replies(character, unsent.flat_map(Viewer::into_replies).collect());
            }
            (Purpose::Join, Err(_))
                if !self.identity.zone.is_empty() && world.entity(character).is_err() =>
            {
                self.end(character, Err(elsewhere(HERE)));
            }
            (Purpose::Join | Purpose::Leave, Err(error)) => {
                self.expel(character, wire::status(error))
            }
        }
    }

    /// A character has left for another zone, in the change set of `ticket`.
    pub(super) fn see_off(&mut self, character: EntityId, ticket: D::Ticket) {
        let Some(client) = self.streams.get_mut(&character) else { return };
        let is_leaving = matches!(client.stage, Stage::Closed | Stage::Leaving | Stage::Left(_));
        client.stage = if is_leaving { Stage::Left(ticket) } else { Stage::Gone(ticket) };
        let unsent = self.replicator.remove(character).into_iter();
        self.send_replies(character, unsent.flat_map(Viewer::into_replies).collect());
    }

    /// Sends each client its frame of `output`, with the replies that have become durable.
    pub(super) fn publish(&mut self, world: &World, output: &TickOutput, journal: &D) {
        let patience = u64::from(limits::STALL_S * world.rules().settings().tick_rate);
        let (mut ended, mut expelled) = (Vec::new(), Vec::new());
        for (&character, client) in &mut self.streams {
            let durable = std::iter::from_fn(|| {
                client.replies.pop_front_if(|(ticket, ..)| journal.is_durable(*ticket))
            });
            if let Stage::Left(ticket) | Stage::Gone(ticket) = client.stage {
                let replies: Vec<_> = durable.map(|(.., reply)| reply).collect();
                if !replies.is_empty() {
                    _ = client.link.send_replies(replies);
                }
                let how = || {
                    if client.stage == Stage::Left(ticket) { Ok(()) } else { Err(elsewhere(HERE)) }
                };
                ended.extend(journal.is_durable(ticket).then(|| (character, how())));
            } else if let Some(viewer) = self.replicator.viewer(character) {
                durable.for_each(|(_, turn, reply)| viewer.reply(turn, reply));
                client.link.take_ping().into_iter().for_each(|ping| viewer.pong(ping));
                viewer.is_reading = client.link.keeps_up();
                if viewer.is_reading {
                    client.read_at = world.tick();
                } else if world.tick() - client.read_at > patience {
                    expelled.push((character, unread(format!("{} s of frames", limits::STALL_S))));
                } else if viewer.replies_waiting() > limits::REPLIES_WAITING {
                    expelled.push((character, unread("thousands of replies")));
                }
                if client.replies.is_empty() && world.entity(character).is_err() {
                    let deleted = Status::not_found("the character has been deleted");
                    ended.push((character, Err(deleted)));
                }
            }
        }
        for viewer in self.replicator.replicate(world, output) {
            let Some(frame) = viewer.take_frame() else { continue };
            self.sent_bytes += frame.0.len() as u64;
            if let Err(gone) = self.streams[&viewer.character].link.send(frame) {
                expelled.push((viewer.character, gone));
            }
        }
        ended.into_iter().for_each(|(character, how)| self.end(character, how));
        expelled.into_iter().for_each(|(character, why)| self.expel(character, why));
    }

    /// Returns how many are told, with their next frame.
    pub(super) fn announce(&mut self, root: EntityId, text: String) -> usize {
        self.replicator.announce(root, text)
    }

    /// Whether some client waits for the disk.
    pub(super) fn awaits_disk(&self) -> bool {
        self.streams.values().any(|client| {
            !client.replies.is_empty() || matches!(client.stage, Stage::Left(_) | Stage::Gone(_))
        })
    }

    /// Whether some client has more to come even if nothing happens.
    pub(super) fn awaits_more(&self) -> bool {
        self.replicator.owes_any()
    }

    pub(super) fn end_all(&mut self, status: &Status) {
        while let Some((&character, _)) = self.streams.first_key_value() {
            self.end(character, Err(status.clone()));
        }
    }

    /// For replies that have no frame of the world to ride in.
    fn send_replies(&mut self, character: EntityId, replies: Vec<v1::Reply>) {
        if !replies.is_empty()
            && let Some(client) = self.streams.get(&character)
            && let Err(status) = client.link.send_replies(replies)
        {
            self.expel(character, status);
        }
    }

    /// Ends a stream, and has its character leave.
    fn expel(&mut self, character: EntityId, status: Status) {
        self.end(character, Err(status));
        self.inputs.push((Input::Leave(character), None));
    }

    fn end(&mut self, character: EntityId, how: Result<(), Status>) {
        let Some(client) = self.streams.remove(&character) else { return };
        tracing::info!(%character, reason = ?how.as_ref().err().map_or("it logged out", Status::message), "left");
        let unsent = self.replicator.remove(character).into_iter().flat_map(Viewer::into_replies);
        let unsent: Vec<_> = unsent.collect();
        if !unsent.is_empty() {
            _ = client.link.send_replies(unsent);
        }
        self.resting.insert(character, client.pacing.for_another_stream());
        client.link.end(how);
    }
}

fn is_action(input: &Input, of: EntityId, numbered: u64) -> bool {
    matches!(*input, Input::Act { character, number, .. } if (character, number) == (of, Some(numbered)))
}
