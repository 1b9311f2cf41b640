//! What the admin calls return, besides entities.

use demesne_protocol::v1;

use crate::EntityId;

/// How a world is doing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldStatus {
    /// The world's name.
    pub world: String,
    /// The root entity.
    pub root: EntityId,
    /// The current tick.
    pub tick: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// How many entities there are, the root included.
    pub entities: u64,
    /// How many play streams are open.
    pub clients: u64,
    /// Whether time is stopped.
    pub paused: bool,
    /// Ticks since the start that ended after the next was due.
    pub overruns: u64,
    /// A hash of the world's whole state. Only while paused.
    pub digest: Option<u64>,
    /// The median time that recent ticks took.
    pub tick_ms_p50: f64,
    /// The 99th percentile of the time that recent ticks took.
    pub tick_ms_p99: f64,
    /// How far its database is behind it.
    pub store: StoreStatus,
}

/// How far a database is behind its world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoreStatus {
    /// The size of the changes that are not on disk yet.
    pub backlog_bytes: u64,
    /// The backlog past which changes are refused.
    pub backlog_limit_bytes: u64,
    /// How long the oldest of those changes has waited.
    pub lag_ms: f64,
    /// Why changes are being refused, if they are.
    pub trouble: Option<String>,
}

/// Why an observer does or does not see a target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The verdict.
    pub visible: bool,
    /// From the top of the walk down the tree, ending at the target or at the refusal.
    pub steps: Vec<SightStep>,
}

/// One question on the walk down the tree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightStep {
    /// The entity that was asked about.
    pub entity: EntityId,
    /// The entity whose domain was asked, if a domain decided.
    pub holder: Option<EntityId>,
    /// That domain's kind.
    pub domain: Option<String>,
    /// The answer.
    pub visible: bool,
    /// The rule that decided, for a person to read.
    pub rule: String,
    /// Metres between the two origins, if a sphere decided.
    pub distance: Option<f32>,
    /// Metres within which the entity appears.
    pub radius: Option<f32>,
    /// Metres beyond the radius at which it disappears again.
    pub margin: Option<f32>,
}

impl From<v1::WorldStatus> for WorldStatus {
    fn from(status: v1::WorldStatus) -> Self {
        let v1::StoreStatus { backlog_bytes, backlog_limit_bytes, lag_ms, trouble } =
            status.store.unwrap_or_default();
        Self {
            world: status.world,
            root: EntityId(status.root),
            tick: status.tick,
            tick_rate: status.tick_rate,
            entities: status.entities,
            clients: status.clients,
            paused: status.paused,
            overruns: status.overruns,
            digest: status.digest,
            tick_ms_p50: status.tick_ms_p50,
            tick_ms_p99: status.tick_ms_p99,
            store: StoreStatus { backlog_bytes, backlog_limit_bytes, lag_ms, trouble },
        }
    }
}

impl From<v1::WhyResponse> for Explanation {
    fn from(why: v1::WhyResponse) -> Self {
        Self { visible: why.visible, steps: why.steps.into_iter().map(Into::into).collect() }
    }
}

impl From<v1::SightStep> for SightStep {
    fn from(step: v1::SightStep) -> Self {
        Self {
            entity: EntityId(step.entity),
            holder: step.holder.map(EntityId),
            domain: step.domain,
            visible: step.visible,
            rule: step.rule,
            distance: step.distance,
            radius: step.radius,
            margin: step.margin,
        }
    }
}
