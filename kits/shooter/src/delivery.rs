//! The one place from which hitscan, melee and projectile attacks are delivered, for all alike.

use std::cell::OnceCell;
use std::f32::consts::TAU;

use demesne_domains::{
    Context, Entity, EntityId, Error, NewEntity, Op, Quat, Random, State, Value, Vec3,
};
use demesne_gameplay::{Damage, Difficulty, Vitals, announce, has_power, hurt};
use demesne_physics::math::{sin_cos, tan};

use crate::blasts::FIZZLE;
use crate::bodies::{Figure, is_fighter, is_monster};
use crate::names::{FIGHTER, FIRED, MONSTER, SHOT, STRUCK};
use crate::news::{tell, witness};
use crate::shoves::shove;
use crate::store::each;
use crate::wire::{self, event::Kind};
use crate::{Behaviour, Roster, Weapon};

/// A blow is this much wider than a ray.
const MELEE_PADDING_M: f32 = 0.25;
/// With full assistance, monsters are this much easier to hit.
const ASSISTED_PADDING_M: f32 = 0.15;
/// Nothing is further than this from where a lagging player saw it.
const REWIND_M: f32 = 6.0;

/// One pull of a trigger.
pub(crate) struct Attack<'a> {
    pub(crate) by: EntityId,
    pub(crate) weapon: &'a str,
    pub(crate) origin: Vec3,
    /// Of length 1.
    pub(crate) direction: Vec3,
    pub(crate) seen_tick: Option<f64>,
    pub(crate) number: u64,
}

/// Damage that has yet to be dealt.
pub(crate) struct Blow {
    pub(crate) target: EntityId,
    pub(crate) by: Option<EntityId>,
    pub(crate) weapon: String,
    pub(crate) damage: f32,
    /// In m/s.
    pub(crate) shove: Vec3,
}

/// The fighting of one tick.
pub(crate) struct Fight<'a> {
    pub(crate) roster: &'a Roster,
    /// Those that rays meet where the shooter saw them. Gathered at the tick's first ray.
    targets: OnceCell<Vec<Figure>>,
    /// Players take their damage last.
    to_players: Vec<Blow>,
}

/// All that the rays of one shot do to one target.
struct Struck {
    target: EntityId,
    damage: f32,
    rays: u32,
    pos: Vec3,
    zone: (&'static str, f32),
}

impl<'a> Fight<'a> {
    pub(crate) fn new(roster: &'a Roster) -> Self {
        Self { roster, targets: OnceCell::new(), to_players: Vec::new() }
    }

    pub(crate) fn deliver(
        &mut self,
        context: &mut Context<'_>,
        attack: &Attack<'_>,
    ) -> Result<(), Error> {
        let Some(weapon) = self.roster.weapons.get(attack.weapon) else { return Ok(()) };
        let rays = Vec::from_iter(
            (0..weapon.rays).map(|_| scatter(attack.direction, weapon.spread, context.random())),
        );
        let (impacts, struck) = match weapon.behaviour {
            Behaviour::Projectile => {
                launch(context, attack, weapon, &rays).map(|()| Default::default())?
            }
            _ => self.trace(context, attack, weapon, &rays)?,
        };
        let shooter = context.entity(attack.by)?;
        let (audience, is_counted) = (shooter.seen_by(), is_fighter(shooter));
        let is_berserk = weapon.behaviour == Behaviour::Melee && has_power(shooter, "berserk");
        let (origin, direction) = (Some(attack.origin.into()), Some(attack.direction.into()));
        let (shooter, name, number) = (attack.by.0, attack.weapon.to_owned(), attack.number);
        tell(
            context,
            audience,
            Kind::Shot(wire::Shot { shooter, weapon: name, origin, direction, number, impacts }),
        )?;

        let data = Value::map([("weapon", attack.weapon.into())]);
        let has_hit = struck
            .iter()
            .any(|it| context.entity(it.target).is_ok_and(|it| Vitals::of(it).is_some()));
        for name in
            [FIRED, STRUCK].into_iter().take(usize::from(is_counted) * (1 + usize::from(has_hit)))
        {
            announce(context, name, attack.by, data.clone())?;
        }
        for Struck { target, damage, rays, pos, zone } in struck {
            let damage = damage * if is_berserk { self.roster.game.berserk } else { 1.0 };
            let shove = attack.direction * weapon.knockback * rays as f32 / weapon.rays as f32;
            let blow = Blow {
                target,
                by: Some(attack.by),
                weapon: attack.weapon.to_owned(),
                damage,
                shove,
            };
            self.strike(context, blow, Some((pos, zone.0)))?;
        }
        Ok(())
    }

    /// Deals a blow, or keeps it for the end of the tick. `spot` is where a shot met its target.
    pub(crate) fn strike(
        &mut self,
        context: &mut Context<'_>,
        blow: Blow,
        spot: Option<(Vec3, &str)>,
    ) -> Result<(), Error> {
        let Ok(target) = context.entity(blow.target) else { return Ok(()) };
        let by = blow.by.and_then(|it| context.entity(it).ok());
        if by.is_some_and(|by| self.roster.game.are_allies(by, target)) {
            return Ok(());
        }
        let is_player = is_fighter(target);
        if let Some((pos, zone)) = spot.filter(|_| Vitals::of(target).is_some()) {
            let hit = |by| {
                Kind::Hit(wire::Hit {
                    target: blow.target.0,
                    by,
                    pos: Some(pos.into()),
                    zone: zone.to_owned(),
                })
            };
            witness(context, blow.target, blow.by, hit)?;
        }
        if is_player {
            self.to_players.push(blow);
            return Ok(());
        }
        land(context, &blow)
    }

    pub(crate) fn hurt_players(self, context: &mut Context<'_>) {
        for blow in self.to_players {
            each(context, [blow.target], |context, _| land(context, &blow));
        }
    }

    fn trace(
        &self,
        state: &State,
        attack: &Attack<'_>,
        weapon: &Weapon,
        rays: &[Vec3],
    ) -> Result<(Vec<wire::Impact>, Vec<Struck>), Error> {
        let shooter = state.entity(attack.by)?;
        let (holder, origin) = (shooter.holder(), attack.origin);
        let targets = self.in_line(shooter, attack, weapon);
        let (mut impacts, mut struck) = (Vec::new(), Vec::<Struck>::new());
        for &ray in rays {
            let met = targets
                .iter()
                .filter_map(|(it, padding)| Some((it.meet(origin, ray, *padding)?, it)));
            let body = met.filter(|it| it.0 <= weapon.range).min_by(|a, b| a.0.total_cmp(&b.0));
            let stops = |it: Entity<'_>| {
                it.is_solid() && !(it.mover_state().is_some() && (is_fighter(it) || is_monster(it)))
            };
            let (target, distance, zone) = match (
                holder.cast_ray(origin, ray, body.map_or(weapon.range, |it| it.0), stops)?,
                body,
            ) {
                (Some(hit), _) => {
                    let is_alive = |it| state.entity(it).is_ok_and(|it| Vitals::of(it).is_some());
                    if !hit.entity.is_some_and(is_alive) {
                        impacts.push(wire::Impact {
                            pos: Some(hit.pos.into()),
                            normal: Some(hit.normal.into()),
                        });
                    }
                    let Some(thing) = hit.entity else { continue };
                    (thing, hit.distance, ("body", 1.0))
                }
                (None, Some((distance, figure))) => {
                    // The zone is where the ray passes the body's axis, which is what was aimed at.
                    let flat = ray.with_y(0.0);
                    let passing =
                        (figure.feet - origin).dot(flat) / flat.length_squared().max(1e-6);
                    let y = origin.y
                        + ray.y
                            * passing
                                .clamp(distance, distance + 2.0 * figure.radius + MELEE_PADDING_M);
                    (figure.id, distance, self.roster.zones.at((y - figure.feet.y) / figure.height))
                }
                (None, None) => continue,
            };
            let (damage, pos) = (weapon.damage_at(distance) * zone.1, origin + ray * distance);
            match struck.iter_mut().find(|it| it.target == target) {
                Some(it) => {
                    (it.damage, it.rays) = (it.damage + damage, it.rays + 1);
                    if zone.1 > it.zone.1 {
                        (it.pos, it.zone) = (pos, zone);
                    }
                }
                None => struck.push(Struck { target, damage, rays: 1, pos, zone }),
            }
        }
        Ok((impacts, struck))
    }

    /// The enemies that a ray of this shot may meet, where the shooter saw them, each with its padding.
    fn in_line(
        &self,
        shooter: Entity<'_>,
        attack: &Attack<'_>,
        weapon: &Weapon,
    ) -> Vec<(Figure, f32)> {
        let (state, domain) = (shooter.world(), shooter.holder().id());
        let all = self.targets.get_or_init(|| {
            let walkers = state.having(FIGHTER).chain(state.having(MONSTER));
            walkers.filter(|it| it.is_solid() && !it.is_parked()).filter_map(Figure::of).collect()
        });
        let slope = tan(weapon.spread);
        let is_near = |it: &&Figure| {
            let (offset, margin) = (it.feet - attack.origin, REWIND_M + it.height + it.radius);
            let along = offset.dot(attack.direction);
            let aside = along.max(0.0) * slope + margin * (1.0 + slope);
            (-margin..=weapon.range + margin).contains(&along)
                && offset.length_squared() - along * along <= aside * aside
                && it.domain == domain
                && it.id != attack.by
        };
        let melee = if weapon.behaviour == Behaviour::Melee { MELEE_PADDING_M } else { 0.0 };
        let assisted = if shooter.is_player() {
            Difficulty::of(shooter).assistance * ASSISTED_PADDING_M
        } else {
            0.0
        };
        let as_seen = |it: &Figure| {
            let entity = state
                .entity(it.id)
                .ok()
                .filter(|it| it.is_solid() && !self.roster.game.are_allies(shooter, *it))?;
            let (mut figure, now) = (Figure::of(entity)?, entity.pos()?);
            let then =
                attack.seen_tick.and_then(|tick| entity.pose_at(tick)).map_or(now, |it| it.0);
            // One that has respawned or teleported since is not where it was.
            figure.feet +=
                Some(then - now).filter(|it| it.length() <= REWIND_M).unwrap_or_default();
            Some((figure, melee + if is_monster(entity) { assisted } else { 0.0 }))
        };
        all.iter().filter(is_near).filter_map(as_seen).collect()
    }
}

fn land(context: &mut Context<'_>, blow: &Blow) -> Result<(), Error> {
    let mut damage = Damage::new(blow.damage).of_kind(&blow.weapon);
    damage.by = blow.by;
    hurt(context, blow.target, damage)?;
    shove(context, blow.target, blow.shove)
}

fn launch(
    context: &mut Context<'_>,
    attack: &Attack<'_>,
    weapon: &Weapon,
    rays: &[Vec3],
) -> Result<(), Error> {
    let holder = context.entity(attack.by)?.holder();
    let (domain, origin) =
        (holder.id(), holder.bounds().map_or(attack.origin, |it| it.clamp(attack.origin)));
    for &ray in rays {
        let shot = NewEntity::of(weapon.projectile_type(attack.weapon))
            .at(origin)
            .facing(Quat::from_rotation_arc(Vec3::NEG_Z, ray))
            .with(SHOT, attack.weapon)
            .with("velocity", ray * weapon.speed)
            .with("gravity", weapon.gravity)
            .with("launched-by", attack.by);
        let id = context.apply(Op::create(domain, shot))?;
        context.send_after(context.ticks_in(weapon.range / weapon.speed), Op::tick(id, FIZZLE))?;
    }
    Ok(())
}

/// A direction at most `spread` from `aim`, evenly over the disc that those make on a wall.
pub(crate) fn scatter(aim: Vec3, spread: f32, random: &mut Random) -> Vec3 {
    if spread == 0.0 {
        return aim;
    }
    let ((right, up), (sin, cos)) = (aim.any_orthonormal_pair(), sin_cos(random.between(0.0, TAU)));
    (aim + (right * cos + up * sin) * tan(spread) * random.fraction().sqrt()).normalize()
}
