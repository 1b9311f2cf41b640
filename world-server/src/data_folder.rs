//! The files by which other programs find and administer a running server, and its database.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{DatabaseUrl, Error};

const ADDRESS_FILE: &str = "server.json";
const TOKEN_FILE: &str = "admin.token";
const DATABASE_FILE: &str = "database.url";
const SHORTEST_TOKEN: usize = 16;

/// Only the process that has locked it may write to it.
pub(crate) struct DataFolder(pub(crate) PathBuf);

impl DataFolder {
    /// The one that is `named`, or else the folder's own. A forgotten `--database` must not start a
    /// second world.
    pub(crate) fn database(&self, named: Option<&DatabaseUrl>) -> Result<DatabaseUrl, Error> {
        match (named, fs::read_to_string(self.0.join(DATABASE_FILE))) {
            (Some(named), _) => Ok(named.clone()),
            (None, Ok(last)) => Err(Error::DatabaseElsewhere(last.trim().to_owned())),
            (None, Err(_)) => Ok(DatabaseUrl::in_folder(&self.0)),
        }
    }

    /// Where its world was, if that or `database` is not the folder's own. An empty store is then
    /// more likely a mistake than a wish for a new world.
    pub(crate) fn earlier_database(&self, database: &DatabaseUrl) -> Option<String> {
        let own = DatabaseUrl::in_folder(&self.0).to_string();
        let had_own = [TOKEN_FILE, "world.db"].iter().all(|name| self.0.join(name).exists());
        let noted = fs::read_to_string(self.0.join(DATABASE_FILE)).map(|it| it.trim().to_owned());
        noted.ok().or((had_own && database.to_string() != own).then_some(own))
    }

    /// The note has no password, so it only reminds.
    pub(crate) fn note_database(&self, database: &DatabaseUrl) -> Result<(), Error> {
        if database.to_string() == DatabaseUrl::in_folder(&self.0).to_string() {
            return remove(&self.0.join(DATABASE_FILE));
        }
        self.replace(DATABASE_FILE, &database.to_string())
    }

    /// The token of earlier starts, so that scripts keep working across a restart; else a new one.
    pub(crate) fn admin_token(&self) -> Result<String, Error> {
        let path = self.0.join(TOKEN_FILE);
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(failure(&path))?,
        };
        let token = text.trim_start_matches('\u{feff}').trim();
        if token.is_empty() {
            return new_token().map_err(Error::System);
        }
        if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let rule = format!(
                "a token is at least {SHORTEST_TOKEN} ASCII characters with no spaces; \
                 delete the file to get a new one"
            );
            return Err(failure(&path)(io::Error::other(rule)));
        }
        Ok(token.to_owned())
    }

    /// The address goes last: whoever sees it may rely on the token. The certificate is for
    /// clients on this machine to recognise, since it seldom names that address.
    pub(crate) fn announce(
        &self,
        address: &str,
        certificate: Option<&str>,
        admin_token: &str,
    ) -> Result<(), Error> {
        let mut json = serde_json::json!({ "address": address });
        if let Some(certificate) = certificate {
            json["certificate"] = certificate.into();
        }
        self.replace(TOKEN_FILE, admin_token)?;
        self.replace(ADDRESS_FILE, &json.to_string())
    }

    /// Removes the address, so that nobody calls a server that has gone.
    pub(crate) fn withdraw(&self) -> Result<(), Error> {
        remove(&self.0.join(ADDRESS_FILE))
    }

    /// A reader sees the old file or the whole new one, and only the owner can read either.
    fn replace(&self, name: &str, line: &str) -> Result<(), Error> {
        let (path, draft) = (self.0.join(name), self.0.join(format!("{name}.new")));
        remove(&draft)?;
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let written = options.open(&draft).and_then(|mut file| writeln!(file, "{line}"));
        written.and_then(|()| fs::rename(&draft, &path)).map_err(failure(&path))
    }
}

/// 256 random bits, as hexadecimal digits.
pub(crate) fn new_token() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure(path)(error)),
        _ => Ok(()),
    }
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { path: path.to_owned(), source }
}
