//! What a reload changes, and for how many entities.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use demesne_domains::{Difference, EntityType, Error, Reload, Rename, Rules, World};
use demesne_protocol::v1;
use tonic::Status;

use crate::folder::Assets;
use crate::zone::ZoneHandle;
use crate::{limits, wire};

/// What differs, with nothing counted yet.
pub(super) fn changes(old: &Rules, new: &Rules) -> v1::ReloadResponse {
    let names = old.entity_types().chain(new.entity_types()).map(EntityType::name);
    let change = |name| {
        let [old, new] = [old, new].map(|it| it.entity_types().find(|known| known.name() == name));
        type_change(name, old, new)
    };
    v1::ReloadResponse {
        changes: old.differences_to(new).into_iter().map(rule_change).collect(),
        types: BTreeSet::from_iter(names).into_iter().filter_map(change).collect(),
        ..Default::default()
    }
}

pub(super) fn assets(old: &Assets, new: &Assets) -> Vec<v1::RuleChange> {
    let change = |path: &String| {
        let difference = match [old, new].map(|it| it.0.get(path).map(|asset| asset.hash)) {
            [None, _] => Difference::Added,
            [_, None] => Difference::Removed,
            [was, is] => (was != is).then_some(Difference::Changed)?,
        };
        Some(rule_change((format!("the asset {path:?}"), difference)))
    };
    BTreeSet::from_iter(old.0.keys().chain(new.0.keys())).into_iter().filter_map(change).collect()
}

/// Goes through the world a part at a time, and fails where the reload would.
pub(super) async fn count(
    zone: &ZoneHandle,
    reload: &Reload,
    rename: Option<&Rename>,
    response: &mut v1::ReloadResponse,
) -> Result<(), Status> {
    let places = response.types.iter().enumerate().map(|(at, it)| (it.name.clone(), at));
    let (reload, places) = (Arc::new(reload.clone()), Arc::new(BTreeMap::from_iter(places)));
    let mut cursor = Some(0);
    while let Some(from) = cursor {
        let (reload, places, counted) = (reload.clone(), places.clone(), std::mem::take(response));
        (*response, cursor) =
            zone.read(move |world| count_part(world, from, &reload, &places, counted)).await?;
    }
    if let Some(Rename::Type { old, .. }) = rename.filter(|_| response.migrated == 0) {
        // A misspelt name must not pass for a type that has no instances.
        zone.rules().await?.entity_type(old).map_err(wire::status)?;
    }
    Ok(())
}

fn count_part(
    world: &World,
    from: u64,
    reload: &Reload,
    places: &BTreeMap<String, usize>,
    mut counted: v1::ReloadResponse,
) -> Result<(v1::ReloadResponse, Option<u64>), Error> {
    reload.check(world)?;
    let (entities, next) = world.scan(from, limits::READ_AT_ONCE);
    for entity in entities {
        let fate = reload.fate(entity)?;
        counted.migrated += u64::from(fate.is_migrated);
        counted.made_inert += u64::from(fate.is_inert && !entity.is_inert());
        counted.revived += u64::from(!fate.is_inert && entity.is_inert());
        if let Some(&at) = places.get(entity.entity_type().name()) {
            counted.types[at].instances += 1;
            for default in &mut counted.types[at].defaults {
                default.reaches += u64::from(!entity.overrides(&default.name));
            }
        }
    }
    Ok((counted, next))
}

fn rule_change((part, difference): (String, Difference)) -> v1::RuleChange {
    v1::RuleChange { part, difference: wire::difference(difference).into() }
}

fn type_change(
    name: &str,
    old: Option<&EntityType>,
    new: Option<&EntityType>,
) -> Option<v1::TypeChange> {
    let (difference, defaults) = match (old, new) {
        (None, _) => (v1::Difference::Added, Vec::new()),
        (_, None) => (v1::Difference::Removed, Vec::new()),
        (Some(old), Some(new)) => {
            let names = BTreeSet::from_iter(old.props().chain(new.props()).map(|(name, _)| name));
            let changed = names.into_iter().filter(|name| old.prop(name) != new.prop(name));
            let defaults = Vec::from_iter(changed.map(|name| v1::DefaultChange {
                name: name.to_owned(),
                old_value: old.prop(name).map(wire::write_value),
                new_value: new.prop(name).map(wire::write_value),
                reaches: 0,
            }));
            let [was, is] = [old, new].map(|it| it.ancestors().map(EntityType::name));
            (!defaults.is_empty() || !was.eq(is)).then_some((v1::Difference::Changed, defaults))?
        }
    };
    let (name, difference) = (name.to_owned(), difference.into());
    Some(v1::TypeChange { name, difference, instances: 0, defaults })
}
