//! `--config`: the flags of `run`, from a TOML file. A flag beats the environment, which beats the file.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use demesne_domains::closest;
use toml::de::{DeTable, DeValue};

use crate::folder::{self, escape};

const MOST_BYTES: u64 = 1 << 20;

/// The arguments that stand for what the file sets, and that `args` and the environment do not.
pub(super) fn from_file(command: Command, args: &[OsString]) -> Result<Vec<OsString>, String> {
    // The flags may be incomplete without the file.
    let Ok(matches) = command.clone().ignore_errors(true).try_get_matches_from(args) else {
        return Ok(Vec::new());
    };
    let (None | Some(("run", _))) = matches.subcommand() else { return Ok(Vec::new()) };
    let given = matches.subcommand_matches("run").unwrap_or(&matches);
    let Ok(Some(path)) = given.try_get_one::<PathBuf>("config") else { return Ok(Vec::new()) };
    let text = read(path).map_err(|cause| format!("cannot read {path:?}: {cause}"))?;
    arguments(&command, given, path, &text).map_err(|(offset, cause)| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        escape(&format!("{}:{line}: {cause}", path.display())).to_string()
    })
}

fn read(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    match folder::decode_text(&bytes) {
        _ if bytes.len() as u64 > MOST_BYTES => Err(std::io::Error::other("it is over 1 MiB")),
        (_, Some(_)) => Err(std::io::Error::other("it is not in UTF-8")),
        (text, None) => Ok(text),
    }
}

/// A mistake comes with its offset. It never quotes the file, which may hold a password.
fn arguments(
    command: &Command,
    given: &ArgMatches,
    path: &Path,
    text: &str,
) -> Result<Vec<OsString>, (usize, String)> {
    let table = DeTable::parse(text).map_err(|error| {
        (error.span().map_or(0, |span| span.start), format!("invalid TOML: {}", error.message()))
    })?;
    let settings =
        || command.get_arguments().filter(|it| it.get_env().is_some() && it.get_id() != "config");
    let (mut arguments, mut seen) = (Vec::new(), Vec::new());
    for (key, value) in table.get_ref() {
        let (at, name) =
            (key.span().start, key.get_ref().trim().to_lowercase().replace(['_', ' '], "-"));
        let Some(setting) = settings().find(|it| it.get_long() == Some(&name)) else {
            let help = match closest(&name, settings().filter_map(Arg::get_long)) {
                Some(meant) => format!("did you mean {meant:?}?"),
                None => "the keys are the flags in `world-server run --help`".to_owned(),
            };
            return Err((at, format!("there is no setting {name:?}; {help}")));
        };
        if seen.contains(&name) {
            return Err((at, format!("`{name}` is set twice")));
        }
        let words = words(setting, value.get_ref(), path.parent().unwrap_or(path));
        let words = words.map_err(|cause| (at, format!("`{name}`: {cause}")))?;
        let source = given.value_source(setting.get_id().as_str());
        if matches!(source, None | Some(ValueSource::DefaultValue)) {
            arguments.extend(words);
        }
        seen.push(name);
    }
    Ok(arguments)
}

fn words(setting: &Arg, value: &DeValue<'_>, beside: &Path) -> Result<Vec<OsString>, String> {
    let flag = format!("--{}", setting.get_long().unwrap_or_default());
    let text = match (setting.get_action(), value) {
        (ArgAction::SetTrue, DeValue::Boolean(is_set)) => {
            return Ok(Vec::from_iter(is_set.then(|| flag.into())));
        }
        (ArgAction::SetTrue, _) => return Err("expected true or false".to_owned()),
        (ArgAction::Append, DeValue::Array(items)) => {
            let each = items.iter().map(|item| words(setting, item.get_ref(), beside));
            return each.collect::<Result<Vec<_>, _>>().map(|all| all.concat());
        }
        (_, DeValue::String(text)) => text.trim().to_owned(),
        (_, DeValue::Integer(number)) => number.to_string(),
        (_, DeValue::Float(number)) => number.as_str().trim_end_matches(".0").to_owned(),
        (_, DeValue::Boolean(is_on)) => if *is_on { "on" } else { "off" }.to_owned(),
        _ => return Err("expected text or a number".to_owned()),
    };
    // A path starts at the file, wherever the server is started from.
    let is_path = match setting.get_value_names().and_then(<[_]>::first).map(|it| it.as_str()) {
        Some("DIR" | "FILE") => true,
        Some("NAME|DIR") => beside.join(&text).exists(),
        _ => false,
    };
    let mut word = OsString::from(format!("{flag}="));
    word.push(if is_path { beside.join(text) } else { text.into() });

    let alone = Arg::new("alone").long("alone").ignore_case(true);
    let alone = Command::new("")
        .no_binary_name(true)
        .arg(alone.value_parser(setting.get_value_parser().clone()));
    let tried = word.to_string_lossy().replacen(&flag, "--alone", 1);
    let cause = |error: clap::Error| match std::error::Error::source(&error) {
        Some(cause) => cause.to_string(),
        None => {
            let choices = setting.get_possible_values();
            format!(
                "expected {}",
                Vec::from_iter(choices.iter().map(|it| it.get_name())).join(" or ")
            )
        }
    };
    alone.try_get_matches_from([tried]).map(|_| vec![word]).map_err(cause)
}
