//! `world-admin load`: bots that walk, each over a connection of its own.

use std::time::Duration;

use anyhow::Context;
use demesne_client_lib::{
    Aabb, Admin, Connection, Session, Stroll, StrollReport, Vec3, admin::Destination,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value as Json, json};
use tokio::{sync::watch, task::JoinSet};

/// Each login waits for the disk, so several go at once.
const LOGINS_AT_ONCE: usize = 32;
/// From this many bots on, their inputs go three to a message unless told otherwise.
const BATCHING_FROM: u32 = 100;
/// Bots that are `--together` start this near the middle along x and z, and walk to and fro there.
const HUDDLE_M: f32 = 14.0;
/// In a world with no edge, bots are spread this far from its middle.
const SPREAD_M: f32 = 2048.0;

const EXAMPLES: &str = "\
Examples:
  world-admin load --bots 1000 --seconds 300
  world-admin load --bots 300 --seconds 60 --together --json";

#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Load {
    /// How many bots, up to 50000
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=50_000))]
    bots: u32,
    /// For how long they walk once all are in, up to a day
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// Keep them all in sight of each other, in place of spreading them over the world
    #[arg(long)]
    together: bool,
    /// Inputs in one message, up to 4 [default: 1, or 3 with 100 bots or more]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4))]
    batch: Option<u32>,
    /// How far around itself each wants terrain, in metres; a player's client takes 256
    #[arg(long, value_name = "M", default_value_t = 64)]
    terrain_range: u32,
}

/// What came of it.
#[derive(Debug)]
pub(crate) struct Loaded {
    bots: Vec<StrollReport>,
    /// In order.
    ack_ms: Vec<f32>,
    ticks_per_s: f64,
    late_ticks: u64,
    ticks: u64,
    tick_ms: [f64; 2],
}

impl Load {
    pub(crate) async fn run(&self, admin: &Admin) -> anyhow::Result<Loaded> {
        // A failure shows as the connection that cannot be opened.
        _ = rlimit::increase_nofile_limit(u64::from(self.bots) + 256);
        let sessions = self.log_in(admin).await?;
        let (stop, stopped) = watch::channel(());
        let (mut walking, entering) = (JoinSet::new(), progress("Entering", self.bots));
        for (seed, mut session) in (0..).zip(sessions) {
            let (stroll, mut stopped) = (self.stroll(seed), stopped.clone());
            walking.spawn(async move {
                stroll.run(&mut session, async { _ = stopped.changed().await }).await
            });
            entering.inc(1);
            tokio::time::sleep(Duration::from_millis(3)).await;
        }
        drop(entering);

        let (before, started) = (admin.status().await?, tokio::time::Instant::now());
        let bar = progress("Walking", self.seconds);
        for second in 1..=self.seconds {
            tokio::time::sleep_until(started + Duration::from_secs(second.into())).await;
            bar.inc(1);
        }
        let (after, elapsed) = (admin.status().await, started.elapsed());
        drop(stop);
        let mut bots = walking.join_all().await;
        let mut ack_ms: Vec<f32> =
            bots.iter_mut().flat_map(|bot| std::mem::take(&mut bot.ack_ms)).collect();
        ack_ms.sort_unstable_by(f32::total_cmp);
        let after = after.context("the server did not outlast the load")?;
        let ticks = after.tick.saturating_sub(before.tick);
        Ok(Loaded {
            bots,
            ack_ms,
            ticks_per_s: ticks as f64 / elapsed.as_secs_f64(),
            late_ticks: after.overruns.saturating_sub(before.overruns),
            ticks,
            tick_ms: [after.tick_ms_p50, after.tick_ms_p99],
        })
    }

    /// Each has a character, parked where it is to start.
    async fn log_in(&self, admin: &Admin) -> anyhow::Result<Vec<Session>> {
        let (bounds, bar) = (world_bounds(admin).await?, progress("Logging in", self.bots));
        let (mut logins, mut sessions) = (JoinSet::new(), Vec::new());
        let mut numbers = 1..=self.bots;
        loop {
            for number in numbers.by_ref().take(LOGINS_AT_ONCE - logins.len()) {
                logins.spawn(prepare(admin.clone(), number, self.start(number, bounds)));
            }
            let Some(session) = logins.join_next().await else { return Ok(sessions) };
            sessions.push(session??);
            bar.inc(1);
        }
    }

    /// Spread by the plastic number's sequence, which is even for any count.
    fn start(&self, number: u32, bounds: Aabb) -> Vec3 {
        let [x, z] =
            [0.754_877_666, 0.569_840_291].map(|step| (f64::from(number) * step).fract() as f32);
        let half = (bounds.size() * 0.49).min(Vec3::splat(if self.together {
            HUDDLE_M
        } else {
            SPREAD_M
        }));
        bounds.centre() + half * (Vec3::new(x, 0.5, z) * 2.0 - 1.0)
    }

    fn stroll(&self, seed: u64) -> Stroll {
        let mut stroll = Stroll::new(seed);
        stroll.batch = self.batch.unwrap_or(if self.bots >= BATCHING_FROM { 3 } else { 1 });
        stroll.preferences.terrain_range_m = self.terrain_range;
        if self.together {
            stroll.roam_m = 1.0;
        }
        stroll
    }
}

/// The first bot finds them out, as any client would.
async fn world_bounds(admin: &Admin) -> anyhow::Result<Aabb> {
    let scout = guest(admin.connection(), 1).await?.play().await?;
    let bounds = scout.replica().terrain().map(|terrain| terrain.bounds());
    scout.leave().await?;
    bounds.context("new characters are in no physical domain, so they cannot walk")
}

async fn prepare(admin: Admin, number: u32, start: Vec3) -> anyhow::Result<Session> {
    let mut session = guest(admin.connection(), number).await?;
    let character = session.take_character("").await?.id;
    let holder = admin.get(character).await?.parent;
    let ground = admin.ground(start.x, start.z, holder).await?;
    admin.move_entity(character, Destination::default().at(start.with_y(ground.height))).await?;
    Ok(session)
}

async fn guest(server: &Connection, number: u32) -> anyhow::Result<Session> {
    let login = async { server.another().await?.login_as_guest(&format!("bot-{number}")).await };
    login.await.with_context(|| format!("bot {number} cannot log in"))
}

impl Loaded {
    pub(crate) fn json(&self) -> Json {
        let seconds: f64 = self.bots.iter().map(|bot| bot.duration.as_secs_f64()).sum();
        let rate =
            |of: fn(&StrollReport) -> f64| rounded(self.bots.iter().map(of).sum::<f64>() / seconds);
        let ack = |percent: usize| {
            self.ack_ms.get(self.ack_ms.len() * percent / 100).map(|&it| rounded(it.into()))
        };
        let dropped = || self.bots.iter().filter_map(|bot| bot.dropped.as_ref());
        json!({
            "connected": self.bots.iter().filter(|bot| bot.frames > 0).count(),
            "dropped": dropped().count(),
            "first_drop": dropped().next().map(ToString::to_string),
            "bytes_per_client_s": rate(|bot| bot.bytes as f64),
            "frames_per_client_s": rate(|bot| bot.frames as f64),
            "walked_m_per_client_s": rate(|bot| bot.walked_m.into()),
            "ack_ms": { "p50": ack(50), "p99": ack(99) },
            "ticks": self.ticks,
            "ticks_per_s": rounded(self.ticks_per_s),
            "late_ticks": self.late_ticks,
            "tick_ms": { "p50": rounded(self.tick_ms[0]), "p99": rounded(self.tick_ms[1]) },
        })
    }

    pub(crate) fn rows(&self) -> Vec<(&'static str, String)> {
        let all = self.json();
        let percentiles =
            |key: &str| format!("p50 {} ms, p99 {} ms", all[key]["p50"], all[key]["p99"]);
        let mut rows = vec![
            ("bots", format!("{} connected, {} dropped", all["connected"], all["dropped"])),
            (
                "each gets",
                format!(
                    "{} bytes and {} frames a second",
                    all["bytes_per_client_s"], all["frames_per_client_s"]
                ),
            ),
            ("each walks", format!("{} m/s", all["walked_m_per_client_s"])),
            ("input applied", percentiles("ack_ms")),
            (
                "ticks",
                format!(
                    "{} a second, {} of {} late",
                    all["ticks_per_s"], self.late_ticks, self.ticks
                ),
            ),
            ("tick time", percentiles("tick_ms")),
        ];
        rows.extend(
            all["first_drop"].as_str().map(|cause| ("first drop", crate::text::message(cause))),
        );
        rows
    }
}

fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

/// It shows only on a terminal.
fn progress(stage: &'static str, length: u32) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {pos}/{len}");
    let bar =
        ProgressBar::new(length.into()).with_style(style.expect("the template is a valid one"));
    bar.with_message(stage).with_finish(ProgressFinish::AndClear)
}
