//! What one entity has to do with another: slots, supports and references.

use std::collections::BTreeSet;

use demesne_domains::limits::SLOTS;
use demesne_domains::{EntityId, Value};

use super::Plan;
use crate::atlas::notes::{Notes, Topic};
use crate::atlas::read::Dump;
use crate::atlas::values::{EID, Map, field, id_in, plain_name, tidy};

/// These hold a bare id in older dumps.
const REFERRING: [&str; 2] = ["launched-by", "owner"];

/// Equipment is in `attached_SLOT` or, in older dumps, in `outfit` and `right_hand_wield`.
pub(super) fn fill_slots(plan: &mut Plan, dump: &Dump, notes: &Notes) {
    for holder in 0..plan.entities.len() {
        let props = &mut plan.entities[holder].props;
        let is_slot =
            |name: &String, _: &mut _| name.starts_with("attached_") || name == "right_hand_wield";
        let named = props.0.extract_if(.., is_slot);
        let mut slots: Vec<_> = named.map(|(name, item)| (name, (*item).clone())).collect();
        if let Some(outfit) = props.take("outfit") {
            slots.extend(outfit.as_map().cloned().unwrap_or_default());
        }
        slots.retain(|(_, item)| id_in(item).is_some());
        if !slots.is_empty() && !props.has("domain") {
            props.set("domain", "inventory");
        }
        let has_inventory = props.text("domain") == Some("inventory") && Some(holder) != plan.root;

        let mut filled = BTreeSet::new();
        for (name, item) in slots {
            let slot = match name.strip_prefix("attached_").unwrap_or(&name) {
                "hand_primary" | "right_hand_wield" => "hand".to_owned(),
                other => plain_name(&other.to_lowercase()),
            };
            let item = dump.find(&item).filter(|&item| {
                plan.entities[holder].children.contains(&item) && plan.entities[item].slot.is_none()
            });
            match item {
                Some(item)
                    if has_inventory && filled.len() < SLOTS && filled.insert(slot.clone()) =>
                {
                    plan.entities[item].slot = Some(slot);
                }
                _ => {
                    let label = &plan.entities[holder].label;
                    let text = format!("entity {label} cannot have its item in the slot {slot}");
                    notes.add(Topic::Repaired, text);
                }
            }
        }
    }
}

/// Names each planted entity's support, if that is something beside it and not the ground.
pub(super) fn plant(plan: &mut Plan, dump: &Dump) {
    for index in 0..plan.entities.len() {
        let props = &mut plan.entities[index].props;
        let [newer, older] = ["mode_data", "planted-on"].map(|name| props.take(name));
        let is_planted = props.text("mode") == Some("planted");
        let is_beside = |&other: &usize| dump.entities[other].parent == dump.entities[index].parent;
        let support = [newer, older].iter().flatten().find_map(|it| dump.find(it));
        let Some(support) = support.filter(is_beside).filter(|_| is_planted) else { continue };

        let (base, entity) = (&plan.entities[support], &plan.entities[index]);
        let (Some(base_pos), Some(pos)) = (base.pos, entity.pos) else { continue };
        let offset = match base.bbox() {
            _ if base.props.is("water-body") => None,
            // The support's height may be a guess, so an offset keeps the two as far apart as they were.
            Some(bbox) => {
                let height = entity.bbox().map_or(0.0, |own| own[4] - own[1]);
                let scaled = entity.props.number("planted-scaled-offset").unwrap_or(0.0) * height;
                Some(pos[1] - (base_pos[1] + bbox[4]) - scaled)
            }
            None => continue,
        };
        let props = &mut plan.entities[index].props;
        props.set("planted-on", EntityId(support as u64));
        let declared = props.number("planted-offset").unwrap_or(0.0);
        if let Some(offset) = offset.filter(|offset| (offset - declared).abs() > 0.02) {
            props.set("planted-offset", tidy(offset));
        }
    }
}

/// Takes out the properties that refer to entities, with indices in place of the dump's ids.
pub(super) fn take_references(own: &mut Map, dump: &Dump, notes: &Notes) -> Map {
    let refers = |name: &String, value: &mut Value| {
        if let Some(index) = dump.find(value).filter(|_| REFERRING.contains(&name.as_str())) {
            *value = EntityId(index as u64).into();
        }
        resolve(value, dump, notes)
    };
    own.extract_if(.., refers).collect()
}

/// Returns whether `value` has a reference in it.
fn resolve(value: &mut Value, dump: &Dump, notes: &Notes) -> bool {
    if let Some(id) = field(value, EID).and_then(id_in) {
        let Some(index) = dump.find(value) else {
            notes.add(Topic::Repaired, format!("a reference to the missing entity {id} is data"));
            return false;
        };
        let reference = Value::Entity(EntityId(index as u64));
        match value {
            // A place in an entity has more keys.
            Value::Map(entries) if entries.len() > 1 => drop(entries.insert(EID.into(), reference)),
            _ => *value = reference,
        }
    }
    let any = |found, item: &mut Value| resolve(item, dump, notes) | found;
    match value {
        Value::Entity(_) => true,
        Value::List(items) => items.iter_mut().fold(false, any),
        Value::Map(entries) => entries.values_mut().fold(false, any),
        _ => false,
    }
}
