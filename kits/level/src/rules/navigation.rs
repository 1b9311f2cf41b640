//! The level's navigation grid, which follows its breaches.

use std::sync::{Arc, Mutex, PoisonError};

use demesne_domains::kit::Field;
use demesne_domains::{Entity, Error, Rules, Value};
use demesne_gameplay::{GridSource, Lift, Mechanism, MechanismKind, NavGrid, NavSettings, Solid};

use super::{CUTS, Installed, breaches, key_of};
use crate::{Cut, LevelEntity, Scenery, convex};

pub(super) struct LevelGrids(pub(super) Arc<Installed>);

/// The last grid, with all that it depends on but the rules.
#[derive(Default)]
pub(super) struct LastGrid(Mutex<Option<(Inputs, Baked)>>);

type Baked = Result<Arc<NavGrid>, Error>;
type Inputs = (Option<Value>, Vec<(i64, Vec<Cut>)>);

impl GridSource for LevelGrids {
    fn grid(&self, holder: Entity<'_>) -> Option<Arc<NavGrid>> {
        let world = holder.world();
        let breached =
            world.having(CUTS).filter_map(|it| Some((key_of(it)?, breaches::cuts_of(it))));
        let inputs = (holder == world.root())
            .then(|| (holder.prop("navigation").cloned(), breached.collect()))?;
        self.0.grid(world.rules(), inputs).ok()
    }
}

impl Installed {
    pub(super) fn grid(&self, rules: &Rules, inputs: Inputs) -> Baked {
        let mut last = self.last_grid.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, grid) = match last.take().filter(|(known, _)| *known == inputs) {
            Some(known) => last.insert(known),
            None => {
                last.insert((inputs.clone(), bake(&self.scenery, rules, &inputs).map(Arc::new)))
            }
        };
        grid.clone()
    }
}

fn bake(scenery: &Scenery, rules: &Rules, (settings, breached): &Inputs) -> Result<NavGrid, Error> {
    let still = scenery.parts.iter().filter(|part| part.fixture.is_none() && part.is_solid);
    let (mut solids, mut lifts) =
        (Vec::from_iter(still.map(|part| solid(&part.solid))), Vec::new());
    for (&key, fixture) in &scenery.fixtures {
        let Some(entity) = fixture.entity.map(|index| &scenery.level().entities[index]) else {
            let cuts = breached.iter().find(|it| it.0 == key).map_or(&[][..], |it| &it.1);
            solids.extend(scenery.pieces(key, cuts).iter().map(|piece| solid(&piece.solid)));
            continue;
        };
        match mechanism(entity, rules).map(|it| (it.kind, it.travel)) {
            Some((MechanismKind::Lift, Some(travel))) => {
                lifts.push(Lift::new(fixture.bounds, travel))
            }
            Some((MechanismKind::Door, _)) => {}
            _ if entity.is_volume() => {}
            _ => {
                let parts = scenery.parts[fixture.parts.clone()].iter().filter(|it| it.is_solid);
                solids.extend(parts.map(|part| solid(&part.solid)));
            }
        }
    }
    let terrain = rules.entity_type("world")?.prop("terrain").and_then(Value::as_str);
    let ground = terrain.and_then(|name| rules.terrain(name)).map(|it| &**it);
    let settings = settings.as_ref().map(|it| Field::read(it, |it| NavSettings::read(&it)).0);
    NavGrid::from_solids(&solids, ground, &lifts, &settings.unwrap_or_default())
}

/// Its own keys over those of its type.
fn mechanism(entity: &LevelEntity, rules: &Rules) -> Option<Mechanism> {
    let inherited = rules.entity_type(entity.kind.trim()).ok()?.prop("mechanism");
    let layers = [inherited, entity.props.get("mechanism")].into_iter().flatten();
    let merged = Value::map(layers.filter_map(Value::as_map).flat_map(Clone::clone));
    Field::read(&merged, |it| Mechanism::read(&it)).0
}

fn solid(solid: &convex::Solid) -> Solid {
    let planes = solid.planes().map(|(it, _)| (it.normal.as_vec3(), it.offset as f32));
    Solid::new(planes.collect(), solid.bounds())
}
