//! The options that say where a world is stored.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{DatabaseUrl, Error};

#[derive(clap::Args)]
pub(super) struct StoreArgs {
    /// The folder that the world is saved in, and where world-admin finds the server
    #[arg(long, value_name = "DIR", default_value = "./data", env = "DEMESNE_DATA")]
    pub(super) data: PathBuf,
    /// postgres://USER:PASSWORD@HOST:PORT/DATABASE or sqlite:PATH. Other users of this machine can
    /// read a command line, so give a password through the variable [default: world.db in the data
    /// folder]
    // Not parsed by clap, whose errors quote the value.
    #[arg(long, value_name = "URL", env = "DEMESNE_DATABASE", hide_env_values = true)]
    database: Option<OsString>,
}

impl StoreArgs {
    /// An empty URL is an error, not SQLite: it is a shell variable that was not set.
    pub(super) fn database(&self) -> Result<Option<DatabaseUrl>, Error> {
        Ok(self.database.as_ref().map(|url| url.to_string_lossy().parse()).transpose()?)
    }
}
