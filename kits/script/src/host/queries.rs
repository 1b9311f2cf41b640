//! The questions that change nothing.

use demesne_domains::{Entity, EntityId, Error, State, Value};
use demesne_physics::math::yaw_of;
use mlua::{Lua, Value as LuaValue};

use super::{Answer, Arguments, charge, list};
use crate::goods::{self, distance, place};
use crate::limits;
use crate::values::{self, invalid};

pub(super) fn ask(lua: &Lua, world: &State, arguments: &Arguments) -> Answer {
    let text = |text: &str| Ok(LuaValue::String(lua.create_string(text)?));
    let exists = |id| world.entity(id).is_ok();
    let entity = match arguments.name {
        "@root" => return Ok(values::entity(world.root().id())),
        "@entity" => {
            return Ok(maybe(Some(EntityId(arguments.count(0)?)).filter(|&id| exists(id))));
        }
        "@tick" => return Ok(LuaValue::Number(world.tick() as f64)),
        "@time" => {
            let rate = f64::from(world.rules().settings().tick_rate);
            return Ok(LuaValue::Number(world.tick() as f64 / rate));
        }
        "@players" => return list(lua, world.online()),
        "@zone" => return text(&world.zones().here),
        "@zones" => {
            let names = world.zones().names.into_iter().map(Value::from).collect();
            return Ok(values::to_lua(lua, &Value::List(names))?);
        }
        ".id" => return Ok(LuaValue::Number(arguments.entity(0)?.0 as f64)),
        ".exists" => return Ok(LuaValue::Boolean(exists(arguments.entity(0)?))),
        _ => world.entity(arguments.entity(0)?)?,
    };
    let other = || world.entity(arguments.entity(1)?);
    let type_at = |at| -> Result<Option<&str>, Error> {
        let name = arguments.optional(at, Arguments::text)?;
        name.map(|name| Ok(world.rules().entity_type(&name)?.name())).transpose()
    };
    let is = |entity: Entity<'_>, name: Option<&str>| {
        name.is_none_or(|it| entity.entity_type().is_a(it))
    };
    if matches!(arguments.name, ":children" | ":find" | ":count") {
        charge(entity.children().len())?;
    }
    Ok(match arguments.name {
        ".type" => return text(entity.entity_type().name()),
        ".name" => return text(goods::name_of(entity)),
        ".parent" => maybe(entity.parent().map(Entity::id)),
        ".pos" => entity.pos().map_or(LuaValue::Nil, values::vector),
        ".yaw" => LuaValue::Number(yaw_of(entity.orientation()).into()),
        ".amount" => LuaValue::Number(entity.amount() as f64),
        ".is_player" => LuaValue::Boolean(entity.is_player()),
        ":get" => values::to_lua(lua, entity.prop(&arguments.text(1)?).unwrap_or(&Value::Null))?,
        ":is" => LuaValue::Boolean(is(entity, type_at(1)?)),
        ":children" | ":find" => {
            let wanted = type_at(1)?;
            let mut found = entity.children().filter(|&it| is(it, wanted)).map(Entity::id);
            if arguments.name == ":find" { maybe(found.next()) } else { list(lua, found)? }
        }
        ":count" => LuaValue::Number(goods::count(entity, type_at(1)?.unwrap_or("thing")) as f64),
        ":wielded" => {
            let slot = arguments.optional(1, Arguments::text)?;
            maybe(entity.equipped(&slot.map_or("hand".into(), |slot| slot.to_lowercase())))
        }
        ":sees" => LuaValue::Boolean(entity.sees(other()?)),
        ":view" => list(lua, entity.view())?,
        ":seen_by" => list(lua, entity.seen_by())?,
        ":distance" => LuaValue::Number(distance(entity, other()?).into()),
        ":nearby" => {
            let (radius, wanted) = (arguments.number(1)? as f32, type_at(2)?);
            if radius > limits::NEARBY_M {
                return Err(
                    invalid(format!("`nearby` looks at most {} m", limits::NEARBY_M)).into()
                );
            }
            let Some((holder, pos)) = place(entity) else { return list(lua, []) };
            let mut found = holder.in_sphere(pos, radius)?;
            charge(2 * found.len())?;
            found.retain(|&it| it != entity && is(it, wanted));
            found.sort_by(|&a, &b| distance(entity, a).total_cmp(&distance(entity, b)));
            list(lua, found.into_iter().map(Entity::id))?
        }
        ":ground" => {
            let [x, z] = [arguments.number(1)?, arguments.number(2)?].map(|it| it as f32);
            LuaValue::Number(domain_of(entity).ground(x, z)?.height.into())
        }
        _ => {
            let (origin, direction) = (arguments.vector(1)?, arguments.vector(2)?);
            let most = arguments.optional(3, Arguments::number)?.map_or(100.0, |it| it as f32);
            charge(limits::OP_STEPS + most.min(1e5) as usize)?;
            let stops = |it: Entity<'_>| it.is_solid() && it.id() != entity.id();
            let Some(hit) = domain_of(entity).cast_ray(origin, direction, most, stops)? else {
                return Ok(LuaValue::Nil);
            };
            LuaValue::Table(lua.create_table_from([
                ("entity", maybe(hit.entity)),
                ("distance", LuaValue::Number(hit.distance.into())),
                ("pos", values::vector(hit.pos)),
                ("normal", values::vector(hit.normal)),
            ])?)
        }
    })
}

fn maybe(id: Option<EntityId>) -> LuaValue {
    id.map_or(LuaValue::Nil, values::entity)
}

fn domain_of(entity: Entity<'_>) -> Entity<'_> {
    place(entity).map_or(entity, |(holder, _)| holder)
}
