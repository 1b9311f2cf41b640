//! Brings a world out of its store, or seeds an empty store with one.

use std::collections::BTreeMap;

use demesne_domains::{Entity, Input, NewEntity, Op, World, Zones};
use demesne_persistence::{Journal, Store};

use crate::Error;
use crate::folder::LoadedWorld;
use crate::progress::Bar;
use crate::zone::ID_BLOCK;

/// Returns the world with nobody in it, once the store has it as it is. If a world is
/// `expected_in` some database, an empty store is refused.
pub(crate) async fn open_world(
    store: &Store,
    loaded: LoadedWorld,
    zones: Option<Zones>,
    expected_in: Option<String>,
) -> Result<(World, Journal), Error> {
    let mut bar = Bar::new("Loading the world");
    let save = store.load_with_progress(bar.reporter()).await?;
    let (has_zones, zones) = (zones.is_some(), zones.map(|it| Input::Zones(Box::new(it))));
    let (world, changes) = if save.is_empty() {
        if let Some(database) = expected_in {
            return Err(Error::WorldMissing(database));
        }
        let ids = store.reserve_ids(ID_BLOCK + count(&loaded.entities)).await?;
        let mut world = World::new(loaded.rules, ids)?;
        let root = world.root().id();
        let seeds = loaded.entities.into_iter().map(|seed| Input::Admin(Op::create(root, seed)));
        world
            .apply(zones.into_iter().chain(seeds))
            .outcomes
            .into_iter()
            .try_for_each(|outcome| outcome.map(drop))?;
        let links = loaded.links.ops(&world).into_iter().map(Input::Admin);
        world.apply(links).outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        // One change set, so that a crash leaves the whole world or an empty store.
        let changes = world.save();
        (world, changes)
    } else {
        bar.rename("Placing its entities");
        let mut world =
            World::open_with_progress(loaded.rules, save, |done, total| bar.set(done, total))?;
        drop(bar);
        if world.has_zones() && !has_zones {
            return Err(Error::ZonesMissing(world.zones().names.join(", ")));
        }
        store.post_again(world.outbox(0).collect::<Result<_, _>>()?).await?;
        let ids = Input::Ids(store.reserve_ids(ID_BLOCK).await?);
        let output = world.apply([ids].into_iter().chain(zones).chain([Input::LeaveAll]));
        output.outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        warn_of_inert(&world);
        (world, output.changes)
    };
    let journal = store.journal().await?;
    journal.durable(journal.submit(changes, true)).await?;
    Ok((world, journal))
}

fn count(entities: &[NewEntity]) -> u64 {
    entities.iter().map(|entity| 1 + count(&entity.contents)).sum()
}

fn warn_of_inert(world: &World) {
    // What players carry between zones is often of types that only one of them has.
    let has_zones = world.has_zones();
    let is_luggage = |it: &Entity<'_>| has_zones && it.ancestors().any(Entity::is_player);
    let mut counts = BTreeMap::<&str, u64>::new();
    for entity in world.scan(0, usize::MAX).0.filter(|it| it.is_inert() && !is_luggage(it)) {
        *counts.entry(entity.entity_type().name()).or_default() += 1;
    }
    for (type_name, count) in counts {
        tracing::warn!(
            count,
            r#type = ?type_name,
            "the rules no longer have this type, or a domain, terrain or ruleset that these entities \
             name; they are kept, inert, until it returns"
        );
    }
}
