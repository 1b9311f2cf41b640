//! Taking a backup, with a progress bar.

use std::path::Path;

use demesne_client_lib::{
    Admin, Error,
    admin::{BackupFormat, BackupProgress},
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Returns the tick of the world in it.
pub(crate) async fn take(admin: &Admin, file: &Path) -> Result<u64, Error> {
    let is_named = |name| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(name));
    let readable = ["jsonl", "ndjson"].into_iter().any(is_named);
    let format = if readable { BackupFormat::JsonLines } else { BackupFormat::Binary };

    // It draws only on a terminal.
    let style = ProgressStyle::with_template("Backing up {wide_bar} {human_pos}/{human_len} rows");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is sound"))
        .with_finish(ProgressFinish::AndClear);
    let report = |progress: BackupProgress| {
        bar.set_length(progress.total.max(1));
        bar.set_position(progress.done);
    };
    tokio::select! {
        tick = admin.backup(file, format, report) => tick,
        // Dying of the signal would leave the unfinished file behind.
        Ok(()) = tokio::signal::ctrl_c() => {
            Err(Error::CannotWrite { path: file.to_owned(), cause: "interrupted".to_owned() })
        }
    }
}
