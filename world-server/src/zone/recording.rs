//! Writes a recording to a file, off the tick thread.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use demesne_domains::{Phase, Recorder, TickOutput, Turn, World};

use crate::limits;

/// A recording that fails or falls behind ends there, as if cut by a crash, and the world goes on.
pub(crate) struct Recording {
    /// `None` once it has ended.
    live: Option<(Recorder, mpsc::Sender<Vec<u8>>)>,
    unwritten: Arc<AtomicUsize>,
    writer: Option<JoinHandle<()>>,
}

impl Recording {
    /// Fails if [`start`](Self::start) could not make the file.
    pub(crate) fn reserve(path: &Path) -> io::Result<()> {
        create(path).map(drop)
    }

    /// Returns once the file holds the checkpoint. `locator` tells a replay where the rules are.
    pub(crate) fn start(path: &Path, world: &mut World, locator: &str) -> io::Result<Self> {
        let mut file = create(path)?;
        let mut recorder = Recorder::start(world, locator);
        file.write_all(&recorder.take_bytes())?;

        let ((sender, chunks), unwritten) = (mpsc::channel(), Arc::<AtomicUsize>::default());
        let left = unwritten.clone();
        let writer = thread::Builder::new().name("recorder".into()).spawn(move || {
            let written = chunks.into_iter().try_for_each(|chunk: Vec<u8>| {
                file.write_all(&chunk).map(|()| _ = left.fetch_sub(chunk.len(), Ordering::Relaxed))
            });
            if let Err(error) = written.and_then(|()| file.sync_all()) {
                tracing::error!(%error, "the recording ends here, as it cannot be written");
            }
        })?;
        Ok(Self { live: Some((recorder, sender)), unwritten, writer: Some(writer) })
    }

    pub(super) fn play(
        &mut self,
        world: &mut World,
        turn: Turn,
        entering: impl FnMut(Phase),
    ) -> TickOutput {
        let Some((recorder, sender)) = &mut self.live else {
            return world.play_watched(turn, entering);
        };
        let output = recorder.play_watched(world, turn, entering);
        let chunk = recorder.take_bytes();
        if self.unwritten.fetch_add(chunk.len(), Ordering::Relaxed) > limits::UNRECORDED_BYTES {
            let limit = limits::UNRECORDED_BYTES;
            tracing::error!(
                "the recording ends here, as its disk is more than {limit} bytes behind"
            );
            self.live = None;
        } else if sender.send(chunk).is_err() {
            self.live = None;
        }
        output
    }

    pub(super) fn finish(mut self) {
        if let Some((recorder, sender)) = self.live.take() {
            _ = sender.send(recorder.finish());
        }
    }
}

/// After a panic in the step, this writes the turn that caused it.
impl Drop for Recording {
    fn drop(&mut self) {
        if let Some((mut recorder, sender)) = self.live.take() {
            _ = sender.send(recorder.take_bytes());
        }
        _ = self.writer.take().map(JoinHandle::join);
    }
}

/// An older recording is moved aside: a server that is restarted after a crash must not erase the
/// evidence. Any other file is refused, unless it is empty.
fn create(path: &Path) -> io::Result<File> {
    match fs::metadata(path) {
        Err(_) => {}
        Ok(found) if found.is_file() && found.len() == 0 => fs::remove_file(path)?,
        Ok(found) if found.is_file() && is_recording(path)? => {
            let aside = free_name(path);
            fs::rename(path, &aside)?;
            tracing::info!(to = ?aside, "moved the last recording aside");
        }
        Ok(_) => {
            return Err(io::Error::other("it exists, and is not a recording; name a new file"));
        }
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

fn is_recording(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(Recorder::MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start == Recorder::MAGIC)
}

fn free_name(path: &Path) -> PathBuf {
    let mut names = (1_u64..).map(|number| path.with_added_extension(number.to_string()));
    names.find(|name| name.symlink_metadata().is_err()).expect("files end before numbers do")
}
