//! The server's log.

use std::io::{self, IsTerminal};

use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
#[command(next_help_heading = "The log")]
pub(super) struct LogArgs {
    /// How each line of the log is written
    #[arg(
        long,
        value_name = "FORMAT",
        value_enum,
        ignore_case = true,
        default_value = "text",
        env = "DEMESNE_LOG_FORMAT"
    )]
    log_format: Format,
    /// How much is logged, such as warn or demesne_server=trace [default: RUST_LOG, or info]
    #[arg(long, value_name = "FILTER", env = "DEMESNE_LOG", value_parser = filter)]
    log: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogArgs {
    pub(super) fn is_json(&self) -> bool {
        self.log_format == Format::Json
    }

    pub(super) fn install(&self) {
        let named = self.log.as_ref().map(EnvFilter::new);
        let filter = named.or_else(|| EnvFilter::try_from_default_env().ok());
        let filter = filter.unwrap_or_else(|| "info,sqlx=error".into());
        // sqlx warns of a malformed line in ~/.pgpass by quoting it, password and all.
        let filter =
            filter.add_directive("sqlx_postgres::options=error".parse().expect("it is sound"));
        let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
        // A game's own binary may have installed a logger already.
        _ = match self.log_format {
            Format::Text => {
                logger.with_target(false).with_ansi(io::stderr().is_terminal()).try_init()
            }
            Format::Json => logger.json().flatten_event(true).with_span_list(false).try_init(),
        };
    }
}

fn filter(text: &str) -> Result<String, String> {
    let filter = EnvFilter::try_new(text).map_err(|error| error.to_string())?;
    // A misspelt level would be read as the name of a module, and silence the log.
    let is_level = |word: &str| word.parse::<tracing::level_filters::LevelFilter>().is_ok();
    match text.split(',').find(|word| !word.contains(['=', '_']) && !is_level(word.trim())) {
        Some(word) => Err(format!("{word:?} is no level; use error, warn, info, debug or trace")),
        None => Ok(filter.to_string()),
    }
}
