//! Reading the files in which a server leaves its address and its admin token.

use std::{fs::File, io::Read, path::Path};

use crate::{Error, tls::Trust};

pub(super) const SERVER_FILE: &str = "server.json";
pub(super) const TOKEN_FILE: &str = "admin.token";

/// Both files are one short line; a larger one was named by mistake.
const MAX_FILE_BYTES: usize = 16 << 10;

/// With the server's own certificate, if it speaks TLS.
pub(super) fn read_address(path: &Path) -> Result<(String, Option<Trust>), Error> {
    let json: serde_json::Value = serde_json::from_str(&read_text(path)?)
        .map_err(|error| bad_file(path, format!("it is not JSON: {error}")))?;
    let address = json["address"].as_str().map(str::to_owned);
    let address = address.ok_or_else(|| bad_file(path, "it has no \"address\""))?;
    let trust = json["certificate"].as_str().map(|pem| {
        Trust::from_pem(pem.as_bytes()).ok_or_else(|| bad_file(path, "its certificate is unusable"))
    });
    Ok((address, trust.transpose()?))
}

pub(super) fn read_token(path: &Path) -> Result<String, Error> {
    let token = read_text(path)?;
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(bad_file(path, "it does not hold a token"));
    }
    Ok(token)
}

/// Drops what an editor may add: a byte order mark, and white space at the ends.
fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| bad_file(path, error))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(bad_file(path, "it is too large"));
    }
    let text = String::from_utf8(bytes).map_err(|_| bad_file(path, "it is not UTF-8 text"))?;
    Ok(text.trim_start_matches('\u{feff}').trim().to_owned())
}

fn bad_file(path: &Path, cause: impl ToString) -> Error {
    Error::BadFile { path: path.to_owned(), cause: cause.to_string() }
}
