//! Where an actor is going.

use demesne_domains::{Code, Context, Entity, EntityId, Error, Op, Value, Vec3};
use demesne_physics::MAX_COORDINATE;

use super::plan::Plan;

pub(crate) const COURSE: &str = "__course";

/// What an actor heads for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// A point in its domain. The course ends there.
    Point(Vec3),
    /// An entity in its domain, which it keeps up with until that is gone.
    Entity(EntityId),
}

impl From<Vec3> for Target {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<EntityId> for Target {
    fn from(entity: EntityId) -> Self {
        Self::Entity(entity)
    }
}

/// How an actor finds its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Way {
    /// In a straight line, with no search.
    Straight,
    /// By a search of its own.
    Path,
    /// By a flow field, which all of its build with the same target share.
    Flow,
}

pub(crate) const WAYS: [(&str, Way); 3] =
    [("straight", Way::Straight), ("path", Way::Path), ("flow", Way::Flow)];

/// Where a walker is going. The ruleset `actors` steers it there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Course {
    /// What it heads for.
    pub target: Target,
    /// It has arrived when it is this near, in metres across the map.
    pub near: f32,
    /// The share of its speed that it uses. It jumps at full speed.
    pub pace: f32,
    /// How it finds its way.
    pub way: Way,
    /// Where the jump, drop or ride that it is on ends.
    pub(super) landing: Option<Vec3>,
    pub(super) is_riding: bool,
    pub(super) has_arrived: bool,
}

/// How an actor is getting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Whether it is as near to the entity that it follows as it wants to be.
    pub has_arrived: bool,
    /// Whether its last search for this target found no way.
    pub is_blocked: bool,
    /// The tick of its last search.
    pub searched_at: Option<u64>,
}

impl Course {
    /// To within 0.5 m of `target`, at full speed and by a search of its own.
    pub fn to(target: impl Into<Target>) -> Self {
        let target = target.into();
        Self {
            target,
            near: 0.5,
            pace: 1.0,
            way: Way::Path,
            landing: None,
            is_riding: false,
            has_arrived: false,
        }
    }

    /// Sets how near it goes.
    #[must_use]
    pub fn within(self, near: f32) -> Self {
        Self { near, ..self }
    }

    /// Sets its pace.
    #[must_use]
    pub fn at_pace(self, pace: f32) -> Self {
        Self { pace, ..self }
    }

    /// Sets how it finds its way.
    #[must_use]
    pub fn by(self, way: Way) -> Self {
        Self { way, ..self }
    }

    /// That of an actor, if it is on one.
    pub fn of(actor: Entity<'_>) -> Option<Self> {
        Self::read(actor.prop(COURSE)?).ok()
    }

    /// How an actor is getting on, if it is on a course.
    pub fn progress(actor: Entity<'_>) -> Option<Progress> {
        let (course, plan) = (Self::of(actor)?, Plan::of(actor));
        let is_blocked = plan.as_ref().is_some_and(|it| it.is_blocked && it.is_for(course.target));
        Some(Progress {
            has_arrived: course.has_arrived,
            is_blocked,
            searched_at: plan.map(|it| it.made),
        })
    }

    /// The op that puts `actor` on this course. A jump or a ride that it is on goes on.
    pub fn op(&self, actor: EntityId) -> Op {
        let target = match self.target {
            Target::Point(point) => point.into(),
            Target::Entity(id) => id.into(),
        };
        let way = WAYS.iter().find(|it| it.1 == self.way).map_or("path", |it| it.0);
        let (near, pace) = (self.near.into(), self.pace.into());
        let entries = [
            ("to", target),
            ("near", near),
            ("pace", pace),
            ("way", way.into()),
            ("arrived", Value::Null),
        ];
        Op::set(actor, COURSE, Value::map(entries))
    }

    /// Puts `actor` on this course, unless it is on it.
    pub fn set(&self, context: &mut Context<'_>, actor: EntityId) -> Result<(), Error> {
        let terms = |it: &Self| (it.target, it.near, it.pace, it.way);
        if Self::of(context.entity(actor)?).is_none_or(|it| terms(&it) != terms(self)) {
            context.apply(self.op(actor))?;
        }
        Ok(())
    }

    /// Ends the course of `actor`, if it is on one, and halts it.
    pub fn stop(context: &mut Context<'_>, actor: EntityId) -> Result<(), Error> {
        if context.entity(actor)?.prop(COURSE).is_some() {
            context.apply(Op::set(actor, COURSE, Value::Null))?;
        }
        Ok(())
    }

    /// This runs for every actor in most ticks, so it takes the keys only as they are documented.
    pub(super) fn read(value: &Value) -> Result<Self, Error> {
        let expected = |what: &str| Error::new(Code::Invalid, format!("expected {what}"));
        let point = |it: &Value| it.as_vec3().filter(|it| it.abs().max_element() <= MAX_COORDINATE);
        let number = |it: &Value, most: f64| {
            it.as_f64().filter(|it| (0.0..=most).contains(it)).map(|it| it as f32)
        };
        let (mut course, mut has_target) = (Self::to(Vec3::ZERO), false);
        for (key, value) in value.as_map().into_iter().flatten() {
            let read = match key.as_str() {
                "to" => {
                    has_target = true;
                    let target = value
                        .as_entity()
                        .map(Target::from)
                        .or_else(|| point(value).map(Target::from));
                    target
                        .map(|it| course.target = it)
                        .ok_or("`to` to be an entity reference or [x, y, z]")
                }
                "near" => number(value, 1e4)
                    .map(|it| course.near = it)
                    .ok_or("`near` to be from 0 to 10000"),
                "pace" => {
                    number(value, 1.0).map(|it| course.pace = it).ok_or("`pace` to be from 0 to 1")
                }
                "way" => {
                    let way = WAYS.iter().find(|it| value.as_str() == Some(it.0));
                    way.map(|it| course.way = it.1).ok_or("`way` to be straight, path or flow")
                }
                "landing" => point(value)
                    .map(|it| course.landing = Some(it))
                    .ok_or("`landing` to be [x, y, z]"),
                "riding" => {
                    value.as_bool().map(|it| course.is_riding = it).ok_or("`riding` to be a bool")
                }
                "arrived" => value
                    .as_bool()
                    .map(|it| course.has_arrived = it)
                    .ok_or("`arrived` to be a bool"),
                _ => Err("no keys but to, near, pace and way"),
            };
            read.map_err(expected)?;
        }
        if has_target { Ok(course) } else { Err(expected("a table with the key `to`")) }
    }
}
