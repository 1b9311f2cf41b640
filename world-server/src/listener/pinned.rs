//! TLS to another server of the same world, which is known by the certificate that it has published.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, SignatureScheme};
use tonic::codegen::StdError;
use tonic::transport::{ClientTlsConfig, Endpoint};

#[derive(Debug)]
struct Pinned(CertificateDer<'static>, WebPkiSupportedAlgorithms);

/// With no `certificate`, it is behind a proxy if its address is https, and a public authority must vouch.
pub(crate) fn secure(endpoint: Endpoint, certificate: Option<&str>) -> Result<Endpoint, StdError> {
    if endpoint.uri().scheme_str() != Some("https") {
        return Ok(endpoint);
    }
    let config = ClientTlsConfig::new()
        .domain_name(endpoint.uri().host().unwrap_or_default().trim_matches(['[', ']']));
    let Some(pem) = certificate else {
        return Ok(endpoint.tls_config(config.with_webpki_roots())?);
    };
    #[allow(deprecated, reason = "tonic and sqlx use ring too")]
    let algorithms = crypto::ring::default_provider().signature_verification_algorithms;
    let pinned = Pinned(CertificateDer::from_pem_slice(pem.as_bytes())?, algorithms);
    Ok(endpoint.tls_config_with_verifier(config, Arc::new(pinned))?)
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        (own.as_ref() == self.0.as_ref())
            .then(ServerCertVerified::assertion)
            .ok_or(CertificateError::UnknownIssuer.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.1)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.1)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.1.supported_schemes()
    }
}
