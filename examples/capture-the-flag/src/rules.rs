//! The rules. They keep no state of their own, so the server saves, undoes and replays all of a match.

use demesne_domains::{
    Code, Context, Destination, Entity, EntityId, Error, Flow, Hook, Message, Op, Phase, Record,
    Ruleset, Schedule, State, Value, Vec3, Verb,
};
use prost::Message as _;

use crate::wire::{Board, Side, Tag, Whereabouts};
use crate::{GAME, TAG_REACH_M, TEAMS};

const TOUCH_M: f32 = 1.0;
const CAPTURES_TO_WIN: u32 = 3;
const SHIRTS: [&str; 2] = ["#c8372e", "#2f5fd4"];

/// A place in [`TEAMS`].
type Team = usize;

pub(crate) struct CaptureTheFlag;

impl Ruleset for CaptureTheFlag {
    fn name(&self) -> &str {
        GAME
    }

    fn indexes(&self) -> &'static [&'static str] {
        &["base-of", "flag-of"]
    }

    fn schedule(&self, schedule: &mut Schedule) {
        schedule.add(Phase::Rulesets, |context| (0..2).try_for_each(|team| touch(context, team)));
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        match hook.name {
            Hook::JOIN => enlist(context, hook.subject),
            Hook::LEAVE | Hook::DELETING if context.entity(hook.subject)?.is_player() => {
                drop_flag(context, hook.subject)?;
                announce(context, hook.subject, "has left")
            }
            _ => Ok(()),
        }
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        match (&op.verb, op.from) {
            (Verb::Message(message), Some(player)) if message.kit == GAME => {
                let sent = Tag::decode(&*message.bytes).ok().filter(|_| message.kind == "tag");
                let sent = sent.ok_or_else(|| Error::new(Code::Invalid, "that is no tag"))?;
                tag(context, player, EntityId(sent.target), op.seen_tick).map(|()| Flow::Handled)
            }
            // Only what is wielded is seen by others.
            (Verb::Wield { .. }, Some(_)) => Err(Error::new(Code::Forbidden, "a flag stays aloft")),
            _ => Ok(Flow::Continue),
        }
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        let is_team = value.as_str().is_some_and(|it| TEAMS.contains(&it));
        match name {
            "team" | "base-of" | "flag-of" if !is_team => {
                Err(Error::new(Code::Invalid, "a team is \"red\" or \"blue\""))
            }
            _ => Ok(()),
        }
    }
}

/// Puts a player on the smaller team.
fn enlist(context: &mut Context<'_>, player: EntityId) -> Result<(), Error> {
    let others = Vec::from_iter(players(context).filter(|it| it.id() != player).map(team_of));
    let size = |team| others.iter().filter(|&&it| it == Some(team)).count();
    let team = usize::from(size(0) > size(1));
    let look = Value::map([("biped", Value::map([("shirt", SHIRTS[team].into())]))]);
    let patch = [("team".into(), TEAMS[team].into()), ("look".into(), look)];
    context.apply(Op::patch(player, patch.into()))?;
    send_home(context, player, team)?;
    announce(context, player, &format!("joins {}", TEAMS[team]))
}

/// Whoever touches a team's flag takes it, returns it, or brings the other one home to it.
fn touch(context: &mut Context<'_>, team: Team) -> Result<(), Error> {
    let flag = marker(context, "flag-of", team)?;
    let (place, Some(pos)) = (whereabouts(context, team)?, flag.pos()) else { return Ok(()) };
    let other = marker(context, "flag-of", 1 - team)?;
    let has_business = |player: &Entity<'_>| match team_of(*player) {
        Some(own) => own != team || place == Whereabouts::Dropped || other.is_inside(*player),
        None => false,
    };
    let near = context.root().in_sphere(pos + Vec3::Y, TOUCH_M)?;
    let Some(player) = near.into_iter().find(has_business) else { return Ok(()) };
    let (flag, is_own, player) = (flag.id(), team_of(player) == Some(team), player.id());

    if !is_own {
        context.apply(Op::move_to(flag, player))?;
        context.apply(Op::wield(player, "hand", Some(flag)))?;
        return announce(context, player, &format!("has the {} flag", TEAMS[team]));
    } else if place == Whereabouts::Dropped {
        return_flag(context, team)?;
        return announce(context, player, &format!("returns the {} flag", TEAMS[team]));
    }
    return_flag(context, 1 - team)?;
    let mut captures = captures(context)?;
    captures[team] += 1;
    let has_won = captures[team] == CAPTURES_TO_WIN;
    context.put_record("captures", Record::encode(1, &if has_won { [0; 2] } else { captures })?)?;
    let deed = if has_won { "wins the match for" } else { "scores for" };
    announce(context, player, &format!("{deed} {}", TEAMS[team]))
}

/// An opponent may be tagged on the tagger's half, or anywhere with a flag.
fn tag(
    context: &mut Context<'_>,
    player: EntityId,
    target: EntityId,
    seen_tick: Option<f64>,
) -> Result<(), Error> {
    let refuse = |why| Err(Error::new(Code::Forbidden, why));
    let tagger = context.entity(player)?;
    // This answers alike for what is unseen and what does not exist.
    let opponent = tagger.look_at(target)?;
    let Some(team) = team_of(opponent).filter(|&it| team_of(tagger) == Some(1 - it)) else {
        return refuse("only an opponent can be tagged");
    };
    // Where the tagger saw it, however slow the line.
    let seen = opponent.pose_at(seen_tick.unwrap_or(context.tick() as f64)).map(|it| it.0);
    let Some((pos, _)) = seen.zip(tagger.pos()).filter(|it| it.0.distance(it.1) <= TAG_REACH_M)
    else {
        return Err(Error::new(Code::OutOfReach, "too far away to tag"));
    };
    let is_on_its_half = pos.z * base(context, team)?.z > 0.0;
    if is_on_its_half && opponent.equipped("hand").is_none() {
        return refuse("a player with no flag is safe on its own half");
    }
    drop_flag(context, target)?;
    send_home(context, target, team)?;
    announce(context, target, "is tagged")
}

fn drop_flag(context: &mut Context<'_>, player: EntityId) -> Result<(), Error> {
    let carrier = context.entity(player)?;
    match carrier.equipped("hand").zip(carrier.pos()) {
        Some((flag, pos)) => put_down(context, flag, pos),
        None => Ok(()),
    }
}

fn return_flag(context: &mut Context<'_>, team: Team) -> Result<(), Error> {
    put_down(context, marker(context, "flag-of", team)?.id(), base(context, team)?)
}

fn put_down(context: &mut Context<'_>, flag: EntityId, pos: Vec3) -> Result<(), Error> {
    context.apply(Op::move_to(flag, Destination::from(context.root().id()).at(pos))).map(drop)
}

/// To somewhere behind its base.
fn send_home(context: &mut Context<'_>, player: EntityId, team: Team) -> Result<(), Error> {
    let (base, aside) = (base(context, team)?, context.random().between(-4.0, 4.0));
    context.apply(Op::move_to(player, base + Vec3::new(aside, 0.0, 6.0 * base.z.signum())))?;
    context.steer(player, Vec3::ZERO, Some(if base.z > 0.0 { 0.0 } else { std::f32::consts::PI }))
}

/// Sends everyone the board, with what a player has done.
fn announce(context: &mut Context<'_>, player: EntityId, deed: &str) -> Result<(), Error> {
    let name = context.entity(player)?.prop("name").and_then(Value::as_str).unwrap_or("Someone");
    let mut board = Board { sides: Vec::new(), news: format!("{name} {deed}") };
    for (team, captures) in captures(context)?.into_iter().enumerate() {
        board.sides.push(Side { captures, flag: whereabouts(context, team)?.into() });
    }
    context.tell(context.online(), Message::new(GAME, "board", board.encode_to_vec()))
}

fn players(world: &State) -> impl Iterator<Item = Entity<'_>> {
    world.online().into_iter().filter_map(|id| world.entity(id).ok())
}

fn team_of(player: Entity<'_>) -> Option<Team> {
    let team = player.prop("team")?.as_str()?;
    TEAMS.iter().position(|&it| it == team)
}

fn captures(world: &State) -> Result<[u32; 2], Error> {
    world.record(GAME, "captures").map_or(Ok([0; 2]), Record::decode)
}

fn whereabouts(world: &State, team: Team) -> Result<Whereabouts, Error> {
    Ok(match marker(world, "flag-of", team)?.pos() {
        Some(pos) if pos.distance(base(world, team)?) < 0.1 => Whereabouts::Home,
        Some(_) => Whereabouts::Dropped,
        None => Whereabouts::Carried,
    })
}

fn base(world: &State, team: Team) -> Result<Vec3, Error> {
    Ok(marker(world, "base-of", team)?.pos().unwrap_or_default())
}

fn marker<'w>(world: &'w State, property: &str, team: Team) -> Result<Entity<'w>, Error> {
    let name = Value::from(TEAMS[team]);
    let missing = || format!("no entity has {property} = {:?}", TEAMS[team]);
    let found = world.having(property).find(|it| it.prop(property) == Some(&name));
    found.ok_or_else(|| Error::new(Code::NotFound, missing()))
}
