//! A real server in this process, and gRPC players who fly straight away from each other.

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use demesne_client_lib::admin::Destination;
use demesne_client_lib::{Admin, Event, Player, Vec3};
use demesne_domains::Rules;
use demesne_server::folder::Source;
use demesne_server::{Options, Server};
use demesne_voxel::Voxel;
use demesne_voxel::wire::event::Kind;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::{SEED, table};
use crate::{memory, progress};

const SPEED_M_S: f32 = 10.0;
const VIEW_RADIUS: u32 = 12;
/// They start on a ring with this much of it for each, so that no two ever share a column.
const SPACING_M: f32 = 500.0;
/// Over all the land.
const HEIGHT_M: f32 = 130.0;

struct Flier {
    player: Player,
    heading: Vec3,
    /// The columns that it has, and all that it has had.
    held: usize,
    received: usize,
    bytes: usize,
}

pub(super) fn run(players: u32, seconds: u64) -> Result<(Value, String)> {
    let folder = tempfile::tempdir()?;
    std::fs::write(
        folder.path().join("world.toml"),
        format!("tick-rate = 60\nrulesets = ['voxel']\nseed = {SEED}"),
    )?;
    let declaration = format!(
        "extends = 'classic'\nplayer.flight = {SPEED_M_S}\ngraphics.view-radius = {VIEW_RADIUS}"
    );
    std::fs::write(folder.path().join(Voxel::FILE), declaration)?;
    let mut options = Options::default();
    (options.world, options.data) =
        (Some(Source::parse(folder.path())?), folder.path().join("data"));
    options.listen.set_port(0);
    tokio::runtime::Runtime::new()?.block_on(async {
        let server = Server::start(options, Rules::builder().with_kit(Voxel)).await?;
        let admin = Admin::from_data_folder(folder.path().join("data")).await?;
        let report = fly(&admin, server.address(), players, Duration::from_secs(seconds)).await;
        server.stop().await?;
        report
    })
}

async fn fly(
    admin: &Admin,
    address: &str,
    players: u32,
    time: Duration,
) -> Result<(Value, String)> {
    progress::stage("Loading the first views");
    let (began, mut boarding) = (Instant::now(), JoinSet::new());
    for number in 0..players {
        let (sin, cos) = (TAU * number as f32 / players as f32).sin_cos();
        let (player, heading) = (
            Player::join_as_guest(address, &format!("Flier {number}")).await?,
            Vec3::new(sin, 0.0, cos),
        );
        let start = heading * SPACING_M * players.max(TAU as u32) as f32 / TAU + Vec3::Y * HEIGHT_M;
        admin.move_entity(player.id(), Destination::default().at(start)).await?;
        boarding.spawn(Flier { player, heading, held: 0, received: 0, bytes: 0 }.board());
    }
    let fliers = boarding.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
    let (loading_s, before) = (began.elapsed().as_secs_f64(), admin.status().await?);

    progress::stage("Flying");
    let flights = JoinSet::from_iter(fliers.into_iter().map(|it| it.fly(time)));
    let mut resident = Vec::new();
    for _ in 0..4 {
        sleep(time / 4).await;
        resident.extend(memory::rss_mib().map(f64::round));
    }
    let after = admin.status().await?;
    let flown = flights.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
    let (late, ticks) = (after.overruns - before.overruns, after.tick - before.tick);
    let waited_s = flown.iter().map(|it| it.1).fold(0.0, f32::max);
    let [held, received, bytes] = flown
        .iter()
        .fold([0; 3], |sum, (it, _)| [sum[0] + it.held, sum[1] + it.received, sum[2] + it.bytes]);
    ensure!(received > 0, "no column came during the flight, so the times are void");
    let kb_per_s = bytes as f64 / 1e3 / time.as_secs_f64() / f64::from(players);
    let json = json!({
        "players": players,
        "first_views_s": loading_s,
        "ticks": ticks,
        "late_ticks": late,
        "tick_ms": { "p50": after.tick_ms_p50, "p99": after.tick_ms_p99 },
        "longest_wait_s": waited_s,
        "columns_held": held,
        "columns_received": received,
        "kb_per_s": kb_per_s,
        "resident_mib": resident,
    });
    let rows = [
        ("first views", format!("{loading_s:.1} s")),
        ("late ticks", format!("{late} of {ticks}")),
        ("tick, p50 and p99", format!("{:.2} and {:.2} ms", after.tick_ms_p50, after.tick_ms_p99)),
        ("longest wait for blocks", format!("{waited_s:.2} s")),
        ("columns", format!("{received} received, {held} held at the end")),
        ("for each player", format!("{kb_per_s:.0} kB a second")),
        ("memory at each quarter", format!("{resident:?} MiB")),
    ];
    Ok((json, table(format!("{players} players flying for {time:?}"), &rows)))
}

impl Flier {
    /// Until it has all that is in view.
    async fn board(mut self) -> Result<Self> {
        let in_view = (std::f32::consts::PI * (VIEW_RADIUS as f32 + 1.0).powi(2)) as usize;
        while self.held < in_view || self.pos()?.y < HEIGHT_M - 1.0 {
            self.read().await?;
        }
        Ok(self)
    }

    /// Also returns the seconds of the ticks in which it has not moved.
    async fn fly(mut self, time: Duration) -> Result<(Self, f32)> {
        let number = self.player.steer(self.heading, None)?;
        self.player.wait_until(time, |it| it.last_input() == number).await?;
        let (start, first_tick) = (self.pos()?, self.player.replica().tick());
        (self.received, self.bytes) = (0, 0);
        let reading = async {
            loop {
                self.read().await?;
            }
        };
        timeout(time, reading).await.unwrap_or(anyhow::Ok(()))?;
        let waited = (self.player.replica().tick() - first_tick) as f32 / 60.0
            - self.pos()?.distance(start) / SPEED_M_S;
        Ok((self, waited.max(0.0)))
    }

    async fn read(&mut self) -> Result<()> {
        let Event::Message { kit, kind, bytes } = self.player.next_event().await? else {
            return Ok(());
        };
        match Kind::read(&kit, &kind, &bytes) {
            Some(Kind::Column(_)) => {
                (self.held, self.received) = (self.held + 1, self.received + 1)
            }
            Some(Kind::Forget(forget)) => self.held -= forget.columns.len() / 2,
            _ => {}
        }
        self.bytes += bytes.len();
        Ok(())
    }

    fn pos(&self) -> Result<Vec3> {
        self.player.replica().character().and_then(|it| it.pos()).context("a flier has no place")
    }
}
