//! A level in a running world.

mod breaches;
mod fixtures;
mod kit;
mod navigation;
mod sight;

use std::sync::Arc;

use demesne_domains::{Context, Entity, Error, Op, Phase, Ruleset, Schedule, Value, Vec3};

pub use breaches::breach;
pub use kit::Levels;

use self::fixtures::Plan;
use self::sight::Lookouts;
use crate::Scenery;
use crate::visibility::set_bit;

const NAME: &str = "level";
/// On each entity that is made of the level's brushes: its key.
const FIXTURE: &str = "fixture";
/// On a breakable brush: a list of `[x, y, z, radius]`.
const CUTS: &str = "cuts";
/// On the root: a bit for each shutter that lets sight through.
const OPEN: &str = "level-open";

/// What the ruleset and the functions of this kit share.
struct Installed {
    scenery: Arc<Scenery>,
    plan: Plan,
    lookouts: Lookouts,
    last_grid: navigation::LastGrid,
}

struct LevelRules(Arc<Installed>);

impl Ruleset for LevelRules {
    fn name(&self) -> &str {
        NAME
    }

    fn indexes(&self) -> &'static [&'static str] {
        &[FIXTURE, CUTS, fixtures::SHUTTER]
    }

    fn schedule(&self, schedule: &mut Schedule) {
        let (first, last) = (self.0.clone(), self.0.clone());
        schedule.add(Phase::Inputs, move |context| first.plan.carry_out(context));
        schedule.add(Phase::Placement, move |context| last.follow_shutters(context));
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        if name == CUTS { breaches::check(value) } else { Ok(()) }
    }

    fn narrows_sight(&self) -> bool {
        self.0.scenery.visibility().is_some()
    }

    fn hides(&self, observer: Entity<'_>, child: Entity<'_>) -> bool {
        self.0.scenery.visibility().is_some_and(|it| self.0.lookouts.hides(it, observer, child))
    }

    fn sight_reads(&self, name: &str) -> bool {
        name == FIXTURE
    }

    fn motion_changes_sight(&self, entity: Entity<'_>, from: Vec3) -> bool {
        self.0
            .scenery
            .visibility()
            .is_some_and(|it| self.0.lookouts.changes_cells(it, entity, from))
    }
}

impl Installed {
    /// It looks at each door, since anyone may have moved or deleted one.
    fn follow_shutters(&self, context: &mut Context<'_>) -> Result<(), Error> {
        let (root, Some(visibility)) = (context.root(), self.scenery.visibility()) else {
            return Ok(());
        };
        let keys = visibility.shutters();
        let mut shut = vec![0; keys.len().div_ceil(8)];
        for entity in context.having(fixtures::SHUTTER).filter(|&it| self.is_shut(it)) {
            let number = key_of(entity).and_then(|key| keys.binary_search(&key).ok());
            number.into_iter().for_each(|it| set_bit(&mut shut, it as u32));
        }
        let (open, before) = (Vec::from_iter(shut.into_iter().map(|it| !it)), open_shutters(root));
        if open == before || context.holder() != root.id() {
            return Ok(());
        }
        let (root, concerned) = (root.id(), self.lookouts.concerned(visibility, root, &open));
        context.apply(Op::set(root, OPEN, Value::Bytes(open)))?;
        concerned.into_iter().try_for_each(|observer| context.recheck_sight(observer))
    }

    fn is_shut(&self, entity: Entity<'_>) -> bool {
        let origin = key_of(entity).and_then(|key| Some(self.scenery.fixture(key)?.origin));
        origin.zip(entity.pos()).is_some_and(|(origin, pos)| pos.abs_diff_eq(origin, 5e-4))
            && entity.orientation().is_near_identity()
            && entity.is_solid()
            && entity.prop(CUTS).is_none()
            && entity.parent() == Some(entity.world().root())
    }
}

fn key_of(entity: Entity<'_>) -> Option<i64> {
    entity.prop(FIXTURE)?.as_i64()
}

fn open_shutters(root: Entity<'_>) -> &[u8] {
    if let Some(Value::Bytes(open)) = root.prop(OPEN) { open } else { &[] }
}
