//! What passes between the zones of a world: travellers and ops, each as a numbered letter.
//!
//! A letter is in the change set of the turn that sends it, so a store can take a traveller out of one
//! zone and give it to the other in one commit. The sender keeps a copy in its outbox until it is told
//! to forget it, which makes the zones' saves whole by themselves. The target counts what it takes in,
//! and ignores a letter that it has counted: letters may be repeated, but not reordered.

mod crossing;
mod gates;
mod letter;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use gates::Passage;
pub(crate) use gates::{check_edges, check_portal};
pub use letter::{Letter, Passport};

use self::letter::Content;
use crate::context::CORE;
use crate::players::put;
use crate::records::full_key;
use crate::store::Change;
use crate::{ChangeSet, Code, Context, EntityId, Error, Event, Op, Record, State, Value, limits};

const ZONES: &str = "zones";
const TALLY: &str = "letters";
const OUTBOX: &str = "outbox/";

/// A zone's place in its world. By default it is the only one, and is named `""`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Zones {
    /// Its own name.
    pub here: String,
    /// All of them. New characters begin in the first.
    pub names: Vec<String>,
    /// Those that take no travellers now.
    pub down: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    sent: u64,
    /// The letters in the outbox, by target.
    #[serde(default)]
    waiting_for: BTreeMap<String, usize>,
}

/// The part of a letter that is quick to decode.
#[derive(Deserialize)]
struct Address {
    to: Option<String>,
}

impl Zones {
    /// With none of them down.
    pub fn new(here: impl Into<String>, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            here: here.into(),
            names: names.into_iter().map(Into::into).collect(),
            down: Vec::new(),
        }
    }

    fn find(&self, name: &str) -> Result<&str, Error> {
        let mut names = self.names.iter().map(String::as_str);
        let known = names.clone();
        let found = names.find(|it| it.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| Error::unknown(Code::NotFound, "zone", name, known))
    }
}

impl Default for Zones {
    fn default() -> Self {
        Self::new("", [""])
    }
}

impl ChangeSet {
    /// The letters that were sent with it, in order. It decodes them: call it off the tick thread.
    /// One that is damaged stays in the [outbox](State::outbox), which reports it.
    #[doc(hidden)]
    pub fn letters(&self) -> Vec<Letter> {
        let outbox = full_key(CORE, OUTBOX);
        let written = self.changes.iter().filter_map(|change| match change {
            Change::Record(key, Some(record)) if key.starts_with(&outbox) => record.decode().ok(),
            _ => None,
        });
        let mut letters: Vec<Letter> = written.collect();
        letters.sort_by_key(|it| it.number);
        letters
    }
}

impl State {
    /// Whether its world declares any.
    pub fn has_zones(&self) -> bool {
        self.record(CORE, ZONES).is_some()
    }

    /// This zone and the others.
    pub fn zones(&self) -> Zones {
        self.core_record(ZONES).unwrap_or_default()
    }

    /// The number of its last letter, or 0.
    #[doc(hidden)]
    pub fn letters_sent(&self) -> u64 {
        self.core_record::<Tally>(TALLY).map_or(0, |it| it.sent)
    }

    /// The letters after that of this number, until they are [forgotten](crate::Input::Forget).
    #[doc(hidden)]
    pub fn outbox(&self, after: u64) -> impl Iterator<Item = Result<Letter, Error>> {
        let last = outbox_key(after);
        let newer = self.records(CORE, OUTBOX).filter(move |it| *it.0 > *last);
        newer.map(|it| it.1.decode())
    }
}

impl Context<'_> {
    /// Has a named op applied in a zone, to `to` or else to its root. It has no actor. It arrives
    /// once, after all that this zone has posted there before, and waits while that zone is down.
    pub fn post(
        &mut self,
        zone: &str,
        to: Option<EntityId>,
        name: &str,
        data: impl Into<Value>,
    ) -> Result<(), Error> {
        let (zones, data) = (self.zones(), data.into());
        let (zone, op) =
            (zones.find(zone)?, Op::named(to.unwrap_or(self.root().id()), name, data.clone()));
        if zone == zones.here {
            return self.send(op);
        }
        op.check()?;
        self.check_outbox(zone, limits::LETTERS)?;
        self.write_letter(Some(zone), Vec::new(), Content::Op { to, name: name.to_owned(), data })
    }

    pub(crate) fn learn_zones(&mut self, zones: &Zones) -> Result<(), Error> {
        put(self, ZONES, zones)?;
        self.free_the_stranded();
        Ok(())
    }

    pub(crate) fn receive(&mut self, letter: Letter) -> Result<(), Error> {
        let key = format!("inbox/{}", letter.from);
        if letter.number <= self.core_record(&key).unwrap_or(0) {
            return Ok(());
        }
        put(self, &key, &letter.number)?;
        match letter.content {
            Content::Nothing => Ok(()),
            Content::Traveller(traveller) => self.arrive(&letter.from, *traveller),
            Content::Op { to, name, data } => {
                let subject = to.unwrap_or(self.root().id());
                let failure = self.apply(Op::named(subject, name, data)).err();
                self.log.events.extend(failure.map(|error| Event::Failed { subject, error }));
                Ok(())
            }
        }
    }

    /// Takes a letter out of the outbox, if it is there.
    pub(crate) fn forget(&mut self, number: u64) -> Result<Option<Record>, Error> {
        let key = outbox_key(number);
        let Some(record) = self.record(CORE, &key).cloned() else { return Ok(None) };
        let mut tally: Tally = self.core_record(TALLY).unwrap_or_default();
        if let Some(zone) = record.decode().ok().and_then(|it: Address| it.to)
            && let Some(waiting @ 2..) = tally.waiting_for.remove(&zone)
        {
            tally.waiting_for.insert(zone, waiting - 1);
        }
        self.remove_record(&key);
        put(self, TALLY, &tally)?;
        Ok(Some(record))
    }

    /// Tells the world where characters are, or that they are no more.
    pub(crate) fn give_notice(&mut self, passports: Vec<Passport>) -> Result<(), Error> {
        if passports.is_empty() || !self.has_zones() {
            return Ok(());
        }
        self.write_letter(None, passports, Content::Nothing)
    }

    /// Each target has a limit of its own, so that one that is down holds up no other.
    fn check_outbox(&self, zone: &str, limit: usize) -> Result<(), Error> {
        match self.core_record(TALLY).and_then(|it: Tally| it.waiting_for.get(zone).copied()) {
            Some(waiting) if waiting >= limit => {
                Err(Error::limit(format!("what waits for the zone {zone:?}"), limit, "letters"))
            }
            _ => Ok(()),
        }
    }

    fn write_letter(
        &mut self,
        to: Option<&str>,
        passports: Vec<Passport>,
        content: Content,
    ) -> Result<(), Error> {
        let mut core = self.rebound(None);
        let mut tally: Tally = core.core_record(TALLY).unwrap_or_default();
        let (from, to) = (core.zones().here, to.map(str::to_owned));
        tally.sent += 1;
        to.iter().for_each(|zone| *tally.waiting_for.entry(zone.clone()).or_default() += 1);
        let letter = Letter { from, number: tally.sent, to, passports, content };
        put(&mut core, &outbox_key(letter.number), &letter)?;
        put(&mut core, TALLY, &tally)
    }
}

fn outbox_key(number: u64) -> String {
    format!("{OUTBOX}{number:020}")
}
