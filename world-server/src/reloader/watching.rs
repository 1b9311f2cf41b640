//! `--watch`: reloads whenever the folder's files have changed, and then rested.
//!
//! It polls, which works the same on every file system, mounted or shared ones included.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::Reloader;
use crate::audit::Audit;
use crate::folder::is_litter;
use crate::limits;

const GAP: Duration = Duration::from_millis(250);
/// Files that may count without being named by another. A log or a store in the folder does not.
const EXTENSIONS: [&str; 8] = ["toml", "luau", "glb", "gltf", "vox", "png", "ogg", "wav"];

type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

impl Reloader {
    /// The future runs until it is dropped. What changes once this has returned is noticed.
    pub(crate) async fn watch(
        self: Arc<Self>,
        folder: PathBuf,
        audit: Audit,
    ) -> impl Future<Output = ()> {
        let mut loaded = self.stamps(&folder).await;
        async move {
            let mut last = loaded.clone();
            loop {
                tokio::time::sleep(GAP).await;
                let now = self.stamps(&folder).await;
                // An editor may take several writes to save, and a checkout many files.
                if now == last && now != loaded {
                    let entry = audit.begin_as("--watch", "local", "reload", json!({}));
                    _ = self.reload(None, Some(entry)).await;
                    loaded.clone_from(&now);
                }
                last = now;
            }
        }
    }

    async fn stamps(&self, folder: &Path) -> Stamps {
        let (folder, read) = (folder.to_owned(), self.paths.borrow().clone());
        tokio::task::spawn_blocking(move || stamps(&folder, &read)).await.unwrap_or_default()
    }
}

fn stamps(folder: &Path, read: &BTreeSet<String>) -> Stamps {
    let mut paths = Vec::from_iter(read.iter().map(|path| folder.join(path)));
    let (mut directories, mut room) = (vec![folder.to_owned()], limits::WATCHED_FILES);
    while let Some(directory) = directories.pop() {
        for entry in directory.read_dir().into_iter().flatten().flatten().take(room) {
            room -= 1;
            let path = entry.path();
            let is =
                |known: &&str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(known));
            if is_litter(&entry.file_name().to_string_lossy()) {
                continue;
            } else if path.is_dir() {
                directories.push(path);
            } else if EXTENSIONS.iter().any(is) {
                paths.push(path);
            }
        }
    }
    let stamp =
        |path: PathBuf| path.metadata().ok().map(|it| (path, (it.len(), it.modified().ok())));
    paths.into_iter().filter_map(stamp).collect()
}
