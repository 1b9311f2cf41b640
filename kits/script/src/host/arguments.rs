//! The arguments of one question, with errors that say which is wrong.

use demesne_domains::{EntityId, Error, Value, Vec3};
use mlua::Value as LuaValue;

use crate::values::{self, invalid};

pub(super) struct Arguments {
    pub(super) name: &'static str,
    values: [LuaValue; 4],
}

impl Arguments {
    pub(super) fn new(name: &'static str, values: [LuaValue; 4]) -> Self {
        Self { name, values }
    }

    pub(super) fn raw(&self, at: usize) -> &LuaValue {
        &self.values[at]
    }

    pub(super) fn optional<T>(
        &self,
        at: usize,
        read: impl FnOnce(&Self, usize) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        (!self.values[at].is_nil()).then(|| read(self, at)).transpose()
    }

    pub(super) fn entity(&self, at: usize) -> Result<EntityId, Error> {
        values::id_of(&self.values[at]).ok_or_else(|| match (at, self.name.strip_prefix(':')) {
            (0, Some(method)) => invalid(format!("call it with a colon, as in self:{method}(…)")),
            _ => self.expected(at, "an entity"),
        })
    }

    pub(super) fn text(&self, at: usize) -> Result<String, Error> {
        match self.values[at].is_string().then(|| self.value(at)).transpose()? {
            Some(Value::String(text)) => Ok(text),
            _ => Err(self.expected(at, "a string")),
        }
    }

    pub(super) fn number(&self, at: usize) -> Result<f64, Error> {
        match self.values[at] {
            LuaValue::Integer(number) => Ok(number as f64),
            LuaValue::Number(number) if number.is_finite() => Ok(number),
            _ => Err(self.expected(at, "a finite number")),
        }
    }

    /// 1 if it is not given.
    pub(super) fn count(&self, at: usize) -> Result<u64, Error> {
        match self.values[at] {
            LuaValue::Nil => Ok(1),
            LuaValue::Integer(count @ 0..) => Ok(count as u64),
            _ => Err(self.expected(at, "a whole number, 0 or more")),
        }
    }

    /// A list of three numbers will do, since a property holds that.
    pub(super) fn vector(&self, at: usize) -> Result<Vec3, Error> {
        match &self.values[at] {
            LuaValue::Vector(it) => Ok(Vec3::new(it.x(), it.y(), it.z())),
            _ => self.value(at)?.as_vec3().ok_or_else(|| self.expected(at, "a vector")),
        }
    }

    pub(super) fn value(&self, at: usize) -> Result<Value, Error> {
        values::from_lua(&self.values[at])
    }

    fn expected(&self, at: usize, what: &str) -> Error {
        let found = match &self.values[at] {
            LuaValue::LightUserData(_) => "an entity".to_owned(),
            LuaValue::Integer(number) => number.to_string(),
            LuaValue::Number(number) => number.to_string(),
            other => other.type_name().to_owned(),
        };
        let number = at + usize::from(!self.name.starts_with(':'));
        invalid(format!("argument {number} of `{}` must be {what}, not {found}", &self.name[1..]))
    }
}
