//! What must hold after every tick, and after every crash.

use std::collections::{BTreeMap, BTreeSet};

use demesne_domains::{
    ChangeSet, Clearance, Entity, EntityId, Input, Row, Save, Value, Vec3, World,
};

use super::bot::{Bot, name_of};
use super::game::{self, COINS_LYING, PURSE};
use crate::oracle::Oracle;
use crate::replicas::check_copy;
use crate::support::everything;

/// All that a crash must keep or lose as one: where everything is, and what the post office knows.
#[derive(Debug, PartialEq)]
pub(super) struct Essence {
    entities: Vec<Kept>,
    books: Vec<(String, i64)>,
}

#[derive(Debug, PartialEq)]
struct Kept {
    id: EntityId,
    parent: Option<EntityId>,
    amount: u64,
    last_action: u64,
    /// Of all but walkers. The post draws positions from the world's random state.
    pos: Option<Vec3>,
}

impl Essence {
    pub(super) fn of(world: &World) -> Self {
        let describe = |it: Entity<'_>| Kept {
            id: it.id(),
            parent: it.parent().map(Entity::id),
            amount: it.amount(),
            last_action: world.last_action(it.id()),
            pos: it.pos().filter(|_| it.mover_state().is_none()),
        };
        Self {
            entities: everything(world).into_iter().map(describe).collect(),
            books: game::books(world).map(|(key, count)| (key.to_owned(), count)).collect(),
        }
    }
}

/// Every property, queued op and record, and the random state, are what a restart makes of `saved`.
pub(super) fn is_restarted_from(world: &World, saved: &ChangeSet) {
    let mut save = Save::default();
    saved.rows().for_each(|row| save.add_row(&row.key, &row.value.unwrap()).unwrap());
    let mut expected = World::open(world.rules().clone(), save).unwrap();
    expected.apply([Input::LeaveAll]);
    let props = |world| {
        let of = |it: Entity<'_>| -> Vec<(String, Value)> {
            let snapshot = it.snapshot();
            snapshot.own_props(Clearance::Admin).map(|(k, v)| (k.to_owned(), v.clone())).collect()
        };
        Vec::from_iter(everything(world).into_iter().map(of))
    };
    assert_eq!(props(world), props(&expected), "properties as at the end of one tick");
    // The key of an entity's row is a letter and its id. It has motion, which may be older.
    let rest = |world: &World| {
        let rows = Vec::from_iter(world.save().rows().filter(|row| row.key.len() != 9));
        Vec::from_iter(rows.into_iter().map(|Row { key, value }| (key, value)))
    };
    assert_eq!(rest(world), rest(&expected), "clock, queue and records as at the end of one tick");
}

pub(super) fn each_entity_has_one_parent(world: &World) {
    let mut holders = BTreeMap::<EntityId, Vec<EntityId>>::new();
    let all = Vec::from_iter(world.scan(0, usize::MAX).0);
    for parent in &all {
        parent.children().for_each(|it| holders.entry(it.id()).or_default().push(parent.id()));
    }
    for entity in &all {
        let parent = Vec::from_iter(entity.parent().map(Entity::id));
        assert_eq!(holders.remove(&entity.id()).unwrap_or_default(), parent, "one parent");
    }
    assert_eq!(everything(world).len(), world.entity_count(), "one parent: all are under the root");
}

pub(super) fn totals_are_conserved(world: &World) {
    let all = everything(world);
    let total =
        |name| all.iter().filter(|it| it.entity_type().is_a(name)).map(|it| it.amount()).sum();
    let [coins, swords, bags, players]: [u64; 4] = ["coin", "sword", "bag", "character"].map(total);
    assert_eq!(
        [coins + game::count(world, "in-transit") as u64, swords, bags],
        [COINS_LYING + players * PURSE, players, 1],
        "totals are conserved"
    );
}

/// `tokens` are the entities whose creation an admin has had acknowledged.
pub(super) fn acknowledged_means_present(world: &World, bots: &[Bot], tokens: &[EntityId]) {
    let characters = bots.iter().filter_map(|bot| bot.character);
    for id in characters.chain(tokens.iter().copied()) {
        assert!(world.entity(id).is_ok(), "acknowledged, and yet lost: entity {id}");
    }
    for (id, bot) in bots.iter().filter_map(|bot| Some((bot.character?, bot))) {
        for (&number, kind) in &bot.acknowledged {
            let is_stamped = || game::count(world, &format!("stamp/{id}/{number}")) == 1;
            let present =
                number <= world.last_action(id) && (name_of(kind) != "stamp" || is_stamped());
            assert!(present, "acknowledged, and yet lost: action {number} of {id}");
        }
    }
    let twice = game::books(world).find(|&(key, count)| key.starts_with("stamp/") && count != 1);
    assert_eq!(twice, None, "each action applies once");
}

pub(super) fn views_equal_the_oracle(world: &World, oracle: &Oracle) {
    for entity in everything(world) {
        let expected = oracle.views.get(&entity.id()).into_iter().flatten();
        assert!(entity.view().iter().eq(expected), "views equal the oracle: {entity:?}");
    }
}

pub(super) fn the_replica_equals_the_oracle(world: &World, oracle: &Oracle, bot: &Bot) {
    let observer = bot.character.unwrap();
    let held = BTreeSet::from_iter(bot.replica.entities().map(|copy| EntityId(copy.id().0)));
    assert_eq!(held, oracle.views[&observer], "views equal the oracle: the replica of {observer}");
    for copy in bot.replica.entities() {
        check_copy(copy, world.entity(EntityId(copy.id().0)).unwrap(), observer, false);
    }
}
