//! The ruleset `shooter`, and the order of its step.
//!
//! | Phase | What happens |
//! |---|---|
//! | Inputs | Intents are admitted. The dead have no speed, and their ops are refused |
//! | Kinematics | Doors and lifts move, and the index follows each at once |
//! | Bodies | Crates move |
//! | Movers | Players and monsters move, and shove what they press against. Knockback slides them |
//! | Overlaps | Projectiles fly; triggers and pickups are touched |
//! | Rulesets | The use key |
//! | RulesetOps | What triggers set off, and exits; then [`fight`] |

use std::sync::Arc;

use demesne_domains::kit::{Field, Spot};
use demesne_domains::{
    Code, Context, Entity, EntityId, Error, Flow, Hook, Op, Phase, Ruleset, Schedule, Value, Verb,
};
use demesne_gameplay::{Health, Mechanisms, is_dead};

use crate::bodies::{Figure, is_fighter, is_monster};
use crate::delivery::Fight;
use crate::gifts::Gifts;
use crate::names::{BOT, FIGHTER, GIFT, MONSTER, NAME, SHOT, SPAWN_POINT, WEAPON};
use crate::news::{name_of, tell, witness};
use crate::wire::{self, event::Kind};
use crate::{
    Pickup, Roster, blasts, bots, intents, monsters, pickups, players, round, shoves, store,
};

/// Queued behind the ops of this tick's triggers, so that exits come before weapons.
const FIGHT: &str = "shooter-fight";

pub(crate) struct Setup {
    pub(crate) roster: Roster,
    pub(crate) gifts: Gifts,
}

pub(crate) struct ShooterRules(pub(crate) Arc<Setup>);

/// Power-ups end by the tick that they name, so those that are due have ended by now.
fn fight(context: &mut Context<'_>, roster: &Roster) -> Result<(), Error> {
    if round::result(context, context.holder()).is_some() {
        intents::work_weapons(context, roster, None);
        blasts::discard_all(context);
    } else {
        let mut fight = Fight::new(roster);
        intents::work_weapons(context, roster, Some(&mut fight));
        bots::think_all(context, &mut fight);
        blasts::detonate_all(context, &mut fight);
        monsters::think_all(context, &mut fight);
        fight.hurt_players(context);
    }
    store::each(context, [context.holder()], |context, _| bots::muster(context, roster));
    round::keep_board(context, roster)
}

impl Ruleset for ShooterRules {
    fn name(&self) -> &str {
        NAME
    }

    fn indexes(&self) -> &'static [&'static str] {
        &[BOT, FIGHTER, GIFT, MONSTER, SHOT, SPAWN_POINT, shoves::SLIDE]
    }

    fn schedule(&self, schedule: &mut Schedule) {
        let setup = self.0.clone();
        schedule.add(Phase::Movers, shoves::slide_all);
        schedule.add(Phase::Overlaps, move |context| pickups::collect(context, &setup));
        schedule.add(Phase::Rulesets, |context| {
            intents::use_keys(context);
            context.send(Op::tick(context.holder(), FIGHT))
        });
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        let (roster, id) = (&self.0.roster, op.to);
        let is_shot = || context.entity(id).is_ok_and(|it| it.prop(SHOT).is_some());
        match &op.verb {
            Verb::Message(it) if it.kit == wire::KIT && it.kind == wire::INTENT => {
                intents::admit(context, id, it, op.seen_tick)?;
            }
            Verb::Hit(data) if is_shot() => {
                blasts::note(
                    context,
                    id,
                    op.from,
                    data.get("normal").and_then(Value::as_vec3).unwrap_or_default(),
                )?;
            }
            Verb::Tick(timer) => match timer.as_str() {
                FIGHT => fight(context, roster)?,
                blasts::FIZZLE if is_shot() => blasts::note(context, id, None, Default::default())?,
                pickups::RESTOCK => pickups::restock(context, id)?,
                players::RESPAWN => players::respawn_if_due(context, roster, id)?,
                round::NEXT_ROUND => round::begin(context, roster)?,
                _ => return Ok(Flow::Continue),
            },
            Verb::Use(_)
            | Verb::Move(_)
            | Verb::Wield { .. }
            | Verb::Trade(_)
            | Verb::Named { .. } => {
                return check_act(context, op).map(|()| Flow::Continue);
            }
            _ => return Ok(Flow::Continue),
        }
        Ok(Flow::Handled)
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        let (roster, id, by) =
            (&self.0.roster, hook.subject, hook.data.get("by").and_then(Value::as_entity));
        let Ok(subject) = context.entity(id) else { return Ok(()) };
        match hook.name {
            Hook::CHARACTER_CREATED | Hook::JOIN => players::enlist(context, roster, id),
            Hook::ARRIVED => players::on_arrived(context, roster, id),
            Hook::CREATED if subject.prop(BOT).is_some() => players::enlist(context, roster, id),
            Hook::CREATED if is_monster(subject) => monsters::on_created(context, id),
            Hook::LEAVE | Hook::DELETING => {
                [store::BRAIN, store::INTENTS, store::IMPACT]
                    .into_iter()
                    .for_each(|it| store::forget(context, it, id));
                Ok(())
            }
            Health::HURT => on_hurt(context, roster, hook, by),
            Health::DIED => {
                let (was_monster, was_fighter) = (is_monster(subject), is_fighter(subject));
                witness(context, id, by, |by| Kind::Died(wire::Died { target: id.0, by }))?;
                match (was_monster, was_fighter) {
                    (true, _) => monsters::on_died(context, roster, id)?,
                    (_, true) => players::on_died(context, roster, id, by)?,
                    _ => return Ok(()),
                }
                by.map_or(Ok(()), |killer| players::credit(context, roster, killer, id))
            }
            Mechanisms::USED => {
                let outcome =
                    hook.data.get("outcome").and_then(Value::as_str).unwrap_or_default().to_owned();
                let seen = by.filter(|&it| context.entity(it).is_ok_and(|it| it.sees(subject)));
                tell(
                    context,
                    seen.into_iter().collect(),
                    Kind::Used(wire::Used { mechanism: id.0, outcome }),
                )
            }
            Mechanisms::EXITED if roster.game.mode == crate::Mode::Coop => {
                let result = format!("{} found the exit", name_of(subject));
                round::end(context, roster, id, result)
            }
            _ => Ok(()),
        }
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        let Setup { roster, gifts } = &*self.0;
        match name {
            GIFT => Field::check(value, |table| {
                let faults = Pickup::read(&table, "kind")
                    .map(|it| it.check(roster, gifts, Spot::default(), "kind"));
                faults.into_iter().flatten().for_each(|it| table.report(it));
            }),
            _ => Ok(()),
        }
    }
}

/// The dead do nothing but talk, and only a weapon is shown to others.
fn check_act(context: &Context<'_>, op: &Op) -> Result<(), Error> {
    let Some(actor) = op.from.and_then(|it| context.entity(it).ok()).filter(|&it| is_fighter(it))
    else {
        return Ok(());
    };
    let is_private = |item: Entity<'_>| item.prop("portable") == Some(&false.into());
    let is_weapon = |item: Entity<'_>| item.prop(WEAPON).is_some();
    let refusal = match &op.verb {
        _ if is_dead(actor) => "the dead can do nothing",
        Verb::Wield { slot, item: Some(item), .. } => match context.entity(*item)? {
            item if is_private(item) && !(is_weapon(item) && slot.eq_ignore_ascii_case("hand")) => {
                "that cannot go in this slot"
            }
            _ => return Ok(()),
        },
        _ => return Ok(()),
    };
    Err(Error::new(Code::Forbidden, refusal))
}

fn on_hurt(
    context: &mut Context<'_>,
    roster: &Roster,
    hook: &Hook<'_>,
    by: Option<EntityId>,
) -> Result<(), Error> {
    let (id, victim) = (hook.subject, context.entity(hook.subject)?);
    let figure = |it: EntityId| Figure::of(context.entity(it).ok()?);
    let towards = by
        .and_then(figure)
        .zip(figure(id))
        .and_then(|(cause, me)| (cause.feet - me.feet).try_normalize());
    let [health, armour] = ["amount", "absorbed"]
        .map(|it| hook.data.get(it).and_then(Value::as_f64).unwrap_or(0.0) as f32);
    let was_monster = is_monster(victim);
    tell(
        context,
        vec![id],
        Kind::DamageTaken(wire::DamageTaken { health, armour, towards: towards.map(Into::into) }),
    )?;
    witness(context, id, by, |by| Kind::Hurt(wire::Hurt { target: id.0, by }))?;
    if was_monster { monsters::on_hurt(context, roster, id, by) } else { Ok(()) }
}
