//! Joins a world as a guest, says hello and takes a short walk. Argument: the server's URL.

use std::time::Duration;

use demesne_client_lib::{DEFAULT_URL, Event, Player, Vec3};
use tokio::time::{Instant, timeout_at};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let url = std::env::args().nth(1).unwrap_or(DEFAULT_URL.into());
    let mut player = Player::join_as_guest(&url, "Visitor").await?;
    player.say("Hello!").await?;
    player.steer(Vec3::NEG_Z, Some(0.0))?;

    // The first events are all that the character saw on arrival.
    let end = Instant::now() + Duration::from_secs(2);
    while let Ok(event) = timeout_at(end, player.next_event()).await {
        match event? {
            Event::Appeared(entity) => println!("I see {entity}"),
            Event::Disappeared(entity) => println!("I no longer see {entity}"),
            Event::Heard { text, .. } => println!("I hear {text:?}"),
            _ => {}
        }
    }
    Ok(player.leave().await?)
}
