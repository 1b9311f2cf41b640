//! Dialogs and shops. What a visitor has open is its property `_dialog`, so it is saved, replayed
//! and sent to that player alone; the client answers with the named op `dialog`.

use demesne_domains::kit::Field;
use demesne_domains::{Code, Context, EntityId, Error, Op, Rules, Value};

use crate::values::{invalid, replacing};
use crate::{goods, limits};

pub(crate) const OP: &str = "dialog";
const PROPERTY: &str = "_dialog";
/// How much further off than at its opening a visitor may be when it answers.
const LEEWAY_M: f32 = 3.0;

/// The handler that an answer asks for: whose it is, and its name among the `choices`.
pub(crate) type Choice = (EntityId, String);

pub(crate) fn open(
    context: &mut Context<'_>,
    host: EntityId,
    visitor: EntityId,
    written: &Value,
    is_shop: bool,
) -> Result<(), Error> {
    let (speaker, listener) = (context.entity(host)?, context.entity(visitor)?);
    let mut entries = Field::check(written, |table| read(&table, context.rules(), is_shop))?;
    let range = Some(goods::distance(speaker, listener) + LEEWAY_M).filter(|it| it.is_finite());
    entries.insert(0, ("title", goods::name_of(speaker).into()));
    entries.extend(range.map(|range| ("range", range.into())));
    // An answer names it, so that a second click cannot answer the next page.
    let number = Value::Int((context.random().bits() >> 16) as i64);
    entries.extend([("with", host.into()), ("number", number)]);
    let dialog = replacing(context.entity(visitor)?.prop(PROPERTY), Value::map(entries));
    context.apply(Op::set(visitor, PROPERTY, dialog)).map(drop)
}

pub(crate) fn close(context: &mut Context<'_>, visitor: EntityId) -> Result<(), Error> {
    match context.entity(visitor)?.prop(PROPERTY) {
        Some(_) => context.apply(Op::set(visitor, PROPERTY, Value::Null)).map(drop),
        None => Ok(()),
    }
}

/// `answer` has the dialog's `number`, and one of `choose`, `buy` and `sell`, counted from 1. With
/// none of them, it closes the dialog.
pub(crate) fn answer(
    context: &mut Context<'_>,
    visitor: EntityId,
    answer: &Value,
) -> Result<Option<Choice>, Error> {
    let listener = context.entity(visitor)?;
    let dialog =
        listener.prop(PROPERTY).filter(|it| it.get("number") == answer.get("number")).cloned();
    let lists = [("choose", "options"), ("buy", "sells"), ("sell", "buys")];
    let Some((verb, list)) = lists.into_iter().find(|(verb, _)| answer.get(verb).is_some()) else {
        return dialog.map_or(Ok(()), |_| close(context, visitor)).map(|()| None);
    };
    let dialog =
        dialog.ok_or_else(|| Error::new(Code::Conflict, "that dialog is no longer open"))?;
    let speaker =
        listener.look_at(dialog.get("with").and_then(Value::as_entity).unwrap_or(visitor))?;
    let range = dialog.get("range").and_then(Value::as_f64);
    if range.is_some_and(|range| f64::from(goods::distance(speaker, listener)) > range) {
        return Err(Error::new(
            Code::OutOfReach,
            format!("{} is too far away", goods::name_of(speaker)),
        ));
    }
    let at = answer.get(verb).and_then(Value::as_i64).and_then(|at| usize::try_from(at).ok());
    let chosen = at.and_then(|at| dialog.get(list)?.as_list()?.get(at.checked_sub(1)?));
    let (chosen, host) =
        (chosen.ok_or_else(|| invalid("the dialog has no such entry"))?, speaker.id());
    if verb == "choose" {
        close(context, visitor)?;
        return Ok(chosen
            .get("choice")
            .and_then(Value::as_str)
            .map(|name| (host, name.to_owned())));
    }
    let currency = dialog.get("currency").and_then(Value::as_str).unwrap_or_default();
    deal(context, host, visitor, chosen, currency, verb == "buy").map(|()| None)
}

fn deal(
    context: &mut Context<'_>,
    host: EntityId,
    visitor: EntityId,
    ware: &Value,
    currency: &str,
    is_buying: bool,
) -> Result<(), Error> {
    let number = |key| ware.get(key).and_then(Value::as_i64).map_or(0, i64::unsigned_abs);
    let goods = (ware.get("type").and_then(Value::as_str).unwrap_or_default(), number("amount"));
    let money = (currency, number("price"));
    let (paid, got) = if is_buying { (money, goods) } else { (goods, money) };
    if !goods::take(context, visitor, paid.0, paid.1)? {
        let has = goods::count(context.entity(visitor)?, paid.0);
        let message = format!("that takes {} {}, and you have {has}", paid.1, paid.0);
        return Err(Error::new(Code::Conflict, message));
    }
    goods::give(context, visitor, got.0, got.1)?;
    let mut data = ware.as_map().cloned().unwrap_or_default();
    data.insert("actor".to_owned(), visitor.into());
    context.publish(if is_buying { "sold" } else { "bought" }, host, &data.into())
}

fn read(table: &Field<'_>, rules: &Rules, is_shop: bool) -> Vec<(&'static str, Value)> {
    let keys = ["title", "text", "options", "currency", "sells", "buys"];
    table.table(&keys[..if is_shop { 6 } else { 3 }]);
    let text = |of: &Field<'_>, key| Some((key, Value::from(of.get(key)?.text()?)));
    let type_name = |field: Field<'_>| {
        let known = rules.entity_type(field.text()?);
        known
            .map_err(|it| field.report(field.at().refusal(it)))
            .ok()
            .map(|it| Value::from(it.name()))
    };
    let option = |item: &Field<'_>| {
        item.table(&["label", "choice"]).and_then(|item| item.need("label"));
        Value::map(["label", "choice"].into_iter().filter_map(|key| text(item, key)))
    };
    let ware = |item: &Field<'_>| {
        item.table(&["type", "amount", "price"]);
        let whole = |field: Option<Field<'_>>| Some(Value::Int(field?.whole()?.into()));
        Value::map([
            ("type", item.need("type").and_then(type_name).unwrap_or_default()),
            ("amount", whole(item.get("amount")).unwrap_or(1.into())),
            ("price", whole(item.need("price")).unwrap_or_default()),
        ])
    };
    let list = |key, read: &dyn Fn(&Field<'_>) -> Value| {
        // An empty table has come as an empty map.
        let list =
            table.get(key).filter(|it| it.value().as_map().is_none_or(|it| !it.is_empty()))?;
        Some((key, Value::List(list.items(limits::OPTIONS).iter().map(read).collect())))
    };
    let currency =
        is_shop.then(|| Some(("currency", type_name(table.need("currency")?)?))).flatten();
    let lists = [list("options", &option), list("sells", &ware), list("buys", &ware)];
    [text(table, "title"), text(table, "text"), currency]
        .into_iter()
        .chain(lists)
        .flatten()
        .collect()
}
