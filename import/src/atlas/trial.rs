//! Creates everything in a world that is thrown away, and sets aside whatever that world refuses.
//! Each property has passed by itself by now, so this finds those that do not go together.

use std::collections::BTreeMap;

use demesne_domains::{
    EntityId, Harness, NewEntity, Op, Quat, Rules, RulesBuilder, TypeDeclaration, Value,
};

use super::Error;
use super::entities::{Plan, Planned};
use super::notes::{Notes, Topic};
use super::props::{is_known, refuse};
use super::types::Types;
use super::values::{Map, size};

struct Trial<'a> {
    world: Harness,
    /// The entity made for each index in the plan.
    ids: BTreeMap<u64, EntityId>,
    notes: &'a Notes,
}

pub(super) fn run(
    plan: &mut Plan,
    types: &mut Types,
    kits: &impl Fn() -> RulesBuilder,
    notes: &Notes,
) -> Result<(), Error> {
    let world = Harness::new(sound_rules(plan, types, kits, notes));
    let root = world.root().id();
    let ids = plan.root.map(|index| (index as u64, root)).into_iter().collect();
    let mut trial = Trial { world, ids, notes };
    for index in plan.top.clone() {
        trial.create(plan, index, root)?;
    }
    for (index, id) in trial.ids.clone() {
        trial.link(&mut plan.entities[index as usize], id);
    }
    Ok(())
}

fn sound_rules(
    plan: &mut Plan,
    types: &mut Types,
    kits: &impl Fn() -> RulesBuilder,
    notes: &Notes,
) -> Rules {
    // Each round takes the meaning from a property or removes one, so this ends.
    loop {
        let (rules, errors) = declare(plan, types, kits()).build_partial();
        let mut is_changed = false;
        for error in errors {
            let Some(name) = &error.type_name else { continue };
            let own = match types.all.iter_mut().find(|it| it.name == *name && !it.is_built_in) {
                Some(declared) => &mut declared.own,
                None => &mut plan.root_props,
            };
            is_changed |= give_up(own, &error.error, name, notes);
        }
        if !is_changed {
            return rules;
        }
    }
}

fn declare(plan: &Plan, types: &Types, mut builder: RulesBuilder) -> RulesBuilder {
    let mut root = TypeDeclaration::new("world");
    root.props = plan.root_props.clone();
    if let Some(ground) = plan.terrain.as_ref().and_then(|terrain| terrain.coarse()) {
        (builder, root) = (builder.with_terrain("ground", ground), root.with("terrain", "ground"));
    }
    for (name, ground) in plan.terrains.iter().filter_map(|(name, it)| Some((name, it.coarse()?))) {
        builder = builder.with_terrain(name, ground);
    }
    types.all.iter().filter(|it| !it.is_built_in).fold(builder.with_type(root), |builder, it| {
        let mut declaration = TypeDeclaration::new(&it.name);
        declaration.extends = it.parent.map(|parent| types.all[parent].name.clone());
        declaration.props = it.own.clone();
        builder.with_type(declaration)
    })
}

/// Gives up the property of `who` that `error` is most likely about. False if there is none left.
fn give_up(own: &mut Map, error: &demesne_domains::Error, who: &str, notes: &Notes) -> bool {
    let known = || own.keys().filter(|name| is_known(name));
    let named = known().find(|name| error.message.contains(name.as_str()));
    let is_too_large = error.code == demesne_domains::Code::Limit;
    let largest = own.keys().max_by_key(|name| size(&own[*name], 0)).filter(|_| is_too_large);
    if let Some(name) = largest.filter(|_| named.is_none()).cloned() {
        notes.add(Topic::Dropped, format!("{name} of {who}: {}", error.message));
        return own.remove(&name).is_some();
    }
    let Some(name) = named.or(known().next()).cloned() else { return false };
    refuse(own, &name, &format!("{name} of {who}: {}", error.message), notes);
    true
}

impl Trial<'_> {
    fn create(&mut self, plan: &mut Plan, index: usize, parent: EntityId) -> Result<(), Error> {
        let id = loop {
            let entity = &plan.entities[index];
            let error = match self.apply(Op::create(parent, new_entity(entity, index))) {
                Ok(id) => break id,
                Err(error) => error,
            };
            let entity = &mut plan.entities[index];
            let who = format!("entity {}", entity.label);
            let is_about = |word| error.message.contains(word);
            if is_about("position") && entity.pos.take().is_some()
                || is_about("slot") && entity.slot.take().is_some()
                || is_about("capacity") && self.widen(plan, index, parent)
            {
                self.notes.add(Topic::Repaired, format!("{who}: {}", error.message));
            } else if !give_up(&mut plan.entities[index].own, &error, &who, self.notes) {
                let label = plan.entities[index].label.clone();
                return Err(Error::Refused { label, cause: error });
            }
        };
        self.ids.insert(index as u64, id);
        let children = plan.entities[index].children.clone();
        children.into_iter().try_for_each(|child| self.create(plan, child, id))
    }

    /// Raises the `capacity` of the holder of `child` to what it holds. False if it was that already.
    fn widen(&mut self, plan: &mut Plan, child: usize, parent: EntityId) -> bool {
        let Some(holder) = plan.entities.iter_mut().find(|it| it.children.contains(&child)) else {
            return false;
        };
        let capacity = Value::Int(holder.children.len() as i64);
        holder.own.insert("capacity".into(), capacity.clone()).as_ref() != Some(&capacity)
            && self.apply(Op::set(parent, "capacity", capacity)).is_ok()
    }

    fn link(&mut self, entity: &mut Planned, id: EntityId) {
        for (name, value) in entity.references.clone() {
            if let Err(error) = self.apply(Op::set(id, &name, self.with_ids(value))) {
                let why = format!("{name} of entity {}: {}", entity.label, error.message);
                refuse(&mut entity.references, &name, &why, self.notes);
            }
        }
    }

    fn with_ids(&self, value: Value) -> Value {
        match value {
            Value::Entity(index) => self.ids.get(&index.0).map_or(Value::Null, |&id| id.into()),
            Value::List(items) => {
                Value::List(items.into_iter().map(|it| self.with_ids(it)).collect())
            }
            Value::Map(entries) => {
                Value::Map(entries.into_iter().map(|(key, it)| (key, self.with_ids(it))).collect())
            }
            other => other,
        }
    }

    fn apply(&mut self, op: Op) -> Result<EntityId, demesne_domains::Error> {
        let outcome = self.world.admin(op);
        self.world.take_outputs();
        outcome
    }
}

fn new_entity(planned: &Planned, index: usize) -> NewEntity {
    let mut entity = NewEntity::of(&planned.type_name);
    entity.pos = planned.pos.map(|pos| pos.map(|it| it as f32).into());
    entity.orientation = planned.orientation.map(|turn| Quat::from_array(turn.map(|it| it as f32)));
    entity.slot = planned.slot.clone();
    entity.props = planned.own.clone();
    // As its label will, this keeps a stack from joining another.
    entity.with("__seed-mark", index as i64)
}
