//! A frame that is already on its way to the wire.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use prost::{
    DecodeError, Message,
    encoding::{DecodeContext, WireType},
};

use crate::v1::Frame;

/// The bytes of an encoded [`Frame`], sent as they are.
///
/// Protobuf decodes concatenated messages as their merge: repeated fields append, and the last
/// scalar wins. So a server can encode each entity's update once, as a partial `Frame`, and make a
/// client's frame by joining the parts that the client may see.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EncodedFrame(pub Bytes);

impl From<&Frame> for EncodedFrame {
    fn from(frame: &Frame) -> Self {
        Self(frame.encode_to_vec().into())
    }
}

impl Frame {
    /// How many bytes it takes when it is encoded.
    pub fn wire_bytes(&self) -> usize {
        self.encoded_len()
    }
}

impl Message for EncodedFrame {
    fn encode_raw(&self, buf: &mut impl BufMut) {
        buf.put_slice(&self.0);
    }

    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        buf: &mut impl Buf,
        ctx: DecodeContext,
    ) -> Result<(), DecodeError> {
        let mut part = Frame::default();
        part.merge_field(tag, wire_type, buf, ctx)?;
        let mut bytes = BytesMut::from(std::mem::take(&mut self.0));
        part.encode_raw(&mut bytes);
        self.0 = bytes.freeze();
        Ok(())
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::EntityUpdate;

    fn update(id: u64) -> EntityUpdate {
        EntityUpdate { id, props: [("mass".into(), 3.into())].into(), ..Default::default() }
    }

    fn whole() -> Frame {
        Frame {
            tick: 9,
            disappeared: vec![4, 5],
            updated: vec![update(1), update(2)],
            moved: vec![3, 0],
            ..Default::default()
        }
    }

    #[test]
    fn concatenated_fragments_decode_as_the_merged_frame() {
        let fragments = [
            Frame { updated: vec![update(1)], disappeared: vec![4], ..Default::default() },
            Frame { moved: whole().moved, ..Default::default() },
            Frame { tick: 9, ..Default::default() },
            Frame { updated: vec![update(2)], disappeared: vec![5], ..Default::default() },
        ];
        let joined = EncodedFrame(fragments.iter().flat_map(Message::encode_to_vec).collect());

        let wire = joined.encode_to_vec();
        assert_eq!(wire, joined.0);
        assert_eq!(joined.encoded_len(), wire.len());
        assert_eq!(Frame::decode(wire.as_slice()), Ok(whole()));
    }

    #[test]
    fn decoding_keeps_the_meaning_of_the_frame() {
        let decoded = EncodedFrame::decode(EncodedFrame::from(&whole()).0).unwrap();
        assert_eq!(Frame::decode(decoded.0), Ok(whole()));
    }
}
