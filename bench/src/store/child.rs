//! A real server in a process of its own, so that its memory is its own and it can be killed.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use demesne_domains::Random;
use demesne_server::folder::Source;
use demesne_server::{Options, Server};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::runtime::Runtime;

use crate::crowd::walker_type;
use crate::landscape::{self, Landscape, TICK_RATE};
use crate::memory;

/// What the child says once it accepts calls: its address, seconds to start, and peak MiB.
type Greeting = (String, f64, Option<f64>);

#[derive(Debug, Args)]
pub(crate) struct ServeOptions {
    data: PathBuf,
    statics: u32,
    seed: u64,
    #[arg(long)]
    paused: bool,
}

/// The child's side. It stops when its stdin ends, so it never outlives its parent.
pub(crate) fn serve(
    &ServeOptions { ref data, statics, seed, paused }: &ServeOptions,
) -> Result<()> {
    let land = Landscape::generate(statics, landscape::side_m(statics), &mut Random::new(seed))?;
    let folder = data.join("world");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("world.toml"), format!("tick-rate = {TICK_RATE}\n"))?;
    let mut options = Options::default();
    options.world = Some(Source::parse(folder)?);
    options.data = data.clone();
    options.listen.set_port(0);
    options.paused = paused;

    let runtime = Runtime::new()?;
    let started = Instant::now();
    let server = runtime.block_on(Server::start(options, land.declare(walker_type())))?;
    let start_s = started.elapsed().as_secs_f64();
    let greeting: Greeting = (server.address().to_owned(), start_s, memory::peak_rss_mib());
    writeln!(io::stdout(), "{}", serde_json::to_string(&greeting)?)?;

    _ = io::stdin().read_to_end(&mut Vec::new());
    Ok(runtime.block_on(server.stop())?)
}

/// The parent's side.
pub(super) struct ChildServer {
    process: Child,
    pub(super) address: String,
    /// From opening the store until it accepted calls.
    pub(super) start: Duration,
    /// At that moment.
    pub(super) peak_rss_mib: Option<f64>,
}

impl ChildServer {
    /// Serves the store in `data`, on the landscape that `statics` and `seed` give.
    pub(super) async fn start(data: &Path, statics: u32, seed: u64, paused: bool) -> Result<Self> {
        let mut process = Command::new(std::env::current_exe()?)
            .args(["serve".as_ref(), data.as_os_str()])
            .args([statics.to_string(), seed.to_string()])
            .args(paused.then_some("--paused"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .context("cannot start the server's process")?;
        let stdout = process.stdout.take().expect("it is piped");
        let line = BufReader::new(stdout).lines().next_line().await?;
        let line = line.context("the server ended before it had started")?;
        let (address, start_s, peak_rss_mib): Greeting = serde_json::from_str(&line)?;
        Ok(Self { process, address, start: Duration::from_secs_f64(start_s), peak_rss_mib })
    }

    pub(super) async fn stop(mut self) -> Result<()> {
        // Waiting closes its stdin.
        let status = self.process.wait().await?;
        ensure!(status.success(), "the server did not stop cleanly: {status}");
        Ok(())
    }

    /// Gives it no chance to write anything more.
    pub(super) async fn kill(mut self) -> Result<()> {
        self.process.kill().await.context("cannot kill the server")
    }
}
