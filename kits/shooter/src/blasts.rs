//! What happens where a projectile ends.

use demesne_domains::{Context, Entity, EntityId, Error, Op, Value, Vec3};
use demesne_gameplay::{Vitals, announce};

use crate::Weapon;
use crate::bodies::{Figure, is_clear};
use crate::delivery::{Blow, Fight};
use crate::names::{DETONATED, SHOT};
use crate::news::tell;
use crate::store::{self, IMPACT};
use crate::wire::{self, event::Kind};

/// The timer at which a projectile has flown its range.
pub(crate) const FIZZLE: &str = "shooter-fizzle";
/// A blast's middle is this far off the surface that it struck, so that this does not shield it.
const STAND_OFF_M: f32 = 0.05;
/// The hole's radius, as a share of the blast's.
const BREACH_SHARE: f32 = 0.4;

/// What it struck, and the normal there.
type Impact = (Option<EntityId>, [f32; 3]);

/// Keeps an impact until the weapons' turn in this tick.
pub(crate) fn note(
    context: &mut Context<'_>,
    shot: EntityId,
    other: Option<EntityId>,
    normal: Vec3,
) -> Result<(), Error> {
    if store::load::<Impact>(context, IMPACT, shot).is_some() {
        return Ok(());
    }
    store::save(context, IMPACT, shot, &(other, normal.normalize_or_zero().to_array()))
}

pub(crate) fn detonate_all(context: &mut Context<'_>, fight: &mut Fight<'_>) {
    for id in store::having(context, IMPACT) {
        let impact = store::load(context, IMPACT, id).unwrap_or_default();
        store::forget(context, IMPACT, id);
        store::each(context, [id], |context, id| detonate(context, fight, id, impact));
        store::each(context, [id], |context, id| context.apply(Op::delete(id)).map(drop));
    }
}

fn detonate(
    context: &mut Context<'_>,
    fight: &mut Fight<'_>,
    id: EntityId,
    (other, normal): Impact,
) -> Result<(), Error> {
    let (shot, normal) = (context.entity(id)?, Vec3::from(normal));
    let named = shot
        .prop(SHOT)
        .and_then(Value::as_str)
        .and_then(|it| fight.roster.weapons.get_key_value(it));
    let (Some((name, weapon)), Some(pos)) = (named, shot.pos()) else { return Ok(()) };
    let (holder, by) = (shot.holder(), shot.prop("launched-by").and_then(Value::as_entity));
    let (centre, domain, mut audience) = (pos + normal * STAND_OFF_M, holder.id(), shot.seen_by());
    let blow = |target, damage, shove| Blow { target, by, weapon: name.clone(), damage, shove };

    let mut blows = Vec::new();
    if weapon.blast_radius > 0.0 {
        for thing in holder.in_sphere(pos, weapon.blast_radius)? {
            if let Some((share, away)) =
                exposure(thing, pos, centre, weapon, other == Some(thing.id()))
            {
                blows.push(blow(
                    thing.id(),
                    weapon.blast_damage * share,
                    away * weapon.knockback * share,
                ));
            }
        }
    }
    if let Some(target) = other.filter(|&it| it != domain) {
        match blows.iter_mut().find(|it| it.target == target) {
            Some(it) => it.damage += weapon.damage,
            None => blows.push(blow(target, weapon.damage, -normal * weapon.knockback)),
        }
    }
    audience.extend(blows.iter().map(|it| it.target));

    let hole = weapon.breach_radius.unwrap_or(weapon.blast_radius * BREACH_SHARE);
    let breached = fight.roster.game.breaches
        && hole > 0.0
        && demesne_level::breach(context, domain, pos, hole)?;
    let (at, facing, radius) = (Some(pos.into()), Some(normal.into()), weapon.blast_radius);
    let event =
        wire::Detonation { weapon: name.clone(), pos: at, normal: facing, radius, breached };
    tell(context, audience, Kind::Detonation(event))?;
    let data = [
        ("by", by.map_or(Value::Null, Value::from)),
        ("weapon", name.as_str().into()),
        ("pos", pos.into()),
    ];
    announce(context, DETONATED, id, Value::map(data))?;
    blows.into_iter().try_for_each(|it| {
        let spot = (Some(it.target) == other).then_some((pos, "body"));
        fight.strike(context, it, spot)
    })
}

/// The share of a blast that reaches a thing, and which way it throws it.
fn exposure(
    thing: Entity<'_>,
    pos: Vec3,
    centre: Vec3,
    weapon: &Weapon,
    is_struck: bool,
) -> Option<(f32, Vec3)> {
    let figure = Figure::of(thing)
        .filter(|_| Vitals::of(thing).is_some() || thing.prop("mass").is_some())?;
    let distance = match thing.shape().filter(|_| thing.mover_state().is_none()) {
        _ if is_struck => 0.0,
        Some(shape) => shape.distance(thing.pos()?, thing.orientation(), pos),
        None => figure.distance(pos),
    };
    let is_open = |share| is_clear(thing.holder(), centre, figure.at(share), thing.id());
    let share = weapon.blast_share(distance);
    (share > 0.0 && (is_struck || [0.5, 0.9, 0.15].into_iter().any(is_open)))
        .then(|| (share, (figure.at(0.5) - centre).normalize_or(Vec3::Y)))
}

/// Once the round is over, projectiles end with no effect.
pub(crate) fn discard_all(context: &mut Context<'_>) {
    store::each(context, store::having(context, IMPACT), |context, id| {
        context.apply(Op::delete(id)).map(drop)
    });
}
