//! A script's error, with its file and line.

use std::fmt;

use demesne_domains::kit::{Fault, Spot};

use crate::limits;

pub(crate) struct Failure {
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(super) cause: String,
    is_of_memory: bool,
}

impl Failure {
    pub(super) fn at((file, line): (&str, u32), cause: String) -> Self {
        Self { file: file.to_owned(), line, cause, is_of_memory: false }
    }

    pub(super) fn of_memory(place: (&str, u32)) -> Self {
        let cause = format!("it allocated over {} MiB of memory", limits::MEMORY_BYTES >> 20);
        Self { is_of_memory: true, ..Self::at(place, cause) }
    }

    /// `handler` is where the handler starts, for an error that names no better place.
    pub(super) fn of(handler: (&str, u32), error: &mlua::Error) -> Self {
        if Self::is_out_of_memory(error) {
            return Self::of_memory(handler);
        }
        let (message, traceback) = match error {
            mlua::Error::RuntimeError(text) => {
                let (message, traceback) =
                    text.split_once("\nstack traceback:").unwrap_or((text, ""));
                (message.to_owned(), traceback)
            }
            mlua::Error::CallbackError { traceback, cause } => match &**cause {
                mlua::Error::RuntimeError(text) => (text.clone(), traceback.as_str()),
                other => (Self::of(handler, other).cause, traceback.as_str()),
            },
            other => (other.to_string(), ""),
        };
        let (place, cause) =
            placed(&message).map_or((None, &*message), |(at, cause)| (Some(at), cause));
        let callers = traceback.lines().filter_map(|line| Some(placed(line.trim())?.0));
        let place =
            place.into_iter().chain(callers).find(|(file, _)| *file != super::sandbox::PRELUDE);
        let hint = match cause {
            "attempt to modify a readonly table" => {
                "; globals cannot be set: use `local`, and keep what must last in properties"
            }
            _ => "",
        };
        Self::at(place.unwrap_or(handler), format!("{cause}{hint}"))
    }

    pub(crate) fn is_out_of_memory(error: &mlua::Error) -> bool {
        match error {
            mlua::Error::MemoryError(_) => true,
            mlua::Error::RuntimeError(text) => text.starts_with("not enough memory"),
            mlua::Error::CallbackError { cause, .. } => Self::is_out_of_memory(cause),
            mlua::Error::BadArgument { cause, .. } => Self::is_out_of_memory(cause),
            _ => false,
        }
    }

    pub(super) fn is_of_memory(&self) -> bool {
        self.is_of_memory
    }

    pub(crate) fn into_fault(self) -> Fault {
        Spot::file(self.file).line(self.line).fault(self.cause)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.cause)
    }
}

/// Splits `scripts/door.luau:12: cause`.
fn placed(text: &str) -> Option<((&str, u32), &str)> {
    let (file, rest) = text.split_once(':')?;
    let (line, cause) = rest.split_once(':').unwrap_or((rest, ""));
    let is_ours = file.to_lowercase().ends_with(".luau");
    Some(((file, line.parse().ok().filter(|_| is_ours)?), cause.trim_start()))
}
