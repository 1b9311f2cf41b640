//! The flags for who may reach a server.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::value_parser;

use crate::{Exposure, TlsFiles, limits};

#[derive(clap::Args)]
#[command(next_help_heading = "Who may connect")]
pub(super) struct ExposureArgs {
    /// Serve TLS only, with this PEM certificate chain
    #[arg(long, env = "DEMESNE_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM private key of that certificate
    #[arg(long, env = "DEMESNE_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Listen beyond loopback with no TLS, though passwords and tokens then travel in clear
    #[arg(long, env = "DEMESNE_ALLOW_PLAINTEXT", value_parser = BoolishValueParser::new(), conflicts_with = "tls_cert")]
    allow_plaintext: bool,
    /// Whether to take logins with no password [default: on if it listens on loopback]
    #[arg(long, env = "DEMESNE_GUESTS", value_name = "on|off", ignore_case = true, value_enum)]
    guests: Option<Switch>,
    /// Whether the first login under a name registers it; if off, use `world-admin register`
    #[arg(
        long,
        env = "DEMESNE_REGISTRATION",
        value_name = "on|off",
        ignore_case = true,
        value_enum,
        default_value = "on"
    )]
    registration: Switch,
    /// Let pages from this origin call it over gRPC-web, or all with *; may be repeated
    #[arg(long, env = "DEMESNE_ALLOW_ORIGIN", value_delimiter = ',', value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// A name under which the console answers, beside localhost and the certificate's; may be repeated
    #[arg(long, env = "DEMESNE_ALLOW_HOST", value_delimiter = ',', value_name = "NAME")]
    allow_host: Vec<String>,
    /// The most connections at once
    #[arg(long, env = "DEMESNE_MAX_CONNECTIONS", value_name = "N", default_value_t = limits::CONNECTIONS)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,
    /// The most connections from one address beyond loopback
    #[arg(long, env = "DEMESNE_MAX_CONNECTIONS_PER_ADDRESS", value_name = "N", default_value_t = limits::CONNECTIONS_PER_ADDRESS)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    max_connections_per_address: u32,
    /// Close a connection that has not logged in after so many seconds
    #[arg(long, env = "DEMESNE_LOGIN_TIMEOUT", value_name = "S", default_value_t = limits::LOGIN_S)]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    login_timeout: u64,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

impl From<ExposureArgs> for Exposure {
    fn from(args: ExposureArgs) -> Self {
        let files = args.tls_cert.zip(args.tls_key);
        Self {
            tls: files.map(|(certificate, key)| TlsFiles { certificate, key }),
            allow_plaintext: args.allow_plaintext,
            guests: args.guests.map(|switch| switch == Switch::On),
            registration: args.registration == Switch::On,
            origins: args.allow_origin,
            hosts: args.allow_host,
            max_connections: args.max_connections,
            max_connections_per_address: args.max_connections_per_address,
            login_timeout: Duration::from_secs(args.login_timeout),
        }
    }
}
