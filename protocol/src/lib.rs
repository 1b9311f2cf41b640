#![doc = include_str!("../README.md")]

#[cfg(feature = "grpc")]
mod codec;
mod encoded_frame;
mod geometry;
pub mod look;
pub mod motion;
mod secrets;
mod value;

pub use encoded_frame::EncodedFrame;

/// The protocol version that this crate speaks, for [`v1::LoginRequest::protocol_version`].
pub const VERSION: u32 = 1;

/// The `.proto` files with their comments, as an encoded `FileDescriptorSet` for gRPC reflection.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The messages of the package `demesne.v1` and, with the `grpc` feature, its services.
#[allow(missing_docs, clippy::all, reason = "generated code")]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/demesne.v1.rs"));
    #[cfg(feature = "grpc")]
    include!(concat!(env!("OUT_DIR"), "/servers/demesne.v1.rs"));
}

/// The metadata in which a client that resumes play gives its last welcome's `claim`, in decimal.
pub const CLAIM_KEY: &str = "demesne-claim";

/// The metadata, with any value, by which a login asks to be refused rather than register its name.
pub const NO_REGISTRATION_KEY: &str = "demesne-no-registration";

/// The metadata that names the zone which an admin's call is about.
pub const ZONE_KEY: &str = "demesne-zone";

/// The metadata of an UNAVAILABLE that asks for the call again, with the same token: at the URL that
/// it holds or, if that is [`HERE`], at the same server.
pub const ELSEWHERE_KEY: &str = "demesne-elsewhere";
/// See [`ELSEWHERE_KEY`].
pub const HERE: &str = "here";

/// The metadata in which a world with zones lists its servers' URLs, between commas. The answers to
/// Login, Play and ReceiveFrames have it.
pub const SERVERS_KEY: &str = "demesne-servers";

/// The name of the [`v1::Sight`] whose text tells a traveller why it has stayed in its zone.
pub const TURNED_BACK: &str = "turned-back";

/// The name of the [`v1::Sight`] that carries an operator's announcement.
pub const ANNOUNCEMENT: &str = "announcement";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_descriptors_hold_both_services_and_their_comments() {
        let text = String::from_utf8_lossy(FILE_DESCRIPTOR_SET);
        for expected in ["PlayService", "AdminService", "Plays one character in the world."] {
            assert!(text.contains(expected), "{expected} is missing");
        }
    }
}
