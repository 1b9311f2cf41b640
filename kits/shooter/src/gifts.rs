//! What pickups give: an open registry.

use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_domains::{Context, EntityId, Error, NewEntity, Op};
use demesne_gameplay::{add_armour, grant_power, heal};

use crate::arsenal::{add_ammo, add_weapon};
use crate::names::KEY_TYPE;
use crate::roster::find;
use crate::{Arsenal, Roster};

pub(crate) type Gifts = BTreeMap<String, Arc<dyn Gift>>;

/// A kind of thing that a pickup can give.
pub trait Gift: Send + Sync {
    /// How much it gives, unless the pickup says.
    fn default_amount(&self) -> f32;

    /// Says what is wrong with a pickup's `of`.
    fn check(&self, _roster: &Roster, _of: Option<&str>) -> Result<(), String> {
        Ok(())
    }

    /// Gives it, and returns what the HUD announces. If it would do nothing, it changes nothing and
    /// returns `None`, and the pickup stays.
    fn give(&self, context: &mut Context<'_>, offer: &Offer<'_>) -> Result<Option<String>, Error>;
}

/// One gift, to one taker.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Offer<'a> {
    /// The game's roster.
    pub roster: &'a Roster,
    /// A living player or bot.
    pub taker: EntityId,
    /// The pickup's `of`, or nothing.
    pub of: &'a str,
    /// The pickup's amount, or the gift's default.
    pub amount: f32,
}

#[derive(Clone, Copy)]
enum BuiltIn {
    Health,
    Armour,
    Ammo,
    Key,
    Power,
    Weapon,
}

pub(crate) fn built_in() -> Gifts {
    use BuiltIn::*;
    let all = [
        ("health", Health),
        ("armour", Armour),
        ("ammo", Ammo),
        ("key", Key),
        ("power", Power),
        ("weapon", Weapon),
    ];
    all.map(|(name, gift)| (name.to_owned(), Arc::new(gift) as Arc<dyn Gift>)).into()
}

impl Gift for BuiltIn {
    fn default_amount(&self) -> f32 {
        match self {
            Self::Health => 25.0,
            Self::Armour => 50.0,
            Self::Ammo => 10.0,
            Self::Power => 30.0,
            Self::Key | Self::Weapon => 1.0,
        }
    }

    fn check(&self, roster: &Roster, of: Option<&str>) -> Result<(), String> {
        match (self, of) {
            (Self::Health | Self::Armour, None) => Ok(()),
            (Self::Health | Self::Armour, Some(_)) => Err("this gift takes no `of`".to_owned()),
            (_, None | Some("")) => Err("this needs `of`, to say which".to_owned()),
            (Self::Ammo, Some(kind)) => find("ammo", kind, &roster.ammo).map(drop),
            (Self::Weapon, Some(name)) => find("weapon", name, &roster.weapons).map(drop),
            (_, Some(name)) if name.len() > 64 => {
                Err("it is over the limit of 64 bytes".to_owned())
            }
            _ => Ok(()),
        }
    }

    fn give(&self, context: &mut Context<'_>, offer: &Offer<'_>) -> Result<Option<String>, Error> {
        let Offer { roster, taker, of, amount } = *offer;
        // A medkit that heals 25 gives half as much again with full assistance.
        let helped = amount
            * (1.0 + 0.5 * demesne_gameplay::Difficulty::of(context.entity(taker)?).assistance);
        let more =
            |added: f32, what: &str| (added > 0.0).then(|| format!("+{} {what}", added.ceil()));
        let words = of.replace(['-', '_'], " ");
        Ok(match self {
            Self::Health => more(heal(context, taker, helped)?, "health"),
            Self::Armour => more(add_armour(context, taker, amount)?, "armour"),
            Self::Ammo => more(add_ammo(context, roster, taker, of, helped as u32)? as f32, &words),
            Self::Power => {
                grant_power(context, taker, of, amount)?.then(|| format!("You have {words}"))
            }
            Self::Key
                if context
                    .entity(taker)?
                    .children()
                    .any(|it| it.prop("key") == Some(&of.into())) =>
            {
                None
            }
            Self::Key => {
                context.apply(Op::create(taker, NewEntity::of(KEY_TYPE).with("key", of)))?;
                Some(format!("You got the {words} key"))
            }
            Self::Weapon => {
                let (Some(weapon), Some(arsenal)) =
                    (roster.weapons.get(of), Arsenal::of(context.entity(taker)?))
                else {
                    return Ok(None);
                };
                let (is_new, kind) =
                    (arsenal.weapons().all(|it| it.0 != of), weapon.ammo.as_deref().unwrap_or(""));
                let added = add_ammo(
                    context,
                    roster,
                    taker,
                    kind,
                    (weapon.ammo_given as f32 * helped) as u32,
                )?;
                if !is_new {
                    return Ok(more(added as f32, kind));
                }
                add_weapon(context, taker, of)?;
                Some(format!("You got the {words}"))
            }
        })
    }
}
