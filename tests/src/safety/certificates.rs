//! Certificates and keys for the tests of TLS, made afresh for each.

use std::fs;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

use crate::support::TestServer;

/// A folder with `ca.pem`, and a `.pem` and a `.key` that it signed for each of `loopback` and
/// `elsewhere`.
pub(super) struct Certificates(TempDir);

impl Certificates {
    pub(super) fn new() -> Self {
        let this = Self(TempDir::new().unwrap());
        let named = |name: &str, hosts: &[String]| {
            let mut params = CertificateParams::new(hosts).unwrap();
            params.distinguished_name.push(DnType::CommonName, name);
            params
        };
        let mut authority = named("ca", &[]);
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let ca = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        fs::write(this.file("ca.pem"), ca.pem()).unwrap();
        for (name, host) in [("loopback", "127.0.0.1"), ("elsewhere", "play.example")] {
            let key = KeyPair::generate().unwrap();
            let certificate = named(name, &[host.into()]).signed_by(&key, &ca).unwrap();
            fs::write(this.file(&format!("{name}.pem")), certificate.pem()).unwrap();
            fs::write(this.file(&format!("{name}.key")), key.serialize_pem()).unwrap();
        }
        this
    }

    pub(super) fn file(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    /// Starts a server that shows the certificate `identity`.
    pub(super) fn serve(&self, identity: &str, args: &[&str]) -> TestServer {
        let [certificate, key] =
            ["pem", "key"].map(|kind| self.file(&format!("{identity}.{kind}")));
        TestServer::start(&[&["--tls-cert", &certificate, "--tls-key", &key], args].concat())
    }
}
