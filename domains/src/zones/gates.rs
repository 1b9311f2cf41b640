//! The ways out of a zone: the properties `portal` and `edges`.

use demesne_physics::math::yaw_rotation;
use demesne_physics::{Aabb, Vec3};
use serde::{Deserialize, Serialize};

use crate::op::check_pose;
use crate::props::fields::{self, Fields};
use crate::props::{check_name, known};
use crate::tree::Slot;
use crate::{Context, Destination, Entity, EntityId, Error, Op, State, Value, players};

const SIDES: [(&str, Vec3); 4] =
    [("+x", Vec3::X), ("-x", Vec3::NEG_X), ("+z", Vec3::Z), ("-z", Vec3::NEG_Z)];
/// The tick at which a walker was last told that an edge is closed.
const TOLD_AT: &str = "__turned-back-at";
/// A walker whose body is this near to an edge, and that makes for it, crosses.
const BRINK_M: f32 = 0.1;
/// It arrives this far inside the opposite one.
const INSET_M: f32 = 1.0;
/// One that keeps pushing at a closed edge is told this often.
const REMINDER_S: f32 = 2.0;

/// Where in another zone a traveller is to arrive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Passage {
    /// The zone.
    pub zone: String,
    /// In its root. With none, at one of its spawn points, or across the edge that it has walked over.
    pub pos: Option<Vec3>,
    /// Which way it then faces.
    pub yaw: Option<f32>,
    edge: Option<Edge>,
}

/// Where a walker has left its zone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Edge {
    from_corner: Vec3,
    heading: Vec3,
}

impl Passage {
    /// To a spawn point of `zone`.
    pub fn to(zone: impl Into<String>) -> Self {
        Self { zone: zone.into(), pos: None, yaw: None, edge: None }
    }

    /// Sets the position.
    #[must_use]
    pub fn at(mut self, pos: impl Into<Vec3>) -> Self {
        self.pos = Some(pos.into());
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_name("zone", &self.zone)?;
        check_pose(self.pos, self.yaw.map(yaw_rotation))
    }

    pub(super) fn destination(&self, context: &mut Context<'_>) -> Destination {
        let bounds = context.root().bounds();
        let mut to = match (self.pos, self.edge.zip(bounds)) {
            (Some(pos), _) => pos.into(),
            (None, Some((edge, bounds))) => across(edge, bounds).into(),
            (None, None) => players::spawn_point(context).unwrap_or_default(),
        };
        to.orientation = self.yaw.map(yaw_rotation).or(to.orientation);
        to
    }
}

fn across(Edge { from_corner, heading }: Edge, bounds: Aabb) -> Vec3 {
    let near_side = if heading.max_element() > 0.0 { bounds.min } else { bounds.max };
    let along = bounds.min.with_y(0.0) + from_corner;
    bounds.clamp(Vec3::select(heading.cmpeq(Vec3::ZERO), along, near_side + heading * INSET_M))
}

/// Where it leads, and whether it takes more than players.
fn read_portal(portal: &Value) -> Result<(Passage, bool), Error> {
    let portal = Fields::of(portal, &["zone", "pos", "yaw", "takes"])?;
    let zone = portal.read("zone", fields::text)?;
    let mut passage = Passage::to(zone.ok_or_else(|| Error::invalid("it needs a `zone`"))?);
    passage.pos = portal.read("pos", fields::point)?;
    passage.yaw = portal.read("yaw", |it| fields::number(it, -100.0..=100.0))?.map(|it| it as f32);
    let takes = portal.read("takes", |it| fields::word("takes", it, ["players", "all"]))?;
    passage.check().map(|()| (passage, takes == Some("all")))
}

pub(crate) fn check_portal(portal: &Value) -> Result<(), Error> {
    read_portal(portal).map(drop)
}

pub(crate) fn check_edges(edges: &Value) -> Result<(), Error> {
    let edges = Fields::of(edges, &SIDES.map(|it| it.0))?;
    SIDES
        .iter()
        .try_for_each(|it| edges.read(it.0, |it| check_name("zone", fields::text(it)?)).map(drop))
}

impl Entity<'_> {
    /// Where it would take `visitor`, if it is a portal.
    pub(crate) fn passage_for(self, visitor: Self) -> Option<Passage> {
        let (passage, takes_all) = read_portal(self.prop(known::PORTAL)?).ok()?;
        (visitor != self && (takes_all || visitor.is_player())).then_some(passage)
    }
}

impl State {
    /// Those of `walkers` that are walking over one of the root's `edges`, and where to.
    pub(crate) fn over_the_edge(&self, walkers: &[Slot]) -> Vec<(EntityId, Passage)> {
        let root = self.root();
        let edges =
            root.prop(known::EDGES).and_then(|it| Fields::of(it, &SIDES.map(|it| it.0)).ok());
        let (Some(edges), Some(bounds)) = (edges, root.bounds()) else { return Vec::new() };
        let zones = SIDES.map(|(side, _)| edges.read(side, fields::text).ok().flatten());
        let crossing = |walker: Entity<'_>| {
            let pos = walker.pos().filter(|_| walker.parent() == Some(root))?;
            let brink =
                walker.bbox().map_or(0.0, |it| it.size().with_y(0.0).max_element() / 2.0) + BRINK_M;
            let is_leaving = |heading: Vec3| {
                let gap = (bounds.max - pos).dot(heading).max((bounds.min - pos).dot(heading));
                gap <= brink && walker.propel().dot(heading) > 0.0
            };
            let mut ways =
                SIDES.into_iter().zip(zones).filter_map(|(side, zone)| Some((side.1, zone?)));
            let (heading, zone) = ways.find(|it| is_leaving(it.0))?;
            let edge = Some(Edge { from_corner: pos - bounds.min.with_y(0.0), heading });
            Some((walker.id(), Passage { edge, ..Passage::to(zone) }))
        };
        walkers.iter().filter_map(|&slot| crossing(self.at(slot))).collect()
    }
}

impl Context<'_> {
    pub(crate) fn walk_over_edge(&mut self, id: EntityId, passage: Passage) -> Result<(), Error> {
        let Err(error) = self.apply(Op::travel(id, passage)) else { return Ok(()) };
        let (walker, now) = (self.entity(id)?, self.tick() as i64);
        let told_at = walker.prop(TOLD_AT).and_then(Value::as_i64);
        if told_at.is_some_and(|it| it.abs_diff(now) < self.ticks_in(REMINDER_S)) {
            return Ok(());
        }
        self.mark(walker.slot, [(TOLD_AT, Some(now.into()))])?;
        self.turn_back(id, &error.message)
    }

    /// `visitor` has come into a trigger.
    pub(crate) fn step_into(&mut self, trigger: EntityId, visitor: EntityId) -> Result<(), Error> {
        let (Ok(portal), Ok(entity)) = (self.entity(trigger), self.entity(visitor)) else {
            return Ok(());
        };
        let Some(passage) = portal.passage_for(entity) else { return Ok(()) };
        // One that has arrived inside a portal must first step out of it.
        let arrived_in = entity.prop(known::ARRIVED_IN).and_then(Value::as_list);
        match arrived_in.is_some_and(|it| it.contains(&trigger.into())) {
            true => Ok(()),
            false => (self.apply(Op::travel(visitor, passage)).map(drop))
                .or_else(|error| self.turn_back(visitor, &error.message)),
        }
    }
}
