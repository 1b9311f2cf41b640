//! Reads the server's certificate and key.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tonic::transport::{Identity, Server, ServerTlsConfig};

use crate::{Error, TlsFiles, limits};

/// A server that speaks TLS, and the first certificate of its chain as PEM.
pub(super) fn secure(files: &TlsFiles) -> Result<(Server, String), Error> {
    let (chain, key) = (read(&files.certificate)?, read(&files.key)?);
    // The parser's errors may quote the file, which may be the key.
    let own = CertificateDer::from_pem_slice(&chain)
        .map_err(|_| unusable(&files.certificate, "it holds no certificate"))?;
    PrivateKeyDer::from_pem_slice(&key).map_err(|_| unusable(&files.key, "it holds no key"))?;
    let config = ServerTlsConfig::new().identity(Identity::from_pem(chain, key));
    let server = Server::builder().tls_config(config).map_err(|error| {
        let cause = std::error::Error::source(&error).unwrap_or(&error);
        unusable(
            &files.key,
            format!("it does not go with {} ({cause})", files.certificate.display()),
        )
    })?;
    let own = BASE64_STANDARD.encode(own);
    Ok((server, format!("-----BEGIN CERTIFICATE-----\n{own}\n-----END CERTIFICATE-----\n")))
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::PEM_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| unusable(path, error))?;
    if bytes.len() as u64 > limits::PEM_BYTES {
        return Err(unusable(path, format!("it is over {} bytes", limits::PEM_BYTES)));
    }
    Ok(bytes)
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::Tls { path: path.to_owned(), cause: cause.to_string() }
}
