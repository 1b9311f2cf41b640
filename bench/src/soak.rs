//! The real `world-server` on the demo, for a long time, while bots come, play and go.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use demesne_client_lib::{Admin, Bot, Player};
use demesne_domains::Random;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::task::JoinSet;

use crate::{memory, progress};

pub(crate) const EXAMPLES: &str = "\
Examples:
  world-bench soak
  world-bench soak --world voxel --seconds 7200 --json";

const SAMPLES: u32 = 30;
/// Each bot takes turns with this many, so most characters are parked at any time.
const NAMES_PER_BOT: u64 = 4;

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// A bundled world or a world folder
    #[arg(long, value_name = "NAME|DIR", default_value = "demo")]
    world: String,
    /// Bots that play at once
    #[arg(long, value_name = "N", default_value_t = 50)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1000))]
    bots: u64,
    /// For how long
    #[arg(long, value_name = "S", default_value_t = 1800)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=604_800))]
    seconds: u32,
    /// The server [default: the world-server beside this program]
    #[arg(long, value_name = "FILE")]
    server: Option<PathBuf>,
}

#[derive(Default)]
struct Counts {
    visits: AtomicU64,
    actions: AtomicU64,
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(options: &Options) -> Result<(Value, String)> {
    let beside = std::env::current_exe()?.with_file_name("world-server");
    let (program, data) = (options.server.as_ref().unwrap_or(&beside), tempfile::tempdir()?);
    let mut server = Command::new(program)
        .args(["--listen", "127.0.0.1:0", "--json", "--world", &options.world, "--data"])
        .arg(data.path())
        .env("RUST_LOG", "warn")
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .with_context(|| format!("cannot start {program:?}; build it, or name it with --server"))?;
    let greeting =
        BufReader::new(server.stdout.take().expect("it is piped")).lines().next_line().await?;
    let greeting: Value = serde_json::from_str(&greeting.context("the server did not start")?)?;
    let (address, pid) = (greeting["address"].as_str().unwrap_or_default(), server.id());
    let admin = Admin::from_data_folder(data.path()).await?;

    let (duration, counts) =
        (Duration::from_secs(options.seconds.into()), Arc::<Counts>::default());
    let longest_visit_s = (duration.as_secs_f32() / 4.0).min(40.0);
    let visitor = |seed| come_and_go(address.to_owned(), seed, longest_visit_s, counts.clone());
    let mut bots = JoinSet::from_iter((0..options.bots).map(visitor));
    let mut table = "seconds  memory MiB  disk MiB  entities  visits  actions\n".to_owned();
    let (mut samples, start) = (Vec::new(), tokio::time::Instant::now());
    for number in progress::ticks("Playing", SAMPLES) {
        let elapsed = duration * (number + 1) / SAMPLES;
        if let Ok(Some(ended)) = tokio::time::timeout_at(start + elapsed, bots.join_next()).await {
            bail!("a bot failed after {:.0?}: {}", start.elapsed(), ended?);
        }
        let (rss, disk) = (pid.and_then(memory::rss_mib_of), mib_in(data.path())?);
        let [visits, actions] = [&counts.visits, &counts.actions].map(|it| it.load(Relaxed));
        let (seconds, entities) = (elapsed.as_secs(), admin.status().await?.entities);
        let memory = rss.map_or("-".to_owned(), |it| format!("{it:.1}"));
        table +=
            &format!("{seconds:>7}{memory:>12}{disk:>10.1}{entities:>10}{visits:>8}{actions:>9}\n");
        samples.push(json!({
            "seconds": seconds, "rss_mib": rss, "disk_mib": disk,
            "entities": entities, "visits": visits, "actions": actions,
        }));
    }
    let status = admin.status().await?;
    table += &format!("{} of {} ticks were late\n", status.overruns, status.tick);
    Ok((json!({ "samples": samples, "ticks": status.tick, "late_ticks": status.overruns }), table))
}

/// Until something fails.
async fn come_and_go(
    address: String,
    seed: u64,
    longest_visit_s: f32,
    counts: Arc<Counts>,
) -> demesne_client_lib::Error {
    let mut random = Random::new(seed);
    let mut visit = async || {
        let name = format!("Bot {}", seed * NAMES_PER_BOT + random.below(NAMES_PER_BOT));
        let mut bot = Bot::new(Player::join_as_guest(&address, &name).await?, random.bits());
        let done =
            bot.run(Duration::from_secs_f32(random.between(0.1, 1.0) * longest_visit_s)).await?;
        counts
            .actions
            .fetch_add(done.picked_up + done.put_down + done.wielded + done.said, Relaxed);
        counts.visits.fetch_add(1, Relaxed);
        // The rest go without a word, as when a line is cut.
        if random.below(4) > 0 { bot.into_player().leave().await } else { Ok(()) }
    };
    loop {
        if let Err(error) = visit().await {
            return error;
        }
    }
}

fn mib_in(folder: &Path) -> Result<f64> {
    let sizes = folder.read_dir()?.filter_map(|file| Some(file.ok()?.metadata().ok()?.len()));
    Ok(sizes.sum::<u64>() as f64 / f64::from(1 << 20))
}
