//! Makes sure that new characters start on dry ground.

use demesne_domains::{Quat, Vec3};

use super::Up;
use super::entities::{Plan, Planned};
use super::notes::{Notes, Topic};

/// Ground must be this far above the water.
const DRY_M: f64 = 0.1;
/// The steepest rise that a place is chosen on.
const GENTLE: f64 = 0.5;
/// How far a chosen place keeps from solids.
const ROOM_M: f32 = 0.5;
/// Places tried along each side of the terrain, and the driest of them that are tried for room.
const TRIED_A_SIDE: u32 = 128;
const TRIED_FOR_ROOM: usize = 200;

struct Site<'a> {
    plan: &'a Plan,
    waters: Vec<&'a Planned>,
    /// Older worlds have a sea at zero without an entity for it.
    sea_level: f64,
}

pub(super) fn provide(plan: &mut Plan, up: Up, notes: &Notes) {
    let waters: Vec<_> = top(plan).filter(|entity| entity.props.is("water-body")).collect();
    let has_old_sea = up == Up::Z && waters.is_empty() && plan.terrain.is_some();
    let site = Site { plan, waters, sea_level: if has_old_sea { 0.0 } else { f64::MIN } };

    let is_point = |&index: &usize| plan.entities[index].props.is("spawn-point");
    let place = |index: usize| plan.entities[index].pos.map_or(site.home(), |[x, _, z]| [x, z]);
    let (dry, wet): (Vec<usize>, Vec<usize>) =
        plan.top.iter().copied().filter(is_point).partition(|&it| site.is_dry(place(it)));
    let holders = plan.entities.iter().filter(|holder| holder.has_physics());
    let is_served = !dry.is_empty() || holders.flat_map(|holder| &holder.children).any(is_point);
    let is_home_good = site.is_good(site.home()) && site.has_room(site.home());
    let chosen = if is_served || is_home_good { None } else { site.search() };
    if !is_served && !is_home_good && chosen.is_none() {
        return notes.add(Topic::Arranged, "no dry and open ground was found for players");
    }

    let added = chosen.map(|[x, z]| [x, (site.height([x, z]) * 100.0).round() / 100.0, z]);
    for index in wet {
        let point = &mut plan.entities[index];
        point.own.insert("spawn-point".into(), false.into());
        let text = format!("entity {} is under water, so it is no spawn point", point.label);
        notes.add(Topic::Arranged, text);
    }
    if let Some([x, _, z]) = added {
        notes.add(Topic::Arranged, format!("a spawn point was added on dry ground, at {x}, {z}"));
        plan.top.push(plan.entities.len());
        let type_name = "spawn-point".to_owned();
        plan.entities.push(Planned { type_name, pos: added, ..Planned::default() });
    }
}

fn top(plan: &Plan) -> impl Iterator<Item = &Planned> {
    plan.top.iter().map(|&index| &plan.entities[index])
}

impl Site<'_> {
    /// Where a character starts if there is no spawn point.
    fn home(&self) -> [f64; 2] {
        let Some(terrain) = &self.plan.terrain else { return [0.0; 2] };
        let (from, to) = (terrain.origin, terrain.end());
        let surrounds = (0..2).all(|axis| from[axis] < 0.0 && to[axis] > 0.0);
        if surrounds { [0.0; 2] } else { [0, 1].map(|axis| (from[axis] + to[axis]) / 2.0) }
    }

    /// The good place that is nearest to the middle of all things.
    fn search(&self) -> Option<[f64; 2]> {
        let middle = [0, 2].map(|axis| {
            let mut all: Vec<f64> = top(self.plan).filter_map(|it| Some(it.pos?[axis])).collect();
            all.sort_by(f64::total_cmp);
            all.get(all.len() / 2).copied().unwrap_or_default()
        });
        let (from, to) = match &self.plan.terrain {
            Some(terrain) => (terrain.origin, terrain.end()),
            None => (middle.map(|at| at - 64.0), middle.map(|at| at + 64.0)),
        };
        let along = |axis: usize| {
            let step = (to[axis] - from[axis]) / f64::from(TRIED_A_SIDE);
            (1..TRIED_A_SIDE).map(move |index| (from[axis] + step * f64::from(index)).round())
        };
        let mut places: Vec<_> = along(0).flat_map(|x| along(1).map(move |z| [x, z])).collect();
        let distance = |[x, z]: &[f64; 2]| (x - middle[0]).hypot(z - middle[1]);
        places.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let good = places.into_iter().filter(|&place| self.is_good(place));
        good.take(TRIED_FOR_ROOM).find(|&place| self.has_room(place))
    }

    fn height(&self, [x, z]: [f64; 2]) -> f64 {
        self.plan.terrain.as_ref().map_or(0.0, |terrain| terrain.height(x, z))
    }

    fn is_good(&self, [x, z]: [f64; 2]) -> bool {
        let rise = |x2, z2| self.height([x2, z2]) - self.height([x, z]);
        rise(x + 1.0, z).hypot(rise(x, z + 1.0)) < GENTLE && self.is_dry([x, z])
    }

    fn is_dry(&self, place: [f64; 2]) -> bool {
        let floods = |water: &&Planned| {
            let level = water.pos.map_or(0.0, |pos| pos[1]) + water.bbox().map_or(0.0, |it| it[4]);
            level + DRY_M > self.height(place) && (water.bbox().is_none() || covers(water, place))
        };
        self.height(place) >= self.sea_level + DRY_M && !self.waters.iter().any(floods)
    }

    fn has_room(&self, place: [f64; 2]) -> bool {
        let is_solid = |it: &&Planned| !it.props.has("solid") || it.props.is("solid");
        let mut solids = top(self.plan).filter(is_solid).filter(|it| !it.props.is("water-body"));
        !solids.any(|solid| covers(solid, place))
    }
}

/// Whether `place` is under or beside the entity's bbox.
fn covers(entity: &Planned, [x, z]: [f64; 2]) -> bool {
    let Some(bbox) = entity.bbox().map(|bbox| bbox.map(|side| side as f32)) else { return false };
    let pos = entity.pos.unwrap_or_default();
    let turn =
        entity.orientation.map(|turn| Quat::from_array(turn.map(|it| it as f32)).normalize());
    let offset = Vec3::new((x - pos[0]) as f32, 0.0, (z - pos[2]) as f32);
    let local = turn.unwrap_or_default().inverse() * offset;
    [0, 2].into_iter().all(|it| (bbox[it] - ROOM_M..=bbox[it + 3] + ROOM_M).contains(&local[it]))
}
