//! Modifiers: what worn items and timed effects do to the numbers of their holder.

use std::collections::BTreeMap;

use super::timers::Purpose;
use crate::props::fields::{self, Fields};
use crate::props::known::{self, EFFECTS, MODIFIERS, OUTFIT};
use crate::props::{Name, Props, check_name, default_number};
use crate::tree::{Slot, Tree};
use crate::{Context, EntityType, Error, Value, limits};

/// Far above any real use, and so far below the greatest float that no sum can overflow.
const GREATEST: f64 = 1e15;

#[derive(Clone, Copy, Default)]
struct Modifier {
    add: f64,
    fraction: f64,
}

struct Effect<'a> {
    modifiers: Vec<(&'a str, Modifier)>,
    seconds: Option<f64>,
    until: Option<u64>,
}

pub(crate) fn check(modifiers: &Value) -> Result<(), Error> {
    read(modifiers).map(drop)
}

pub(crate) fn check_effects(effects: &Value) -> Result<(), Error> {
    fields::each_entry(effects, |name, effect| check_name("effect", name).and(Effect::read(effect)))
        .map(drop)
}

/// The properties that an entity shows: `stored`, with the modifiers of its outfit and its effects.
pub(crate) fn apply(tree: &Tree, entity_type: &EntityType, stored: &Props) -> Props {
    let entries = |name| stored.get(name).and_then(Value::as_map).into_iter().flatten();
    // An item in two slots is not possible, so each counts once.
    let worn = entries(OUTFIT).filter_map(|(_, item)| {
        let item = tree.slot_of(item.as_entity()?).filter(|&it| !tree.node(it).profile.inert)?;
        read(tree.props(item).get(MODIFIERS).or_else(|| tree.entity_type(item).prop(MODIFIERS))?)
            .ok()
    });
    let effects = entries(EFFECTS).filter_map(|(_, it)| Some(Effect::read(it).ok()?.modifiers));
    let mut sums = BTreeMap::<&str, Modifier>::new();
    for (name, modifier) in worn.chain(effects).flatten() {
        let sum = sums.entry(name).or_default();
        (sum.add, sum.fraction) = (sum.add + modifier.add, sum.fraction + modifier.fraction);
    }
    if sums.is_empty() {
        return stored.clone();
    }

    let base_of = |name: &str| stored.get(name).or_else(|| entity_type.prop(name));
    stored.with(sums.into_iter().filter_map(|(name, sum)| {
        let (base, range) = (base_of(name), known::modifiable_range(name)?);
        let missing = || Value::from(default_number(name, base_of)).as_f64();
        let number = base.map_or_else(missing, Value::as_f64)?;
        let result = (number + sum.add + number * sum.fraction).clamp(*range.start(), *range.end());
        let is_whole = !matches!(base, Some(Value::Float(_))) && result.fract() == 0.0;
        let whole = (is_whole && result.abs() <= GREATEST).then_some(Value::Int(result as i64));
        Some((Name::from(name), whole.or(Some(result.into()))))
    }))
}

fn read(modifiers: &Value) -> Result<Vec<(&str, Modifier)>, Error> {
    fields::each_entry(modifiers, |name, modifier| {
        check_name("property", name)?;
        if known::modifiable_range(name).is_none() {
            return Err(Error::invalid("it is not a number that a modifier can change"));
        }
        let modifier = Fields::of(modifier, &["add", "add-fraction"])?;
        let number = |key| modifier.read(key, |it| fields::number(it, -GREATEST..=GREATEST));
        let (add, fraction) = (number("add")?, number("add-fraction")?);
        Ok((name, Modifier { add: add.unwrap_or(0.0), fraction: fraction.unwrap_or(0.0) }))
    })
}

impl<'a> Effect<'a> {
    fn read(effect: &'a Value) -> Result<Self, Error> {
        let effect = Fields::of(effect, &["modifiers", "seconds", "until"])?;
        Ok(Self {
            modifiers: effect.read("modifiers", read)?.unwrap_or_default(),
            seconds: effect
                .read("seconds", |it| fields::number(it, 0.0..=f64::from(limits::SECONDS)))?,
            until: effect.read("until", |it| fields::count(it, 0..=GREATEST as u64))?,
        })
    }
}

impl Context<'_> {
    /// Turns the `seconds` of each of these checked effects into `until`, and starts its timer.
    pub(crate) fn time_effects(
        &mut self,
        slot: Slot,
        effects: Value,
    ) -> Result<Option<Value>, Error> {
        let Value::Map(mut effects) = effects else { return Ok(None) };
        for (name, effect) in &mut effects {
            let Effect { seconds, until, .. } = Effect::read(effect)?;
            let from_now = |seconds| self.tick() + self.ticks_in(seconds as f32);
            let (Some(until), Value::Map(entries)) = (seconds.map(from_now).or(until), effect)
            else {
                continue;
            };
            entries.retain(|key, _| fields::is_key(key, "modifiers"));
            entries.insert("until".to_owned(), Value::Int(until as i64));
            let before =
                self.at(slot).stored().get(EFFECTS).and_then(|it| it.get(name)?.get("until"));
            if before != entries.get("until") {
                self.set_timer(self.at(slot).id(), Purpose::Effect(name.clone()), until)?;
            }
        }
        Ok((!effects.is_empty()).then(|| effects.into()))
    }
}
