//! Asks for passwords. They are never arguments, which other users and the shell's history see.

use std::io::{self, BufRead, IsTerminal, Read};

use anyhow::{Context, ensure};

/// More than the server takes, so that it can name its own limit.
const MAX_LINE_BYTES: u64 = 4096;

/// From the terminal with no echo, or else the next line of stdin.
pub(crate) fn ask(prompt: &str) -> anyhow::Result<String> {
    let password =
        if io::stdin().is_terminal() { rpassword::prompt_password(prompt) } else { line() };
    let password = password.context("cannot read a password")?;
    ensure!(!password.is_empty(), "no password was given; type it, or pipe in a line with it");
    Ok(password)
}

/// One that is typed unseen is asked for twice.
pub(crate) fn ask_new() -> anyhow::Result<String> {
    let password = ask("New password: ")?;
    ensure!(!io::stdin().is_terminal() || ask("Again: ")? == password, "the two passwords differ");
    Ok(password)
}

fn line() -> io::Result<String> {
    let mut line = String::new();
    io::stdin().lock().take(MAX_LINE_BYTES).read_line(&mut line)?;
    Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}
