//! Health, armour, death and timed powers.

use demesne_domains::kit::Field;
use demesne_domains::{
    Code, Context, Entity, EntityId, Error, Flow, Op, Patch, Ruleset, Value, Verb, limits,
};

use crate::difficulty::{DIFFICULTY, Difficulty};
use crate::events::announce;

pub(crate) const HEALTH: &str = "health";
pub(crate) const MAX_HEALTH: &str = "max-health";
pub(crate) const ARMOUR: &str = "armour";
pub(crate) const MAX_ARMOUR: &str = "max-armour";
pub(crate) const ARMOUR_SHARE: &str = "armour-share";
pub(crate) const POWERS: &str = "powers";
pub(crate) const DEAD: &str = "dead";
pub(crate) const VITALS: &str = "_vitals";
/// Starts the name of the timer that ends a power.
const POWER_ENDS: &str = "power:";

/// The ruleset `health`. It ends powers, and makes a Hit hurt by the `damage` in its data, or else by
/// the `damage` of the projectile that it is from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Health;

impl Health {
    /// Its event when something takes damage, with `{by, kind, amount, absorbed}`.
    pub const HURT: &'static str = "hurt";
    /// Its event when health reaches 0, right after the `hurt`, with the same data.
    pub const DIED: &'static str = "died";
    /// Its event when a power runs out, with `{power}`.
    pub const POWER_ENDED: &'static str = "power-ended";
    /// The power under which nothing hurts.
    pub const INVULNERABILITY: &'static str = "invulnerability";
}

impl Ruleset for Health {
    fn name(&self) -> &str {
        "health"
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        match &op.verb {
            Verb::Hit(data) if Vitals::of(context.entity(op.to)?).is_some() => {
                let from = op.from.and_then(|id| context.entity(id).ok());
                let launcher = from.and_then(|it| it.prop("launched-by")?.as_entity());
                let amount = data.get("damage").or_else(|| from?.prop("damage"));
                let Some(amount) = amount.and_then(Value::as_f64) else {
                    return Ok(Flow::Continue);
                };
                hurt(
                    context,
                    op.to,
                    Damage { amount: amount as f32, by: launcher.or(op.from), kind: "hit" },
                )?;
            }
            Verb::Tick(timer) if timer.starts_with(POWER_ENDS) => {
                let (power, entity) = (&timer[POWER_ENDS.len()..], context.entity(op.to)?);
                if power_ends(entity, power).is_some_and(|tick| tick <= context.tick()) {
                    context.apply(Op::set(
                        keeper(entity).id(),
                        POWERS,
                        Value::map([(power, Value::Null)]),
                    ))?;
                    announce(
                        context,
                        Self::POWER_ENDED,
                        op.to,
                        Value::map([("power", power.into())]),
                    )?;
                }
            }
            _ => return Ok(Flow::Continue),
        }
        Ok(Flow::Handled)
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        match name {
            DIFFICULTY => Field::check(value, |it| _ = Difficulty::read(&it)),
            MAX_HEALTH | MAX_ARMOUR => Field::check(value, |it| _ = it.within(0.0..=1e9)),
            ARMOUR_SHARE => Field::check(value, |it| _ = it.within(0.0..=1.0)),
            _ => Ok(()),
        }
    }
}

/// The health and armour of an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vitals {
    /// The entity that has these properties: itself, or the child that its `_vitals` names.
    pub keeper: EntityId,
    /// 0 when it is dead.
    pub health: f32,
    /// Its `max-health`, or else its type's `health`, or else no limit.
    pub max_health: f32,
    /// Its `armour`, or 0.
    pub armour: f32,
    /// Its `max-armour`, or no limit.
    pub max_armour: f32,
    /// The share of each hit that armour takes while it lasts. By default, all.
    pub armour_share: f32,
}

impl Vitals {
    /// `None` for an entity with no `health`.
    pub fn of(entity: Entity<'_>) -> Option<Self> {
        let keeper = keeper(entity);
        let number = |value: Option<&Value>| value?.as_f64().map(|it| it.clamp(0.0, 1e9) as f32);
        let of_type = || number(keeper.entity_type().prop(HEALTH));
        Some(Self {
            keeper: keeper.id(),
            health: number(keeper.base_prop(HEALTH))?,
            max_health: number(keeper.prop(MAX_HEALTH)).or_else(of_type).unwrap_or(1e9),
            armour: number(keeper.base_prop(ARMOUR)).unwrap_or(0.0),
            max_armour: number(keeper.prop(MAX_ARMOUR)).unwrap_or(1e9),
            armour_share: number(keeper.prop(ARMOUR_SHARE)).unwrap_or(1.0).min(1.0),
        })
    }
}

/// One blow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Damage<'a> {
    /// Before difficulty and armour.
    pub amount: f32,
    /// Who caused it.
    pub by: Option<EntityId>,
    /// A word of the game's own, such as the weapon.
    pub kind: &'a str,
}

impl<'a> Damage<'a> {
    /// This much, from nobody.
    pub fn new(amount: f32) -> Self {
        Self { amount, by: None, kind: "" }
    }

    /// Names who caused it.
    #[must_use]
    pub fn by(self, cause: EntityId) -> Self {
        Self { by: Some(cause), ..self }
    }

    /// Names its kind.
    #[must_use]
    pub fn of_kind(self, kind: &'a str) -> Self {
        Self { kind, ..self }
    }
}

/// What a blow did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wound {
    /// The health lost.
    pub amount: f32,
    /// The armour lost.
    pub absorbed: f32,
    /// Whether it killed.
    pub is_fatal: bool,
}

/// Whether its `dead` is true.
pub fn is_dead(entity: Entity<'_>) -> bool {
    entity.prop(DEAD) == Some(&Value::Bool(true))
}

/// Deals damage, scaled by the difficulty, and announces `hurt` and perhaps `died`. `None` if it did
/// nothing: the target has no health, is dead or is invulnerable.
pub fn hurt(
    context: &mut Context<'_>,
    target: EntityId,
    damage: Damage<'_>,
) -> Result<Option<Wound>, Error> {
    let amount = checked(damage.amount)?;
    let victim = context.entity(target)?;
    let can_suffer = !is_dead(victim) && !has_power(victim, Health::INVULNERABILITY);
    let Some(vitals) = Vitals::of(victim).filter(|_| can_suffer) else { return Ok(None) };
    let is_by_player = damage.by.is_some_and(|it| context.entity(it).is_ok_and(Entity::is_player));
    let amount = amount
        * match (victim.is_player(), is_by_player) {
            (true, true) if damage.by != Some(target) => 1.0,
            (true, _) => Difficulty::of(victim).damage_taken,
            (false, true) => Difficulty::of(victim).damage_dealt,
            (false, false) => 1.0,
        };
    if amount <= 0.0 {
        return Ok(None);
    }
    let absorbed = (amount * vitals.armour_share).min(vitals.armour);
    let lost = (amount - absorbed).min(vitals.health);
    let wound = Wound { amount: lost, absorbed, is_fatal: lost >= vitals.health };
    let mut patch = Patch::from([(HEALTH.to_owned(), (vitals.health - lost).into())]);
    patch.extend((absorbed > 0.0).then(|| (ARMOUR.to_owned(), (vitals.armour - absorbed).into())));
    context.apply(Op::patch(vitals.keeper, patch))?;
    if wound.is_fatal {
        context.apply(Op::set(target, DEAD, true))?;
    }
    let data = Value::map([
        ("by", damage.by.map_or(Value::Null, Value::from)),
        ("kind", damage.kind.into()),
        ("amount", lost.into()),
        ("absorbed", absorbed.into()),
    ]);
    // Both are events before either is a hook, since what a hook causes comes after its cause.
    let names = &[Health::HURT, Health::DIED][..1 + usize::from(wound.is_fatal)];
    names.iter().for_each(|&name| context.emit(name, target, data.clone()));
    for name in names {
        if context.entity(target).is_ok() {
            context.publish(name, target, &data)?;
        }
    }
    Ok(Some(wound))
}

/// Adds health up to the maximum, and returns how much. The dead get none.
pub fn heal(context: &mut Context<'_>, target: EntityId, amount: f32) -> Result<f32, Error> {
    top_up(context, target, HEALTH, amount, |it| (it.health, it.max_health))
}

/// Adds armour up to the maximum, and returns how much.
pub fn add_armour(context: &mut Context<'_>, target: EntityId, amount: f32) -> Result<f32, Error> {
    top_up(context, target, ARMOUR, amount, |it| (it.armour, it.max_armour))
}

/// Brings an entity back to life with this much health, no armour and no powers.
pub fn revive(context: &mut Context<'_>, target: EntityId, health: f32) -> Result<(), Error> {
    let fresh = [(HEALTH, checked(health)?.into()), (ARMOUR, Value::Null), (POWERS, Value::Null)];
    let keeper = keeper(context.entity(target)?).id();
    context.apply(Op::patch(keeper, fresh.map(|(name, value)| (name.to_owned(), value)).into()))?;
    context.apply(Op::set(target, DEAD, Value::Null)).map(drop)
}

/// Gives a power for `seconds` from now, unless it has it for longer. Says whether that did anything.
pub fn grant_power(
    context: &mut Context<'_>,
    target: EntityId,
    power: &str,
    seconds: f32,
) -> Result<bool, Error> {
    let ticks = context.ticks_in(checked(seconds)?.min(limits::SECONDS));
    let (entity, until) = (context.entity(target)?, context.tick() + ticks);
    if power_ends(entity, power).is_some_and(|tick| tick >= until) {
        return Ok(false);
    }
    context.apply(Op::set(
        keeper(entity).id(),
        POWERS,
        Value::map([(power, Value::Int(until as i64))]),
    ))?;
    context.send_after(ticks, Op::tick(target, format!("{POWER_ENDS}{power}")))?;
    Ok(true)
}

/// Whether it has this power now.
pub fn has_power(entity: Entity<'_>, power: &str) -> bool {
    power_ends(entity, power).is_some_and(|tick| tick > entity.world().tick())
}

fn power_ends(entity: Entity<'_>, power: &str) -> Option<u64> {
    keeper(entity).prop(POWERS)?.get(power)?.as_i64()?.try_into().ok()
}

fn keeper(entity: Entity<'_>) -> Entity<'_> {
    let named = entity.prop(VITALS).and_then(|it| entity.world().entity(it.as_entity()?).ok());
    named.filter(|it| it.parent() == Some(entity) && !it.is_inert()).unwrap_or(entity)
}

fn top_up(
    context: &mut Context<'_>,
    target: EntityId,
    name: &str,
    amount: f32,
    read: fn(&Vitals) -> (f32, f32),
) -> Result<f32, Error> {
    let (amount, entity) = (checked(amount)?, context.entity(target)?);
    let Some(vitals) = Vitals::of(entity).filter(|_| !is_dead(entity)) else { return Ok(0.0) };
    let (has, most) = read(&vitals);
    let added = amount.min(most - has).max(0.0);
    if added > 0.0 {
        context.apply(Op::set(vitals.keeper, name, (has + added).min(most)))?;
    }
    Ok(added)
}

fn checked(amount: f32) -> Result<f32, Error> {
    match amount >= 0.0 {
        true => Ok(amount.min(1e9)),
        false => {
            Err(Error::new(Code::Invalid, format!("the amount {amount} is negative or no number")))
        }
    }
}
