//! Counts the durable actions that a real server acknowledges, then kills it and looks for them.

mod books;
mod caller;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use demesne_client_lib::Admin;
use demesne_client_lib::admin::WorldStatus;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use self::books::Account;
use self::caller::Caller;
use super::Options;
use super::child::ChildServer;
use super::scratch::Scratch;
use crate::crowd::{Plan, Scene, walker_type};
use crate::progress;
use crate::timings::Timings;

const WARM_UP: Duration = Duration::from_secs(1);

pub(super) struct Measured {
    /// From sending to the reply, for each action whose reply came in the timed seconds.
    pub(super) replies: Timings,
    pub(super) per_s: f64,
    /// Over the whole run. All were found in the store after the kill.
    pub(super) verified: u64,
    /// Just before the kill.
    pub(super) status: WorldStatus,
}

pub(super) async fn measure(options: &Options) -> Result<Measured> {
    let &Options { statics, callers, seconds, seed, .. } = options;
    progress::stage("Building and storing the callers' world");
    let data = Scratch::inside(&options.dir)?;
    let scene = Scene::generate(&Plan::of_scene(statics, callers, seed))?;
    let mut world = scene.land.build_world(seed, walker_type(), |_| {})?;
    let accounts = scene.spawns.iter().enumerate();
    let accounts = accounts.map(|(number, &place)| Account::open(&mut world, number, place));
    let accounts: Vec<_> = accounts.collect::<Result<_>>()?;
    data.fill(&world).await?;

    progress::stage(&format!("Joining {callers} callers"));
    let server = ChildServer::start(data.path(), statics, seed, false).await?;
    let admin = Admin::from_data_folder(data.path()).await?;
    let mut joining = JoinSet::from_iter(
        accounts.into_iter().map(|account| Caller::join(server.address.clone(), account)),
    );
    let mut joined = Vec::new();
    while let Some(caller) = joining.join_next().await {
        joined.push(caller?.context("a caller cannot join; is `ulimit -n` above --callers?")?);
    }

    progress::stage(&format!("Acting for {seconds} s"));
    let start = Instant::now() + WARM_UP;
    let timed = start..start + Duration::from_secs(seconds.into());
    let mut acting = JoinSet::from_iter(joined.into_iter().map(|it| it.act(timed.clone())));
    sleep_until(timed.end).await;
    let status = admin.status().await?;
    if let Some(ended) = acting.try_join_next() {
        ended??;
        bail!("the server ended a caller's stream, so the count is void");
    }
    // With actions in flight, and with no clean stop to write what a reply had wrongly promised.
    server.kill().await?;

    progress::stage("Checking the store");
    let stored = data.reopen(world.rules().clone()).await?;
    let (mut replies, mut verified) = (Timings::default(), 0);
    while let Some(ended) = acting.join_next().await {
        let (account, times) = ended??;
        account.check(&stored).context("the store broke its promise")?;
        verified += account.acknowledged;
        replies.extend(times);
    }
    Ok(Measured { per_s: replies.len() as f64 / f64::from(seconds), replies, verified, status })
}
