//! Streams backups from the store. The tick thread has no part in it.

use std::sync::Arc;
use std::time::Duration;

use demesne_domains::ChangeSet;
use demesne_persistence::{Error, Export, Format, Journal};
use demesne_protocol::v1;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use crate::limits;
use crate::realm::Realm;

/// How often a backup that waits for the last changes looks whether the store is failing.
const TROUBLE_POLL: Duration = Duration::from_millis(100);

pub(super) type Pieces = ReceiverStream<Result<v1::BackupPiece, Status>>;

pub(super) struct Backups {
    realm: Arc<Realm>,
    turns: Arc<Semaphore>,
}

impl Backups {
    pub(super) fn new(realm: Arc<Realm>) -> Self {
        Self { realm, turns: Arc::new(Semaphore::new(limits::BACKUPS)) }
    }

    pub(super) async fn start(&self, readable: bool) -> Result<Pieces, Status> {
        let turn = self.turns.clone().try_acquire_owned().map_err(|_| {
            let limit = limits::BACKUPS;
            Status::resource_exhausted(format!("{limit} backups are running; wait for one to end"))
        })?;
        for hosted in self.realm.all_hosted() {
            Self::catch_up(&hosted.journal).await;
        }
        let format = if readable { Format::JsonLines } else { Format::Binary };
        let export = self.realm.store.export(format).await.map_err(failure)?;
        let (sender, pieces) = mpsc::channel(1);
        tokio::spawn(async move {
            pass_on(export, &sender).await;
            // Before the stream ends, so that its caller can start another at once.
            drop(turn);
        });
        Ok(ReceiverStream::new(pieces))
    }

    /// Waits for what is applied and not yet durable, so that a paused world is copied exactly.
    /// A failing store is backed up as it is: that is when a backup is wanted most.
    async fn catch_up(journal: &Journal) {
        let ticket = journal.submit(ChangeSet::default(), true);
        while journal.trouble().is_none()
            && tokio::time::timeout(TROUBLE_POLL, journal.durable(ticket)).await.is_err()
        {}
    }
}

async fn pass_on(mut export: Export, sender: &mpsc::Sender<Result<v1::BackupPiece, Status>>) {
    loop {
        let piece = export.next().await.map_err(failure).map(|piece| v1::BackupPiece {
            bytes: piece.bytes,
            done: piece.progress.done,
            total: piece.progress.total,
            tick: piece.tick,
        });
        let end = piece.as_ref().map(|piece| piece.tick).map_err(drop);
        if sender.send_timeout(piece, limits::BACKUP_UNREAD).await.is_err() {
            return tracing::warn!("a backup was given up: its caller stopped reading");
        }
        match end {
            Ok(None) => {}
            Ok(Some(tick)) => return tracing::info!(tick, "sent a backup"),
            Err(()) => return,
        }
    }
}

fn failure(error: Error) -> Status {
    tracing::error!(%error, "cannot take a backup");
    match error {
        Error::Damaged(_) => Status::data_loss(error.to_string()),
        _ => Status::unavailable(error.to_string()),
    }
}
