//! What two zones' stores hold at each moment of a crossing.

use demesne_domains::{Passage, Zones};

use super::place::{allow_inserts, refuse_inserts};
use super::*;
use crate::{Card, Journal};

on_both!(
    one_commit_takes_a_traveller_from_one_zone_and_gives_it_to_the_other,
    no_letter_passes_a_recalled_traveller_until_its_sender_has_it_back
);

const NAMES: [&str; 2] = ["west", "east"];

struct Zone {
    name: &'static str,
    world: World,
    store: Store,
    journal: Journal,
}

impl Zone {
    async fn both(place: &Place) -> [Self; 2] {
        let shared = Store::open_shared(place.folder.path(), &place.url()).await.unwrap();
        shared.declare_zones(&NAMES.map(str::to_owned)).await.unwrap();
        let roster = shared.roster().await.unwrap();
        let card = Card::new(String::new(), None, String::new());
        let leases = async || roster.beat(&card, Vec::new(), false).await.unwrap().leases;
        for lease in leases().await {
            roster.claim(&lease).await.unwrap();
        }
        let open = async |at: usize| {
            let store = shared.zone(&leases().await[at]).await.unwrap();
            let mut world = World::new(rules(), store.reserve_ids(100).await.unwrap()).unwrap();
            world.apply([Input::Zones(Box::new(Zones::new(NAMES[at], NAMES)))]);
            let journal = store.journal().await.unwrap();
            journal.durable(journal.submit(world.save(), true)).await.unwrap();
            Self { name: NAMES[at], world, store, journal }
        };
        [open(0).await, open(1).await]
    }

    /// Whether a server that took it over now would have `id`.
    async fn has(&self, id: EntityId) -> bool {
        let mut world = World::open(rules(), self.store.load().await.unwrap()).unwrap();
        world.apply([Input::Receive(self.store.collect(self.name, 10).await.unwrap())]);
        world.entity(id).is_ok()
    }
}

async fn one_commit_takes_a_traveller_from_one_zone_and_gives_it_to_the_other(engine: Engine) {
    // Whichever half of the commit fails, the other is not there either.
    for table in ["journal", "letters", "characters"] {
        let place = Place::new(engine);
        let [mut west, east] = Zone::both(&place).await;
        let mut output =
            west.world.apply([Input::TakeCharacter { account: "ada".into(), name: "Ada".into() }]);
        let ada = output.outcomes.remove(0).unwrap().entity.unwrap().id();
        west.journal.durable(west.journal.submit(output.changes, true)).await.unwrap();

        west.store.database.tamper(&refuse_inserts(engine, table, "TRUE")).await;
        let leaving = west.world.apply([Input::Admin(Op::travel(ada, Passage::to("east")))]);
        let ticket = west.journal.submit(leaving.changes, true);
        eventually(async || west.journal.trouble().is_some()).await;
        assert_eq!([west.has(ada).await, east.has(ada).await], [true, false], "{table}");

        west.store.database.tamper(allow_inserts(engine)).await;
        west.journal.durable(ticket).await.unwrap();
        assert_eq!([west.has(ada).await, east.has(ada).await], [false, true], "{table}");
        let passport = east.store.passport(ada).await.unwrap().unwrap();
        assert_eq!(passport.zone.as_deref(), Some("east"));
    }
}

async fn no_letter_passes_a_recalled_traveller_until_its_sender_has_it_back(engine: Engine) {
    let place = Place::new(engine);
    let [mut west, east] = Zone::both(&place).await;
    let mut numbers = Vec::new();
    for name in ["Ada", "Bo"] {
        let mut output =
            west.world.apply([Input::TakeCharacter { account: name.into(), name: name.into() }]);
        let id = output.outcomes.remove(0).unwrap().entity.unwrap().id();
        west.journal.submit(output.changes, true);
        let leaving = west.world.apply([Input::Admin(Op::travel(id, Passage::to("east")))]);
        west.journal.durable(west.journal.submit(leaving.changes, true)).await.unwrap();
        numbers.push(west.world.letters_sent());
    }
    let first = vec![("west".to_owned(), numbers[0])];
    west.store.recall(first.clone()).await.unwrap();
    assert_eq!(east.store.collect("east", 10).await.unwrap(), []);

    west.store.discard(first).await.unwrap();
    let letters = east.store.collect("east", 10).await.unwrap();
    assert_eq!(Vec::from_iter(letters.iter().map(|it| it.number)), numbers[1..]);
}
