//! Which servers a client believes.

use std::{error::Error as StdError, fs::File, io, io::Read, path::Path, sync::Arc};

use rustls::{
    DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::WebPkiServerVerifier,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use tonic::transport::{ClientTlsConfig, Endpoint};

use crate::{Error, error::root_cause};

/// Room for every public authority, several times over.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Believes a server whose certificate one of these has signed, or is one of these.
#[derive(Clone, Debug)]
pub(crate) struct Trust {
    certificates: Vec<CertificateDer<'static>>,
    signed: Arc<WebPkiServerVerifier>,
}

impl Trust {
    pub(crate) fn from_file(path: &Path) -> Result<Self, Error> {
        let bad = |cause| Error::BadCertificates { path: path.to_owned(), cause };
        let mut pem = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut pem))
            .map_err(|error| bad(error.to_string()))?;
        if pem.len() as u64 > MAX_FILE_BYTES {
            return Err(bad("it is over 4 MiB".into()));
        }
        Self::from_pem(&pem).ok_or_else(|| bad("it holds no sound certificate".into()))
    }

    pub(crate) fn from_pem(pem: &[u8]) -> Option<Self> {
        let certificates: Vec<_> =
            CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().ok()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        #[allow(deprecated, reason = "tonic and sqlx use ring too")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let signed = WebPkiServerVerifier::builder_with_provider(roots.into(), provider).build();
        Some(Self { certificates, signed: signed.ok()? })
    }
}

/// With no `trust`, it believes the public authorities that Mozilla lists.
pub(crate) fn secure(endpoint: Endpoint, trust: Option<Trust>) -> Result<Endpoint, String> {
    let host = endpoint.uri().host().unwrap_or_default().trim_matches(['[', ']']);
    let config = ClientTlsConfig::new().domain_name(host);
    let secured = match trust {
        Some(trust) => endpoint.tls_config_with_verifier(config, Arc::new(trust)),
        None => endpoint.tls_config(config.with_webpki_roots()),
    };
    secured.map_err(|error| root_cause(&error))
}

/// Whether the server was reached, and the handshake is what failed.
pub(crate) fn is_cause_of(error: &(dyn StdError + 'static)) -> bool {
    std::iter::successors(Some(error), |&error| error.source())
        .filter_map(|error| error.downcast_ref::<io::Error>()?.get_ref())
        .any(|inner| inner.is::<rustls::Error>())
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        // The signatures below still prove that the server has this certificate's key.
        if self.certificates.iter().any(|known| known.as_ref() == own.as_ref()) {
            return Ok(ServerCertVerified::assertion());
        }
        self.signed.verify_server_cert(own, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.signed.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.signed.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.signed.supported_verify_schemes()
    }
}
