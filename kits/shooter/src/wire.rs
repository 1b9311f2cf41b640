//! The kit's messages, from `proto/demesne/shooter/v1/shooter.proto`.

use prost::Message as _;

pub use generated::*;

#[expect(missing_docs, reason = "the .proto file explains them")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/demesne.shooter.v1.rs"));
}

/// The `kit` of its messages.
pub const KIT: &str = "shooter";
/// The `kind` of an [`Intent`].
pub const INTENT: &str = "intent";
/// The `kind` of an [`Event`].
pub const EVENT: &str = "event";

impl intent::Kind {
    /// The bytes of a message of the kind [`INTENT`].
    pub fn into_bytes(self) -> Vec<u8> {
        Intent { kind: Some(self) }.encode_to_vec()
    }

    /// The same, as the message that [`Op::message`](demesne_domains::Op::message) takes.
    pub fn into_message(self) -> demesne_domains::Message {
        demesne_domains::Message::new(KIT, INTENT, self.into_bytes())
    }
}

impl event::Kind {
    /// The event in a message. `None` if it is another kit's, damaged, or from a later release.
    pub fn read(kit: &str, kind: &str, bytes: &[u8]) -> Option<Self> {
        ((kit, kind) == (KIT, EVENT)).then(|| Event::decode(bytes).ok())??.kind
    }
}

impl From<demesne_domains::Vec3> for Vec3 {
    fn from(vector: demesne_domains::Vec3) -> Self {
        Self { x: vector.x, y: vector.y, z: vector.z }
    }
}

impl From<Vec3> for demesne_domains::Vec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(x, y, z)
    }
}
