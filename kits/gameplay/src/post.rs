//! Chat to the whole world, and mail, across its zones.
//!
//! The first zone keeps a box of numbered letters for each character. Whichever zone that is in asks
//! for them as it joins, shows those that it has not read, and says how far it has got. So mail
//! that misses a traveller is sent again, and none is shown twice.

use demesne_domains::{
    Code, Context, EntityId, Error, Flow, Hook, Op, Record, Ruleset, Value, Verb,
};
use serde::{Deserialize, Serialize};

use crate::show_message;

const NAME: &str = "post";
/// The number of the last letter that a character has been shown.
const READ: &str = "__mail-read";
const MOST_UNREAD: usize = 32;
const USAGE: &str = "write /all TEXT, or /mail NAME: TEXT";

const CHAT: &str = "post-chat";
const MAIL: &str = "post-mail";
const FETCH: &str = "post-fetch";
const DELIVER: &str = "post-deliver";

/// The ruleset `post`. A player who says `/all TEXT` is heard in every zone, and `/mail NAME: TEXT`
/// reaches that character wherever it is, or when it next plays.
#[derive(Clone, Copy, Debug, Default)]
pub struct Post;

#[derive(Default, Serialize, Deserialize)]
struct Mailbox {
    /// Where its owner last asked from.
    owner: Option<(String, EntityId)>,
    read: i64,
    unread: Vec<String>,
}

impl Ruleset for Post {
    fn name(&self) -> &str {
        NAME
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        match &op.verb {
            Verb::Talk(text) if context.entity(op.to)?.is_player() => say(context, op.to, text),
            // A player's op always has an actor.
            Verb::Named { name, data, .. } if op.from.is_none() => take_in(context, name, data),
            _ => Ok(Flow::Continue),
        }
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        if hook.name == Hook::JOIN {
            // A full outbox must not keep a player out.
            _ = context.attempt(|context| fetch(context, hook.subject));
        }
        Ok(())
    }
}

fn say(context: &mut Context<'_>, id: EntityId, text: &str) -> Result<Flow, Error> {
    let (word, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    let (zones, name) = (context.zones(), name_of(context, id)?);
    match (&*word.to_lowercase(), rest.trim(), rest.split_once(':')) {
        ("/all", text, _) if !text.is_empty() => {
            let line = format!("{name}, to all: {text}");
            for zone in &zones.names {
                match context.post(zone, None, CHAT, &*line) {
                    // A zone that has long been down misses it, and the others do not.
                    Err(error) if error.code == Code::Limit && zones.down.contains(zone) => {}
                    posted => posted?,
                }
            }
        }
        ("/mail", _, Some((to, text))) if !text.trim().is_empty() => {
            let line = format!("Mail from {name}: {}", text.trim());
            let data = [
                ("to", to.trim().into()),
                ("line", line.into()),
                ("zone", zones.here.into()),
                ("id", id.into()),
            ];
            context.post(&zones.names[0], None, MAIL, Value::map(data))?;
        }
        ("/all" | "/mail", ..) => return Err(Error::new(Code::Invalid, USAGE)),
        _ => return Ok(Flow::Continue),
    }
    Ok(Flow::Handled)
}

fn take_in(context: &mut Context<'_>, name: &str, data: &Value) -> Result<Flow, Error> {
    let text = |key| data.get(key).and_then(Value::as_str).unwrap_or_default();
    let read = data.get("read").and_then(Value::as_i64).unwrap_or(0);
    let (id, key) = (data.get("id").and_then(Value::as_entity), text("to").to_lowercase());
    let stored = || context.record(NAME, &key).map(Record::decode::<Mailbox>).transpose();
    match (name, id) {
        (CHAT, _) => {
            let (line, players) = (data.as_str().unwrap_or_default(), context.online());
            players.into_iter().try_for_each(|id| show_message(context, id, line))?;
        }
        (MAIL, Some(sender)) => {
            let answer = match stored()? {
                None => format!("Nobody is called {}", text("to")),
                Some(it) if it.unread.len() >= MOST_UNREAD => {
                    format!("{} has too much unread mail", text("to"))
                }
                Some(mut mailbox) => {
                    mailbox.unread.push(text("line").to_owned());
                    keep_and_deliver(context, &key, &mailbox)?;
                    format!("Your mail to {} is on its way", text("to"))
                }
            };
            let answer = Value::map([("id", sender.into()), ("answer", answer.into())]);
            context.post(text("zone"), None, DELIVER, answer)?;
        }
        (FETCH, Some(owner)) => {
            let mut mailbox = stored()?.unwrap_or_default();
            // One that has taken the name of a deleted character does not get its mail.
            if mailbox.owner.as_ref().is_none_or(|it| it.1 != owner) {
                mailbox = Mailbox { read, ..Mailbox::default() };
            }
            let done = (read - mailbox.read).clamp(0, mailbox.unread.len() as i64);
            mailbox.unread.drain(..done as usize);
            (mailbox.read, mailbox.owner) =
                (mailbox.read + done, Some((text("zone").to_owned(), owner)));
            keep_and_deliver(context, &key, &mailbox)?;
        }
        (DELIVER, Some(id)) if context.online().contains(&id) => match data.get("lines") {
            Some(lines) => show(context, id, read, lines.as_list().unwrap_or_default())?,
            None => show_message(context, id, text("answer"))?,
        },
        (DELIVER, _) => {}
        _ => return Ok(Flow::Continue),
    }
    Ok(Flow::Handled)
}

fn keep_and_deliver(context: &mut Context<'_>, key: &str, mailbox: &Mailbox) -> Result<(), Error> {
    context.put_record(key, Record::encode(1, mailbox)?)?;
    let Some((zone, id)) = mailbox.owner.as_ref().filter(|_| !mailbox.unread.is_empty()) else {
        return Ok(());
    };
    let lines = Value::List(mailbox.unread.iter().map(|it| it.as_str().into()).collect());
    let data = Value::map([("id", (*id).into()), ("read", mailbox.read.into()), ("lines", lines)]);
    // Its zone may no longer be declared. It asks again wherever it next joins.
    _ = context.attempt(|context| context.post(zone, None, DELIVER, data));
    Ok(())
}

/// `lines` follow the letter of the number `before`.
fn show(
    context: &mut Context<'_>,
    id: EntityId,
    before: i64,
    lines: &[Value],
) -> Result<(), Error> {
    let (read, last) = (read_by(context, id)?, before + lines.len() as i64);
    if last <= read {
        return Ok(());
    }
    for line in lines.iter().skip((read - before).max(0) as usize).filter_map(Value::as_str) {
        show_message(context, id, line)?;
    }
    context.apply(Op::set(id, READ, last))?;
    fetch(context, id)
}

fn fetch(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    let (zones, name, read) = (context.zones(), name_of(context, id)?, read_by(context, id)?);
    let data = [
        ("to", name.into()),
        ("read", read.into()),
        ("zone", zones.here.into()),
        ("id", id.into()),
    ];
    context.post(&zones.names[0], None, FETCH, Value::map(data))
}

fn read_by(context: &Context<'_>, id: EntityId) -> Result<i64, Error> {
    Ok(context.entity(id)?.prop(READ).and_then(Value::as_i64).unwrap_or(0))
}

/// The one that it was created under, which no other has.
fn name_of(context: &Context<'_>, id: EntityId) -> Result<String, Error> {
    let account = context.entity(id)?.prop("__account").and_then(Value::as_str).unwrap_or_default();
    let known = context.characters(account).into_iter().find(|it| it.id == id);
    known.map(|it| it.name).ok_or_else(|| Error::new(Code::Conflict, "it is no player's character"))
}
