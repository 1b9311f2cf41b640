//! Fills a world with wandering bots. Arguments: the server's URL, a count, and seconds.

use std::time::Duration;

use anyhow::Context;
use demesne_client_lib::{Bot, BotReport, DEFAULT_URL, Error, Player};
use tokio::task::JoinSet;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    const USAGE: &str = "usage: bots [URL [COUNT [SECONDS]]]";
    let mut args = std::env::args().skip(1);
    let url = args.next().unwrap_or(DEFAULT_URL.into());
    let count: u64 = args.next().map_or(Ok(10), |text| text.parse()).context(USAGE)?;
    let seconds: u64 = args.next().map_or(Ok(30), |text| text.parse()).context(USAGE)?;

    let mut bots = JoinSet::new();
    for number in 1..=count {
        bots.spawn(visit(url.clone(), number, Duration::from_secs(seconds)));
    }
    while let Some(outcome) = bots.join_next().await {
        println!("{:?}", outcome??);
    }
    Ok(())
}

async fn visit(url: String, number: u64, duration: Duration) -> Result<BotReport, Error> {
    let player = Player::join_as_guest(&url, &format!("Bot {number}")).await?;
    let mut bot = Bot::new(player, number);
    let report = bot.run(duration).await?;
    bot.into_player().leave().await?;
    Ok(report)
}
