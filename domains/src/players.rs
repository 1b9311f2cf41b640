//! A player's life: creating a character, joining, acting and leaving.
//!
//! Who owns what is kept in the core's records, so that it commits with the characters themselves:
//! `account/NAME` lists an account's characters, `name/NAME` reserves a name, `online/ID` marks a
//! character that has joined, `claim/ID` holds the latest claim to it, `action/ID` the number of its
//! last action, `skipped/ID` the recent numbers below that which were never applied, and `journeys/ID`
//! how often it has changed zone. An edited save may have records of a character that is gone, and
//! they count for nothing.

use std::ops::Range;

use demesne_physics::Vec3;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::context::CORE;
use crate::error::Quoted;
use crate::props::known;
use crate::router::check_intent;
use crate::tree::Gait;
use crate::{
    Code, Context, Destination, EntityId, Error, Event, Hook, NewEntity, Op, Passport, Record,
    State, Value, limits,
};

const RECORD_VERSION: u32 = 1;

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

/// A character that an account owns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// Its entity.
    pub id: EntityId,
    /// The name that it was created under.
    pub name: String,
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

impl State {
    /// The characters of an account, oldest first.
    pub fn characters(&self, account: &str) -> Vec<Character> {
        let key = format!("account/{}", account.to_lowercase());
        let mut characters: Vec<Character> = self.core_record(&key).unwrap_or_default();
        characters.retain(|known| self.entity(known.id).is_ok());
        characters
    }

    /// Those of the characters in this zone: of one account, or else of all.
    #[doc(hidden)]
    pub fn passports(&self, account: Option<&str>) -> Vec<Passport> {
        let all = || {
            self.records(CORE, "account/").map(|it| it.0["account/".len()..].to_owned()).collect()
        };
        let (accounts, zone): (Vec<_>, _) = (
            account.map_or_else(all, |it| vec![it.to_lowercase()]),
            self.has_zones().then(|| self.zones().here),
        );
        let of = |account: &String| {
            let passport = |Character { id, name }| Passport {
                id,
                name,
                account: account.clone(),
                zone: zone.clone(),
                journeys: self.journeys(id),
            };
            Vec::from_iter(self.characters(account).into_iter().map(passport))
        };
        accounts.iter().flat_map(of).collect()
    }

    fn journeys(&self, character: EntityId) -> u64 {
        self.core_record(&format!("journeys/{character}")).unwrap_or(0)
    }

    /// The account that has a character of this name, in the form by which names are compared.
    #[doc(hidden)]
    pub fn account_behind(&self, character_name: &str) -> Option<&str> {
        let id = self.core_record(&format!("name/{}", character_name.to_lowercase()))?;
        self.entity(id).ok()?.prop(known::ACCOUNT)?.as_str()
    }

    /// The number of a character's last [`Input::Claim`](crate::Input::Claim), or 0.
    #[doc(hidden)]
    pub fn claim(&self, character: EntityId) -> u64 {
        self.core_record(&format!("claim/{character}")).unwrap_or(0)
    }

    /// The number of a character's last action, or 0.
    pub fn last_action(&self, character: EntityId) -> u64 {
        self.core_record(&format!("action/{character}")).unwrap_or(0)
    }

    /// The characters that have joined and not left.
    pub fn online(&self) -> Vec<EntityId> {
        let keys = self.records(CORE, "online/").map(|(key, _)| &key["online/".len()..]);
        let mut online: Vec<_> = keys.filter_map(|id| id.parse().ok().map(EntityId)).collect();
        online.sort_unstable();
        online
    }

    pub(crate) fn is_online(&self, character: EntityId) -> bool {
        self.record(CORE, &format!("online/{character}")).is_some()
    }

    pub(crate) fn core_record<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.record(CORE, key)?.decode().ok()
    }
}

/// All that the records say of one character.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ownership {
    account: String,
    name: String,
    last_action: u64,
    skipped: Vec<Range<u64>>,
    claim: u64,
    journeys: u64,
}

impl Ownership {
    /// Counts a journey to `zone`, or out of the world.
    pub(crate) fn stamp(&mut self, id: EntityId, zone: Option<&str>) -> Passport {
        self.journeys += 1;
        let Self { account, name, journeys, .. } = self.clone();
        Passport { id, name, account, zone: zone.map(str::to_owned), journeys }
    }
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
    own(context, id, Ownership { account, name: name.to_owned(), ..Ownership::default() })?;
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

/// Refuses a number that is not above the last, and says whether that action was applied, for a
/// client whose reply was lost.
fn count_action(context: &mut Context<'_>, id: EntityId, number: u64) -> Result<(), Error> {
    let last = context.last_action(id);
    if last.checked_add(1) == Some(number) {
        return put(context, &format!("action/{id}"), &number);
    }
    if number == 0 || number.saturating_sub(last) > limits::ACTION_LEAP {
        let leap = limits::ACTION_LEAP;
        return Err(Error::invalid(format!("{number} cannot be this action's number"))
            .with_hint(format!("count up from the last, {last}, by {leap} at most")));
    }
    let key = format!("skipped/{id}");
    let mut skipped: Vec<Range<u64>> = context.core_record(&key).unwrap_or_default();
    if number > last {
        skipped.push(last + 1..number);
        skipped.retain(|gap| number.saturating_sub(gap.end) < limits::ACTIONS_REMEMBERED);
        put(context, &key, &skipped)?;
        return put(context, &format!("action/{id}"), &number);
    }
    let message = format!("action {number} is not above the last one applied, {last}");
    Err(match skipped.iter().any(|gap| gap.contains(&number)) {
        true => Error::conflict(format!("{message}, and was never applied")),
        false => Error::new(Code::Duplicate, message),
    })
}

/// Writes the records of a character that is new to this world.
pub(crate) fn own(
    context: &mut Context<'_>,
    id: EntityId,
    ownership: Ownership,
) -> Result<(), Error> {
    let Ownership { account, name, last_action, skipped, claim, journeys } = ownership;
    let name_key = format!("name/{}", name.to_lowercase());
    if context.account_behind(&name).is_some() {
        let message = format!("the name {} belongs to another account's character", Quoted(&name));
        return Err(Error::new(Code::Duplicate, message).with_hint("choose another"));
    }
    let mut characters = context.characters(&account);
    if characters.len() >= limits::CHARACTERS {
        return Err(Error::limit("another character", limits::CHARACTERS, "for one account"));
    }
    characters.push(Character { id, name });
    put(context, &format!("account/{account}"), &characters)?;
    put(context, &format!("action/{id}"), &last_action)?;
    for (kind, number) in
        [("claim", claim), ("journeys", journeys)].into_iter().filter(|it| it.1 > 0)
    {
        put(context, &format!("{kind}/{id}"), &number)?;
    }
    if !skipped.is_empty() {
        put(context, &format!("skipped/{id}"), &skipped)?;
    }
    put(context, &name_key, &id)
}

/// Drops and returns the records of an entity that is going, if it is a player's character.
pub(crate) fn disown(context: &mut Context<'_>, id: EntityId) -> Result<Option<Ownership>, Error> {
    let account = context.entity(id)?.prop(known::ACCOUNT).and_then(Value::as_str);
    let Some(account) = account.map(str::to_owned) else { return Ok(None) };
    let mut characters = context.characters(&account);
    let Some(Character { name, .. }) = characters.extract_if(.., |known| known.id == id).next()
    else {
        return Ok(None);
    };
    let (last_action, claim, journeys) =
        (context.last_action(id), context.claim(id), context.journeys(id));
    let skipped = context.core_record(&format!("skipped/{id}")).unwrap_or_default();
    context.remove_record(&format!("name/{}", name.to_lowercase()));
    for kind in ["online", "claim", "action", "skipped", "journeys", "turned-back"] {
        context.remove_record(&format!("{kind}/{id}"));
    }
    put(context, &format!("account/{account}"), &characters)?;
    Ok(Some(Ownership { account, name, last_action, skipped, claim, journeys }))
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

pub(crate) fn put(
    context: &mut Context<'_>,
    key: &str,
    value: &impl Serialize,
) -> Result<(), Error> {
    context.put_record(key, Record::encode(RECORD_VERSION, value)?)
}
