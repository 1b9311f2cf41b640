//! The play streams of a zone, from joining to leaving.

use std::collections::{BTreeMap, VecDeque};

use demesne_domains::{EntityId, Error, Input, Outcome, TickOutput, World};
use demesne_protocol::{EncodedFrame, v1};
use tonic::Status;

use super::{ClientRequest, Durability, Identity, Link, store_trouble};
use crate::replication::Replicator;
use crate::wire;

pub(super) struct Clients<D: Durability> {
    identity: Identity,
    /// By character, so that inputs are admitted in an order that does not depend on timing.
    streams: BTreeMap<EntityId, Client<D::Ticket>>,
    replicator: Replicator,
    /// Inputs for the next step, with what to do about the outcome of each.
    inputs: Vec<(Input, Option<Awaiting>)>,
}

struct Client<Ticket> {
    link: Link,
    stage: Stage<Ticket>,
    /// Actions that no step has admitted yet.
    unapplied: usize,
    /// Each waits until the disk has the step that applied or refused it.
    replies: VecDeque<(Ticket, v1::Reply)>,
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
        journal: &D,
    ) {
        let client = self.streams.get_mut(&character).filter(|client| client.link == link);
        match (request, client) {
            (ClientRequest::Join, _) => {
                self.end(
                    character,
                    Err(Status::aborted("another login has taken the character over")),
                );
                let stage = Stage::Joining { closed: false };
                let client =
                    Client { link: link.clone(), stage, unapplied: 0, replies: VecDeque::new() };
                self.streams.insert(character, client);
                self.inputs.push((
                    Input::Join(character),
                    Some(Awaiting { character, link, of: Purpose::Join }),
                ));
            }
            // The stream has been ended or taken over.
            (_, None) => {}
            (ClientRequest::Act { number, op }, Some(client)) => match journal.trouble() {
                Some(cause) => self
                    .send_replies(character, vec![wire::reply(number, Err(store_trouble(&cause)))]),
                None => {
                    client.unapplied += 1;
                    let awaiting = Awaiting { character, link, of: Purpose::Action(number) };
                    self.inputs
                        .push((Input::Act { character, number: Some(number), op }, Some(awaiting)));
                }
            },
            (ClientRequest::Close(Err(status)), Some(_)) => self.expel(character, status),
            (ClientRequest::Close(Ok(())), Some(client)) => match &mut client.stage {
                Stage::Joining { closed } => *closed = true,
                Stage::Playing => client.stage = Stage::Closed,
                _ => {}
            },
        }
    }

    /// The inputs for the next step. Movement is taken only if time passes in it, one for each client.
    pub(super) fn take_inputs(&mut self, time_passes: bool) -> Vec<(Input, Option<Awaiting>)> {
        for (&character, client) in &mut self.streams {
            let moves = time_passes && matches!(client.stage, Stage::Playing | Stage::Closed);
            if let Some(steer) = moves.then(|| client.link.pop_steer()).flatten() {
                self.inputs.push((
                    Input::Steer { entity: character, propel: steer.propel, yaw: steer.yaw },
                    None,
                ));
                self.replicator.note_input(character, steer.number);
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
                client
                    .replies
                    .push_back((ticket, wire::reply(number, result.map_err(wire::status))));
            }
            (Purpose::Join, Ok(_)) => {
                let closed = client.stage == Stage::Joining { closed: true };
                client.stage = if closed { Stage::Closed } else { Stage::Playing };
                self.replicator.add(v1::Welcome {
                    character: character.0,
                    tick_rate: world.rules().settings().tick_rate,
                    last_action: world.last_action(character),
                    epoch: self.identity.epoch,
                    world: self.identity.world_name.clone(),
                });
                tracing::info!(%character, "joined");
            }
            (Purpose::Leave, Ok(_)) => {
                client.stage = Stage::Left(ticket);
                self.replicator.remove(character);
            }
            (Purpose::Join | Purpose::Leave, Err(error)) => {
                self.expel(character, wire::status(error))
            }
        }
    }

    /// Sends each client its frame of `output`, with the replies that have become durable.
    pub(super) fn publish(&mut self, world: &World, output: &TickOutput, journal: &D) {
        let (mut late, mut left, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
        for (&character, client) in &mut self.streams {
            let durable = std::iter::from_fn(|| {
                client.replies.pop_front_if(|(ticket, _)| journal.is_durable(*ticket))
            });
            let replies: Vec<v1::Reply> = durable.map(|(_, reply)| reply).collect();
            match client.stage {
                Stage::Left(ticket) => {
                    late.push((character, replies));
                    left.extend(
                        (client.replies.is_empty() && journal.is_durable(ticket))
                            .then_some(character),
                    );
                }
                Stage::Joining { .. } => {}
                _ => {
                    replies.into_iter().for_each(|reply| self.replicator.reply(character, reply));
                    deleted.extend(
                        (client.replies.is_empty() && world.entity(character).is_err())
                            .then_some(character),
                    );
                }
            }
        }
        let keeps_up =
            |character| self.streams.get(&character).is_some_and(|it| it.link.keeps_up());
        for (character, frame) in self.replicator.frames(world, output, keeps_up) {
            self.send(character, frame);
        }
        late.into_iter().for_each(|(character, replies)| self.send_replies(character, replies));
        left.into_iter().for_each(|character| self.end(character, Ok(())));
        for character in deleted {
            self.end(character, Err(Status::not_found("the character has been deleted")));
        }
    }

    /// Whether some client waits for the disk.
    pub(super) fn awaits_disk(&self) -> bool {
        self.streams
            .values()
            .any(|client| !client.replies.is_empty() || matches!(client.stage, Stage::Left(_)))
    }

    /// Whether some client has more terrain to come.
    pub(super) fn awaits_terrain(&self) -> bool {
        self.replicator.has_tiles_pending()
    }

    pub(super) fn end_all(&mut self, status: &Status) {
        while let Some((&character, _)) = self.streams.first_key_value() {
            self.end(character, Err(status.clone()));
        }
    }

    /// For replies that have no frame of the world to ride in.
    fn send_replies(&mut self, character: EntityId, replies: Vec<v1::Reply>) {
        if !replies.is_empty() {
            self.send(character, (&v1::Frame { replies, ..Default::default() }).into());
        }
    }

    fn send(&mut self, character: EntityId, frame: EncodedFrame) {
        if let Some(Err(status)) =
            self.streams.get(&character).map(|client| client.link.send(frame))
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
        self.replicator.remove(character);
        client.link.end(how);
    }
}
