//! A Luau machine in which scripts can reach the world, and nothing else.

use std::sync::LazyLock;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, LightUserData, Lua, LuaOptions, StdLib, Table, VmState};

use super::{spend, too_many_steps};
use crate::host::{QUESTIONS, caller};
use crate::library::{GROUPS, Library};

pub(super) const PRELUDE: &str = "prelude.luau";

type OfOne = fn(f64) -> f64;
type OfTwo = fn(f64, f64) -> f64;

/// Luau's own are the platform's, whose last bits differ.
const OF_ONE: [(&str, OfOne); 12] = [
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
    ("asin", libm::asin),
    ("acos", libm::acos),
    ("atan", libm::atan),
    ("sinh", libm::sinh),
    ("cosh", libm::cosh),
    ("tanh", libm::tanh),
    ("exp", libm::exp),
    ("log", libm::log),
    ("log10", libm::log10),
];
const OF_TWO: [(&str, OfTwo); 2] = [("atan2", libm::atan2), ("pow", libm::pow)];

pub(crate) fn compiler() -> Compiler {
    // The machine would run its own version of these, whatever the library holds.
    let ours = OF_ONE.map(|it| it.0).into_iter().chain(OF_TWO.map(|it| it.0));
    Compiler::new().set_disabled_builtins(ours.map(|name| format!("math.{name}")))
}

/// The machine, with every script loaded, and the function that runs one.
pub(super) fn build(library: &Library) -> mlua::Result<(Lua, Function)> {
    static BYTECODE: LazyLock<Vec<u8>> =
        LazyLock::new(|| compiler().compile(include_str!("../prelude.luau")).expect("it is sound"));
    let libraries = StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH;
    let lua = Lua::new_with(libraries | StdLib::BUFFER | StdLib::VECTOR, LuaOptions::new())?;
    let load = |path: &str, bytecode: &[u8]| {
        lua.load(bytecode).set_name(format!("@{path}")).set_mode(ChunkMode::Binary).into_function()
    };

    let math: Table = lua.globals().get("math")?;
    for (name, function) in OF_ONE {
        math.set(name, lua.create_function(move |_, x| Ok(function(x)))?)?;
    }
    for (name, function) in OF_TWO {
        math.set(name, lua.create_function(move |_, (x, y)| Ok(function(x, y)))?)?;
    }
    let (questions, files) =
        (lua.create_table_from(QUESTIONS.into_iter().zip(0..))?, lua.create_table()?);
    let (run, entities): (Function, Table) =
        load(PRELUDE, &BYTECODE)?.call((questions, GROUPS, &files))?;
    lua.set_type_metatable::<LightUserData>(Some(entities));
    lua.sandbox(true)?;
    lua.globals().set_readonly(true);
    for script in &library.scripts {
        files.raw_push(load(&script.path, &script.bytecode)?)?;
    }
    lua.set_interrupt(|lua| {
        // Once they have run out, each further step fails, so that no `pcall` can go on.
        match spend(1) {
            true => Ok(VmState::Continue),
            false => {
                let (file, line) = caller(lua);
                let place = if file.is_empty() { file } else { format!("{file}:{line}: ") };
                Err(mlua::Error::runtime(place + &too_many_steps()))
            }
        }
    });
    Ok((lua, run))
}
