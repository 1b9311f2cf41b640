//! A player's life: creating a character, joining, acting and leaving.

mod ledger;

use demesne_physics::Vec3;

pub use ledger::Character;
use ledger::count_action;
pub(crate) use ledger::{Ownership, disown, own, put};

use crate::error::Quoted;
use crate::props::known;
use crate::router::check_intent;
use crate::tree::Gait;
use crate::{Context, Destination, EntityId, Error, Event, Hook, NewEntity, Op, Value, limits};

/// How players enter and leave a world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerSettings {
    /// The type of a new character. It must be perceptive.
    pub character_type: String,
    /// What a new character carries.
    pub kit: Vec<NewEntity>,
    /// What becomes of a character when its player leaves.
    pub on_leave: OnLeave,
}

impl Default for PlayerSettings {
    fn default() -> Self {
        Self { character_type: "character".to_owned(), kit: Vec::new(), on_leave: OnLeave::Park }
    }
}

/// What becomes of a character when its player leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnLeave {
    /// It keeps its place, but nothing sees, reaches or collides with it until it joins again.
    Park,
    /// It stays in the world, standing still.
    Stay,
}

/// Checks the name of an account or a character, and returns the form by which names are compared.
pub fn check_player_name(name: &str) -> Result<String, Error> {
    let allowed = |c: char| c.is_alphanumeric() || " _-.'".contains(c);
    let fits = name.chars().count() <= limits::PLAYER_NAME_CHARS;
    if fits
        && name.trim() == name
        && name.chars().all(allowed)
        && name.chars().any(char::is_alphanumeric)
    {
        return Ok(name.to_lowercase());
    }
    Err(Error::invalid(format!("{} cannot be a player's name", Quoted(name))).with_hint(format!(
        "use 1 to {} letters, digits, inner spaces or _ - . '",
        limits::PLAYER_NAME_CHARS
    )))
}

/// Returns the character, and whether it is new.
pub(crate) fn take(
    context: &mut Context<'_>,
    account: &str,
    name: &str,
) -> Result<(EntityId, bool), Error> {
    let (account, folded) = (check_player_name(account)?, check_player_name(name)?);
    let characters = context.characters(&account);
    if let Some(known) = characters.iter().find(|known| known.name.to_lowercase() == folded) {
        return Ok((known.id, false));
    }
    let id = spawn(context, name)?;
    let slot = context.entity(id)?.slot;
    let marks =
        [(known::ACCOUNT, Some(account.as_str().into())), (known::PARKED, Some(true.into()))];
    context.write_props(slot, marks)?;
    own(context, id, Ownership::new(account, name.to_owned()))?;
    context.publish(Hook::CHARACTER_CREATED, id, &Value::Null)?;
    Ok((id, true))
}

pub(crate) fn join(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    let character = context.entity(id)?;
    character.check_not_inert()?;
    if character.prop(known::ACCOUNT).is_none() {
        return Err(Error::invalid(format!("entity {id} is no player's character")));
    }
    let slot = character.slot;
    // Whoever takes a character over does not inherit the last player's keys.
    context.steer(id, Vec3::ZERO, None)?;
    if context.is_online(id) {
        return Ok(());
    }
    put(context, &format!("online/{id}"), &())?;
    context.write_props(slot, [(known::PARKED, None)])?;
    context.hold_task(slot, false)?;
    context.log.events.push(Event::Joined(id));
    context.tell_if_turned_back(id)?;
    context.publish(Hook::JOIN, id, &Value::Null)
}

pub(crate) fn claim(context: &mut Context<'_>, id: EntityId, claim: u64) -> Result<(), Error> {
    check_online(context, id)?;
    put(context, &format!("claim/{id}"), &claim)
}

pub(crate) fn leave(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    if !context.is_online(id) {
        return Ok(());
    }
    if let Err(error) = context.publish(Hook::LEAVE, id, &Value::Null) {
        context.log.events.push(Event::Failed { subject: id, error });
    }
    context.remove_record(&format!("online/{id}"));
    context.log.events.push(Event::Left(id));
    // The hook may have deleted it.
    let Ok(character) = context.entity(id) else { return Ok(()) };
    let (slot, mut motion) = (character.slot, *character.motion());
    // Logging out must not break a fall.
    let fall = if motion.gait.grounded { 0.0 } else { motion.gait.velocity.y.min(0.0) };
    let velocity = Vec3::new(0.0, fall, 0.0);
    motion.gait = Gait { velocity, propel: Vec3::ZERO, jump_buffer: 0, ..motion.gait };
    context.touch(slot);
    context.state.tree.set_motion(slot, motion);
    context.end_trades(slot)?;
    match context.rules.settings().players.on_leave {
        OnLeave::Park => {
            context.hold_task(slot, true)?;
            context.write_props(slot, [(known::PARKED, Some(true.into()))])
        }
        OnLeave::Stay => Ok(()),
    }
}

/// Applies a player's op, and returns its target if the character can still see that.
pub(crate) fn act(
    context: &mut Context<'_>,
    id: EntityId,
    number: Option<u64>,
    op: Op,
) -> Result<Option<EntityId>, Error> {
    check_online(context, id)?;
    if let Some(number) = number {
        count_action(context, id, number)?;
    }
    let op = op.by(id);
    check_intent(context.entity(id)?, &op).inspect_err(|_| context.trace(&op, 0))?;
    let target = context.apply(op)?;
    Ok(context.entity(id).and_then(|actor| actor.look_at(target)).is_ok().then_some(target))
}

fn check_online(context: &Context<'_>, id: EntityId) -> Result<(), Error> {
    match context.is_online(id) {
        true => Ok(()),
        false => Err(Error::conflict(format!("character {id} is not in the world"))),
    }
}

/// Creates a character at a random spawn point or, if there is none, where the root puts newcomers.
fn spawn(context: &mut Context<'_>, name: &str) -> Result<EntityId, Error> {
    let settings = &context.rules.settings().players;
    let mut new = NewEntity::of(&settings.character_type).with("name", name);
    new.contents = settings.kit.clone();

    let start = spawn_point(context).unwrap_or_default();
    (new.pos, new.orientation) = (start.pos, start.orientation);
    let create = Op::create(start.parent.unwrap_or(context.root().id()), new);
    match context.apply_noting_creation(create)? {
        (id, true) => Ok(id),
        _ => Err(Error::conflict("a ruleset took over the Create, so no character was made")),
    }
}

/// One at random, if there is any.
pub(crate) fn spawn_point(context: &mut Context<'_>) -> Option<Destination> {
    let placed = |&slot| {
        let point = context.at(slot);
        let holder = point.parent()?;
        let pos = holder.bounds()?.clamp(point.pos()?);
        Some(Destination::from(holder.id()).at(pos).facing(point.orientation()))
    };
    let points: Vec<_> = context.spawn_points.values().filter_map(placed).collect();
    points.get(context.random().below(points.len() as u64) as usize).copied()
}
