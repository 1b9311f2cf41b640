//! Runs a handler so that its result depends on nothing but the world.
//!
//! Luau machines are reused, for speed, but keep nothing that a script can reach: all that is global
//! is frozen, and a script's file runs afresh for each call. What is left is how much memory a call
//! seems to take, which depends on the calls before it. So a used machine gives a call only a
//! fraction of its limit, and one that needs more is undone and run again on a new machine.

mod failure;
mod sandbox;

use std::cell::Cell;
use std::sync::PoisonError;

use demesne_domains::{Code, Context, EntityId, Error, Value, closest};
use mlua::{Function, Lua, Value as LuaValue};

pub(crate) use self::failure::Failure;
pub(crate) use self::sandbox::compiler;
use crate::host::Host;
use crate::library::{GROUPS, Group, Handlers, Library, OPS};
use crate::{limits, values};

/// What a used machine allows a call.
const USED_BYTES: usize = limits::MEMORY_BYTES / 4;
/// Garbage is collected between calls, once there is this much.
const GARBAGE_BYTES: usize = 1 << 20;

thread_local! {
    /// The steps that the outermost handler has left. It means nothing between handlers.
    static STEPS: Cell<i64> = const { Cell::new(0) };
    /// How many handlers are running, one inside another.
    static NESTING: Cell<u32> = const { Cell::new(0) };
}

pub(crate) struct Machine {
    lua: Lua,
    /// The prelude's way in.
    run: Function,
    /// The memory that it takes with no garbage.
    bare_bytes: usize,
}

/// One handler, and what it is given.
pub(crate) struct Call<'a> {
    pub(crate) script: usize,
    pub(crate) group: Group,
    pub(crate) name: &'a str,
    pub(crate) subject: EntityId,
    pub(crate) arguments: [&'a Value; 2],
}

/// Why a handler's changes were dropped.
pub(crate) enum Stop {
    /// It said no.
    Refused(Error),
    Failed(Failure),
}

struct Nested;

/// Counts steps. Returns whether they were within the limit.
pub(crate) fn spend(steps: usize) -> bool {
    let left = STEPS.get().saturating_sub(steps.try_into().unwrap_or(i64::MAX));
    STEPS.set(left);
    left >= 0
}

pub(crate) fn too_many_steps() -> String {
    format!("it took over {} steps; is there a loop that never ends?", limits::STEPS)
}

/// Runs a handler, whole or not at all, and returns whether it returned true.
pub(crate) fn call(
    library: &Library,
    context: &mut Context<'_>,
    call: &Call<'_>,
) -> Result<bool, Stop> {
    let script = &library.scripts[call.script];
    let place = (&*script.path, script.handler(call.group, call.name).unwrap_or(1));
    let Some(_nested) = Nested::enter() else {
        let cause = format!("over {} handlers have set each other off", limits::NESTING);
        return Err(Stop::Failed(Failure::at(place, cause)));
    };
    let (outcome, prints) = on_any_machine(library, place, |machine, bytes| {
        let mut ended = None;
        _ = context.attempt(|context| {
            let mut host = Host::new(library, Some(context));
            let returned = machine.run(&mut host, bytes, place, |lua, host| {
                let [first, second] = call.arguments.map(|it| values::to_lua(lua, it));
                let (group, subject) = (call.group as usize + 1, values::entity(call.subject));
                machine.run.call((
                    host,
                    call.script + 1,
                    group,
                    call.name,
                    subject,
                    first?,
                    second?,
                ))
            });
            let is_kept = returned.is_ok();
            ended = Some((returned, host.prints));
            is_kept.then_some(()).ok_or_else(|| Error::new(Code::Conflict, "its script stopped"))
        });
        ended.expect("an attempt runs its work")
    });
    prints.into_iter().for_each(|line| context.remark(call.subject, line));
    outcome
}

/// Runs a script's file with no world, and reads what it returns.
pub(crate) fn survey(
    library: &Library,
    script: usize,
) -> Result<Result<Handlers, String>, Failure> {
    let (_nested, place) = (Nested::enter(), (&*library.scripts[script].path, 1));
    let (outcome, ()) = on_any_machine(library, place, |machine, bytes| {
        let load = |_: &Lua, host| machine.run.call((host, script + 1)).map(handlers_in);
        (machine.run(&mut Host::new(library, None), bytes, place, load), ())
    });
    outcome.map_err(|stop| match stop {
        Stop::Failed(failure) => failure,
        Stop::Refused(error) => Failure::at(place, error.message),
    })
}

/// `work` is given a machine, and the bytes that it may allocate there.
fn on_any_machine<T, More: Default>(
    library: &Library,
    place: (&str, u32),
    mut work: impl FnMut(&Machine, usize) -> (Result<T, Stop>, More),
) -> (Result<T, Stop>, More) {
    let machines = || library.machines.lock().unwrap_or_else(PoisonError::into_inner);
    let (used, steps) = (machines().pop(), STEPS.get());
    if let Some(machine) = used {
        let outcome = work(&machine, USED_BYTES);
        if !matches!(&outcome.0, Err(Stop::Failed(failure)) if failure.is_of_memory()) {
            let tidied = machine.tidied();
            machines().extend(tidied);
            return outcome;
        }
        STEPS.set(steps);
    }
    match Machine::new(library) {
        Ok(machine) => {
            let outcome = work(&machine, limits::MEMORY_BYTES);
            let tidied = machine.tidied();
            machines().extend(tidied);
            outcome
        }
        Err(error) => (Err(Stop::Failed(Failure::of(place, &error))), More::default()),
    }
}

impl Machine {
    fn new(library: &Library) -> mlua::Result<Self> {
        let (lua, run) = sandbox::build(library)?;
        lua.gc_collect()?;
        lua.gc_stop();
        Ok(Self { bare_bytes: lua.used_memory(), lua, run })
    }

    fn run<T>(
        &self,
        host: &mut Host<'_, '_>,
        bytes: usize,
        place: (&str, u32),
        enter: impl FnOnce(&Lua, Function) -> mlua::Result<T>,
    ) -> Result<T, Stop> {
        let limited = self.lua.set_memory_limit(self.lua.used_memory() + bytes);
        let returned = limited.and_then(|_| {
            self.lua.scope(|scope| {
                enter(&self.lua, scope.create_function_mut(|lua, asked| host.answer(lua, asked))?)
            })
        });
        _ = self.lua.set_memory_limit(0);
        // A script may have caught either error, but cannot be let off.
        match returned {
            _ if host.has_run_out => Err(Stop::Failed(Failure::of_memory(place))),
            Ok(_) if !spend(0) => Err(Stop::Failed(Failure::at(place, too_many_steps()))),
            Ok(value) => Ok(value),
            Err(error) => {
                let failure = Failure::of(place, &error);
                let is_it = |refusal: &Error| failure.cause == refusal.to_string();
                Err(host.refusal.take().filter(is_it).map_or(Stop::Failed(failure), Stop::Refused))
            }
        }
    }

    /// Itself, unless it has grown for good.
    fn tidied(self) -> Option<Self> {
        let is_light = |lua: &Lua| lua.used_memory() < self.bare_bytes + GARBAGE_BYTES;
        if !is_light(&self.lua) {
            self.lua.gc_collect().ok()?;
            self.lua.gc_stop();
        }
        is_light(&self.lua).then_some(self)
    }
}

impl Nested {
    fn enter() -> Option<Self> {
        let outer = NESTING.get();
        if outer == 0 {
            STEPS.set(limits::STEPS);
        }
        (outer < limits::NESTING).then(|| NESTING.set(outer + 1)).map(|()| Self)
    }
}

impl Drop for Nested {
    fn drop(&mut self) {
        NESTING.set(NESTING.get() - 1);
    }
}

fn handlers_in(returned: LuaValue) -> Result<Handlers, String> {
    let entries = |value: &LuaValue, what: &str| {
        let table = value.as_table().ok_or_else(|| format!("{what} is not a table"))?;
        let entries = table.pairs::<String, LuaValue>().collect::<Result<Vec<_>, _>>();
        entries.map_err(|_| format!("{what} has a key that is no name"))
    };
    let among = |name: &str, known: &[&str], what: &str| {
        known.iter().position(|&it| it == name).ok_or_else(|| {
            match closest(name, known.iter().copied()) {
                Some(meant) => format!("there is no {what} {name:?}; did you mean {meant:?}?"),
                None => format!("there is no {what} {name:?}; use one of: {}", known.join(", ")),
            }
        })
    };
    let mut handlers = Handlers::default();
    for (key, group) in entries(&returned, "what it returns")? {
        let at = among(&key, &GROUPS, "kind of handler")?;
        for (name, handler) in entries(&group, &format!("its `{key}`"))? {
            if at == Group::Ops as usize {
                among(&name, &OPS, "built-in op")?;
            }
            let handler =
                handler.as_function().ok_or_else(|| format!("`{key}.{name}` is no function"))?;
            handlers[at].insert(name, handler.info().line_defined.unwrap_or(1) as u32);
        }
    }
    Ok(handlers)
}
