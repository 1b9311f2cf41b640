//! The command line of `world-server`, for a game that builds its own server with its own rulesets.

mod author;
mod bake;
mod export;
mod exposure;
mod import;
mod logging;
mod outcome;
mod replay;
mod run;
mod settings;
mod store;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use demesne_domains::RulesBuilder;

use crate::folder::Source;

const EXAMPLES: &str = "\
Examples:
  world-server                                 serve the world demo from ./data
  world-server new my-world                    make a world folder
  world-server check my-world                  list every mistake in it
  world-server --world my-world --data my-data serve it";

/// Serves a persistent 3D world over gRPC.
#[derive(Parser)]
#[command(name = "world-server", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::RunArgs,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::RunArgs>),
    New(author::NewArgs),
    Check(author::CheckArgs),
    #[command(subcommand)]
    Import(import::Format),
    Bake(bake::BakeArgs),
    Replay(replay::ReplayArgs),
    Export(export::ExportArgs),
}

/// Runs the command that this process's arguments ask for. `kits` gives the rulesets, domains and
/// types that world folders may use on top of the built-in ones.
pub fn main(kits: impl Fn() -> RulesBuilder) -> ExitCode {
    let mut args = json_last(std::env::args_os().collect());
    match settings::from_file(Cli::command(), &args) {
        Ok(more) => args.extend(more),
        Err(cause) => {
            _ = writeln!(io::stderr(), "error: {cause}");
            return ExitCode::from(2);
        }
    }
    let program = args.first().and_then(|it| std::path::Path::new(it).file_stem());
    let program = program.map_or("world-server".into(), |it| it.to_string_lossy());
    let matches = in_own_words(Cli::command(), &program).get_matches_from(&args);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match cli.command.unwrap_or(Command::Run(cli.run.into())) {
        Command::Run(args) => run::run(*args, kits()),
        Command::New(args) => author::run_new(args, kits),
        Command::Check(args) => author::run_check(args, kits),
        Command::Import(format) => import::run(format, kits),
        Command::Bake(args) => bake::run(args, kits()),
        Command::Replay(args) => replay::run(args, kits()),
        Command::Export(args) => export::run(args),
    }
}

/// Has the help of a game's server name that program and its world.
fn in_own_words(command: clap::Command, program: &str) -> clap::Command {
    let reword = |text: &clap::builder::StyledStr| {
        text.to_string()
            .replace("world-server", program)
            .replace("the world demo", &format!("the world {}", Source::usual()))
    };
    let examples = command.get_after_help().map(reword).unwrap_or_default();
    let command = command.mut_subcommands(|it| in_own_words(it, program)).mut_args(|it| {
        match it.get_help().map(reword) {
            Some(help) => it.help(help),
            None => it,
        }
    });
    if examples.is_empty() { command } else { command.after_help(examples) }
}

/// `--json` may come before a command too, where clap would take it for an option of the default one.
fn json_last(mut args: Vec<OsString>) -> Vec<OsString> {
    let is_command = |arg: &OsString| arg.to_str().is_some_and(Command::has_subcommand);
    if args.get(1).is_some_and(|arg| arg == "--json") && args.get(2).is_some_and(is_command) {
        args.swap(1, 2);
    }
    if args.len() > 3 && args[1] == "import" && args[2] == "--json" {
        args.swap(2, 3);
    }
    args
}
