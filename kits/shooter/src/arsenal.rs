//! The weapons and ammo that a player or a bot carries.

use demesne_domains::{Context, Entity, EntityId, Error, NewEntity, Op, Value};

use crate::names::{AMMO, WEAPON};
use crate::store::set;
use crate::{Roster, Weapon};

pub(crate) const VITALS: &str = "_vitals";
pub(crate) const LAST_SHOT: &str = "last-shot";
pub(crate) const READY_AT: &str = "ready-at";
const HAND: &str = "hand";

/// What a player or a bot has to fight with. It is all in its inventory.
#[derive(Clone, Copy, Debug)]
pub struct Arsenal<'w> {
    owner: Entity<'w>,
    pub(crate) vitals: Entity<'w>,
}

impl<'w> Arsenal<'w> {
    /// That of a player or a bot.
    pub fn of(owner: Entity<'w>) -> Option<Self> {
        let vitals = owner.world().entity(owner.prop(VITALS)?.as_entity()?).ok()?;
        (vitals.parent() == Some(owner)).then_some(Self { owner, vitals })
    }

    /// The names of the weapons that it owns, with their entities.
    pub fn weapons(self) -> impl Iterator<Item = (&'w str, EntityId)> {
        self.owner.children().filter_map(|it| Some((name_of(it)?, it.id())))
    }

    /// The name of the weapon in its hand.
    pub fn wielded(self) -> Option<&'w str> {
        name_of(self.owner.world().entity(self.owner.equipped(HAND)?).ok()?)
    }

    /// How much it has of a kind of ammo.
    pub fn ammo(self, kind: &str) -> u32 {
        self.vitals.prop(AMMO).and_then(|it| it.get(kind)?.as_f64()).unwrap_or(0.0) as u32
    }

    /// The tick from which it can fire again.
    pub fn ready_at(self) -> f64 {
        self.vitals.prop(READY_AT).and_then(Value::as_f64).unwrap_or(0.0)
    }

    /// Whether it has the ammo for a shot.
    pub(crate) fn can_feed(self, weapon: &Weapon) -> bool {
        weapon.ammo.as_ref().is_none_or(|kind| self.ammo(kind) >= weapon.ammo_per_shot)
    }

    /// Of the weapons that can fire, the one in the highest slot. One that is not safe, as it
    /// could blow up its user, comes last.
    pub(crate) fn best(
        self,
        roster: &Roster,
        is_safe: impl Fn(&Weapon) -> bool,
    ) -> Option<EntityId> {
        let known = self.weapons().filter_map(|(name, id)| Some((roster.weapons.get(name)?, id)));
        known
            .filter(|it| self.can_feed(it.0))
            .max_by_key(|it| (is_safe(it.0), it.0.slot))
            .map(|it| it.1)
    }

    /// The weapon of this slot that comes after the wielded one.
    pub(crate) fn next_in_slot(self, roster: &Roster, slot: u32) -> Option<EntityId> {
        let is_in_slot =
            |it: &(&str, _)| roster.weapons.get(it.0).is_some_and(|it| it.slot == slot);
        let (ids, held) = (
            Vec::from_iter(self.weapons().filter(is_in_slot).map(|it| it.1)),
            self.owner.equipped(HAND),
        );
        let after = ids.iter().position(|&it| Some(it) == held).map_or(0, |it| it + 1);
        ids.get(after).or(ids.first()).copied()
    }
}

fn name_of(item: Entity<'_>) -> Option<&str> {
    item.prop(WEAPON)?.get("name")?.as_str()
}

pub(crate) fn wield(
    context: &mut Context<'_>,
    owner: EntityId,
    weapon: EntityId,
) -> Result<(), Error> {
    if context.entity(owner)?.equipped(HAND) != Some(weapon) {
        context.apply(Op::wield(owner, HAND, Some(weapon)))?;
    }
    Ok(())
}

pub(crate) fn add_weapon(
    context: &mut Context<'_>,
    owner: EntityId,
    name: &str,
) -> Result<(), Error> {
    context.apply(Op::create(owner, NewEntity::of(name).in_slot(HAND))).map(drop)
}

/// Adds ammo up to the most that can be carried, and returns how much.
pub(crate) fn add_ammo(
    context: &mut Context<'_>,
    roster: &Roster,
    owner: EntityId,
    kind: &str,
    amount: u32,
) -> Result<u32, Error> {
    let Some(arsenal) = Arsenal::of(context.entity(owner)?) else { return Ok(0) };
    let (has, vitals) = (arsenal.ammo(kind), arsenal.vitals.id());
    let added = amount.min(roster.ammo.get(kind).map_or(0, |most| most.saturating_sub(has)));
    if added > 0 {
        set(context, vitals, [(AMMO, Value::map([(kind, i64::from(has + added).into())]))])?;
    }
    Ok(added)
}

/// The tick at which a weapon that fires now is ready again. If it is no more than `slack` ticks
/// late, the next counts from when this was due, so that a rate need not divide the tick rate.
pub(crate) fn cooled(context: &Context<'_>, weapon: &Weapon, due: f64, slack: u64) -> f64 {
    let (now, rate) = (context.tick() as f64, f64::from(context.rules().settings().tick_rate));
    let from = if now - due < slack as f64 && due > 0.0 { due } else { now };
    // Rounded, so that a rate that does divide it is not a hair late.
    ((from + rate / f64::from(weapon.rate)) * 1024.0).round() / 1024.0
}

/// Takes the ammo for one shot of the wielded weapon and starts its cooldown, or says that it cannot
/// fire. A weapon that is dry, or is left so, gives way to another.
pub(crate) fn spend(
    context: &mut Context<'_>,
    roster: &Roster,
    owner: EntityId,
    weapon: &Weapon,
    slack: u64,
) -> Result<bool, Error> {
    let Some(arsenal) = Arsenal::of(context.entity(owner)?) else { return Ok(false) };
    let fires = arsenal.can_feed(weapon) && arsenal.ready_at() <= context.tick() as f64;
    if fires {
        let (vitals, ready) =
            (arsenal.vitals.id(), cooled(context, weapon, arsenal.ready_at(), slack));
        let left = weapon
            .ammo
            .as_ref()
            .map(|kind| (kind, i64::from(arsenal.ammo(kind) - weapon.ammo_per_shot).into()));
        set(context, vitals, [(READY_AT, ready.into()), (AMMO, Value::map(left))])?;
    }
    let dry = Arsenal::of(context.entity(owner)?).filter(|it| !it.can_feed(weapon));
    if let Some(other) = dry.and_then(|it| it.best(roster, |it| it.blast_radius == 0.0)) {
        wield(context, owner, other)?;
    }
    Ok(fires)
}
