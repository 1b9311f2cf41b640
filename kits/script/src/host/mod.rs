//! Answers all that a running script asks.

mod arguments;
mod changes;
mod queries;

use demesne_domains::{Code, Context, EntityId, Error};
use mlua::{Lua, Value as LuaValue};

use self::arguments::Arguments;
use crate::library::Library;
use crate::limits;
use crate::machine::{Failure, spend, too_many_steps};
use crate::values::{self, invalid};

/// `.` starts a field of an entity, `:` a method, `@` a function of `world`, and `!` the prelude's own.
/// The first [`CHANGES`] change the world.
#[rustfmt::skip]
pub(crate) const QUESTIONS: [&str; 55] = [
    ":set", ":move", ":delete", ":give", ":take", ":wield", ":say", ":use", ":hit", ":send",
    ":after", ":show", ":publish", ":steer", ":dialog", ":shop", ":close_dialog", "@create",
    ":travel", "@post",
    ".id", ".exists", ".type", ".name", ".parent", ".pos", ".yaw", ".amount", ".is_player",
    ":get", ":is", ":children", ":find", ":count", ":wielded", ":sees", ":view", ":seen_by",
    ":distance", ":nearby", ":ground", ":ray", "@root", "@entity", "@tick", "@time", "@players",
    "@zone", "@zones",
    "!refuse", "!random", "!require", "!print", "!caught", "!spend",
];
const CHANGES: usize = 20;

pub(crate) struct Host<'c, 'w> {
    library: &'c Library,
    /// `None` while a script is being loaded.
    context: Option<&'c mut Context<'w>>,
    pub(crate) prints: Vec<String>,
    /// The last that it raised, by `refuse` or by an op that another handler refused.
    pub(crate) refusal: Option<Error>,
    /// Of memory.
    pub(crate) has_run_out: bool,
}

/// Why a question has no answer.
enum Fault {
    World(Error),
    Luau(mlua::Error),
}

type Answer = Result<LuaValue, Fault>;

impl<'c, 'w> Host<'c, 'w> {
    pub(crate) fn new(library: &'c Library, context: Option<&'c mut Context<'w>>) -> Self {
        Self { library, context, prints: Vec::new(), refusal: None, has_run_out: false }
    }

    /// The answer, or else the error for the prelude to raise.
    pub(crate) fn answer(
        &mut self,
        lua: &Lua,
        (question, a, b, c, d): (usize, LuaValue, LuaValue, LuaValue, LuaValue),
    ) -> mlua::Result<(LuaValue, Option<String>)> {
        let name = QUESTIONS.get(question).copied().unwrap_or_default();
        let arguments = Arguments::new(name, [a, b, c, d]);
        let steps = if question < CHANGES { limits::OP_STEPS } else { limits::QUERY_STEPS };
        let answer = charge(steps).and_then(|()| match (name, &mut self.context) {
            ("!refuse" | "!require" | "!print" | "!caught" | "!spend", _) => {
                self.serve(lua, &arguments)
            }
            (_, None) => {
                let error =
                    invalid("the world and its random numbers are there only inside a handler");
                Err(error.into())
            }
            ("!random", Some(context)) => random(context, &arguments),
            (_, Some(context)) if question < CHANGES => changes::make(context, &arguments),
            (_, Some(context)) => queries::ask(lua, context, &arguments),
        });
        match answer {
            Ok(answer) => Ok((answer, None)),
            Err(Fault::World(error)) => {
                let cause = error.to_string();
                self.refusal = Some(error).filter(|error| error.code == Code::Forbidden);
                Ok((LuaValue::Nil, Some(cause)))
            }
            Err(Fault::Luau(error)) => Err(error),
        }
    }

    fn serve(&mut self, lua: &Lua, arguments: &Arguments) -> Answer {
        match arguments.name {
            "!refuse" => {
                let cause = arguments.text(0)?;
                let cause =
                    &cause[..cause.floor_char_boundary(demesne_domains::limits::TALK_BYTES)];
                return Err(Error::new(Code::Forbidden, cause.trim()).into());
            }
            "!require" => {
                let script = self.library.resolve(&caller(lua).0, &arguments.text(0)?)?;
                return Ok(LuaValue::Number(script as f64 + 1.0));
            }
            "!print" if self.prints.len() < limits::PRINTS => {
                let (file, line) = caller(lua);
                let text = arguments.raw(0).as_string().map(|text| text.to_string_lossy());
                self.prints.push(format!("{file}:{line}: {}", text.unwrap_or_default()));
            }
            "!caught" => {
                let error = match arguments.raw(0) {
                    LuaValue::Error(error) => (**error).clone(),
                    LuaValue::String(text) => mlua::Error::runtime(text.to_string_lossy()),
                    other => return Ok(other.clone()),
                };
                self.has_run_out |= Failure::is_out_of_memory(&error);
                if self.has_run_out {
                    spend(usize::MAX / 4);
                }
                return Ok(arguments.raw(0).clone());
            }
            "!spend" => charge(arguments.number(0)? as usize)?,
            _ => {}
        }
        Ok(LuaValue::Nil)
    }
}

/// The file and line of the innermost script that is running.
pub(crate) fn caller(lua: &Lua) -> (String, usize) {
    let place = |frame: &mlua::debug::Debug<'_>| {
        let file = frame.source().source?.strip_prefix('@')?.to_owned();
        Some((file, frame.current_line()?)).filter(|(file, _)| file.contains('/'))
    };
    (0..).map_while(|level| lua.inspect_stack(level, place)).flatten().next().unwrap_or_default()
}

fn random(context: &mut Context<'_>, arguments: &Arguments) -> Answer {
    let bound = |at| arguments.optional(at, Arguments::number).map(|it| it.map(f64::floor));
    let (low, high) = match (bound(0)?, bound(1)?) {
        (None, _) => {
            return Ok(LuaValue::Number(
                (context.random().bits() >> 11) as f64 / (1_u64 << 53) as f64,
            ));
        }
        (Some(high), None) => (1.0, high),
        (Some(low), Some(high)) => (low, high),
    };
    if low > high {
        return Err(invalid(format!("there is no whole number from {low} to {high}")).into());
    }
    Ok(LuaValue::Number(low + context.random().below((high - low + 1.0) as u64) as f64))
}

fn charge(steps: usize) -> Result<(), Fault> {
    if spend(steps) { Ok(()) } else { Err(mlua::Error::runtime(too_many_steps()).into()) }
}

fn list(lua: &Lua, ids: impl IntoIterator<Item = EntityId>) -> Answer {
    let ids = Vec::from_iter(ids);
    charge(ids.len())?;
    Ok(LuaValue::Table(lua.create_sequence_from(ids.into_iter().map(values::entity))?))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::World(error)
    }
}

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        Self::Luau(error)
    }
}
