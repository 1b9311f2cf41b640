//! The questions that change the world, each by ordinary ops.

use demesne_domains::kit::Field;
use demesne_domains::{Context, Destination, EntityId, NewEntity, Op, Passage, Patch, Value};
use demesne_physics::math::yaw_rotation;
use mlua::Value as LuaValue;

use super::{Answer, Arguments, charge};
use crate::values::{self, invalid};
use crate::{dialog, goods, limits};

/// The keys that `move` and `create` take.
#[derive(Default)]
struct Options {
    to: Destination,
    props: Patch,
}

pub(super) fn make(context: &mut Context<'_>, arguments: &Arguments) -> Answer {
    if arguments.name == "@create" {
        let Options { to, props } =
            Options::read(&arguments.value(1)?, &["parent", "pos", "yaw", "props"])?;
        let mut new = NewEntity::of(arguments.text(0)?);
        (new.pos, new.orientation, new.props) = (to.pos, to.orientation, props);
        let parent = to.parent.unwrap_or(context.root().id());
        return Ok(values::entity(context.apply(Op::create(parent, new))?));
    }
    if arguments.name == "@post" {
        context.post(&arguments.text(0)?, None, &arguments.text(1)?, arguments.value(2)?)?;
        return Ok(LuaValue::Nil);
    }
    let id = arguments.entity(0)?;
    let op = match arguments.name {
        ":set" => {
            let name = arguments.text(1)?;
            let value =
                values::replacing(context.entity(id)?.base_prop(&name), arguments.value(2)?);
            Op::set(id, name, value)
        }
        ":move" => {
            let to = match arguments.raw(1) {
                LuaValue::Vector(_) => arguments.vector(1)?.into(),
                LuaValue::LightUserData(_) => arguments.entity(1)?.into(),
                _ => Options::read(&arguments.value(1)?, &["parent", "pos", "yaw", "amount"])?.to,
            };
            return Ok(values::entity(context.apply(Op::move_to(id, to))?));
        }
        ":delete" => Op::delete(id),
        ":travel" => {
            let mut passage = Passage::to(arguments.text(1)?);
            passage.pos = arguments.optional(2, Arguments::vector)?;
            Op::travel(id, passage)
        }
        ":wield" => {
            let slot = arguments.optional(2, Arguments::text)?.unwrap_or("hand".into());
            Op::wield(id, slot, arguments.optional(1, Arguments::entity)?)
        }
        ":say" => Op::talk(id, arguments.text(1)?),
        ":use" => Op::use_as(arguments.entity(1)?, arguments.text(2)?).by(id),
        ":hit" => Op::hit(arguments.entity(1)?, arguments.value(2)?).by(id),
        ":send" => Op::named(arguments.entity(1)?, arguments.text(2)?, arguments.value(3)?).by(id),
        _ => return other(context, id, arguments),
    };
    context.apply(op)?;
    Ok(LuaValue::Nil)
}

fn other(context: &mut Context<'_>, id: EntityId, arguments: &Arguments) -> Answer {
    let held = context.entity(id)?.children().len();
    match arguments.name {
        ":give" => {
            let count = arguments.count(2)?;
            charge(held + count.min(limits::LOOSE_THINGS) as usize * limits::QUERY_STEPS)?;
            goods::give(context, id, &arguments.text(1)?, count)?;
        }
        ":take" => {
            charge(held)?;
            let is_taken = goods::take(context, id, &arguments.text(1)?, arguments.count(2)?)?;
            return Ok(LuaValue::Boolean(is_taken));
        }
        ":after" => {
            let seconds = arguments.number(1)? as f32;
            if !(0.0..=limits::TIMER_S).contains(&seconds) {
                return Err(invalid("a timer is from 0 seconds to 366 days").into());
            }
            context.send_after(context.ticks_in(seconds), Op::tick(id, arguments.text(2)?))?;
        }
        ":show" => context.broadcast(0, id, &arguments.text(1)?, arguments.value(2)?)?,
        ":publish" => context.publish(&arguments.text(1)?, id, &arguments.value(2)?)?,
        ":steer" => {
            let yaw = arguments.optional(2, Arguments::number)?.map(|yaw| yaw as f32);
            context.steer(id, arguments.vector(1)?, yaw)?;
        }
        ":dialog" | ":shop" => {
            let (visitor, is_shop) = (arguments.entity(1)?, arguments.name == ":shop");
            dialog::open(context, id, visitor, &arguments.value(2)?, is_shop)?;
        }
        _ => dialog::close(context, id)?,
    }
    Ok(LuaValue::Nil)
}

impl Options {
    fn read(value: &Value, keys: &[&str]) -> Result<Self, demesne_domains::Error> {
        let mut options = Self::default();
        if *value == Value::Null {
            return Ok(options);
        }
        Field::check(value, |table| {
            table.table(keys);
            let Self { to, props } = &mut options;
            let parent = table.get("parent");
            to.parent =
                parent.and_then(|it| it.value().as_entity().or_else(|| it.expected("an entity")));
            to.pos = table.get("pos").and_then(|it| it.point());
            to.orientation = table.get("yaw").and_then(|it| it.number()).map(yaw_rotation);
            to.amount = table.get("amount").and_then(|it| it.whole()).map(u64::from);
            table.fill("props", props, |it| {
                it.value().as_map().cloned().or_else(|| it.expected("a table"))
            });
        })?;
        Ok(options)
    }
}
