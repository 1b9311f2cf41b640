//! Blasts that cut a running level.

use std::sync::Arc;

use demesne_domains::kit::Field;
use demesne_domains::{Context, Entity, EntityId, Error, Op, Patch, Value, Vec3};

use super::{CUTS, Installed, key_of};
use crate::{Cut, Piece, limits};

/// Cuts a hole about `centre` in each breakable brush of the level that `holder` holds, and says
/// whether anything was cut. Each such brush's entity gets the hook `breached`.
pub fn breach(
    context: &mut Context<'_>,
    holder: EntityId,
    centre: Vec3,
    radius: f32,
) -> Result<bool, Error> {
    let rules = context.rules().clone();
    let level = rules.resource::<Arc<Installed>>().filter(|_| holder == context.root().id());
    let cut = Cut::from_numbers(&centre.extend(radius).as_dvec4().to_array());
    let (Some(level), Some(cut)) = (level, cut) else { return Ok(false) };
    let patch = |entity: Entity<'_>| {
        let (key, mut cuts) = (key_of(entity)?, cuts_of(entity));
        level.scenery.pieces(key, &cuts).iter().any(|piece| cut.reaches(piece)).then(|| {
            cuts.push(cut);
            let origin = entity.pos().unwrap_or_default();
            (entity.id(), remains(&cuts, &level.scenery.pieces(key, &cuts), origin))
        })
    };
    // A hole's corners reach further than its radius.
    let near = context.root().in_sphere(centre, 1.2 * radius)?;
    let patches = Vec::from_iter(near.into_iter().filter_map(patch));
    let data = Value::map([("pos", centre.into()), ("radius", radius.into())]);
    for (id, patch) in &patches {
        context.apply(Op::patch(*id, patch.clone()))?;
        context.emit("breached", *id, data.clone());
        context.publish("breached", *id, &data)?;
    }
    Ok(!patches.is_empty())
}

pub(super) fn cuts_of(entity: Entity<'_>) -> Vec<Cut> {
    entity.prop(CUTS).and_then(|it| read(it).ok()).unwrap_or_default()
}

pub(super) fn check(value: &Value) -> Result<(), Error> {
    read(value).map(drop)
}

fn read(value: &Value) -> Result<Vec<Cut>, Error> {
    Field::check(value, |list| {
        let cut = |item: &Field<'_>| {
            let numbers: [f64; 4] = item.numbers("[x, y, z, radius]")?;
            Cut::from_numbers(&numbers)
                .or_else(|| item.expected("a place in the level, and a radius"))
        };
        list.items(limits::CUTS).iter().filter_map(cut).collect()
    })
}

fn remains(cuts: &[Cut], pieces: &[Piece], origin: Vec3) -> Patch {
    let hulls = pieces.iter().map(|piece| piece.solid.points(origin));
    let hulls = hulls.filter(|points| demesne_domains::Shape::hull(points).is_ok());
    let part = |points: Vec<Vec3>| {
        Value::map([("hull", Value::List(points.into_iter().map(Value::from).collect()))])
    };
    let parts = Vec::from_iter(hulls.map(part));
    let cuts = cuts.iter().map(|cut| Value::from(cut.centre.extend(cut.radius).to_array()));
    let changes = [
        (CUTS, Value::List(cuts.collect())),
        ("collider", Value::Null),
        ("solid", (!parts.is_empty()).into()),
        ("parts", if parts.is_empty() { Value::Null } else { parts.into() }),
    ];
    changes.map(|(name, value)| (name.to_owned(), value)).into()
}
