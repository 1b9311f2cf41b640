//! Uses that yield things, from a stock that runs out and grows back.

mod crop;
#[cfg(test)]
mod tests;

use demesne_domains::{
    Code, Context, Entity, EntityId, Error, Flow, Hook, NewEntity, Op, Rules, Ruleset, Value, Vec3,
    Verb,
};

use crop::Crop;

const YIELDS: &str = "yields";
const HARVESTED: &str = "harvested";
/// Starts the name of the timer that gives one harvest back. The verb follows it.
const REGROW: &str = "regrow:";

/// Things are put down about this far to the actor's right, and so clear of it.
const BESIDE_M: f32 = 1.4;
const SCATTER_M: f32 = 0.4;

/// The ruleset `harvest`: a use that is listed in a thing's `yields` gives the actor things.
#[derive(Clone, Copy, Debug, Default)]
pub struct Harvest;

impl Harvest {
    /// The properties that it gives a meaning to.
    pub(crate) const PROPERTIES: [&str; 2] = [YIELDS, HARVESTED];

    /// Refuses a `yields` that names a type which `rules` lack. Any other property passes.
    ///
    /// [`Ruleset::check_property`] cannot do this, since it runs while the types are being declared.
    pub fn check_types(rules: &Rules, name: &str, value: &Value) -> Result<(), Error> {
        let by_verb = value.as_map().filter(|_| name == YIELDS);
        let mut crops = by_verb.into_iter().flat_map(|it| it.values()).flat_map(Crop::read);
        crops.try_for_each(|crop| rules.entity_type(&crop.type_name).map(drop))
    }
}

impl Ruleset for Harvest {
    fn name(&self) -> &str {
        "harvest"
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        match (&op.verb, op.from) {
            (Verb::Use(verb), Some(actor)) => {
                let Some(crop) = entry(context.entity(op.to)?, YIELDS, verb) else {
                    return Ok(Flow::Continue);
                };
                let crop = Crop::read(crop)?;
                take(context, op.to, verb, &crop)?;
                give(context, actor, &crop)?;
            }
            (Verb::Tick(timer), _) if timer.starts_with(REGROW) => {
                let verb = &timer[REGROW.len()..];
                let taken = harvested(context.entity(op.to)?, verb);
                set_harvested(context, op.to, verb, taken - 1)?;
            }
            _ => return Ok(Flow::Continue),
        }
        Ok(Flow::Handled)
    }

    /// Nobody should chop for seconds to learn that the tree was bare all along.
    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        let verb = hook.data.as_map().and_then(|data| data.get("verb")?.as_str());
        let (Hook::TASK_STARTED, Some(verb)) = (hook.name, verb) else { return Ok(()) };
        let source = context.entity(hook.subject)?;
        entry(source, YIELDS, verb)
            .map_or(Ok(()), |crop| check_stock(source, verb, &Crop::read(crop)?))
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        let check: fn(&Value) -> Result<(), Error> = match name {
            YIELDS => |crop| Crop::read(crop).map(drop),
            HARVESTED => |count| match count.as_i64() {
                Some(0..) => Ok(()),
                _ => Err(Error::new(Code::Invalid, "expected a count of harvests")),
            },
            _ => return Ok(()),
        };
        let by_verb = value.as_map().ok_or_else(|| {
            Error::new(Code::Invalid, "expected a map with an entry for each verb")
        })?;
        by_verb.values().try_for_each(check)
    }
}

/// Refuses a harvest of a bare `source`.
fn check_stock(source: Entity<'_>, verb: &str, crop: &Crop) -> Result<(), Error> {
    if crop.stock.is_none_or(|stock| harvested(source, verb) < stock) {
        return Ok(());
    }
    let error = Error::new(Code::Conflict, format!("there is nothing left to {verb}"));
    Err(if crop.regrow_s.is_some() { error.with_hint("it grows back") } else { error })
}

/// Takes one harvest from the stock of `source`.
fn take(context: &mut Context<'_>, source: EntityId, verb: &str, crop: &Crop) -> Result<(), Error> {
    if crop.stock.is_none() {
        return Ok(());
    }
    check_stock(context.entity(source)?, verb, crop)?;
    let taken = harvested(context.entity(source)?, verb);
    set_harvested(context, source, verb, taken + 1)?;
    crop.regrow_s.map_or(Ok(()), |seconds| {
        context.send_after(context.ticks_in(seconds), Op::tick(source, format!("{REGROW}{verb}")))
    })
}

fn give(context: &mut Context<'_>, actor: EntityId, crop: &Crop) -> Result<(), Error> {
    let thing = NewEntity::of(&crop.type_name);
    let is_stack = context.rules().entity_type(&crop.type_name)?.prop("amount").is_some();
    let (thing, count) =
        if is_stack { (thing.with("amount", crop.amount), 1) } else { (thing, crop.amount) };
    let has_inventory = context.entity(actor)?.domain().is_some_and(|it| it.name() == "inventory");
    for _ in 0..count {
        let carry = |context: &mut Context<'_>| context.apply(Op::create(actor, thing.clone()));
        // What does not fit in the inventory is not lost.
        if crop.is_dropped || !has_inventory || context.attempt(carry).is_err() {
            put_down(context, actor, thing.clone())?;
        }
    }
    Ok(())
}

fn put_down(context: &mut Context<'_>, actor: EntityId, mut thing: NewEntity) -> Result<(), Error> {
    let [x, z] = [(); 2].map(|()| context.random().between(-SCATTER_M, SCATTER_M));
    let body = context.entity(actor)?.body();
    let place = body.parent().unwrap_or(body);
    let beside = body.orientation() * Vec3::new(BESIDE_M + x, 0.0, z);
    thing.pos = body.pos().zip(place.bounds()).map(|(pos, bounds)| bounds.clamp(pos + beside));
    context.apply(Op::create(place.id(), thing)).map(drop)
}

fn entry<'w>(entity: Entity<'w>, name: &str, verb: &str) -> Option<&'w Value> {
    entity.prop(name)?.as_map()?.get(verb)
}

fn harvested(source: Entity<'_>, verb: &str) -> i64 {
    entry(source, HARVESTED, verb).and_then(Value::as_i64).unwrap_or(0)
}

fn set_harvested(
    context: &mut Context<'_>,
    id: EntityId,
    verb: &str,
    count: i64,
) -> Result<(), Error> {
    let change = Value::Map([(verb.to_owned(), count.max(0).into())].into());
    context.apply(Op::set(id, HARVESTED, change)).map(drop)
}
