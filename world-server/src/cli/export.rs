//! `world-server export`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use demesne_persistence::{Export, Format};
use tempfile::NamedTempFile;

use super::store::StoreArgs;
use crate::Error;
use crate::data_folder::DataFolder;
use crate::progress::Bar;

const EXAMPLES: &str = "\
Examples:
  world-server export world.jsonl
  world-server export world.jsonl --database postgres://demesne@localhost/island
  world-server run --data new-data --restore world.jsonl";

/// Write a stored world and its accounts as readable JSON Lines; no server need be running
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct ExportArgs {
    /// The file to write or replace
    file: PathBuf,
    #[command(flatten)]
    store: StoreArgs,
    /// Print {"tick"}
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: ExportArgs) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let exported = runtime.map_err(Error::System).and_then(|runtime| {
        runtime.block_on(async {
            tokio::select! {
                tick = export(&args) => tick,
                // Dying of the signal would leave the unfinished file behind.
                Ok(()) = tokio::signal::ctrl_c() => {
                    Err(Error::File { path: args.file.clone(), source: io::ErrorKind::Interrupted.into() })
                }
            }
        })
    });
    // The file is what counts, whether or not anybody reads this.
    _ = match &exported {
        Ok(tick) if args.json => writeln!(io::stdout(), "{}", serde_json::json!({ "tick": tick })),
        Ok(tick) => writeln!(io::stdout(), "Exported tick {tick} to {}.", args.file.display()),
        Err(error) => writeln!(io::stderr(), "error: {error}"),
    };
    if exported.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

async fn export(ExportArgs { file, store, .. }: &ExportArgs) -> Result<u64, Error> {
    let database = DataFolder(store.data.clone()).database(store.database()?.as_ref())?;
    let failure = |source| Error::File { path: file.clone(), source };
    let folder = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft = draft_for(file, folder).map_err(failure)?;
    let mut report = Bar::new("Exporting").reporter();
    let mut export = Export::of(&database, Format::JsonLines)?;
    loop {
        let piece = export.next().await?;
        draft.as_file_mut().write_all(&piece.bytes).map_err(failure)?;
        report(piece.progress);
        if let Some(tick) = piece.tick {
            draft.as_file().sync_all().map_err(failure)?;
            draft.persist(file).map_err(|it| failure(it.error))?;
            // Not every platform can sync a folder.
            File::open(folder).and_then(|folder| folder.sync_all()).ok();
            return Ok(tick);
        }
    }
}

/// It is for its owner only, and is removed if it is dropped.
fn draft_for(file: &Path, folder: &Path) -> io::Result<NamedTempFile> {
    if file.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(io::Error::other("it is a folder or a device; name a file"));
    }
    if is_of_a_database(file) {
        return Err(io::Error::other("it is a database's file; name another to write"));
    }
    let draft = tempfile::Builder::new().prefix(".export-").tempfile_in(folder);
    draft.map_err(|error| io::Error::new(error.kind(), format!("its folder: {}", error.kind())))
}

/// Whether it is a SQLite database, or one of the files that are kept beside one.
fn is_of_a_database(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stems = ["", "-wal", "-shm", "-commits", ".lock"].map(|suffix| name.strip_suffix(suffix));
    stems.into_iter().flatten().any(|stem| {
        let mut start = [0; 16];
        let read =
            File::open(path.with_file_name(stem)).and_then(|mut it| it.read_exact(&mut start));
        read.is_ok() && start == *b"SQLite format 3\0"
    })
}
