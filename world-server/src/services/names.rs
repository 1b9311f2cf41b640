//! Which names are free to take. Accounts and characters share them, so that the name which players
//! report leads a moderator to one account.

use tonic::Status;
use unicode_security::{RestrictionLevel, RestrictionLevelDetection};

use super::accounts::{Accounts, key_of, unavailable};
use crate::realm::Realm;

/// Before an account is registered.
pub(super) async fn check_for_account(realm: &Realm, name: &str) -> Result<(), Status> {
    let key = key_of(name)?;
    match realm.account_behind(&key).await? {
        Some(owner) if owner != key => Err(taken(name, "another account's character")),
        _ => check_legible(name),
    }
}

/// Before the account under `taker` takes a character, which may be new.
pub(super) async fn check_for_character(
    realm: &Realm,
    accounts: &Accounts,
    taker: &str,
    name: &str,
) -> Result<(), Status> {
    let key = key_of(name)?;
    // The world decides about a character that it has.
    if key == taker || realm.account_behind(&key).await?.is_some() {
        return Ok(());
    }
    match accounts.store.account(&key).await.map_err(unavailable)? {
        Some(_) => Err(taken(name, "another account")),
        None => check_legible(name),
    }
}

/// The key of the account that has this name, or else a character of this name.
pub(super) async fn resolve(
    realm: &Realm,
    accounts: &Accounts,
    name: &str,
) -> Result<String, Status> {
    let key = key_of(name)?;
    match realm.account_behind(&key).await? {
        Some(owner) if !matches!(accounts.store.account(&key).await, Ok(Some(_))) => Ok(owner),
        _ => Ok(key),
    }
}

fn check_legible(name: &str) -> Result<(), Status> {
    let fits = |word: &str| word.check_restriction_level(RestrictionLevel::HighlyRestrictive);
    if name.split_whitespace().all(fits) {
        return Ok(());
    }
    Err(Status::invalid_argument(format!(
        "{name:?} could pass for another name; use everyday letters, from one alphabet in each word"
    )))
}

fn taken(name: &str, by: &str) -> Status {
    Status::already_exists(format!("the name {name:?} belongs to {by}; choose another"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_any_language_is_legible_and_one_with_a_hidden_or_borrowed_letter_is_not() {
        for name in
            ["Monty", "bot-1", "O'Hara Jr.", "a_b", "Zoë", "Иван", "山田たろう", "محمد", "민수"]
        {
            assert!(check_legible(name).is_ok(), "{name}");
        }
        for name in ["Monty\u{3164}", "\u{3164}", "M\u{43e}nty", "\u{ff2d}onty"] {
            assert!(check_legible(name).is_err(), "{name}");
        }
    }
}
