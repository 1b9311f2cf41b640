//! Writes a backup from a snapshot, as fast as somebody takes it.

use std::{fmt, mem, thread};

use demesne_domains::readable::{Exporter, tick_in_row};
use tokio::sync::mpsc;

use super::{Format, binary, lines};
use crate::database::{Registered, Snapshot, Source};
use crate::{DatabaseUrl, Error, Progress};

/// A piece is no larger than this.
const PIECE_BYTES: usize = 256 << 10;

/// A backup that is being taken, on a thread and a connection of its own. Dropping it ends both.
///
/// It holds the store as it was at one moment, and holds up no commit. But until it ends, the
/// database cannot reuse the space of what changes meanwhile.
pub struct Export(mpsc::Receiver<Result<Piece, Error>>);

/// The next bytes of a backup.
#[non_exhaustive]
pub struct Piece {
    /// At most 256 KiB.
    pub bytes: Vec<u8>,
    /// How much of the world they complete.
    pub progress: Progress,
    /// The world's tick, on the last piece only.
    pub tick: Option<u64>,
}

struct Output {
    sender: mpsc::Sender<Result<Piece, Error>>,
    bytes: Vec<u8>,
    encoder: Encoder,
}

enum Encoder {
    Binary(binary::Writer),
    Lines(Exporter),
}

impl Export {
    /// Backs up a database whether or not a server has it open. It takes no lock and changes
    /// nothing. For a store that is open here, there is [`Store::export`](crate::Store::export).
    pub fn of(database: &DatabaseUrl, format: Format) -> Result<Self, Error> {
        Self::start(Source::for_reading(database)?, format)
    }

    /// Waits for the next piece. The backup is whole only once one has come with the tick.
    ///
    /// # Errors
    ///
    /// [`Error::Damaged`] as from a load, [`Error::NoWorld`], or [`Error::Closed`] after the last.
    pub async fn next(&mut self) -> Result<Piece, Error> {
        self.0.recv().await.unwrap_or(Err(Error::Closed))
    }

    pub(crate) fn start(source: Source, format: Format) -> Result<Self, Error> {
        let (sender, pieces) = mpsc::channel(2);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(Error::System)?;
        let work = async move || {
            let mut output = Output::begin(sender, format);
            let last = match Snapshot::open(&source).await {
                Ok(mut snapshot) => {
                    let last = output.write_all(&mut snapshot).await;
                    snapshot.close().await;
                    last
                }
                Err(error) => Err(error),
            };
            source.tidy().await;
            output.sender.send(last).await.ok();
        };
        let thread = thread::Builder::new().name("backup".to_owned());
        thread.spawn(move || runtime.block_on(work())).map_err(Error::System)?;
        Ok(Self(pieces))
    }
}

impl fmt::Debug for Export {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Export").finish_non_exhaustive()
    }
}

/// Leaves out the bytes, which hold password hashes.
impl fmt::Debug for Piece {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut piece = formatter.debug_struct("Piece");
        piece.field("progress", &self.progress).field("tick", &self.tick).finish_non_exhaustive()
    }
}

impl Output {
    fn begin(sender: mpsc::Sender<Result<Piece, Error>>, format: Format) -> Self {
        let mut bytes = Vec::new();
        let encoder = match format {
            Format::Binary => Encoder::Binary(binary::Writer::begin(&mut bytes)),
            Format::JsonLines => {
                lines::write(&lines::header(), &mut bytes);
                Encoder::Lines(Exporter::default())
            }
        };
        Self { sender, bytes, encoder }
    }

    /// Sends all but the last piece, and returns that.
    async fn write_all(&mut self, snapshot: &mut Snapshot) -> Result<Piece, Error> {
        snapshot.check_whole().await?;
        snapshot.for_each_registered(async |item| self.registered(item).await).await?;
        let (tick, mut progress) = self.write_zone(snapshot, 0).await?;
        for zone in snapshot.zones().await?.into_iter().skip(1) {
            let number =
                zone.try_into().map_err(|_| Error::Damaged(format!("it has a zone {zone}")))?;
            match &mut self.encoder {
                Encoder::Binary(writer) => writer.zone(number, &mut self.bytes),
                Encoder::Lines(_) => lines::write(&lines::zone(number), &mut self.bytes),
            }
            progress = self.write_zone(snapshot, zone).await?.1;
        }
        match &mut self.encoder {
            Encoder::Binary(writer) => writer.end(&mut self.bytes),
            Encoder::Lines(_) => lines::write(&lines::end(), &mut self.bytes),
        }
        self.send_whole_pieces(progress).await?;
        Ok(Piece { bytes: mem::take(&mut self.bytes), progress, tick: Some(tick) })
    }

    /// Returns its tick.
    async fn write_zone(
        &mut self,
        snapshot: &mut Snapshot,
        zone: i64,
    ) -> Result<(u64, Progress), Error> {
        if let Encoder::Lines(exporter) = &mut self.encoder {
            *exporter = Exporter::default();
            let preview = async |key: &[u8], value: &[u8], _| {
                exporter.preview(key, value).map_err(Error::from_load)
            };
            snapshot.for_each_row(zone, preview).await?;
        }
        let mut tick = None;
        let row = async |key: &[u8], value: &[u8], progress| {
            tick = tick.or_else(|| tick_in_row(key, value));
            self.row(key, value, progress).await
        };
        let progress = snapshot.for_each_row(zone, row).await?;
        Ok((tick.ok_or(Error::NoWorld)?, progress))
    }

    async fn registered(&mut self, item: Registered) -> Result<(), Error> {
        match &mut self.encoder {
            Encoder::Binary(writer) => writer.registered(&item, &mut self.bytes),
            Encoder::Lines(_) => lines::write(&lines::registered(item), &mut self.bytes),
        }
        self.send_whole_pieces(Progress::default()).await
    }

    async fn row(&mut self, key: &[u8], value: &[u8], progress: Progress) -> Result<(), Error> {
        match &mut self.encoder {
            Encoder::Binary(writer) => writer.row(key, value, &mut self.bytes),
            Encoder::Lines(exporter) => {
                if let Some(line) = exporter.line(key, value).map_err(Error::from_load)? {
                    lines::write(&line, &mut self.bytes);
                }
            }
        }
        self.send_whole_pieces(progress).await
    }

    async fn send_whole_pieces(&mut self, progress: Progress) -> Result<(), Error> {
        while self.bytes.len() > PIECE_BYTES {
            let rest = self.bytes.split_off(PIECE_BYTES);
            let piece = Piece { bytes: mem::replace(&mut self.bytes, rest), progress, tick: None };
            self.sender.send(Ok(piece)).await.map_err(|_| Error::Closed)?;
        }
        Ok(())
    }
}
