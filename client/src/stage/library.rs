//! Fetches, keeps and decodes a world's models, sounds and other files, on a thread of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::task::Poll;
use std::time::{Duration, Instant};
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
/// A file that is not listed may be new, but the list is not fetched again sooner than this.
const LIST_GAP: Duration = Duration::from_secs(1);

pub(super) struct Library {
    jobs: Sender<Job>,
    done: Receiver<Done>,
    /// By path. `None` while it is on its way.
    models: HashMap<String, Option<Model>>,
    pub(super) pending: usize,
}

/// The server's files, as [`Stage::load`](super::Stage::load) lends them.
pub struct Files<'a>(&'a mut Shelf);

/// What [`Stage::load`](super::Stage::load) is making.
#[derive(Debug)]
pub struct Loading<T>(Receiver<T>);

impl Files<'_> {
    /// The bytes of a file that the server hands out, by its path in the world's folder.
    ///
    /// # Errors
    /// If the server has no such file, or does not send it.
    pub fn read(&mut self, path: &str) -> std::io::Result<Vec<u8>> {
        self.0.read(path).map_err(|error| std::io::Error::other(format!("{error:#}")))
    }
}

impl<T> Loading<T> {
    /// Gives it once. `Ready(None)` means that it will never come, as when the connection was lost.
    pub fn poll(&mut self) -> Poll<Option<T>> {
        match self.0.try_recv() {
            Err(TryRecvError::Empty) => Poll::Pending,
            made => Poll::Ready(made.ok()),
        }
    }
}

enum Job {
    Model(String),
    Sound(String, Sound),
    Other(Box<dyn FnOnce(&mut Files<'_>) + Send>),
}

enum Done {
    Model(String, Result<Model>),
    Sound(String, Result<Clip>),
    Other,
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

    pub(super) fn load<T: Send + 'static>(
        &mut self,
        make: impl FnOnce(&mut Files<'_>) -> T + Send + 'static,
    ) -> Loading<T> {
        let (made, loading) = mpsc::channel();
        self.send(Job::Other(Box::new(move |files| _ = made.send(make(files)))));
        Loading(loading)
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
                Done::Other => {}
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
            Job::Other(make) => {
                make(&mut Files(&mut self.shelf));
                Done::Other
            }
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
            _ => anyhow::bail!("this client cannot play that kind of sound"),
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
    /// With when it was fetched.
    list: Option<(Vec<Asset>, Instant)>,
    bytes_read: u64,
}

impl Shelf {
    fn find(&mut self, path: &str) -> Result<Asset> {
        let among = |list: &[Asset]| list.iter().find(|asset| asset.is_at(path)).cloned();
        let known = self.list.as_ref().and_then(|(list, _)| among(list));
        if known.is_some() || self.list.as_ref().is_some_and(|it| it.1.elapsed() < LIST_GAP) {
            return known.context("the server has no such file");
        }
        let list = self.call(async || self.assets.list().await)?;
        among(&self.list.insert((list, Instant::now())).0).context("the server has no such file")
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
