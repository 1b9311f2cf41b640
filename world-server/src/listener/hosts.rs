//! The names by which a browser may reach the console.
//!
//! Anyone can point a name of their own at this server. Their page would then count as the console's
//! own origin, if the console answered under every name.

use std::net::IpAddr;
use std::sync::Arc;

use http::uri::Authority;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::server::ParsedCertificate;

use crate::Error;

#[derive(Clone)]
pub(super) struct Hosts {
    listening: IpAddr,
    named: Arc<[String]>,
    certificate: Option<Arc<CertificateDer<'static>>>,
}

impl Hosts {
    pub(super) fn new(
        listening: IpAddr,
        named: &[String],
        certificate: Option<&str>,
    ) -> Result<Self, Error> {
        let parse = |text: &String| name_in(text.trim()).ok_or_else(|| Error::Host(text.clone()));
        let certificate = certificate.map(|pem| CertificateDer::from_pem_slice(pem.as_bytes()));
        Ok(Self {
            listening,
            named: named.iter().map(parse).collect::<Result<_, _>>()?,
            certificate: certificate.and_then(Result::ok).map(Arc::new),
        })
    }

    /// `host` may have a port, which does not count: a tunnel or a proxy has its own.
    pub(super) fn expects(&self, host: &str) -> bool {
        let Some(name) = name_in(host) else { return false };
        let is_ours = |ip: IpAddr| {
            ip.is_loopback() || ip == self.listening || self.listening.is_unspecified()
        };
        name == "localhost"
            || self.named.contains(&name)
            || name.parse().is_ok_and(is_ours)
            || self.is_certified(&name)
    }

    fn is_certified(&self, name: &str) -> bool {
        let parsed =
            self.certificate.as_deref().and_then(|it| ParsedCertificate::try_from(it).ok());
        let both = parsed.zip(ServerName::try_from(name).ok());
        both.is_some_and(|(parsed, name)| {
            rustls::client::verify_server_name(&parsed, &name).is_ok()
        })
    }
}

/// The `Host` of HTTP/1.1, or the authority of HTTP/2.
pub(super) fn host_of<'a>(uri: &'a http::Uri, header: Option<&'a [u8]>) -> &'a str {
    let header = || str::from_utf8(header?).ok();
    uri.authority().map(Authority::as_str).or_else(header).unwrap_or_default()
}

/// Whether `origin` is that of a page from `host`. A proxy may have added TLS.
pub(super) fn is_own(origin: &[u8], host: &str) -> bool {
    let rest = origin.strip_prefix(b"http://").or_else(|| origin.strip_prefix(b"https://"));
    rest.is_some_and(|rest| rest.eq_ignore_ascii_case(host.as_bytes()))
}

fn name_in(host: &str) -> Option<String> {
    let authority: Authority = host.parse().ok().filter(|_| !host.contains(['@', '*']))?;
    Some(authority.host().trim_matches(['[', ']']).to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_names_are_expected() {
        let named = ["Ops.Example.com".to_owned()];
        let [local, open] = ["127.0.0.1", "0.0.0.0"]
            .map(|ip| Hosts::new(ip.parse().unwrap(), &named, None).unwrap());
        for (host, expected) in [
            ("localhost:6767", [true, true]),
            ("[::1]:9000", [true, true]),
            ("ops.example.com", [true, true]),
            ("192.0.2.7:6767", [false, true]),
            ("localhost.example.net", [false, false]),
            ("127.0.0.1.example.net:6767", [false, false]),
            ("example.net@localhost", [false, false]),
            ("", [false, false]),
        ] {
            assert_eq!([local.expects(host), open.expects(host)], expected, "{host}");
        }
    }
}
