//! Creatures that choose goals and find their way.

pub(crate) mod course;
mod drive;
mod gait;
mod plan;

use std::sync::Arc;

use demesne_domains::kit::Field;
use demesne_domains::{Context, Error, Flow, Hook, Op, Phase, Ruleset, Schedule, Value, Verb};

use course::COURSE;
pub use course::{Course, Progress, Target, Way};
use plan::Plan;
pub use plan::search_budget;

use crate::goals::{self, GOAL, GOALS, Goal};
use crate::nav::{Grounds, NAVIGATION, NavSettings};

pub(crate) const NAME: &str = "actors";

/// The ruleset `actors`: whatever has `goals` pursues them, and whatever is on a [`Course`] is
/// steered along it.
#[derive(Clone)]
pub struct Actors {
    goals: Vec<Arc<dyn Goal>>,
    grounds: Arc<Grounds>,
}

impl Actors {
    /// Its event when an actor reaches the target of its course.
    pub const ARRIVED: &'static str = "arrived";

    /// Adds a goal that `goals` can name, or replaces the one of that name.
    #[must_use]
    pub fn with_goal(mut self, goal: impl Goal + 'static) -> Self {
        self.goals.retain(|it| it.name() != goal.name());
        self.goals.push(Arc::new(goal));
        self
    }
}

/// With the goals `flee`, `hunt`, `follow` and `wander`.
impl Default for Actors {
    fn default() -> Self {
        Self { goals: goals::built_in(), grounds: Arc::default() }
    }
}

impl Ruleset for Actors {
    fn name(&self) -> &str {
        NAME
    }

    fn indexes(&self) -> &'static [&'static str] {
        &[COURSE, GOALS, GOAL]
    }

    fn schedule(&self, schedule: &mut Schedule) {
        let Self { goals, grounds } = self.clone();
        schedule.add(Phase::Rulesets, move |context| goals::select(context, &goals));
        // After every ruleset has had its say, so that a new course is taken up in the same tick.
        schedule.add(Phase::RulesetOps, move |context| drive::drive(context, &grounds));
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        if let Verb::Set(patch) = &mut op.verb
            && patch.get(COURSE) == Some(&Value::Null)
        {
            // Steering is saved late, so after a crash it could walk on. An op is saved at once.
            patch.entry("propel".to_owned()).or_insert(Value::Null);
            context.remove_record(&Plan::key(op.to));
        }
        Ok(Flow::Continue)
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        if hook.name == Hook::DELETING {
            context.remove_record(&Plan::key(hook.subject));
        }
        Ok(())
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        match name {
            COURSE => Course::read(value).map(drop),
            GOALS => Field::check(value, |it| goals::check(&it, &self.goals)),
            NAVIGATION => Field::check(value, |it| _ = NavSettings::read(&it)),
            _ => Ok(()),
        }
    }
}
