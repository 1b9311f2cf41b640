//! Fetches, keeps and decodes a world's models and sounds, on a thread of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use demesne_client_lib::{Asset, Assets, Code, Error};
use demesne_protocol::look::Sound;
use demesne_render::{Model, ModelCache};
use tokio::runtime::{Builder, Runtime};

use crate::Notices;
use crate::settings::replace_file;
use crate::sound::{Audio, Clip};

/// Further models are placeholders.
const MOST_MODELS: usize = 4096;
const MOST_FILE_BYTES: u64 = 1 << 30;
const MOST_MODEL_BYTES: usize = 1 << 30;
const MOST_SOUND_BYTES: usize = 256 << 20;
const MOST_CACHE_BYTES: u64 = 1 << 30;
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) struct Library {
    jobs: Sender<Job>,
    done: Receiver<Done>,
    /// By path. `None` while it is on its way.
    models: HashMap<String, Option<Model>>,
    pub(super) pending: usize,
}

enum Job {
    Model(String),
    Sound(String, Sound),
}

enum Done {
    Model(String, Result<Model>),
    Sound(String, Result<Clip>),
}

impl Library {
    pub(super) fn new(assets: Assets, cache: PathBuf) -> Self {
        let ((jobs, waiting), (finished, done)) = (mpsc::channel(), mpsc::channel());
        let spawned = thread::Builder::new().name("demesne-assets".into()).spawn(move || {
            let Ok(runtime) = Builder::new_current_thread().enable_time().build() else { return };
            let shelf =
                Shelf { room: trim(&cache), runtime, assets, cache, list: None, bytes_read: 0 };
            let mut loader = Loader { shelf, models: ModelCache::default(), sound_bytes: 0 };
            _ = waiting.iter().try_for_each(|job| finished.send(loader.run(job)));
        });
        _ = spawned.inspect_err(|error| tracing::warn!("cannot load models: {error}"));
        Self { jobs, done, models: HashMap::new(), pending: 0 }
    }

    /// `None` until it has loaded or failed.
    pub(super) fn model(&mut self, path: &str) -> Option<Model> {
        if let Some(known) = self.models.get(path) {
            return known.clone();
        }
        if self.models.len() >= MOST_MODELS || !self.send(Job::Model(path.into())) {
            return Some(Model::placeholder());
        }
        self.models.insert(path.into(), None);
        None
    }

    pub(super) fn load_sound(&mut self, name: String, sound: Sound) {
        self.send(Job::Sound(name, sound));
    }

    pub(super) fn collect(&mut self, audio: &mut Audio, notices: &mut Notices) {
        for done in self.done.try_iter() {
            self.pending -= 1;
            match done {
                Done::Model(path, loaded) => {
                    let model = loaded.unwrap_or_else(|error| {
                        notices.warn(format!(
                            "a placeholder stands in for the model {path:?}: {error:#}"
                        ));
                        Model::placeholder()
                    });
                    self.models.insert(path, Some(model));
                }
                Done::Sound(name, Ok(clip)) => audio.define(&name, clip),
                Done::Sound(name, Err(error)) => {
                    notices.warn(format!("the sound {name:?} is silent: {error:#}"))
                }
            }
        }
    }

    fn send(&mut self, job: Job) -> bool {
        let is_sent = self.jobs.send(job).is_ok();
        self.pending += usize::from(is_sent);
        is_sent
    }
}

struct Loader {
    shelf: Shelf,
    models: ModelCache,
    sound_bytes: usize,
}

impl Loader {
    fn run(&mut self, job: Job) -> Done {
        match job {
            Job::Model(path) => Done::Model(path.clone(), self.model(&path)),
            Job::Sound(name, sound) => Done::Sound(name, self.sound(&sound)),
        }
    }

    fn model(&mut self, path: &str) -> Result<Model> {
        let asset = self.shelf.find(path)?;
        let folder = asset.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        // The same file in another folder may have other textures.
        let key = [&asset.hash, folder.as_bytes()].concat();
        if let Some(model) = self.models.get(&key) {
            return Ok(model.clone());
        }
        ensure!(
            self.models.bytes() < MOST_MODEL_BYTES,
            "the world's models are over 1 GiB when decoded"
        );
        let file = self.shelf.read(path)?;
        let model =
            Model::load(&file, |beside| self.shelf.read(&format!("{folder}/{beside}")).ok())?;
        Ok(self.models.insert(&key, path, Ok(model)))
    }

    fn sound(&mut self, sound: &Sound) -> Result<Clip> {
        ensure!(
            self.sound_bytes < MOST_SOUND_BYTES,
            "the world's sounds are over 256 MiB when decoded"
        );
        let clip = match sound {
            Sound::File(path) => Clip::decode(self.shelf.read(path)?)?,
            Sound::Recipe(tones) => Clip::synthesise(tones),
        };
        self.sound_bytes += clip.bytes();
        Ok(clip)
    }
}

/// The server's files, behind a folder that keeps them by hash.
struct Shelf {
    runtime: Runtime,
    assets: Assets,
    cache: PathBuf,
    /// The bytes that may still be added to it.
    room: u64,
    list: Option<Vec<Asset>>,
    bytes_read: u64,
}

impl Shelf {
    fn find(&mut self, path: &str) -> Result<Asset> {
        if self.list.is_none() {
            self.list = Some(self.call(async || self.assets.list().await)?);
        }
        let found = self.list.iter().flatten().find(|asset| asset.is_at(path));
        found.cloned().context("the server has no such file")
    }

    fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        let asset = self.find(path)?;
        self.bytes_read += asset.size;
        ensure!(self.bytes_read <= MOST_FILE_BYTES, "the world's files are over 1 GiB");
        let kept = self.cache.join(String::from_iter(asset.hash.map(|byte| format!("{byte:02x}"))));
        let is_whole = fs::metadata(&kept).is_ok_and(|it| it.len() == asset.size);
        if let Some(bytes) =
            is_whole.then(|| fs::read(&kept).ok()).flatten().filter(|it| asset.is(it))
        {
            return Ok(bytes);
        }
        let bytes = self.call(async || self.assets.fetch(&asset).await)?;
        if let Some(room) = self.room.checked_sub(asset.size) {
            self.room = room;
            _ = replace_file(&kept, &bytes)
                .inspect_err(|error| tracing::warn!("cannot keep {kept:?}: {error}"));
        }
        Ok(bytes)
    }

    /// A session that is over its rate has only to wait.
    fn call<T>(&self, call: impl AsyncFn() -> Result<T, Error>) -> Result<T> {
        let patient = async {
            loop {
                match call().await {
                    Err(error) if error.code() == Some(Code::ResourceExhausted) => {}
                    outcome => return outcome,
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        };
        let outcome =
            self.runtime.block_on(async { tokio::time::timeout(PATIENCE, patient).await });
        Ok(outcome.context("the server took over five minutes to send it")??)
    }
}

/// Deletes the oldest fetched files until a quarter of the cache is free, and returns the room.
fn trim(cache: &Path) -> u64 {
    let file = |entry: fs::DirEntry| {
        let is_ours =
            entry.file_name().to_str()?.bytes().filter(u8::is_ascii_hexdigit).count() == 64;
        let about = entry.metadata().ok().filter(|_| is_ours)?;
        Some((about.modified().ok()?, about.len(), entry.path()))
    };
    let mut files =
        Vec::from_iter(fs::read_dir(cache).into_iter().flatten().flatten().filter_map(file));
    files.sort();
    let mut bytes: u64 = files.iter().map(|it| it.1).sum();
    for (_, size, path) in files {
        if bytes > MOST_CACHE_BYTES / 4 * 3 && fs::remove_file(path).is_ok() {
            bytes -= size;
        }
    }
    MOST_CACHE_BYTES.saturating_sub(bytes)
}
