//! Stores and backups that earlier releases wrote. Never write one again: add another for a new format.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use demesne_domains::{EntityId, Input, NewEntity, Op, Vec3, World};
use tempfile::TempDir;

use super::backups::bytes_of;
use super::{BURN_TICKS, DATABASE_FILE, Engine, Place, Scene, on_both, rules};
use crate::{Account, Backup, DatabaseUrl, Export, Format, Role, Sanction, Store};

on_both!(backups_in_each_format_restore, a_store_in_the_current_format_opens_as_the_fixtures_do);

const CURRENT: u32 = 2;
const WALK_TICKS: u64 = 5;

fn fixture(format: u32, extension: &str) -> Vec<u8> {
    fs::read(format!("{}/fixtures/format-{format}.{extension}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[tokio::test]
async fn a_store_in_each_format_opens() {
    for format in 1..=CURRENT {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(DATABASE_FILE), fixture(format, "db")).unwrap();
        check_backup_without_migrating(&DatabaseUrl::in_folder(folder.path())).await;
        check_store(Store::open(folder.path()).await.unwrap(), format).await;
    }
}

/// From what `pg_dump --inserts` made of the same store.
#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn a_postgres_store_in_each_format_opens() {
    for format in 1..=CURRENT {
        let place = Place::new(Engine::Postgres);
        place.postgres.as_ref().unwrap().run(&String::from_utf8(fixture(format, "sql")).unwrap());
        check_backup_without_migrating(&place.url()).await;
        check_store(place.open().await.unwrap(), format).await;
    }
}

async fn backups_in_each_format_restore(engine: Engine) {
    for (format, extension) in (1..=CURRENT).flat_map(|it| [(it, "backup"), (it, "jsonl")]) {
        let place = Place::new(engine);
        let store = place.open().await.unwrap();
        store.restore(Backup::read(&fixture(format, extension)[..]).unwrap(), drop).await.unwrap();
        check_store(store, format).await;
    }
}

/// Accounts have a standing from format 2 on.
fn ada(format: u32) -> Account {
    let mut ada = Account::new("Ada", Some("a hash".to_owned()));
    if format >= 2 {
        ada.standing.role = Role::ReadOnly;
        ada.standing.ban = Some(Sanction { reason: "a reason".into(), until: Some(12) });
        ada.standing.mute = Some(Sanction { reason: String::new(), until: None });
    }
    ada
}

async fn check_backup_without_migrating(database: &DatabaseUrl) {
    let (bytes, _) = bytes_of(Export::of(database, Format::JsonLines).unwrap()).await.unwrap();
    let ada = r#"{"kind":"account","name":"Ada","password_hash":"a hash""#;
    assert!(String::from_utf8(bytes).unwrap().contains(ada));
}

async fn check_store(store: Store, format: u32) {
    assert_eq!(store.account("ada").await.unwrap(), Some(ada(format)));
    assert_eq!(store.account("bo").await.unwrap(), Some(Account::new("Bo", None)));
    assert_eq!(store.setting("world").await.unwrap().as_deref(), Some("fixture"));
    assert_eq!(store.next_epoch().await.unwrap(), 2);
    assert_eq!(store.reserve_ids(1).await.unwrap().start, (1 << 24) + 1);

    check_world(&store).await;
    store.journal().await.unwrap().close().await.unwrap();
    check_world(&store).await;
}

async fn check_world(store: &Store) {
    let mut world = World::open(rules(), store.load().await.unwrap()).unwrap();
    let [first_lamp, second_lamp, deleted, first_walker, second_walker] =
        [2, 3, 4, 5, 6].map(EntityId);
    assert_eq!((world.tick(), world.entity_count()), (2 * WALK_TICKS, 5));
    assert!(world.entity(deleted).is_err());
    for (walker, start) in [(first_walker, 3.0), (second_walker, 4.0)] {
        let pos = world.entity(walker).unwrap().pos().unwrap();
        assert!(pos.x == start && pos.z > 0.0, "{pos}");
    }
    let last_lit = world.record("lamps", "last-lit").unwrap().decode::<u64>();
    assert_eq!(last_lit.unwrap(), second_lamp.0);

    for is_lit in [true, false] {
        for lamp in [first_lamp, second_lamp] {
            assert_eq!(world.entity(lamp).unwrap().prop("lit"), Some(&is_lit.into()));
        }
        for _ in 0..BURN_TICKS {
            world.step([]);
        }
    }
}

/// Both the save and the journal get rows of every kind. To make the fixtures of a new format, run
/// this with `DEMESNE_FIXTURE` naming the files to write, less their extension.
async fn a_store_in_the_current_format_opens_as_the_fixtures_do(engine: Engine) {
    let mut scene = Scene::with_things(engine, 3).await;
    scene.create(NewEntity::of("character"));
    scene.create(NewEntity::of("character"));
    scene.append(scene.world.save()).await;
    light_and_walk(&mut scene, 0, 3).await;
    scene.fold_everything().await.unwrap();
    light_and_walk(&mut scene, 1, 4).await;
    let deletion = scene.admin(Op::delete(scene.things[2]));
    scene.append(deletion).await;

    let Scene { store, place, .. } = scene;
    store.create_account("ada", ada(CURRENT)).await.unwrap();
    store.create_account("bo", Account::new("Bo", None)).await.unwrap();
    store.set_setting("world", "fixture").await.unwrap();
    store.next_epoch().await.unwrap();
    store.close().await;
    if let Some(stem) = std::env::var_os("DEMESNE_FIXTURE") {
        write_fixtures(&place, Path::new(&stem)).await;
    }
    check_store(place.open().await.unwrap(), CURRENT).await;
}

async fn write_fixtures(place: &Place, stem: &Path) {
    if let Some(database) = &place.postgres {
        let options = ["--inserts", "--no-owner", "--no-privileges", &database.url()];
        let dump =
            String::from_utf8(Command::new("pg_dump").args(options).output().unwrap().stdout);
        let dump = dump.unwrap();
        let is_sql = |line: &&str| !(line.is_empty() || line.starts_with(['-', '\\']));
        let sql: String = dump.lines().filter(is_sql).flat_map(|line| [line, "\n"]).collect();
        return fs::write(stem.with_extension("sql"), sql).unwrap();
    }
    fs::copy(place.file(""), stem.with_extension("db")).unwrap();
    for (format, extension) in [(Format::Binary, "backup"), (Format::JsonLines, "jsonl")] {
        let (bytes, _) = bytes_of(Export::of(&place.url(), format).unwrap()).await.unwrap();
        fs::write(stem.with_extension(extension), bytes).unwrap();
    }
}

async fn light_and_walk(scene: &mut Scene, lamp: usize, walker: usize) {
    let steer = Input::Steer { entity: scene.things[walker], propel: Vec3::Z, yaw: None };
    let mut sets = vec![scene.admin(Op::use_as(scene.things[lamp], "light"))];
    sets.extend((0..WALK_TICKS).map(|_| scene.world.step([steer.clone()]).changes));
    sets.push(scene.world.apply([]).changes);

    let kinds: BTreeSet<u8> =
        sets.iter().flat_map(|set| set.rows()).map(|row| row.key[0]).collect();
    assert_eq!(kinds, BTreeSet::from(*b"cejmr"));
    for set in sets {
        scene.append(set).await;
    }
}
