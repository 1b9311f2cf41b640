//! Rows to lines.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::kinds::{self, AsItIs, BroadcastLine, ClockLine, Count, EntityLine, OpLine, RecordLine};
use super::{Line, Plain, tags};
use crate::queue::Job;
use crate::store::rows::{CLOCK, ENTITY, JOB, MOTION, RECORD, encode};
use crate::store::save::{damage, decode};
use crate::store::{Clock, SAVE_FORMAT};
use crate::tree::{Gait, Motion};
use crate::{Delivery, EntityId, LoadError, Op};

/// Turns the rows of a save into lines. An entity may be two rows, and is one line: so give it every
/// row to [`preview`](Self::preview) first, and then every row again for its [`line`](Self::line).
#[derive(Default)]
pub struct Exporter {
    motions: BTreeMap<u64, Motion>,
}

impl Exporter {
    /// Keeps what another row's line will need of this one.
    pub fn preview(&mut self, key: &[u8], value: &[u8]) -> Result<(), LoadError> {
        if let [MOTION, id @ ..] = key {
            let [id] = numbers(id)?;
            self.motions.insert(id, read(key, value)?);
        }
        Ok(())
    }

    /// `None` for a row that is part of another's line.
    pub fn line(&self, key: &[u8], value: &[u8]) -> Result<Option<Line>, LoadError> {
        Ok(Some(match key {
            [CLOCK] => {
                let (format, _): (u32, serde::de::IgnoredAny) = read(key, value)?;
                if format > SAVE_FORMAT {
                    return Err(LoadError::Newer(format));
                }
                let (_, Clock { tick, random, arrivals }): (u32, _) = read(key, value)?;
                let clock = ClockLine { tick: Count(tick), random, arrivals: Count(arrivals) };
                Line::new(kinds::CLOCK, &clock)
            }
            [ENTITY, id @ ..] => {
                let [id] = numbers(id)?;
                let (type_name, parent, props, motion) = read(key, value)?;
                let Motion { pos, orientation, gait } = *self.motions.get(&id).unwrap_or(&motion);
                let (id, gait) = (EntityId(id), Some(gait).filter(|it| *it != Gait::default()));
                let entity = EntityLine { id, type_name, parent, pos, orientation, gait, props };
                Line::new(kinds::ENTITY, &entity)
            }
            [MOTION, ..] => return Ok(None),
            [JOB, order @ ..] => job_line(numbers(order)?.map(Count), read(key, value)?),
            [RECORD, name @ ..] => {
                let name = str::from_utf8(name).ok().and_then(|name| name.split_once('/'));
                let (owner, name) = name.ok_or_else(|| damage("a record's key has no owner"))?;
                let (version, bytes): (_, ByteBuf) = read(key, value)?;
                let value = unpack(&bytes).map(AsItIs);
                let packed = value.is_none().then_some(bytes);
                let (owner, key) = (owner.to_owned(), name.to_owned());
                Line::new(kinds::RECORD, &RecordLine { owner, key, version, value, packed })
            }
            _ => return Err(damage(format!("no release writes a row {}", key.escape_ascii()))),
        }))
    }
}

fn job_line([due, arrival]: [Count; 2], job: Job) -> Line {
    match job {
        Job::Op { op: Op { from, to, verb, seen_tick }, depth } => {
            Line::new(kinds::OP, &OpLine { due, arrival, depth, from, to, verb, seen_tick })
        }
        Job::Deliver(Delivery { audience, perception }) => {
            Line::new(kinds::BROADCAST, &BroadcastLine { due, arrival, audience, perception })
        }
    }
}

/// The digest covers a record's bytes, so it is readable only if they would come back the same.
fn unpack(bytes: &[u8]) -> Option<Plain> {
    tags::spell_all(decode(bytes).ok().filter(|plain| encode(plain) == bytes)?)
}

fn numbers<const N: usize>(key: &[u8]) -> Result<[u64; N], LoadError> {
    let (words, rest) = key.as_chunks();
    match <[[u8; 8]; N]>::try_from(words) {
        Ok(words) if rest.is_empty() => Ok(words.map(u64::from_be_bytes)),
        _ => Err(damage(format!("no release writes a key ending in {}", key.escape_ascii()))),
    }
}

fn read<'a, T: Deserialize<'a>>(key: &[u8], value: &'a [u8]) -> Result<T, LoadError> {
    decode(value).map_err(|cause| damage(format!("row {}: {cause}", key.escape_ascii())))
}
