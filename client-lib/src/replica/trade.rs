//! The character's `_trades` property, as types.

use super::{Replica, entity::count};
use crate::{EntityId, Props, Value};

/// An open trade, from the character's side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trade {
    /// Who it is with.
    pub partner: EntityId,
    /// What to [confirm](crate::Player::confirm_trade). Each offer makes a new one.
    pub revision: u64,
    /// The items that the character would give, each with its amount.
    pub give: Vec<(EntityId, u64)>,
    /// What it would get.
    pub get: Vec<Goods>,
    /// Whether the character has confirmed this revision.
    pub confirmed: bool,
    /// Whether the partner has.
    pub partner_confirmed: bool,
}

/// Something that a partner offers. It is described, since the character cannot see it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goods {
    /// The name of its type.
    pub type_name: String,
    /// How many.
    pub amount: u64,
    /// Its public properties, the type's defaults included.
    pub props: Props,
    /// All that is shown inside it, at any depth, as one list. A locked thing shows nothing.
    pub contents: Vec<Goods>,
}

impl Replica {
    /// The character's open trades.
    pub fn trades(&self) -> impl Iterator<Item = Trade> {
        let trades = self.character().and_then(|it| it.prop("_trades")?.as_map());
        trades.into_iter().flatten().filter_map(|(partner, side)| read_trade(partner, side))
    }

    /// The character's open trade with `partner`.
    pub fn trade(&self, partner: EntityId) -> Option<Trade> {
        self.trades().find(|trade| trade.partner == partner)
    }
}

fn read_trade(partner: &str, side: &Value) -> Option<Trade> {
    let side = side.as_map()?;
    let given = |given: &Value| {
        let given = given.as_map()?;
        Some((EntityId(given.get("item")?.as_entity()?), count(given.get("amount")?)?))
    };
    Some(Trade {
        partner: partner.parse().ok()?,
        revision: count(side.get("revision")?)?,
        give: read_list(side.get("give")?, given)?,
        get: read_list(side.get("get")?, read_goods)?,
        confirmed: side.get("confirmed")?.as_bool()?,
        partner_confirmed: side.get("partner-confirmed")?.as_bool()?,
    })
}

fn read_goods(goods: &Value) -> Option<Goods> {
    let goods = goods.as_map()?;
    Some(Goods {
        type_name: goods.get("type")?.as_str()?.to_owned(),
        amount: count(goods.get("amount")?)?,
        props: goods.get("props")?.as_map()?.clone(),
        contents: goods.get("contents").map_or(Some(Vec::new()), |it| read_list(it, read_goods))?,
    })
}

fn read_list<T>(list: &Value, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    list.as_list()?.iter().map(read).collect()
}
