//! Who owns what is kept in the core's records, so that it commits with the characters themselves:
//! `account/NAME` lists an account's characters, `name/NAME` reserves a name, `online/ID` marks a
//! character that has joined, `claim/ID` holds the latest claim to it, `action/ID` the number of its
//! last action, `skipped/ID` the recent numbers below that which were never applied, and `journeys/ID`
//! how often it has changed zone. An edited save may have records of a character that is gone, and
//! they count for nothing.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::context::CORE;
use crate::error::Quoted;
use crate::props::known;
use crate::{Code, Context, EntityId, Error, Passport, Record, State, Value, limits};

const RECORD_VERSION: u32 = 1;

/// A character that an account owns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// Its entity.
    pub id: EntityId,
    /// The name that it was created under.
    pub name: String,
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
    pub(super) fn new(account: String, name: String) -> Self {
        Self { account, name, ..Self::default() }
    }

    /// Counts a journey to `zone`, or out of the world.
    pub(crate) fn stamp(&mut self, id: EntityId, zone: Option<&str>) -> Passport {
        self.journeys += 1;
        let Self { account, name, journeys, .. } = self.clone();
        Passport { id, name, account, zone: zone.map(str::to_owned), journeys }
    }
}

/// Refuses a number that is not above the last, and says whether that action was applied, for a
/// client whose reply was lost.
pub(super) fn count_action(
    context: &mut Context<'_>,
    id: EntityId,
    number: u64,
) -> Result<(), Error> {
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

pub(crate) fn put(
    context: &mut Context<'_>,
    key: &str,
    value: &impl Serialize,
) -> Result<(), Error> {
    context.put_record(key, Record::encode(RECORD_VERSION, value)?)
}
