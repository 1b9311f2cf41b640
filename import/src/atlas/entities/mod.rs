//! A dump's entities as they will be written.

mod links;
mod tree;

use demesne_domains::{Quat, Rules, Value};

use super::attributes::Attributes;
use super::limits;
use super::notes::{Notes, Topic};
use super::props::{self, Guess};
use super::read::{Dump, Dumped};
use super::terrain::Terrain;
use super::types::Types;
use super::values::{Map, field, numbers};

#[derive(Default)]
pub(super) struct Plan {
    /// In the order of the dump. An entity reference in a property holds an index here.
    pub(super) entities: Vec<Planned>,
    /// The children of the root.
    pub(super) top: Vec<usize>,
    /// The dump's entity that is the root, if one is.
    pub(super) root: Option<usize>,
    pub(super) root_props: Map,
    pub(super) terrain: Option<Terrain>,
    /// The ground of other domains, by name.
    pub(super) terrains: Vec<(String, Terrain)>,
}

#[derive(Default)]
pub(super) struct Planned {
    pub(super) label: String,
    pub(super) type_name: String,
    pub(super) pos: Option<[f64; 3]>,
    pub(super) orientation: Option<[f64; 4]>,
    pub(super) slot: Option<String>,
    pub(super) children: Vec<usize>,
    /// All its properties.
    pub(super) props: Attributes,
    /// Those that are written for it.
    pub(super) own: Map,
    /// Those of them that refer to entities, and so are set last.
    pub(super) references: Map,
}

impl Plan {
    pub(super) fn new(dump: &Dump, types: &mut Types, checker: &Rules, notes: &Notes) -> Self {
        let mut volumes = vec![Vec::new(); types.all.len()];
        let mut plan = Self::default();
        for entity in &dump.entities {
            let index = types.index(&entity.type_name);
            let (who, of) = (format!("entity {}", entity.label), &types.all[index]);
            let props = of.attributes.with(&entity.attributes, &who, notes);
            volumes[index].extend(Guess::volume_of(&props));
            let (pos, orientation) = pose(entity, notes);
            let (label, type_name) = (entity.label.clone(), of.name.clone());
            let planned =
                Planned { label, type_name, pos, orientation, props, ..Planned::default() };
            plan.entities.push(planned);
        }
        types.translate(volumes, checker, notes);
        let type_of = |index: usize| &types.all[types.index(&dump.entities[index].type_name)];

        let layout = tree::arrange(&mut plan, dump, notes);
        for (index, entity) in plan.entities.iter_mut().enumerate() {
            let guess = type_of(index).guess;
            if guess.applies_to(&entity.props) {
                notes.add(Topic::GuessedSize, &entity.type_name);
            }
            entity.props = props::translate(&entity.props, &guess, layout.ground[index]);
            entity.unplant();
        }
        links::fill_slots(&mut plan, dump, notes);
        links::plant(&mut plan, dump);
        layout.finish(&mut plan);

        for (index, entity) in plan.entities.iter_mut().enumerate() {
            entity.own = props::difference(&entity.props, &type_of(index).props);
            if Some(index) == plan.root {
                // The root's properties are its type's, and its extent is its terrain's.
                entity.own.retain(|name, _| name == "name" || !props::is_known(name));
                props::vet(&mut entity.own, checker, notes);
                plan.root_props = std::mem::take(&mut entity.own);
                continue;
            }
            entity.references = links::take_references(&mut entity.own, dump, notes);
            let terrain = entity.own.remove_entry("terrain");
            props::vet(&mut entity.own, checker, notes);
            entity.own.extend(terrain);
        }
        plan
    }
}

impl Planned {
    pub(super) fn bbox(&self) -> Option<[f64; 6]> {
        numbers(self.props.get("bbox")?)
    }

    /// Takes off the planted rotation that its orientation has in it, as planting will apply it.
    fn unplant(&mut self) {
        let is_planted = self.props.text("mode") == Some("planted");
        let turn = |numbers: [f64; 4]| Quat::from_array(numbers.map(|it| it as f32)).normalize();
        let Some(active) = self.props.get("active-rotation").and_then(numbers) else { return };
        let own = self.orientation.map_or(Quat::IDENTITY, turn) * turn(active).inverse();
        if is_planted && self.props.has("planted-rotation") && own.is_finite() {
            self.orientation = Some(own.to_array().map(|it| (f64::from(it) * 1e6).round() / 1e6));
            self.props.take("active-rotation");
        }
    }

    pub(super) fn has_physics(&self) -> bool {
        self.props.text("domain") == Some("physical")
    }
}

fn pose(entity: &Dumped, notes: &Notes) -> (Option<[f64; 3]>, Option<[f64; 4]>) {
    let find = |key, in_transforms| {
        let attributes = &entity.attributes;
        let value =
            attributes.get(key).or_else(|| field(attributes.get("transforms")?, in_transforms));
        value.filter(|value| value.as_list().is_none_or(|items: &[Value]| !items.is_empty()))
    };
    let fault = |what| notes.add(Topic::Repaired, format!("entity {} {what}", entity.label));
    let pos = find("pos", "translate").and_then(|value| {
        let pos =
            numbers::<3>(value).filter(|pos| pos.iter().all(|it| it.abs() <= limits::COORDINATE));
        if pos.is_none() {
            fault("has a position that is none, or too far out, and starts in the middle");
        }
        pos
    });
    let orientation = find("orientation", "rotate").and_then(|value| {
        let is_turn =
            |turn: &[f64; 4]| (0.01..100.0).contains(&turn.iter().map(|it| it * it).sum::<f64>());
        let orientation = numbers(value).filter(is_turn);
        if orientation.is_none() {
            fault("has an orientation that is no rotation, and is not turned");
        }
        orientation.filter(|turn| turn[..3] != [0.0; 3])
    });
    (pos, orientation)
}
