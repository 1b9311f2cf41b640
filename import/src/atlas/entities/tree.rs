//! Which entity holds which, and which have ground.
//!
//! A newer dump's root is empty space, and its world is a child of type `land`. Here admins and
//! players expect the root to be the world. So the root takes over the land's terrain and children,
//! and the land stays as an entity that holds nothing.

use super::{Plan, Planned};
use crate::atlas::limits;
use crate::atlas::notes::{Notes, Topic};
use crate::atlas::read::Dump;
use crate::atlas::terrain::{BasePoints, Terrain, base_points};
use crate::atlas::values::{field, tidy_list};

/// Far enough to be seen from anywhere, as a domain's holder is.
const EVERYWHERE_M: f64 = 100_000.0;

pub(super) struct Layout {
    /// The height of the unmodified ground under each entity.
    pub(super) ground: Vec<f64>,
    land: Option<usize>,
    /// The entities that were beside the land, and so out of sight from it.
    outsiders: Vec<usize>,
    /// The holder of each of the plan's `terrains`.
    terrain_holders: Vec<usize>,
}

/// Gives each entity its children, and the plan its root and terrains.
pub(super) fn arrange(plan: &mut Plan, dump: &Dump, notes: &Notes) -> Layout {
    let all = || 0..dump.entities.len();
    let parent = |index: usize| dump.entities[index].parent;
    let points: Vec<BasePoints> = dump.entities.iter().map(|it| base_points(it, notes)).collect();
    let mut sizes = vec![0_usize; points.len()];
    for holder in all().flat_map(|index| std::iter::successors(parent(index), |&it| parent(it))) {
        sizes[holder] += 1;
    }
    let largest = |chosen: &dyn Fn(usize) -> bool| {
        all().rev().filter(|&index| chosen(index)).max_by_key(|&index| sizes[index])
    };
    let is_world = |it: usize| plan.entities[it].type_name.eq_ignore_ascii_case("world");
    let root = largest(&|it| parent(it).is_none() && is_world(it));
    let is_placed = |it: usize| plan.entities[it].pos.is_some();
    let root_has_space = all().any(|it| parent(it) == root && is_placed(it) && sizes[it] == 0);
    let land = largest(&|it| !points[it].is_empty()).or_else(|| {
        largest(&|it| !root_has_space && parent(it) == root && plan.entities[it].has_physics())
    });
    let (terrain_of, land) = (land, land.filter(|_| land != root));

    let mut outsiders = Vec::new();
    for index in all().filter(|&index| Some(index) != root) {
        match parent(index) {
            Some(holder) if Some(holder) != root && Some(holder) != land => {
                plan.entities[holder].children.push(index);
            }
            holder => {
                plan.top.push(index);
                if land.is_some() && holder != land && Some(index) != land {
                    outsiders.push(index);
                }
            }
        }
    }
    if let Some(land) = land {
        let label = &plan.entities[land].label;
        let text = format!("the root took over the terrain and the children of entity {label}");
        notes.add(Topic::Arranged, text);
        plan.entities[land].pos = None;
    }
    plan.root = root;

    let mut ground = vec![0.0; points.len()];
    let mut lay = |points: &BasePoints, children: &[usize], entities: &[Planned]| {
        let places: Vec<_> = children.iter().filter_map(|&child| entities[child].pos).collect();
        let terrain = Terrain::new(points, &places)?;
        for &child in children {
            let [x, _, z] = entities[child].pos.unwrap_or_default();
            ground[child] = terrain.height(x, z);
        }
        Some(terrain)
    };
    plan.terrain = terrain_of.and_then(|it| lay(&points[it], &plan.top, &plan.entities));
    let mut terrain_holders = Vec::new();
    for index in all().filter(|&it| !points[it].is_empty() && Some(it) != terrain_of) {
        let holder = &plan.entities[index];
        if terrain_holders.len() == limits::TERRAINS || Some(index) == root {
            notes.add(Topic::Dropped, format!("the terrain of entity {}", holder.label));
        } else if let Some(terrain) = lay(&points[index], &holder.children, &plan.entities) {
            terrain_holders.push(index);
            plan.terrains.push((format!("land-{}", terrain_holders.len()), terrain));
        }
    }
    for entity in &mut plan.entities {
        // Only the surfaces are left to keep.
        if let Some(terrain) =
            entity.props.get("terrain").filter(|it| field(it, "points").is_some())
        {
            let mut rest = terrain.as_map().cloned().unwrap_or_default();
            rest.remove("points");
            entity.props.set("terrain", rest);
        }
    }
    Layout { ground, land, outsiders, terrain_holders }
}

impl Layout {
    /// Changes the properties, once they are translated, to suit the new tree.
    pub(super) fn finish(&self, plan: &mut Plan) {
        for (&holder, (name, _)) in self.terrain_holders.iter().zip(&plan.terrains) {
            plan.entities[holder].props.set("domain", "physical");
            plan.entities[holder].props.set("terrain", name.as_str());
        }
        for &index in &self.outsiders {
            let outsider = &mut plan.entities[index];
            if outsider.has_physics() {
                // Privacy would hide those inside it from each other too.
                keep_out_of_the_way(outsider);
                outsider.props.set("vis-dist", 0);
            } else if outsider.pos.is_none() {
                keep_out_of_the_way(outsider);
                outsider.props.set("visibility", "private");
            }
        }
        if let Some(land) = self.land {
            let land = &mut plan.entities[land];
            keep_out_of_the_way(land);
            land.props.set("domain", "none");
            land.props.set("vis-dist", EVERYWHERE_M);
            let nearest_origin = |terrain: &Terrain| {
                let [x, z] =
                    [0, 1].map(|axis| 0_f64.clamp(terrain.origin[axis], terrain.end()[axis]));
                [x, 0.0, z]
            };
            land.pos = Some(plan.terrain.as_ref().map_or([0.0; 3], nearest_origin));
            land.orientation = None;
        }
        (0..plan.entities.len()).for_each(|holder| fit_children(plan, holder));
    }
}

fn keep_out_of_the_way(entity: &mut Planned) {
    entity.props.set("mode", "fixed");
    entity.props.set("solid", false);
}

/// A physical domain ends at its bbox, and in other kinds of domain nothing has a position.
fn fit_children(plan: &mut Plan, holder: usize) {
    let children = plan.entities[holder].children.clone();
    match (plan.entities[holder].props.text("domain"), plan.entities[holder].bbox()) {
        (Some("physical"), Some(mut bbox)) => {
            for pos in children.iter().filter_map(|&child| plan.entities[child].pos) {
                for (axis, at) in pos.into_iter().enumerate() {
                    if !(bbox[axis]..=bbox[axis + 3]).contains(&at) {
                        bbox[axis] = bbox[axis].min(at - 0.01);
                        bbox[axis + 3] = bbox[axis + 3].max(at + 0.01);
                    }
                }
            }
            plan.entities[holder].props.set("bbox", tidy_list(bbox));
        }
        (Some("inventory" | "container" | "void"), _) => {
            for child in children {
                (plan.entities[child].pos, plan.entities[child].orientation) = (None, None);
            }
        }
        _ => {}
    }
}
