//! A player who knows only its replica, behind a connection that lags.

use std::collections::{BTreeMap, VecDeque};
use std::task::Poll;

use demesne_client_lib::{Entity, Replica};
use demesne_domains::{EntityId, Input, Random};
use demesne_protocol::v1::{self, action::Kind, intent, trade_action::Step};
use demesne_server::{SimulatedCall, SimulatedStream, Simulator};

use super::Tally;

pub(super) struct Bot {
    name: String,
    /// Once the server has acknowledged it.
    pub(super) character: Option<EntityId>,
    pub(super) replica: Replica,
    link: Link,
    /// On their way to the server.
    outbox: VecDeque<intent::Kind>,
    /// Sent again on each new stream, under the same numbers.
    unanswered: BTreeMap<u64, Kind>,
    /// The actions that the server has said it applied.
    pub(super) acknowledged: BTreeMap<u64, Kind>,
    last_number: u64,
}

enum Link {
    Down,
    Taking(SimulatedCall),
    Up { stream: SimulatedStream, welcomed: bool, closed: bool },
}

impl Bot {
    pub(super) fn new(name: String) -> Self {
        Self {
            name,
            character: None,
            replica: Replica::default(),
            link: Link::Down,
            outbox: VecDeque::new(),
            unanswered: BTreeMap::new(),
            acknowledged: BTreeMap::new(),
            last_number: 0,
        }
    }

    /// Its part before a tick: it connects, drops out, or plays.
    pub(super) fn play(&mut self, server: &mut Simulator, random: &mut Random, tally: &mut Tally) {
        let Link::Up { stream, welcomed, closed } = &mut self.link else {
            return self.connect(server);
        };
        if *closed {
            return;
        }
        for kind in self.outbox.drain(..self.outbox.len().min(random.below(5) as usize)) {
            server.send(stream, v1::Intent { kind: Some(kind) });
        }
        match random.below(150) {
            0 => {
                server.log_out(stream);
                *closed = true;
            }
            1 => {
                if let Link::Up { stream, .. } = std::mem::replace(&mut self.link, Link::Down) {
                    server.disconnect(stream);
                }
                tally.add("disconnect");
            }
            // The server does not notice, and the next stream takes the character over.
            2 => self.lose_link(),
            _ if *welcomed => self.decide(random),
            _ => {}
        }
    }

    pub(super) fn lose_link(&mut self) {
        self.link = Link::Down;
    }

    /// Applies all frames. Returns whether its replica should now be as the world is.
    pub(super) fn read(&mut self, tally: &mut Tally) -> bool {
        while let Link::Up { stream, welcomed, closed } = &mut self.link {
            let mut frame = match stream.receive() {
                Poll::Pending => return *welcomed && !*closed,
                Poll::Ready(Some(Ok(frame))) => frame,
                Poll::Ready(_) => break,
            };
            *welcomed |= frame.welcome.is_some();
            for reply in std::mem::take(&mut frame.replies) {
                let kind = self.unanswered.remove(&reply.number).expect("one reply to each action");
                match reply.refusal.map(|refusal| tonic::Code::from(refusal.code)) {
                    None => {
                        tally.add(name_of(&kind));
                        self.acknowledged.insert(reply.number, kind);
                    }
                    Some(tonic::Code::AlreadyExists) => {
                        tally.add("sent twice");
                        self.acknowledged.insert(reply.number, kind);
                    }
                    Some(tonic::Code::Unavailable) => tally.add("refused by the store"),
                    Some(_) => tally.add("refused"),
                }
            }
            for perception in &frame.perceptions {
                if matches!(&perception.kind, Some(v1::perception::Kind::Sight(it)) if it.name == "traded")
                {
                    tally.add("traded");
                }
            }
            self.replica.apply(frame).unwrap();
        }
        if matches!(self.link, Link::Up { .. }) {
            self.lose_link();
        }
        false
    }

    fn connect(&mut self, server: &mut Simulator) {
        let Link::Taking(call) = &mut self.link else {
            let take = Input::TakeCharacter { account: self.name.clone(), name: self.name.clone() };
            self.link = Link::Taking(server.call(take));
            return;
        };
        match server.answer(call) {
            None => {}
            Some(Err(_)) => self.lose_link(),
            Some(Ok(taken)) => {
                let id = taken.entity.unwrap().id();
                assert_eq!(*self.character.get_or_insert(id), id, "acknowledged, and yet lost");
                self.link = Link::Up { stream: server.connect(id), welcomed: false, closed: false };
                let again = self.unanswered.iter().map(|(&number, kind)| action(number, kind));
                self.outbox = again.collect();
            }
        }
    }

    fn decide(&mut self, random: &mut Random) {
        self.last_number += 1;
        let number = self.last_number;
        if random.below(6) == 0 {
            let propel = [random.between(-1.0, 1.0), 0.0, random.between(-1.0, 1.0)];
            let steer = v1::Steer { number, propel: Some(propel.into()), yaw: None, paced: false };
            self.outbox.push_back(intent::Kind::Steer(steer));
        } else if let Some(kind) = self.choose(random) {
            self.outbox.push_back(action(number, &kind));
            self.unanswered.insert(number, kind);
        }
    }

    fn choose(&self, random: &mut Random) -> Option<Kind> {
        let me = self.replica.character()?;
        let [roll, first, second, few] = [16, 999, 999, 12].map(|bound| random.below(bound));
        let some = |draw: u64, wanted: &dyn Fn(&Entity) -> bool| {
            let found = Vec::from_iter(self.replica.entities().filter(|it| wanted(it)));
            found.get(draw as usize % found.len().max(1)).map(|it| it.id().0)
        };
        let is_thing = |it: &Entity| ["coin", "sword", "bag"].contains(&it.type_name());
        let mine = some(first, &|it| it.parent() == Some(me.id()));
        let loose = some(first, &|it| is_thing(it) && it.parent() != Some(me.id()));
        let chest = some(second, &|it| it.is_a("chest"));
        let amount = (few > 3).then_some(few);
        let moved = |entity, to| Kind::Move(v1::MoveAction { entity, to, pos: None, amount });
        let used = |target, verb: &str| Kind::Use(v1::UseAction { target, verb: verb.to_owned() });
        let trade = |partner, step| Kind::Trade(v1::TradeAction { partner, step: Some(step) });
        let named = |target, name: &str| {
            let data = Some((self.last_number as i64).into());
            Kind::Named(v1::NamedAction { target, name: name.to_owned(), data })
        };
        let open = self.replica.trades().find(|it| !it.confirmed);
        Some(match (roll, open) {
            (0..8, Some(open)) => trade(open.partner.0, Step::Confirm(open.revision)),
            (0 | 1, _) => {
                let partner = some(second, &|it| it.is_a("character") && it.id() != me.id())?;
                let items = Vec::from_iter(mine.map(|item| v1::OfferedItem { item, amount }));
                trade(partner, Step::Offer(v1::TradeOffer { items }))
            }
            (2..7, _) => moved(loose?, me.id().0),
            (7 | 8, _) => moved(mine?, chest?),
            (9, _) => moved(mine?, me.parent()?.0),
            (10 | 11, _) => used(chest?, if few == 0 { "close" } else { "open" }),
            (12, _) => {
                let house = some(0, &|it| it.is_a("house"))?;
                used(house, if me.parent()?.0 == house { "exit" } else { "enter" })
            }
            (13, _) => named(mine, "mail"),
            _ => named(None, "stamp"),
        })
    }
}

fn action(number: u64, kind: &Kind) -> intent::Kind {
    intent::Kind::Action(v1::Action { number, kind: Some(kind.clone()), seen_tick: None })
}

pub(super) fn name_of(kind: &Kind) -> &str {
    match kind {
        Kind::Move(v1::MoveAction { amount: Some(_), .. }) => "split",
        Kind::Use(used) => &used.verb,
        Kind::Named(named) => &named.name,
        _ => "other",
    }
}
