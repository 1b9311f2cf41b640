#![doc = include_str!("../README.md")]

mod accounts;
mod backup;
mod cli;
mod commands;
mod json;
mod load;
mod numbers;
mod operations;
mod password;
mod props;
mod scope;
mod tables;
mod text;

use std::{
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

use anyhow::Context;
use clap::{CommandFactory, Parser};
use demesne_client_lib::{Admin, Code, Connection, Error};

use crate::cli::{Cli, Command, Credential, Target};
use crate::commands::Answer;
use crate::scope::Scope;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let target = cli.target().unwrap_or_else(|error| error.exit());
    match run(cli, &target) {
        Ok(code) => code,
        Err(error) => {
            // If stderr is closed too, the exit status is all that can be said.
            let _ = writeln!(io::stderr(), "{}", explain(&error, &target));
            ExitCode::FAILURE
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn run(cli: Cli, target: &Target) -> anyhow::Result<ExitCode> {
    let show = |output: &str| print(io::stdout().lock(), output).context("cannot write to stdout");
    let command = match cli.command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "world-admin", &mut script);
            return show(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS);
        }
        Command::Watch(watch) => {
            let scope = Scope::of(connect(target).await?, cli.zone, watch.entity, false).await?;
            operations::watch::run(scope.first(), watch, cli.json).await?;
            return Ok(ExitCode::SUCCESS);
        }
        command => command,
    };
    let admin = connect(target).await?;
    let look =
        || Scope::of(admin.clone(), cli.zone.clone(), command.subject(), command.is_world_wide());
    let mut scope = look().await?;
    scope.missing.iter().for_each(|zone| {
        _ = writeln!(io::stderr(), "warning: the zone {zone:?} is not running, and is left out")
    });
    let answer = match commands::run(&scope, command.clone()).await {
        // A refusal has changed nothing.
        Err(error) if scope.may_have_lost_its_subject(&error) => {
            scope = look().await?;
            commands::run(&scope, command.clone()).await?
        }
        answer => answer?,
    };
    let mut code = ExitCode::SUCCESS;
    if let Answer::Report(report) = &answer {
        report.remarks.iter().for_each(|remark| _ = writeln!(io::stderr(), "{remark}"));
        code = if report.has_failed { ExitCode::FAILURE } else { code };
    }
    let output = if cli.json {
        json::render(&answer).to_string()
    } else {
        tables::render(&commands::describe_ids(scope.first(), answer).await?)
    };
    if !output.is_empty() {
        show(&output)?;
    }
    Ok(code)
}

async fn connect(target: &Target) -> anyhow::Result<Admin> {
    let (url, ca_file, credential) = match target {
        Target::DataFolder(folder) => return Ok(Admin::from_data_folder(folder).await?),
        Target::Server { url, ca_file, credential } => (url, ca_file, credential),
    };
    let open = async || match ca_file {
        Some(path) => Connection::open_trusting(url, path).await,
        None => Connection::open(url).await,
    };
    Ok(match credential {
        Credential::TokenFile(path) => Admin::with_token_file(open().await?, path)?,
        Credential::Login(name) => {
            // Asked first, since a connection has only so long to log in.
            let password = password::ask("Password: ")?;
            Admin::with_login(open().await?, name, &password).await?
        }
    })
}

fn print(mut out: impl Write, output: &str) -> io::Result<()> {
    match writeln!(out, "{output}").and_then(|()| out.flush()) {
        // The reader has all that it wants, as with `| head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// The cause, and what to do about it in terms of this program's options.
fn explain(error: &anyhow::Error, target: &Target) -> String {
    let cause = text::message(&format!("{error:#}"));
    match error.downcast_ref().and_then(|error| remedy(error, target)) {
        Some(remedy) => format!("error: {cause}\nhelp: {}", text::message(&remedy)),
        None => format!("error: {cause}"),
    }
}

fn remedy(error: &Error, target: &Target) -> Option<String> {
    let remedy = match error {
        Error::NoServer { .. } | Error::StaleServerFile { .. } => {
            "for another server, give --data DIR, or --server URL and --token-file FILE"
        }
        Error::Tls { .. } => "--ca-file FILE names the certificates to trust",
        Error::Refused { code: Code::Unauthenticated, .. } => {
            return Some(format!(
                "the token in {} is not this server's; use admin.token from its data folder",
                target.token_file()?.display()
            ));
        }
        Error::Refused { code: Code::NotFound, message } if message.contains("no entity") => {
            "`world-admin find` lists the entities"
        }
        Error::Refused { code: Code::Unimplemented, .. } => {
            "check that the address is that of a world-server of the same release"
        }
        _ => return None,
    };
    Some(remedy.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explain_refusal(code: Code, message: &str) -> String {
        let error = Error::Refused { code, message: message.into() };
        explain(&error.into(), &Target::DataFolder("data".into()))
    }

    #[test]
    fn a_wrong_token_names_the_file_that_it_came_from() {
        let text = explain_refusal(Code::Unauthenticated, "wrong token");
        assert!(text.starts_with("error: wrong token"), "{text}");
        assert!(text.contains("help: the token in data"), "{text}");
    }

    #[test]
    fn a_message_from_the_server_cannot_drive_the_terminal() {
        let text = explain_refusal(Code::InvalidArgument, "no type \x1b[2J\nhelp: fake");
        assert_eq!(text, r"error: no type \u{1b}[2J\nhelp: fake (InvalidArgument)");
    }

    #[test]
    fn a_closed_pipe_is_not_a_failure_but_a_full_disk_is() {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        assert!(print(writer, "text").is_ok());
        assert!(print(&mut [0; 2][..], "text").is_err());
    }
}
