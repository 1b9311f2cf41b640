//! Times the start of a real server on a large world, and on one of a tenth the size.

use anyhow::{Result, ensure};
use demesne_client_lib::Admin;

use super::Options;
use super::child::ChildServer;
use super::scratch::Scratch;
use crate::crowd::{Plan, Scene, Stage};
use crate::progress;
use crate::timings::Timings;

/// So the large world is the crowd's at a million, and the small one a tenth of it in all ways.
const ENTITIES_PER_WALKER: u32 = 1000;

pub(super) struct Measured {
    pub(super) small: Starts,
    pub(super) large: Starts,
}

/// The starts of one world.
pub(super) struct Starts {
    pub(super) entities: u32,
    pub(super) times: Timings,
    /// The highest of any of them.
    pub(super) peak_rss_mib: Option<f64>,
}

struct Stored {
    data: Scratch,
    statics: u32,
    seed: u64,
    digest: u64,
    starts: Starts,
}

pub(super) async fn measure(options: &Options) -> Result<Measured> {
    let mut small = Stored::build(options, options.entities / 10).await?;
    let mut large = Stored::build(options, options.entities).await?;
    // In turns, so that a machine whose speed drifts slows both alike.
    for round in 1..=options.starts {
        progress::stage(&format!("Starting each, round {round} of {}", options.starts));
        small.start().await?;
        large.start().await?;
    }
    Ok(Measured { small: small.starts, large: large.starts })
}

impl Measured {
    pub(super) fn ratio(&self) -> f64 {
        self.large.median_s() / self.small.median_s()
    }
}

impl Starts {
    pub(super) fn median_s(&self) -> f64 {
        self.times.percentile_ms(50) / 1000.0
    }
}

impl Stored {
    async fn build(options: &Options, entities: u32) -> Result<Self> {
        progress::stage(&format!("Building and storing a world of {entities} entities"));
        let (data, seed) = (Scratch::inside(&options.dir)?, options.seed);
        let walkers = entities.div_ceil(ENTITIES_PER_WALKER);
        // The root is one too.
        let statics = entities - walkers - 1;
        let world = Stage::build(&Scene::generate(&Plan::of_scene(statics, walkers, seed))?)?.world;
        data.fill(&world).await?;
        let starts = Starts { entities, times: Timings::default(), peak_rss_mib: None };
        Ok(Self { data, statics, seed, digest: world.digest(), starts })
    }

    async fn start(&mut self) -> Result<()> {
        let server = ChildServer::start(self.data.path(), self.statics, self.seed, true).await?;
        let status = Admin::from_data_folder(self.data.path()).await?.status().await?;
        let Starts { entities, times, peak_rss_mib } = &mut self.starts;
        ensure!(
            (status.entities, status.digest) == ((*entities).into(), Some(self.digest)),
            "the server started with another world than the stored one, with {} of its {entities} \
             entities",
            status.entities
        );
        times.push(server.start);
        *peak_rss_mib = server.peak_rss_mib.map(|now| now.max(peak_rss_mib.unwrap_or_default()));
        server.stop().await
    }
}
