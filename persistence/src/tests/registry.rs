use std::fs;

use tempfile::TempDir;
use tokio::task::JoinSet;

use super::{Engine, Place, on_both};
use crate::{Account, Error, Limits, Role, Store};

on_both!(
    a_second_open_is_refused_until_the_first_closes,
    epochs_count_from_one_across_restarts,
    blocks_of_ids_never_overlap,
    a_setting_keeps_its_last_value,
    racing_first_logins_get_one_account,
    a_changed_account_is_kept_and_accounts_are_listed_in_pages,
    a_cancelled_write_leaves_the_store_usable,
    every_call_can_be_spawned,
);

async fn new_store(engine: Engine) -> (Store, Place) {
    let place = Place::new(engine);
    (place.open().await.unwrap(), place)
}

async fn restart(store: Store, place: &Place) -> Store {
    store.close().await;
    place.open().await.unwrap()
}

async fn a_second_open_is_refused_until_the_first_closes(engine: Engine) {
    let (store, place) = new_store(engine).await;
    let error = place.open().await.unwrap_err();
    assert!(matches!(error, Error::InUse(_)));
    assert!(error.to_string().contains(place.folder.path().to_str().unwrap()));

    let elsewhere = TempDir::new().unwrap();
    let limits = Limits { lock_patience: std::time::Duration::ZERO, ..Limits::default() };
    let second = Store::open_with(elsewhere.path(), &place.url(), limits).await;
    assert!(matches!(second, Err(Error::DatabaseInUse)));

    let clone = store.clone();
    let _second = restart(store, &place).await;
    assert!(matches!(clone.next_epoch().await, Err(Error::Closed)));
    assert!(matches!(clone.load().await, Err(Error::Closed)));
    assert!(matches!(clone.journal().await, Err(Error::Closed)));
}

#[tokio::test]
async fn a_data_folder_that_is_a_file_is_named_in_the_error() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("data");
    fs::write(&file, "").unwrap();
    assert!(matches!(Store::open(&file).await, Err(Error::Folder { path, .. }) if path == file));
}

#[cfg(unix)]
#[tokio::test]
async fn a_new_folder_and_its_files_are_for_their_owner_only() {
    use std::os::unix::fs::PermissionsExt;

    let folder = TempDir::new().unwrap();
    let data_dir = folder.path().join("worlds/odd ?name#");
    let store = Store::open(&data_dir).await.unwrap();
    store.next_epoch().await.unwrap();
    let files = fs::read_dir(&data_dir).unwrap().map(|file| file.unwrap().path());
    for path in files.chain([data_dir.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

async fn epochs_count_from_one_across_restarts(engine: Engine) {
    let (store, place) = new_store(engine).await;
    assert_eq!(store.next_epoch().await.unwrap(), 1);
    assert_eq!(restart(store, &place).await.next_epoch().await.unwrap(), 2);
}

async fn blocks_of_ids_never_overlap(engine: Engine) {
    let (store, place) = new_store(engine).await;
    let mut racers = JoinSet::new();
    for store in vec![store.clone(); 4] {
        racers.spawn(async move { store.reserve_ids(10).await.unwrap() });
    }
    let mut blocks = racers.join_all().await;
    blocks.sort_by_key(|block| block.start);
    assert_eq!(blocks, [1..11, 11..21, 21..31, 31..41]);

    let store = restart(store, &place).await;
    for count in [u64::MAX, i64::MAX as u64] {
        assert!(matches!(store.reserve_ids(count).await, Err(Error::Exhausted { .. })));
    }
    assert!(store.reserve_ids(0).await.unwrap().is_empty());
    assert_eq!(store.reserve_ids(5).await.unwrap(), 41..46);
}

async fn a_setting_keeps_its_last_value(engine: Engine) {
    let (store, place) = new_store(engine).await;
    assert_eq!(store.setting("world").await.unwrap(), None);
    store.set_setting("world", "blank").await.unwrap();
    store.set_setting("world", "demo").await.unwrap();
    let store = restart(store, &place).await;
    assert_eq!(store.setting("world").await.unwrap().as_deref(), Some("demo"));
}

async fn racing_first_logins_get_one_account(engine: Engine) {
    let (store, place) = new_store(engine).await;
    assert_eq!(store.account("ada").await.unwrap(), None);
    let mut racers = JoinSet::new();
    for racer in 0..8 {
        let (store, account) = (store.clone(), Account::new("Ada", Some(format!("hash {racer}"))));
        racers.spawn(async move { store.create_account("ada", account).await.unwrap() });
    }
    let results = racers.join_all().await;

    let stored = restart(store, &place).await.account("ada").await.unwrap().unwrap();
    assert_eq!(results.iter().filter(|(_, created)| *created).count(), 1);
    assert!(results.iter().all(|(account, _)| *account == stored));
    assert!(!format!("{stored:?}").contains("hash"));
}

async fn a_changed_account_is_kept_and_accounts_are_listed_in_pages(engine: Engine) {
    let (store, place) = new_store(engine).await;
    for name in ["cy", "ada", "bo"] {
        store.create_account(name, Account::new(name, None)).await.unwrap();
    }
    let promote = |account: &mut Account| account.standing.role = Role::Admin;
    assert_eq!(store.update_account("di", promote).await.unwrap(), None);
    store.update_account("bo", promote).await.unwrap();

    let store = restart(store, &place).await;
    let page = async |after| {
        let accounts = store.accounts(after, 2).await.unwrap();
        Vec::from_iter(accounts.into_iter().map(|(key, account)| (key, account.standing.role)))
    };
    assert_eq!(page("").await, [("ada".into(), Role::Player), ("bo".into(), Role::Admin)]);
    assert_eq!(page("bo").await, [("cy".into(), Role::Player)]);
}

/// A caller that is cancelled, such as a login whose client hangs up, drops its future anywhere.
async fn a_cancelled_write_leaves_the_store_usable(engine: Engine) {
    let (store, _place) = new_store(engine).await;
    for polls in 0..40 {
        tokio::select! {
            biased;
            created = store.create_account("ada", Account::new("Ada", None)) => drop(created.unwrap()),
            () = async { for _ in 0..polls * 3 { tokio::task::yield_now().await } } => {}
        }
        assert_eq!(store.next_epoch().await.unwrap(), polls + 1);
    }
}

async fn every_call_can_be_spawned(engine: Engine) {
    let place = Place::new(engine);
    let server = async move {
        let store = Store::open_at(place.folder.path(), &place.url()).await?;
        store.load().await?;
        store.set_setting("a", "b").await?;
        store.setting("a").await?;
        store.account("ada").await?;
        store.journal().await?.close().await?;
        store.close().await;
        Ok::<_, Error>(())
    };
    tokio::spawn(server).await.unwrap().unwrap();
}
