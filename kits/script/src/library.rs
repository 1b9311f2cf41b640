//! A world's scripts: compiled once, with the handlers that each has.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use demesne_domains::kit::{Fault, Spot};
use demesne_domains::{Code, Error, closest};

use crate::machine::{self, Machine};
use crate::{limits, source};

/// The tables of handlers that a script may return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    Uses,
    Timers,
    Ops,
    Named,
    Hooks,
    Choices,
}

pub(crate) const GROUPS: [&str; 6] = ["uses", "timers", "ops", "named", "hooks", "choices"];
pub(crate) const OPS: [&str; 12] = [
    "create", "delete", "move", "set", "look", "talk", "wield", "hit", "trade", "enter", "leave",
    "travel",
];

/// For each group, the line on which each of its handlers starts.
pub(crate) type Handlers = [BTreeMap<String, u32>; GROUPS.len()];

#[derive(Default)]
pub(crate) struct Library {
    pub(crate) scripts: Vec<Script>,
    /// By path from `scripts/`, in lower case and with no extension.
    by_name: BTreeMap<String, usize>,
    /// Those that are not running.
    pub(crate) machines: Mutex<Vec<Machine>>,
}

pub(crate) struct Script {
    pub(crate) path: String,
    pub(crate) bytecode: Vec<u8>,
    /// Or why it is only a module, for others to require.
    pub(crate) handlers: Result<Handlers, String>,
}

impl Library {
    /// A script with a mistake is there but does nothing, so that its mistake causes no others.
    pub(crate) fn compile(sources: Vec<(&str, &str)>) -> (Arc<Self>, Vec<Fault>) {
        let (mut library, mut faults) = (Self::default(), Vec::new());
        for (path, text) in sources {
            if library.scripts.len() == limits::FILES {
                faults.push(
                    Spot::file(path).fault(format!("there are over {} scripts", limits::FILES)),
                );
                break;
            }
            if library.by_name.insert(name_of(path), library.scripts.len()).is_some() {
                faults.push(
                    Spot::file(path).fault("another script's name differs only in letter case"),
                );
            }
            let bytecode = compile(path, text).unwrap_or_else(|fault| {
                faults.push(fault);
                machine::compiler().compile("return {}").expect("it is sound")
            });
            let handlers = Ok(Handlers::default());
            library.scripts.push(Script { path: path.to_owned(), bytecode, handlers });
        }
        for at in (0..library.scripts.len()).filter(|_| faults.is_empty()).collect::<Vec<_>>() {
            match machine::survey(&library, at) {
                Ok(handlers) => library.scripts[at].handlers = handlers,
                Err(failure) => faults.push(failure.into_fault()),
            }
        }
        // A module's mistake is met again by each script that requires it.
        faults.sort_by(|a, b| (&a.at.file, a.at.line).cmp(&(&b.at.file, b.at.line)));
        faults.dedup();
        (Arc::new(library), faults)
    }

    /// The script that a property or a `require` calls `name`.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Error> {
        let found = self.by_name.get(name).or_else(|| self.by_name.get(&name_of(name)));
        found.copied().ok_or_else(|| {
            let hint = match closest(&name_of(name), self.by_name.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean {meant:?}?"),
                None => "a script is a .luau file in scripts/".to_owned(),
            };
            let name = &name[..name.floor_char_boundary(128)];
            Error::new(Code::Invalid, format!("there is no script {name:?}")).with_hint(hint)
        })
    }

    /// What `require(wanted)` means in the file at `from`.
    pub(crate) fn resolve(&self, from: &str, wanted: &str) -> Result<usize, Error> {
        let outside = || Error::new(Code::Invalid, "`require` reads only from inside scripts/");
        let (wanted, from) = (wanted.trim().replace('\\', "/"), name_of(from));
        if wanted.starts_with(['/', '@']) || wanted.contains(':') {
            return Err(outside());
        }
        let mut parts = Vec::from_iter(from.split('/').filter(|_| wanted.starts_with('.')));
        parts.pop();
        for part in wanted.split('/') {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop().ok_or_else(outside)?,
                part => parts.push(part),
            }
        }
        self.find(&parts.join("/"))
    }
}

impl Script {
    /// The line on which its handler of this name starts, if it has one.
    pub(crate) fn handler(&self, group: Group, name: &str) -> Option<u32> {
        self.handlers.as_ref().ok()?[group as usize].get(name).copied()
    }
}

fn name_of(path: &str) -> String {
    let path = path.trim().to_lowercase().replace('\\', "/");
    let path = path.strip_prefix("scripts/").unwrap_or(&path);
    path.strip_suffix(".luau").unwrap_or(path).to_owned()
}

fn compile(path: &str, text: &str) -> Result<Vec<u8>, Fault> {
    let file = Spot::file(path);
    if text.len() > limits::FILE_BYTES {
        let fault = file.fault(format!("a script is at most {} KiB", limits::FILE_BYTES >> 10));
        return Err(fault.with_help("split it, and `require` the parts"));
    }
    let compile = |text: &str| {
        machine::compiler().compile(text).map_err(|error| {
            let message = match error {
                mlua::Error::SyntaxError { message, .. } => message,
                other => other.to_string(),
            };
            let placed = message.trim_start_matches(':').split_once(": ");
            match placed.and_then(|(line, cause)| Some((line.parse().ok()?, cause))) {
                Some((line, cause)) => file.clone().line(line).fault(cause),
                None => file.fault(message),
            }
        })
    };
    compile(text)?;
    compile(&source::portable(text).map_err(|line| {
        let fault = file.clone().line(line).fault("this `^` would differ between machines");
        fault.with_help("use math.pow(x, y); `^` takes only the powers 2, 3 and 0.5")
    })?)
}
