//! A player that plays itself.

use std::{convert::Infallible, f32::consts::TAU, time::Duration};

use glam::Vec3;

use crate::{Entity, EntityId, Error, Event, Player, Value, yaw_towards};

/// Further than this from where it started, a bot heads back.
const ROAM_RADIUS_M: f32 = 40.0;

/// A bot puts an item down rather than carry more of its finds, so that it leaves some for others.
const MOST_FINDS: usize = 3;

const REMARKS: [&str; 4] = ["Hello!", "Fine weather.", "Has anyone seen my axe?", "Onward."];

/// Wanders, and now and then picks up something `portable`, wields it, puts it down or speaks.
///
/// The seed fixes its choices; what comes of them depends on the world and on timing.
#[derive(Debug)]
pub struct Bot {
    player: Player,
    dice: Dice,
    home: Option<Vec3>,
    finds: Vec<EntityId>,
    report: BotReport,
}

/// What a bot did and perceived in one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BotReport {
    /// New headings taken.
    pub steers: u64,
    /// Items picked up.
    pub picked_up: u64,
    /// Items put down.
    pub put_down: u64,
    /// Items wielded.
    pub wielded: u64,
    /// Remarks made.
    pub said: u64,
    /// Actions that the server refused, as when another was quicker.
    pub refused: u64,
    /// Entities that came into sight.
    pub appeared: u64,
    /// Entities that went out of sight.
    pub disappeared: u64,
    /// Remarks heard.
    pub heard: u64,
}

impl Bot {
    /// Hands a player over to a bot, which will roam about the place where it stands.
    pub fn new(player: Player, seed: u64) -> Self {
        let home = player.replica().character().and_then(Entity::pos);
        Self { player, dice: Dice(seed), home, finds: Vec::new(), report: BotReport::default() }
    }

    /// Plays for `duration` and then stands still. Refusals are counted; other errors end the run.
    pub async fn run(&mut self, duration: Duration) -> Result<BotReport, Error> {
        self.report = BotReport::default();
        if let Ok(Err(error)) = tokio::time::timeout(duration, self.play()).await {
            return Err(error);
        }
        self.player.stop()?;
        Ok(self.report)
    }

    /// The player that it drives.
    pub fn player(&self) -> &Player {
        &self.player
    }

    /// Takes the player back, for example to leave.
    pub fn into_player(self) -> Player {
        self.player
    }

    async fn play(&mut self) -> Result<Infallible, Error> {
        loop {
            self.take_a_heading()?;
            match self.amuse_itself().await {
                // If it was the stream that ended, watching reports that next.
                Err(Error::Refused { .. }) => self.report.refused += 1,
                outcome => outcome?,
            }
            let leg = Duration::from_secs_f32(0.5 + 1.5 * self.dice.fraction());
            if let Ok(Err(error)) = tokio::time::timeout(leg, self.watch()).await {
                return Err(error);
            }
        }
    }

    fn take_a_heading(&mut self) -> Result<(), Error> {
        let (sin, cos) = (self.dice.fraction() * TAU).sin_cos();
        let pos = self.player.replica().character().and_then(Entity::pos);
        let way_home = self.home.zip(pos).map(|(home, pos)| (home - pos).with_y(0.0));
        let heading = match way_home {
            Some(way) if way.length() > ROAM_RADIUS_M => way.normalize_or_zero(),
            _ => Vec3::new(sin, 0.0, cos),
        };
        self.player.steer(heading, Some(yaw_towards(heading)))?;
        self.report.steers += 1;
        Ok(())
    }

    async fn amuse_itself(&mut self) -> Result<(), Error> {
        // Rolled whatever the world holds, so that the world does not shift later rolls.
        let [grabs, wields, speaks] = [0.7, 0.5, 0.1].map(|odds| self.dice.fraction() < odds);
        let remark = REMARKS[(self.dice.fraction() * REMARKS.len() as f32) as usize];

        if grabs && let Some(item) = self.portable_in_reach() {
            // A stack may join one that the bot has already.
            let item = self.player.pick_up(item).await?.unwrap_or(item);
            self.finds.retain(|&find| find != item);
            self.report.picked_up += 1;
            self.finds.push(item);
            if wields {
                self.player.wield(item).await?;
                self.report.wielded += 1;
            }
        }
        if self.finds.len() > MOST_FINDS {
            self.player.put_down(self.finds.remove(0), None).await?;
            self.report.put_down += 1;
        }
        if speaks {
            self.player.say(remark).await?;
            self.report.said += 1;
        }
        Ok(())
    }

    /// A guess from the distance between origins. The server measures to the surface, and decides.
    fn portable_in_reach(&self) -> Option<EntityId> {
        let replica = self.player.replica();
        let character = replica.character()?;
        let (pos, reach) = (character.pos()?, character.prop("reach")?.as_f64()? as f32);
        let mut neighbours = replica.children(character.parent()?);
        let found = neighbours.find(|entity| {
            entity.id() != character.id()
                && entity.pos().is_some_and(|other| other.distance(pos) <= reach)
                && entity.prop("portable").and_then(Value::as_bool) == Some(true)
        });
        found.map(Entity::id)
    }

    async fn watch(&mut self) -> Result<Infallible, Error> {
        loop {
            match self.player.next_event().await? {
                Event::Appeared(_) => self.report.appeared += 1,
                Event::Disappeared(_) => self.report.disappeared += 1,
                Event::Heard { .. } => self.report.heard += 1,
                _ => {}
            }
        }
    }
}

/// SplitMix64, under which neighbouring seeds give unrelated rolls.
#[derive(Debug)]
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    /// From 0 up to, but never, 1.
    pub(crate) fn fraction(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) >> 40) as f32 / (1 << 24) as f32
    }
}

#[cfg(test)]
mod tests {
    use demesne_protocol::v1::intent;
    use tonic::{Code, Status};

    use super::*;
    use crate::mock;

    /// Shorter than a bot's shortest leg, so that it makes exactly one round of choices.
    const ONE_LEG: Duration = Duration::from_millis(450);

    async fn first_heading(seed: u64) -> intent::Kind {
        let (player, mut peer) = mock::join().await;
        Bot::new(player, seed).run(Duration::from_millis(10)).await.unwrap();
        peer.next_intent().await.unwrap()
    }

    #[tokio::test]
    async fn the_seed_fixes_where_a_bot_heads() {
        assert_eq!(first_heading(1).await, first_heading(1).await);
        assert_ne!(first_heading(1).await, first_heading(2).await);
    }

    #[tokio::test]
    async fn bots_pick_up_what_is_portable_and_in_reach_and_count_it() {
        let mut bots = tokio::task::JoinSet::new();
        for seed in 0..12 {
            let (player, peer) = mock::join().await;
            tokio::spawn(peer.simulate());
            bots.spawn(async move {
                let mut bot = Bot::new(player, seed);
                let report = bot.run(ONE_LEG).await.unwrap();
                let axe = bot.player().replica().entity(mock::AXE).unwrap();
                assert_eq!(report.picked_up, u64::from(axe.parent() == Some(mock::ADA)));
                assert_eq!((report.steers, report.refused), (1, 0));
                report.picked_up
            });
        }
        assert!(bots.join_all().await.contains(&1));
    }

    #[tokio::test]
    async fn a_run_ends_when_the_stream_does() {
        let (player, peer) = mock::join().await;
        peer.end_with(Status::aborted("taken over")).await;
        let error = Bot::new(player, 0).run(mock::PATIENCE).await.unwrap_err();
        assert_eq!(error.code(), Some(Code::Aborted));
    }
}
