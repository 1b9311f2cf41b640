//! Which database a store is in.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use sqlx::postgres::PgConnectOptions;

use crate::Error;

pub(crate) const DATABASE_FILE: &str = "world.db";

/// sqlx would skip any other and log its value, which may be a password under a misspelt name.
const PARAMETERS: [&str; 11] = [
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "options",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
];

/// A database: `sqlite:PATH`, or `postgres://USER:PASSWORD@HOST:PORT/DATABASE`.
///
/// What a PostgreSQL URL leaves out comes from the `PG…` variables and `~/.pgpass`. Neither
/// `Display`, `Debug` nor any error shows the password.
#[derive(Clone)]
pub struct DatabaseUrl(pub(crate) Location);

#[derive(Clone)]
pub(crate) enum Location {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl DatabaseUrl {
    /// The SQLite database that a data folder holds unless another is named.
    pub fn in_folder(data_dir: &Path) -> Self {
        Self(Location::Sqlite(data_dir.join(DATABASE_FILE)))
    }

    /// Whether it is a PostgreSQL database, which several servers can share.
    pub fn is_postgres(&self) -> bool {
        matches!(self.0, Location::Postgres(_))
    }
}

impl FromStr for DatabaseUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let (scheme, rest) = text.split_once(':').unwrap_or_default();
        let location = match scheme.to_ascii_lowercase().as_str() {
            "sqlite" => sqlite(rest.strip_prefix("//").unwrap_or(rest)),
            "postgres" | "postgresql" => postgres(text, rest),
            _ => Err("it starts with neither postgres:// nor sqlite:".to_owned()),
        };
        location.map(Self).map_err(Error::Url)
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Location::Sqlite(path) => write!(formatter, "sqlite:{}", path.display()),
            Location::Postgres(options) => {
                let (user, port) = (options.get_username(), options.get_port());
                let socket = options.get_socket().map(|socket| socket.to_string_lossy());
                let host = socket.as_deref().unwrap_or(options.get_host()).replace('/', "%2F");
                let database = options.get_database().unwrap_or(user);
                write!(formatter, "postgres://{user}@{host}:{port}/{database}")
            }
        }
    }
}

impl fmt::Debug for DatabaseUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

fn sqlite(path: &str) -> Result<Location, String> {
    match path {
        "" => Err("it names no file".to_owned()),
        ":memory:" => Err("a database in memory would keep nothing".to_owned()),
        _ if path.contains('?') => Err("a sqlite: URL takes no parameters".to_owned()),
        _ => Ok(Location::Sqlite(path.into())),
    }
}

fn postgres(url: &str, after_scheme: &str) -> Result<Location, String> {
    const ESCAPES: &str = "in a password, / ? # @ and & are %2F %3F %23 %40 and %26";
    let rest = after_scheme.strip_prefix("//").ok_or("// is missing")?;
    // Part of such a password would be taken for the host or the database, and so be shown.
    let after_host = &rest[rest.find(['/', '?']).unwrap_or(rest.len())..];
    if after_host.contains('@') || rest.contains('#') {
        return Err(format!("it has a # or a misplaced @ ({ESCAPES})"));
    }
    let parameters = after_host.split_once('?').unwrap_or_default().1.split_terminator('&');
    let mut names = parameters.map(|pair| pair.split_once('=').unwrap_or_default().0);
    if !names.all(|name| PARAMETERS.contains(&name)) {
        return Err(format!("it has a parameter other than {}", PARAMETERS.join(", ")));
    }
    match url.parse() {
        Ok(options) => Ok(Location::Postgres(Box::new(options))),
        Err(sqlx::Error::Configuration(cause)) => Err(cause.to_string()),
        Err(other) => Err(other.to_string()),
    }
}
