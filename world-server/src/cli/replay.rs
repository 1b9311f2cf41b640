//! `world-server replay`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufReader, Read};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use demesne_domains::{
    Ending, EntityId, Input, Reload, Replay, ReplayError, Rewind, Rules, RulesBuilder, Turn, World,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::outcome::{Failure, Outcome};
use crate::folder::{self, Source};
use crate::reloader::Sources;

const EXAMPLES: &str = "\
Examples:
  world-server --record run.rec                     make a recording
  world-server replay run.rec                       check it
  world-server replay sent.rec --world arena --json check one from elsewhere, under your rules
  world-server replay run.rec --rewind 30           find rulesets that keep state of their own";

/// Play a recording again, and check every digest in it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct ReplayArgs {
    /// What --record wrote
    file: PathBuf,
    /// Where its rules are [default: where they were when it was recorded]
    #[arg(long, value_name = "NAME|DIR")]
    world: Option<OsString>,
    /// Stop at the end of this tick
    #[arg(long, value_name = "TICK")]
    until: Option<u64>,
    /// After every N ticks, go back N ticks and check that they come out the same again
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    rewind: Option<u64>,
    /// Threads that share each step
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,
}

/// What has been played and found to agree.
struct Verified {
    start_tick: u64,
    start_digest: u64,
    tick: u64,
    digest: u64,
    admin_inputs: usize,
    rewinds: u64,
}

pub(super) fn run(args: ReplayArgs, kits: RulesBuilder) -> ExitCode {
    let replayed = catch_unwind(AssertUnwindSafe(|| replay(&args, kits))).unwrap_or_else(|_| {
        let help = "if the recorded server stopped on this fault too, a ruleset has it";
        Err(failure("the world stopped on a fault, shown above", Some(help)))
    });
    replayed.unwrap_or_else(Outcome::from).print(args.json)
}

fn replay(args: &ReplayArgs, kits: RulesBuilder) -> Result<Outcome, Failure> {
    let unplayable = |error: ReplayError| {
        let help = match error {
            ReplayError::OtherRules(_) => Some("name the world as it was then with --world"),
            ReplayError::OtherRelease(_) => Some("play it with the release that made it"),
            ReplayError::NotARecording => Some("`world-server --record FILE` makes one"),
            _ => None,
        };
        failure(format!("cannot play {:?}: {error}", args.file), help)
    };
    let file = File::open(&args.file).map_err(|error| unplayable(error.into()))?;
    let progress = progress(file.metadata().map_or(0, |found| found.len()));
    let mut replay = Replay::open(BufReader::new(progress.wrap_read(file))).map_err(unplayable)?;

    let mut world = match start(&mut replay, args, &kits, unplayable) {
        Err(failure) if args.world.is_none() => {
            let rules = rules_before_reload(args, &kits).ok_or(failure)?;
            replay.start(rules).map_err(unplayable)?
        }
        world => world?,
    };
    world.set_threads(args.threads).map_err(|error| failure(error.to_string(), None))?;
    let verified = play(&mut replay, &mut world, args, &kits, unplayable)?;
    let has_diverged = matches!(replay.ending(), Some(Ending::Diverged(_)));
    if let Some(until) = args.until.filter(|&until| until != verified.tick && !has_diverged) {
        let side = if until < verified.tick { "starts" } else { "ends" };
        let cause = format!("it has no tick {until}: the recording {side} at {}", verified.tick);
        return Err(failure(cause, None));
    }
    Ok(verified.outcome(replay.ending()))
}

fn start(
    replay: &mut Replay<impl Read>,
    args: &ReplayArgs,
    kits: &RulesBuilder,
    unplayable: impl Fn(ReplayError) -> Failure,
) -> Result<World, Failure> {
    let source = match &args.world {
        Some(world) => Source::parse(world)?,
        None => Source::parse(replay.label()).map_err(|_| {
            let cause = format!("the recording's world, {:?}, is not here", replay.label());
            failure(cause, Some("say where it is with --world"))
        })?,
    };
    let loaded =
        folder::load(&source, kits.clone()).map_err(|it| Failure::of_world(&source, it))?;
    replay.start(loaded.rules).map_err(unplayable)
}

/// A folder that was reloaded is no longer as it was, so the recording holds how that was.
fn rules_before_reload(args: &ReplayArgs, kits: &RulesBuilder) -> Option<Arc<Rules>> {
    let replay = Replay::open(BufReader::new(File::open(&args.file).ok()?)).ok()?;
    let files = Sources::at_start(replay.first_reload().ok()??.source())?;
    Some(folder::load_copy(files, kits.clone()).ok()?.rules)
}

fn supply(reload: &mut Reload, sources: &mut Sources, kits: &RulesBuilder) -> Result<(), Failure> {
    let cannot = |cause: String| failure(format!("a reload cannot be played: {cause}"), None);
    let files = sources.follow(reload.source()).ok_or_else(|| cannot("it has no files".into()))?;
    let loaded = folder::load_copy(files, kits.clone()).map_err(|it| cannot(it.to_string()))?;
    reload.supply(loaded.rules).map_err(|error| cannot(error.message))
}

fn play(
    replay: &mut Replay<impl Read>,
    world: &mut World,
    args: &ReplayArgs,
    kits: &RulesBuilder,
    unplayable: impl Fn(ReplayError) -> Failure + Copy,
) -> Result<Verified, Failure> {
    let (tick, digest) = (world.tick(), world.digest());
    let mut verified = Verified {
        start_tick: tick,
        start_digest: digest,
        tick,
        digest,
        admin_inputs: 0,
        rewinds: 0,
    };
    let mut rewinding = args.rewind.map(|ticks| (ticks, Rewind::new(ticks)));
    let mut sources = Sources::default();
    while args.until.is_none_or(|last| world.tick() < last)
        && let Some(mut turn) = replay.next_turn().map_err(unplayable)?
    {
        let online = world.online();
        let mut admin_inputs =
            turn.inputs().iter().filter(|it| is_privileged(it, world, &online)).count();
        if let Turn::Reload(reload) = &mut turn {
            supply(reload, &mut sources, kits)?;
            admin_inputs += 1;
        }
        let is_tick = matches!(turn, Turn::Step(_));
        let output = match &mut rewinding {
            Some((_, rewind)) => rewind.play(world, turn),
            None => world.play(turn),
        };
        if !replay.check(&output).map_err(unplayable)? {
            break;
        }
        (verified.tick, verified.digest) = (world.tick(), world.digest());
        verified.admin_inputs += admin_inputs;
        if let Some((ticks, rewind)) = &mut rewinding
            && is_tick
            && (verified.tick - verified.start_tick).is_multiple_of(*ticks)
        {
            // A reload cannot be undone.
            let ticks = rewind.reach(world).min(*ticks);
            play_again(world, rewind, ticks)?;
            verified.rewinds += 1;
        }
    }
    Ok(verified)
}

fn play_again(world: &mut World, rewind: &mut Rewind, ticks: u64) -> Result<(), Failure> {
    let (tick, digest) = (world.tick(), world.digest());
    let undone = rewind.go_back(world, ticks).map_err(|error| {
        failure(format!("at tick {tick}, {}", error.message), error.hint.as_deref())
    })?;
    undone.into_iter().for_each(|turn| drop(rewind.play(world, turn)));
    if world.digest() != digest {
        let cause = format!("after going back {ticks} ticks, tick {tick} came out otherwise");
        return Err(failure(cause, Some("a ruleset must keep all its state in the world")));
    }
    Ok(())
}

/// Whether no player can have sent it.
fn is_privileged(input: &Input, world: &World, online: &[EntityId]) -> bool {
    match *input {
        Input::Admin(_) | Input::Attach(..) | Input::Detach(_) | Input::Place(_) => true,
        // A stream outlives a deleted character by a tick.
        Input::Steer { entity, .. } | Input::Wait(entity) => {
            online.binary_search(&entity).is_err() && world.entity(entity).is_ok()
        }
        _ => false,
    }
}

impl Verified {
    fn outcome(self, ending: Option<&Ending>) -> Outcome {
        let Self { start_tick, start_digest, tick, digest, admin_inputs, rewinds } = self;
        let (ticks, digest) = (tick - start_tick, format!("{digest:016x}"));
        let divergence = if let Some(Ending::Diverged(it)) = ending { Some(it) } else { None };
        let json = json!({
            "ticks": ticks,
            "digest": digest,
            "diverged_at": divergence.map(|it| it.tick),
            "entity": divergence.and_then(|it| it.entity).map(|id| id.to_string()),
            "property": divergence.map(|it| &it.property),
            "cut": ending == Some(&Ending::Cut),
            "start_tick": start_tick,
            "start_digest": format!("{start_digest:016x}"),
            "admin_inputs": admin_inputs,
            "rewinds": rewinds,
        });
        let mut text = format!(
            "{ticks} ticks agree with the recording, from tick {start_tick} to tick {tick}, with \
             {admin_inputs} admin commands among them.\nThe digest is {digest}."
        );
        if rewinds > 0 {
            text += &format!("\nIt went back {rewinds} times, and came out the same.");
        }
        if ending == Some(&Ending::Cut) {
            text += "\nThe recording is cut there: its server crashed, or is still running.";
        }
        let diverged = divergence.map(|divergence| {
            format!(
                "error: the replay leaves the recording: {divergence}\nhelp: the recording was \
                 altered, this build's code is not the recorder's, or a ruleset is not deterministic"
            )
        });
        Outcome::new(diverged.map_or(Ok(text), Err), json)
    }
}

fn failure(cause: impl Into<String>, help: Option<&str>) -> Failure {
    Failure { cause: cause.into(), help: help.map(str::to_owned), problems: Default::default() }
}

/// It shows only on a terminal.
fn progress(bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("Replaying {wide_bar} {percent}% {eta}");
    let style = style.expect("the template is a valid one");
    ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear)
}

#[cfg(test)]
mod tests {
    use demesne_domains::{Harness, NewEntity, Op, Rules, Vec3};

    use super::*;

    #[test]
    fn steering_what_no_player_plays_counts_as_an_admins_doing() {
        let mut world = Harness::new(Rules::builder().build().unwrap());
        let ada = world.join("Ada").unwrap();
        let guard = Op::create(world.root().id(), NewEntity::of("character"));
        let guard = world.input(Input::Admin(guard)).unwrap().entity.unwrap().id();
        for (entity, expected) in [(ada, false), (guard, true)] {
            for input in [Input::Wait(entity), Input::Steer { entity, propel: Vec3::X, yaw: None }]
            {
                assert_eq!(is_privileged(&input, &world, &world.online()), expected);
            }
        }
    }
}
