//! Lines to rows. A person may have written them, so they get the checks that an op would.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_bytes::ByteBuf;

use super::kinds::{self, BroadcastLine, ClockLine, Count, EntityLine, OpLine, RecordLine};
use super::{Line, LineError, tags};
use crate::op::check_pose;
use crate::props::check_name;
use crate::queue::Job;
use crate::records::full_key;
use crate::store::rows::{CLOCK, ENTITY, JOB, RECORD, encode};
use crate::store::{Clock, SAVE_FORMAT};
use crate::tree::Motion;
use crate::{Delivery, EntityId, Error, Op, Row, Value, limits};

/// Leaves a store room to count on above it.
const HIGHEST_ID: u64 = 1 << 62;

/// Turns lines, in any order, into the rows of a save.
#[derive(Default)]
pub struct Importer {
    /// The line of each, and its parent.
    entities: BTreeMap<EntityId, (u64, Option<EntityId>)>,
    /// The line of every other row.
    others: BTreeMap<Vec<u8>, u64>,
    arrivals: Option<u64>,
    /// The highest arrival of any job, and its line.
    last_arrival: Option<(u64, u64)>,
}

impl Importer {
    /// The kinds of line that it takes.
    pub const KINDS: &[&str] =
        &[kinds::CLOCK, kinds::ENTITY, kinds::OP, kinds::BROADCAST, kinds::RECORD];

    /// The row of the line that has this number in its file.
    pub fn row(&mut self, line: Line, number: u64) -> Result<Row, LineError> {
        let row = match line.kind()? {
            kinds::ENTITY => return self.entity(line.read()?, number),
            kinds::CLOCK => {
                let ClockLine { tick: Count(tick), random, arrivals: Count(arrivals) } =
                    line.read()?;
                self.arrivals = Some(arrivals);
                row(CLOCK, &[], &(SAVE_FORMAT, Clock { tick, random, arrivals }))
            }
            kinds::OP => {
                let OpLine { due, arrival, depth, from, to, verb, seen_tick } = line.read()?;
                let op = Op { from, to, verb, seen_tick };
                op.check().map_err(in_field("verb"))?;
                if depth > limits::CHAIN_DEPTH {
                    return Err(over("depth", limits::CHAIN_DEPTH as usize, "ops"));
                }
                self.job([due, arrival], &Job::Op { op, depth }, number)
            }
            kinds::BROADCAST => {
                let BroadcastLine { due, arrival, mut audience, perception } = line.read()?;
                audience.sort_unstable();
                self.job([due, arrival], &Job::Deliver(Delivery { audience, perception }), number)
            }
            kinds::RECORD => record(line.read()?)?,
            _ => return Err(LineError::new("it is not part of a world").within("kind")),
        };
        match self.others.insert(row.key.clone(), number) {
            Some(first) => Err(LineError::new(format!("it repeats line {first}; remove one"))),
            None => Ok(row),
        }
    }

    /// Checks the lines against each other. A mistake comes with the number of its line.
    pub fn finish(self) -> Result<(), (u64, LineError)> {
        let mut root = None;
        for &(number, parent) in self.entities.values() {
            let cause = match parent {
                Some(parent) if self.entities.contains_key(&parent) => continue,
                Some(parent) => format!("no line is entity {parent}"),
                None => match root.replace(number) {
                    Some(first) => format!("only the root has none, and line {first} is the root"),
                    None => continue,
                },
            };
            return Err((number, LineError::new(cause).within("parent")));
        }
        match self.last_arrival.zip(self.arrivals) {
            Some(((arrival, number), arrivals)) if arrival >= arrivals => {
                let cause = format!("it must be below the clock's `arrivals`, {arrivals}");
                Err((number, LineError::new(cause).within("arrival")))
            }
            _ => Ok(()),
        }
    }

    fn entity(&mut self, line: EntityLine, number: u64) -> Result<Row, LineError> {
        let EntityLine { id, type_name, parent, pos, mut orientation, gait, props } = line;
        if !(1..=HIGHEST_ID).contains(&id.0) {
            return Err(LineError::new(format!("an id is from 1 to {HIGHEST_ID}")).within("id"));
        }
        if let Some((first, _)) = self.entities.insert(id, (number, parent)) {
            return Err(LineError::new(format!("line {first} is entity {id} too")).within("id"));
        }
        check_name("type", &type_name).map_err(in_field("type"))?;

        check_pose(None, Some(orientation)).map_err(in_field("orientation"))?;
        if !orientation.is_normalized() {
            orientation = orientation.normalize();
        }
        let mut motion = Motion { pos, orientation, ..Motion::default() };
        motion.check(id).map_err(in_field("pos"))?;
        motion.gait = gait.unwrap_or_default();
        motion.check(id).map_err(in_field("gait"))?;

        for (name, _) in props.iter() {
            check_name("property", name).map_err(in_field("props"))?;
        }
        // As in a patch, null is no value.
        let nulls = props.iter().filter(|(_, value)| **value == Value::Null);
        let props = props.with(nulls.map(|(name, _)| (name.clone(), None)));
        props.check_size().map_err(in_field("props"))?;
        Ok(row(ENTITY, &id.0.to_be_bytes(), &(type_name, parent, props, motion)))
    }

    fn job(&mut self, order @ [_, arrival]: [Count; 2], job: &Job, number: u64) -> Row {
        self.last_arrival = self.last_arrival.max(Some((arrival.0, number)));
        row(JOB, order.map(|count| count.0.to_be_bytes()).as_flattened(), job)
    }
}

fn record(RecordLine { owner, key, version, value, packed }: RecordLine) -> Result<Row, LineError> {
    check_name("ruleset", &owner).map_err(in_field("owner"))?;
    if owner.contains('/') {
        return Err(LineError::new("no ruleset's name has a slash").within("owner"));
    }
    if key.len() > limits::RECORD_KEY_BYTES {
        return Err(over("key", limits::RECORD_KEY_BYTES, "bytes"));
    }
    let bytes: ByteBuf = match (value, packed) {
        (Some(value), None) => {
            encode(&tags::unspell_all(value.0).map_err(|error| error.within("value"))?).into()
        }
        (None, Some(bytes)) => bytes,
        _ => return Err(LineError::new("a record has either `value` or `packed`")),
    };
    if bytes.len() > limits::RECORD_BYTES {
        return Err(over("value", limits::RECORD_BYTES, "bytes"));
    }
    Ok(row(RECORD, full_key(&owner, &key).as_bytes(), &(version, bytes)))
}

fn row(kind: u8, key: &[u8], value: &impl Serialize) -> Row {
    Row { key: [&[kind], key].concat(), value: Some(encode(value)) }
}

fn over(field: &str, limit: usize, unit: &str) -> LineError {
    in_field(field)(Error::limit("it", limit, unit))
}

fn in_field(field: &str) -> impl FnOnce(Error) -> LineError {
    move |error| LineError::new(error).within(field)
}
