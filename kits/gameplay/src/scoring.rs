//! Scores with combos, and the statistics of a run.

use std::collections::BTreeMap;

use demesne_domains::kit::Field;
use demesne_domains::{
    Context, Entity, EntityId, Error, Flow, Hook, Op, Record, Ruleset, Value, Verb,
};

use crate::Health;
use crate::events::{announce, cause};

pub(crate) const SCORING: &str = "scoring";
pub(crate) const STATISTICS: &str = "statistics";
pub(crate) const SCORE: &str = "score";
pub(crate) const BOUNTY: &str = "bounty";
const COMBO: &str = "_combo";
const NEW_RUN: &str = "new-run";
const MOST_POINTS: f32 = 1e9;

/// The ruleset `scoring`: points for the happenings that a domain's `scoring` names and for a kill's
/// `bounty`, and counts of those that its `statistics` names.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scoring;

impl Scoring {
    /// Its event when points are won or lost, with `{points, combo}`.
    pub const SCORED: &'static str = "scored";

    /// The op that sets the statistics of the domain of `holder` back to nothing.
    pub fn new_run(holder: EntityId) -> Op {
        Op::tick(holder, NEW_RUN)
    }

    /// The count of each of the `statistics` of the domain of `holder`, in this run.
    pub fn statistics(holder: Entity<'_>) -> BTreeMap<String, u64> {
        let counts = counts(holder);
        let counted = |it: Counter| (it.name.clone(), counts.get(&it.name).copied().unwrap_or(0));
        counters(holder.prop(STATISTICS)).into_iter().map(counted).collect()
    }
}

impl Ruleset for Scoring {
    fn name(&self) -> &str {
        SCORING
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        if !matches!(&op.verb, Verb::Tick(name) if name == NEW_RUN) {
            return Ok(Flow::Continue);
        }
        context.remove_record(&op.to.to_string());
        Ok(Flow::Handled)
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        let Ok(subject) = context.entity(hook.subject) else { return Ok(()) };
        let holder = context.entity(context.holder())?;
        let about = |name| holder.prop(name).filter(|it| mentions(it, hook.name));

        let named = about(SCORING).and_then(|it| Terms::of(it).points.remove(hook.name));
        let bounty = subject.number(BOUNTY).filter(|_| hook.name == Health::DIED);
        let scorer = match cause(hook.data) {
            by if hook.name == Health::DIED => by.filter(|&it| it != hook.subject),
            by => by.or(Some(hook.subject)),
        };
        let points = bounty.or(named).filter(|_| hook.name != Self::SCORED);

        let mut due = counters(about(STATISTICS));
        due.retain(|it| {
            it.event == hook.name && it.of.as_ref().is_none_or(|it| subject.entity_type().is_a(it))
        });
        if !due.is_empty() {
            let (mut counts, key) = (counts(holder), holder.id().to_string());
            due.into_iter().for_each(|it| *counts.entry(it.name).or_default() += 1);
            context.put_record(&key, Record::encode(1, &counts)?)?;
        }
        if hook.name == Hook::DELETING {
            context.remove_record(&hook.subject.to_string());
        }
        match points.zip(scorer.filter(|&it| context.entity(it).is_ok())) {
            Some((points, scorer)) => award(context, scorer, points).map(drop),
            None => Ok(()),
        }
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        match name {
            SCORING => Field::check(value, |it| _ = Terms::read(&it)),
            STATISTICS => Field::check(value, |it| _ = Counter::read_all(&it)),
            _ => Ok(()),
        }
    }
}

/// Adds to the `score` of `scorer`, and returns what was added. Points that follow others within the
/// combo's window are multiplied. A loss is not, and ends the combo.
pub fn award(context: &mut Context<'_>, scorer: EntityId, points: f32) -> Result<i64, Error> {
    let entity = context.entity(scorer)?;
    let terms =
        entity.ancestors().find_map(|it| it.prop(SCORING)).map(Terms::of).unwrap_or_default();
    let part = |key| entity.prop(COMBO)?.get(key)?.as_i64();
    let is_running = part("until").is_some_and(|until| context.tick() as i64 <= until);
    let before =
        part("count").filter(|_| is_running && terms.window > 0.0 && points > 0.0).unwrap_or(0);
    let multiplier = (1.0 + terms.step * before as f32).min(terms.most);
    let added = (points.clamp(-MOST_POINTS, MOST_POINTS) * multiplier).round() as i64;
    let score = entity.base_prop(SCORE).and_then(Value::as_f64).unwrap_or(0.0) as i64;
    let (count, until) =
        (before.saturating_add(1), context.tick() + context.ticks_in(terms.window));
    let combo = match points > 0.0 && terms.window > 0.0 {
        true => Value::map([("count", count.into()), ("until", Value::Int(until as i64))]),
        false => Value::Null,
    };
    let patch = [(SCORE.to_owned(), score.saturating_add(added).into()), (COMBO.to_owned(), combo)];
    context.apply(Op::patch(scorer, patch.into()))?;
    let data = Value::map([("points", added.into()), ("combo", count.into())]);
    announce(context, Scoring::SCORED, scorer, data).map(|()| added)
}

struct Terms {
    points: BTreeMap<String, f32>,
    window: f32,
    step: f32,
    most: f32,
}

impl Default for Terms {
    fn default() -> Self {
        Self { points: BTreeMap::new(), window: 0.0, step: 0.5, most: 4.0 }
    }
}

impl Terms {
    fn of(value: &Value) -> Self {
        Field::read(value, |it| Self::read(&it)).0
    }

    fn read(table: &Field<'_>) -> Self {
        let mut terms = Self::default();
        table.table(&["points", "combo"]);
        for (event, points) in table.get("points").map(|it| it.entries()).unwrap_or_default() {
            terms.points.extend(
                points.within(-MOST_POINTS..=MOST_POINTS).map(|it| (event.to_lowercase(), it)),
            );
        }
        if let Some(combo) = table.get("combo") {
            terms.window = 3.0;
            combo.table(&["window", "step", "most"]);
            combo.fill("window", &mut terms.window, |it| it.within(0.0..=3600.0));
            combo.fill("step", &mut terms.step, |it| it.within(0.0..=1000.0));
            combo.fill("most", &mut terms.most, |it| it.within(1.0..=1000.0));
        }
        terms
    }
}

struct Counter {
    name: String,
    event: String,
    of: Option<String>,
}

impl Counter {
    fn read_all(table: &Field<'_>) -> Vec<Self> {
        let read = |(name, it): (&str, Field<'_>)| {
            let (event, of) = match it.value().as_map() {
                Some(_) => (it.table(&["event", "of"])?.need("event")?.text()?, it.get("of")),
                None => (it.text()?, None),
            };
            let of = of.and_then(|it| it.text()).map(str::to_owned);
            Some(Self { name: name.to_owned(), event: event.to_lowercase(), of })
        };
        table.entries().into_iter().filter_map(read).collect()
    }
}

fn counters(statistics: Option<&Value>) -> Vec<Counter> {
    statistics.map(|it| Field::read(it, |it| Counter::read_all(&it)).0).unwrap_or_default()
}

fn counts(holder: Entity<'_>) -> BTreeMap<String, u64> {
    let record = holder.world().record(SCORING, &holder.id().to_string());
    record.and_then(|it| it.decode().ok()).unwrap_or_default()
}

/// A quick look, which spares most hooks the reading of the settings.
fn mentions(value: &Value, name: &str) -> bool {
    let is_it = |text: &str| text.trim().eq_ignore_ascii_case(name);
    match value {
        Value::Map(entries) => entries.iter().any(|(key, it)| is_it(key) || mentions(it, name)),
        other => other.as_str().is_some_and(is_it),
    }
}
