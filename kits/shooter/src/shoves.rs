//! Knockback. A walker has no momentum across the map, so one that is shoved is slid.

use demesne_domains::{Context, Entity, EntityId, Error, Op, Value, Vec3};
use demesne_gameplay::governed;

use crate::bodies::{Figure, is_scenery};
use crate::names::NAME;
use crate::store::{each, set};

/// How far a walker has yet to slide.
pub(crate) const SLIDE: &str = "__slide";
/// A walker slides as far as the shove's speed would take it in this time.
const SLIDE_S: f32 = 0.1;
const SLIDE_M_S: f32 = 12.0;
const LONGEST_SLIDE_M: f32 = 10.0;
/// A gentler lift leaves a walker on its feet.
const LEAST_LAUNCH_M_S: f32 = 1.5;
const FASTEST_M_S: f32 = 100.0;
/// A heavier rigid body gets less speed.
const LIGHT_KG: f32 = 50.0;

pub(crate) fn shove(context: &mut Context<'_>, id: EntityId, speed: Vec3) -> Result<(), Error> {
    let Some(entity) = context.entity(id).ok().filter(|it| speed != Vec3::ZERO && it.is_solid())
    else {
        return Ok(());
    };
    if entity.mover_state().is_none() {
        let is_loose = entity.prop("mode").is_none_or(|it| it.as_str() == Some("free"));
        let Some(mass) = entity.number("mass").filter(|&it| it > 0.0 && is_loose) else {
            return Ok(());
        };
        let velocity = entity.velocity() + speed * (LIGHT_KG / mass).min(1.0);
        return set(context, id, [("velocity", velocity.clamp_length_max(FASTEST_M_S).into())]);
    }
    let way = entity.prop(SLIDE).and_then(Value::as_vec3).unwrap_or_default()
        + speed.with_y(0.0) * SLIDE_S;
    if speed.y >= LEAST_LAUNCH_M_S {
        let climb = (entity.velocity().y.max(0.0) + speed.y).min(FASTEST_M_S);
        set(context, id, [("velocity", (Vec3::Y * climb).into())])?;
    }
    slide(context, id, way.clamp_length_max(LONGEST_SLIDE_M))
}

pub(crate) fn slide_all(context: &mut Context<'_>) -> Result<(), Error> {
    let sliding = Vec::from_iter(governed(context, context.holder(), NAME, SLIDE).map(Entity::id));
    each(context, sliding, |context, id| {
        let way = context.entity(id)?.prop(SLIDE).and_then(Value::as_vec3).unwrap_or_default();
        slide(context, id, way.clamp_length_max(LONGEST_SLIDE_M))
    });
    Ok(())
}

/// Moves a walker one tick's worth of `way`, but not into a wall, and keeps the rest for later.
fn slide(context: &mut Context<'_>, id: EntityId, way: Vec3) -> Result<(), Error> {
    let entity = context.entity(id)?;
    let (holder, stride) = (entity.holder(), way.length().min(SLIDE_M_S * context.dt()));
    let mut left = Value::Null;
    if let (Some(figure), Some(pos), Some(bounds), true) =
        (Figure::of(entity), entity.pos(), holder.bounds(), stride > 0.005)
    {
        let (direction, mut room) = (way.normalize(), stride);
        for share in [0.3, 0.9] {
            let wall =
                holder.cast_ray(figure.at(share), direction, stride + figure.radius, is_scenery)?;
            room = wall.map_or(room, |it| room.min(it.distance - figure.radius - 0.01));
        }
        if room == stride && way.length() > stride + 0.005 {
            left = (way - direction * stride).into();
        }
        let climb = entity.velocity().y;
        if room > 0.0 {
            context.apply(Op::move_to(id, bounds.clamp(pos + direction * room)))?;
            // A move stills a walker, and this must not break its jump or its fall.
            if climb != 0.0 {
                set(context, id, [("velocity", (Vec3::Y * climb).into())])?;
            }
        }
    }
    if context.entity(id)?.prop(SLIDE).unwrap_or(&Value::Null) == &left {
        Ok(())
    } else {
        set(context, id, [(SLIDE, left)])
    }
}
