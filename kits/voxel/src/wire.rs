//! The kit's messages, from `proto/demesne/voxel/v1/voxel.proto`.

use glam::IVec3;
use prost::Message as _;

pub use generated::*;

#[expect(missing_docs, reason = "the .proto file explains them")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/demesne.voxel.v1.rs"));
}

/// The `kit` of its messages.
pub const KIT: &str = "voxel";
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

    /// The message that carries it.
    #[doc(hidden)]
    pub fn into_message(self) -> demesne_domains::Message {
        demesne_domains::Message::new(KIT, EVENT, Event { kind: Some(self) }.encode_to_vec())
    }
}

impl From<IVec3> for Cell {
    fn from(IVec3 { x, y, z }: IVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Cell> for IVec3 {
    fn from(Cell { x, y, z }: Cell) -> Self {
        Self::new(x, y, z)
    }
}
