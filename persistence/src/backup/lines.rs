//! The backup as JSON Lines: a header, the store's own lines and the world's, and an end.

use std::io::{BufRead, Read};

use demesne_domains::readable::{Importer, Line, LineError};
use demesne_domains::{check_player_name, limits};
use serde::{Deserialize, Serialize};

use super::{BackupError, Gathering, counter_named};
use crate::database::Registered;
use crate::{Account, Role, Sanction, Standing};

const FORMAT: u32 = 1;

/// Room for the largest record, spelt at its longest.
const LINE_BYTES: u64 = 64 << 20;

const HEADER: &str = "demesne";
const COUNTER: &str = "counter";
const SETTING: &str = "setting";
const ACCOUNT: &str = "account";
const ZONE: &str = "zone";
const END: &str = "end";

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct CounterLine {
    name: String,
    value: u64,
}

#[derive(Serialize, Deserialize)]
struct SettingLine {
    key: String,
    value: String,
}

#[derive(Serialize, Deserialize)]
struct AccountLine {
    name: String,
    /// Absent where it is the name in lower case, as the server makes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    /// It must be given: null makes a guest, whom anybody can log in as.
    #[serde(deserialize_with = "Option::deserialize")]
    password_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ban: Option<Sanction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mute: Option<Sanction>,
}

#[derive(Serialize, Deserialize)]
struct ZoneLine {
    number: u32,
}

#[derive(Serialize, Deserialize)]
struct End {}

pub(super) fn write(line: &Line, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, line)
        .expect("plain data encodes, and a Vec takes every write");
    out.push(b'\n');
}

pub(super) fn header() -> Line {
    Line::new(HEADER, &Header { format: FORMAT })
}

pub(super) fn registered(item: Registered) -> Line {
    match item {
        Registered::Counter(counter, value) => {
            Line::new(COUNTER, &CounterLine { name: counter.name().to_owned(), value })
        }
        Registered::Setting(key, value) => Line::new(SETTING, &SettingLine { key, value }),
        Registered::Account(key, Account { name, password_hash, standing }) => {
            let key = Some(key).filter(|key| check_player_name(&name).as_ref() != Ok(key));
            let Standing { role, ban, mute } = standing;
            let role = Some(role).filter(|role| *role != Role::Player);
            Line::new(ACCOUNT, &AccountLine { name, key, password_hash, role, ban, mute })
        }
    }
}

pub(super) fn zone(number: u32) -> Line {
    Line::new(ZONE, &ZoneLine { number })
}

pub(super) fn end() -> Line {
    Line::new(END, &End {})
}

pub(super) fn read(file: &mut dyn BufRead, gathering: &mut Gathering) -> Result<(), BackupError> {
    let (mut importer, mut bytes) = (Importer::default(), Vec::new());
    let (mut has_begun, mut has_end) = (false, false);
    for number in 1.. {
        bytes.clear();
        if file.take(LINE_BYTES + 1).read_until(b'\n', &mut bytes).map_err(BackupError::io)? == 0 {
            break;
        }
        let line = match parse(&bytes) {
            Ok(None) => continue,
            Ok(Some(line)) => line,
            Err(cause) if has_begun && !has_end && is_last(&bytes) => {
                return Err(BackupError::on_line(
                    number,
                    format!("{cause}; is the file cut short?"),
                ));
            }
            Err(cause) if has_begun => return Err(BackupError::on_line(number, cause)),
            Err(cause) => return Err(no_backup(&format!("line {number}: {cause}"))),
        };
        let on_line = |cause| BackupError::on_line(number, cause);
        if !std::mem::replace(&mut has_begun, true) {
            read_header(line, number)?;
        } else if line.kind() == Ok(END) {
            has_end = true;
        } else if line.kind() == Ok(ZONE) {
            std::mem::take(&mut importer)
                .finish()
                .map_err(|(line, it)| BackupError::on_line(line, it))?;
            let ZoneLine { number } = line.read().map_err(|error| on_line(error.to_string()))?;
            gathering.begin_zone(number).map_err(on_line)?;
        } else {
            add(line, number, &mut importer, gathering).map_err(on_line)?;
        }
    }
    match (has_begun, has_end) {
        (false, _) => Err(no_backup("it is empty")),
        (true, false) => Err(BackupError(format!(
            r#"it is cut short: it has no line {{"kind": "{END}"}}; copy it again"#
        ))),
        (true, true) => importer.finish().map_err(|(line, it)| BackupError::on_line(line, it)),
    }
}

/// `None` for a blank line.
fn parse(bytes: &[u8]) -> Result<Option<Line>, String> {
    if bytes.len() as u64 > LINE_BYTES {
        return Err(format!("it is over the limit of {} MiB", LINE_BYTES >> 20));
    }
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if text.is_empty() {
        return Ok(None);
    }
    serde_json::from_str(text).map(Some).map_err(|error| {
        // The parser has seen only this line, and calls it line 1.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        format!("bad JSON at column {}: {cause}", error.column())
    })
}

fn is_last(bytes: &[u8]) -> bool {
    !bytes.ends_with(b"\n")
}

fn read_header(line: Line, number: u64) -> Result<(), BackupError> {
    if line.kind() != Ok(HEADER) {
        return Err(no_backup(&format!("line {number} is not the header")));
    }
    let Header { format } = line.read().map_err(|error| BackupError::on_line(number, error))?;
    if format > FORMAT { Err(BackupError::newer(format, FORMAT)) } else { Ok(()) }
}

fn add(
    line: Line,
    number: u64,
    importer: &mut Importer,
    gathering: &mut Gathering,
) -> Result<(), String> {
    if line.kind().is_ok_and(|kind| Importer::KINDS.contains(&kind)) {
        let row = importer.row(line, number).map_err(|error| error.to_string())?;
        return gathering.add_row(row.key, row.value.unwrap_or_default());
    }
    gathering.register(read_registered(line).map_err(|error| error.to_string())?)
}

fn read_registered(line: Line) -> Result<Registered, LineError> {
    match line.kind()? {
        COUNTER => {
            let CounterLine { name, value } = line.read()?;
            let unknown = || LineError::new("it is neither epoch nor ids").within("name");
            Ok(Registered::Counter(counter_named(&name).ok_or_else(unknown)?, value))
        }
        SETTING => {
            let SettingLine { key, value } = line.read()?;
            check_text("key", &key, limits::RECORD_KEY_BYTES)?;
            check_text("value", &value, limits::VALUE_BYTES)?;
            Ok(Registered::Setting(key, value))
        }
        ACCOUNT => {
            let AccountLine { name, key, password_hash, role, ban, mute } = line.read()?;
            let key = key.map_or_else(|| check_player_name(&name), Ok);
            let key = key.map_err(|error| LineError::new(error).within("name"))?;
            check_text("key", &key, limits::RECORD_KEY_BYTES)?;
            check_text("name", &name, limits::RECORD_KEY_BYTES)?;
            let hash = password_hash.as_deref().unwrap_or_default();
            check_text("password_hash", hash, limits::RECORD_KEY_BYTES)?;
            for (field, sanction) in [("ban", &ban), ("mute", &mute)] {
                let reason = sanction.as_ref().map_or("", |it| &it.reason);
                check_text(field, reason, limits::RECORD_KEY_BYTES)?;
            }
            let standing = Standing { role: role.unwrap_or_default(), ban, mute };
            if password_hash.is_none() && standing.role != Role::Player {
                return Err(LineError::new("a guest can only be a player").within("role"));
            }
            Ok(Registered::Account(key, Account { name, password_hash, standing }))
        }
        HEADER => Err(LineError::new("it is a second header; a file holds one world")),
        unknown => {
            let unknown: String = unknown.chars().take(32).collect();
            let kinds =
                [Importer::KINDS, &[ACCOUNT, SETTING, COUNTER, ZONE, END]].concat().join(", ");
            Err(LineError::new(format!("{unknown:?} is not one of {kinds}")).within("kind"))
        }
    }
}

/// PostgreSQL holds no NUL in text, and no long key in an index.
fn check_text(field: &str, text: &str, limit: usize) -> Result<(), LineError> {
    if text.len() <= limit && !text.contains('\0') {
        return Ok(());
    }
    Err(LineError::new(format!("it has a NUL, or is over {limit} bytes")).within(field))
}

fn no_backup(cause: &str) -> BackupError {
    BackupError(format!(
        "it is no backup ({cause}): give a file from `world-admin backup`, or JSON Lines in UTF-8 \
         whose first line is {{\"kind\": \"{HEADER}\", \"format\": {FORMAT}}}"
    ))
}
