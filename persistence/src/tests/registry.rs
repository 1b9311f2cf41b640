use std::fs;

use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::{Account, Error, Store};

async fn new_store() -> (Store, TempDir) {
    let folder = TempDir::new().unwrap();
    (Store::open(folder.path()).await.unwrap(), folder)
}

async fn restart(store: Store, folder: &TempDir) -> Store {
    store.close().await;
    Store::open(folder.path()).await.unwrap()
}

#[tokio::test]
async fn a_second_open_is_refused_until_the_first_closes() {
    let (store, folder) = new_store().await;
    let error = Store::open(folder.path()).await.unwrap_err();
    assert!(matches!(error, Error::InUse(_)));
    assert!(error.to_string().contains(folder.path().to_str().unwrap()));

    let clone = store.clone();
    let _second = restart(store, &folder).await;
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
    let _store = Store::open(&data_dir).await.unwrap();
    let files = fs::read_dir(&data_dir).unwrap().map(|file| file.unwrap().path());
    for path in files.chain([data_dir.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[tokio::test]
async fn epochs_count_from_one_across_restarts() {
    let (store, folder) = new_store().await;
    assert_eq!(store.next_epoch().await.unwrap(), 1);
    assert_eq!(restart(store, &folder).await.next_epoch().await.unwrap(), 2);
}

#[tokio::test]
async fn blocks_of_ids_never_overlap() {
    let (store, folder) = new_store().await;
    let mut racers = JoinSet::new();
    for store in vec![store.clone(); 4] {
        racers.spawn(async move { store.reserve_ids(10).await.unwrap() });
    }
    let mut blocks = racers.join_all().await;
    blocks.sort_by_key(|block| block.start);
    assert_eq!(blocks, [1..11, 11..21, 21..31, 31..41]);

    let store = restart(store, &folder).await;
    for count in [u64::MAX, i64::MAX as u64] {
        assert!(matches!(store.reserve_ids(count).await, Err(Error::Exhausted { .. })));
    }
    assert!(store.reserve_ids(0).await.unwrap().is_empty());
    assert_eq!(store.reserve_ids(5).await.unwrap(), 41..46);
}

#[tokio::test]
async fn a_setting_keeps_its_last_value() {
    let (store, folder) = new_store().await;
    assert_eq!(store.setting("world").await.unwrap(), None);
    store.set_setting("world", "blank").await.unwrap();
    store.set_setting("world", "demo").await.unwrap();
    let store = restart(store, &folder).await;
    assert_eq!(store.setting("world").await.unwrap().as_deref(), Some("demo"));
}

#[tokio::test]
async fn racing_first_logins_get_one_account() {
    let (store, folder) = new_store().await;
    assert_eq!(store.account("ada").await.unwrap(), None);
    let mut racers = JoinSet::new();
    for racer in 0..8 {
        let (store, account) = (store.clone(), Account::new("Ada", Some(format!("hash {racer}"))));
        racers.spawn(async move { store.create_account("ada", account).await.unwrap() });
    }
    let results = racers.join_all().await;

    let stored = restart(store, &folder).await.account("ada").await.unwrap().unwrap();
    assert_eq!(results.iter().filter(|(_, created)| *created).count(), 1);
    assert!(results.iter().all(|(account, _)| *account == stored));
    assert!(!format!("{stored:?}").contains("hash"));
}

/// A caller that is cancelled, such as a login whose client hangs up, drops its future anywhere.
#[tokio::test]
async fn a_cancelled_write_leaves_the_store_usable() {
    let (store, _folder) = new_store().await;
    for polls in 0..40 {
        tokio::select! {
            biased;
            created = store.create_account("ada", Account::new("Ada", None)) => drop(created.unwrap()),
            () = async { for _ in 0..polls * 3 { tokio::task::yield_now().await } } => {}
        }
        assert_eq!(store.next_epoch().await.unwrap(), polls + 1);
    }
}

#[tokio::test]
async fn every_call_can_be_spawned() {
    let folder = TempDir::new().unwrap();
    let server = async move {
        let store = Store::open(folder.path()).await?;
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
