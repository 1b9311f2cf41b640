use demesne_domains::{Input, NewEntity, Op, Vec3};

use super::place::{allow_inserts, refuse_inserts};
use super::{Engine, Place, Scene, on_both};
use crate::{Account, Backup, Error, Export, Format, Role, Sanction};

on_both!(
    a_backup_in_either_form_restores_the_whole_store,
    a_backup_is_of_one_moment_and_holds_up_neither_commits_nor_folds,
    a_restore_is_whole_or_not_at_all_and_only_into_an_empty_store,
    a_damaged_or_empty_store_gives_no_backup,
);

const FORMATS: [Format; 2] = [Format::Binary, Format::JsonLines];

pub(super) async fn bytes_of(mut export: Export) -> Result<(Vec<u8>, u64), Error> {
    let mut bytes = Vec::new();
    loop {
        let piece = export.next().await?;
        bytes.extend(piece.bytes);
        if let Some(tick) = piece.tick {
            assert_eq!(piece.progress.done, piece.progress.total);
            return Ok((bytes, tick));
        }
    }
}

/// Has rows of every kind, some in the save and some in the journal.
async fn lived_in(engine: Engine) -> Scene {
    let mut scene = Scene::with_things(engine, 4).await;
    scene.append(scene.world.save()).await;
    scene.fold_everything().await.unwrap();
    let mut sets = Vec::from_iter((0..4).map(|_| scene.edit()));
    sets.push(scene.create(NewEntity::of("character")));
    let steer = Input::Steer { entity: scene.things[4], propel: Vec3::X, yaw: None };
    sets.extend([scene.world.step([steer]).changes, scene.world.apply([]).changes]);
    for set in sets {
        scene.append(set).await;
    }
    scene.store.create_account("åsa", Account::new("Åsa", Some("hash".into()))).await.unwrap();
    let sanctioned = scene.store.update_account("åsa", |it| {
        it.standing.role = Role::ReadOnly;
        it.standing.ban = Some(Sanction { reason: "spam".into(), until: Some(2_000_000_000) });
        it.standing.mute = Some(Sanction { reason: String::new(), until: None });
    });
    sanctioned.await.unwrap().unwrap();
    scene.store.create_account("odd key", Account::new("Bo", None)).await.unwrap();
    scene.store.set_setting("world", "blank").await.unwrap();
    scene.store.next_epoch().await.unwrap();
    scene
}

async fn backup_of(scene: &Scene, format: Format) -> Vec<u8> {
    bytes_of(scene.store.export(format).await.unwrap()).await.unwrap().0
}

async fn restored(engine: Engine, bytes: &[u8]) -> Place {
    let place = Place::new(engine);
    let store = place.open().await.unwrap();
    store.restore(Backup::read(bytes).unwrap(), drop).await.unwrap();
    store.close().await;
    place
}

async fn a_backup_in_either_form_restores_the_whole_store(engine: Engine) {
    for (from, to) in [(engine, Engine::Sqlite), (Engine::Sqlite, engine)] {
        let scene = lived_in(from).await;
        for format in FORMATS {
            let (bytes, tick) =
                bytes_of(Export::of(&scene.place.url(), format).unwrap()).await.unwrap();
            assert_eq!([tick, Backup::read(&*bytes).unwrap().tick()], [scene.world.tick(); 2]);
            let place = restored(to, &bytes).await;
            assert_eq!(place.world().await.unwrap().digest(), scene.world.digest());

            let store = place.open().await.unwrap();
            assert!(bytes_of(store.export(format).await.unwrap()).await.unwrap().0 == bytes);
            for key in ["åsa", "odd key"] {
                let original = scene.store.account(key).await.unwrap().unwrap();
                assert_eq!(store.account(key).await.unwrap(), Some(original));
            }
            assert_eq!(store.setting("world").await.unwrap().as_deref(), Some("blank"));
            assert_eq!(store.next_epoch().await.unwrap(), 2);
            assert_eq!(store.reserve_ids(1).await.unwrap().start, (1 << 24) + 1);
        }
    }
}

async fn a_backup_is_of_one_moment_and_holds_up_neither_commits_nor_folds(engine: Engine) {
    let mut scene = Scene::with_things(engine, 40).await;
    for index in 0..40 {
        scene.inflate(index, 60);
    }
    scene.append(scene.world.save()).await;
    scene.fold_everything().await.unwrap();
    let before = scene.world.digest();

    let mut export = scene.store.export(Format::Binary).await.unwrap();
    let first = export.next().await.unwrap();
    assert!(first.progress.done < first.progress.total / 2);
    for thing in scene.things.clone() {
        let deletion = scene.admin(Op::delete(thing));
        scene.append(deletion).await;
    }
    scene.fold_everything().await.unwrap();
    let bytes = [first.bytes, bytes_of(export).await.unwrap().0].concat();
    assert_eq!(restored(engine, &bytes).await.world().await.unwrap().digest(), before);
}

async fn a_restore_is_whole_or_not_at_all_and_only_into_an_empty_store(engine: Engine) {
    let scene = lived_in(engine).await;
    let bytes = backup_of(&scene, Format::Binary).await;
    let backup = || Backup::read(&*bytes).unwrap();
    assert!(matches!(scene.store.restore(backup(), drop).await, Err(Error::NotEmpty)));

    let place = Place::new(engine);
    let store = place.open().await.unwrap();
    store.database.tamper(&refuse_inserts(engine, "save", "TRUE")).await;
    assert!(matches!(store.restore(backup(), drop).await, Err(Error::Database { .. })));
    assert!(store.load().await.unwrap().is_empty());
    assert_eq!(store.account("åsa").await.unwrap(), None);

    store.database.tamper(allow_inserts(engine)).await;
    store.restore(backup(), drop).await.unwrap();
    assert!(matches!(store.restore(backup(), drop).await, Err(Error::NotEmpty)));
    store.close().await;
    assert_eq!(place.world().await.unwrap().digest(), scene.world.digest());
}

async fn a_damaged_or_empty_store_gives_no_backup(engine: Engine) {
    let export = async |place: &Place| bytes_of(Export::of(&place.url(), Format::Binary)?).await;
    let place = Place::new(engine);
    assert!(matches!(export(&place).await, Err(Error::NoWorld)));
    assert_eq!(place.folder.path().read_dir().unwrap().count(), 0);
    place.open().await.unwrap().close().await;
    assert!(matches!(export(&place).await, Err(Error::NoWorld)));

    let scene = lived_in(engine).await;
    scene.store.database.tamper("UPDATE save SET checksum = 0").await;
    assert!(matches!(export(&scene.place).await, Err(Error::Damaged(_))));
}

#[tokio::test]
async fn a_backup_that_is_cut_anywhere_or_has_any_byte_changed_is_refused() {
    let scene = lived_in(Engine::Sqlite).await;
    for format in FORMATS {
        let bytes = backup_of(&scene, format).await;
        for length in 40..bytes.trim_ascii_end().len() {
            let error = Backup::read(&bytes[..length]).unwrap_err().to_string();
            assert!(error.contains("cut short"), "{length}: {error}");
        }
    }
    let mut bytes = backup_of(&scene, Format::Binary).await;
    for at in 0..bytes.len() {
        bytes[at] ^= 0x10;
        assert!(Backup::read(&*bytes).is_err(), "{at}");
        bytes[at] ^= 0x10;
    }
    bytes.push(0);
    assert!(Backup::read(&*bytes).unwrap_err().to_string().contains("more follows its end"));
    bytes[16] = 99;
    assert!(Backup::read(&*bytes).unwrap_err().to_string().contains("run a newer release"));
}

#[tokio::test]
async fn lines_as_an_editor_saves_them_give_the_same_world() {
    let scene = lived_in(Engine::Sqlite).await;
    let clean = String::from_utf8(backup_of(&scene, Format::JsonLines).await).unwrap();
    let saved = clean.replace('\n', " \r\n\r\n").replace(",0.0,", ", 0, ");
    let place = restored(Engine::Sqlite, format!("\u{feff}{}", saved.trim_end()).as_bytes()).await;
    assert_eq!(place.world().await.unwrap().digest(), scene.world.digest());
}

#[tokio::test]
async fn an_entity_that_is_added_by_hand_keeps_its_id_to_itself() {
    let scene = lived_in(Engine::Sqlite).await;
    let mut bytes = backup_of(&scene, Format::JsonLines).await;
    bytes.extend(br#"{"kind": "entity", "id": "99000000", "type": "thing", "parent": "1"}"#);
    let place = restored(Engine::Sqlite, &bytes).await;
    assert_eq!(place.world().await.unwrap().entity_count(), scene.world.entity_count() + 1);
    assert_eq!(place.open().await.unwrap().reserve_ids(1).await.unwrap().start, 99_000_001);
}

#[test]
fn a_mistake_in_the_lines_is_named_by_its_line_and_field() {
    let start = r#"{"kind": "demesne", "format": 1}

        {"kind": "account", "name": "Ada", "password_hash": null}
        {"kind": "entity", "id": "1", "type": "world"}"#;
    for (line, words) in [
        (r#"{"kind": "entity", "id": 2,}"#, "line 5: bad JSON at column 28: trailing comma"),
        (r#"{"kind": "entty"}"#, r#"line 5: field kind: "entty" is not one of clock"#),
        (r#"{"kind": "entity", "id": 2, "type": "a", "parent": 3}"#, "line 5: field parent: no"),
        (r#"{"kind": "account", "name": "Bo"}"#, "line 5: field password_hash: it is missing"),
        (r#"{"kind": "account", "name": "<", "password_hash": null}"#, "line 5: field name: "),
        (r#"{"kind": "account", "name": "ADA", "password_hash": "x"}"#, r#""ada" comes twice"#),
        (r#"{"kind":"account","name":"Bo","password_hash":"x","role":"king"}"#, "field role: "),
        (r#"{"kind":"account","name":"Bo","password_hash":null,"role":"admin"}"#, "a guest can"),
        (r#"{"kind": "setting", "key": "a", "value": "\u0000"}"#, "line 5: field value: it has a"),
        (r#"{"kind": "counter", "name": "ids", "value": -1}"#, "line 5: field value: expected"),
        (r#"{"kind": "counter", "name": "accounts", "value": 1}"#, "line 5: field name: "),
        ("", "it does not hold a whole world: it has no clock"),
    ] {
        let text = format!("{start}\n{line}\n{{\"kind\": \"end\"}}\n");
        let error = Backup::read(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    for (bytes, words) in [
        (&b""[..], "it is no backup (it is empty)"),
        (b"SQLite format 3\0\x10\xff", "it is no backup"),
        (br#"{"kind": "end"}"#, "line 1 is not the header"),
        (br#"{"kind": "demesne", "format": 2}"#, "run a newer release"),
    ] {
        let error = Backup::read(bytes).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
