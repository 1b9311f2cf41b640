//! Calls any RPC that the `.proto` files list, with any bytes.

use demesne_protocol::FILE_DESCRIPTOR_SET;
use demesne_protocol::v1::{StatusRequest, admin_service_client::AdminServiceClient};
use prost::Message;
use prost::bytes::{Buf, BufMut};
use prost_types::{FileDescriptorProto, FileDescriptorSet, MethodDescriptorProto};
use tonic::Status;
use tonic::client::Grpc;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::{Channel, Endpoint};

use crate::support::{TestServer, promptly, with_token};

pub(super) struct Method {
    pub(super) path: String,
    pub(super) descriptor: MethodDescriptorProto,
}

pub(super) struct Caller {
    grpc: Grpc<Channel>,
    token: String,
}

pub(super) fn files() -> Vec<FileDescriptorProto> {
    FileDescriptorSet::decode(FILE_DESCRIPTOR_SET).unwrap().file
}

pub(super) fn methods() -> Vec<Method> {
    let mut methods = Vec::new();
    for service in files().into_iter().flat_map(|file| file.service) {
        for descriptor in &service.method {
            let path = format!("/demesne.v1.{}/{}", service.name(), descriptor.name());
            methods.push(Method { path, descriptor: descriptor.clone() });
        }
    }
    methods
}

impl Method {
    pub(super) fn is_for_admins(&self) -> bool {
        ["AdminService", "OperationsService"].iter().any(|service| self.path.contains(service))
    }

    pub(super) fn name(&self) -> &str {
        self.descriptor.name()
    }
}

impl Caller {
    pub(super) async fn new(server: &TestServer, token: String) -> Self {
        let channel = Endpoint::new(server.url.clone()).unwrap().connect().await.unwrap();
        // Until it has shown a token, a connection is read only so far.
        _ = AdminServiceClient::new(channel.clone())
            .status(with_token(&token, StatusRequest {}))
            .await;
        Self { grpc: Grpc::new(channel), token }
    }

    /// Reads the answer to its end. That of `ReceiveFrames` has none, and is left after a frame.
    pub(super) async fn call(
        &mut self,
        method: &Method,
        messages: Vec<Vec<u8>>,
    ) -> Result<(), Status> {
        let request = with_token(&self.token, tokio_stream::iter(messages));
        promptly(async {
            self.grpc.ready().await.unwrap();
            let call = self.grpc.streaming(request, method.path.parse().unwrap(), Bytes);
            let mut answers = call.await?.into_inner();
            while answers.message().await?.is_some() && method.name() != "ReceiveFrames" {}
            Ok(())
        })
        .await
    }
}

struct Bytes;

impl Codec for Bytes {
    type Encode = Vec<u8>;
    type Decode = ();
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Bytes {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, bytes: Vec<u8>, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        out.put_slice(&bytes);
        Ok(())
    }
}

impl Decoder for Bytes {
    type Item = ();
    type Error = Status;

    fn decode(&mut self, bytes: &mut DecodeBuf<'_>) -> Result<Option<()>, Status> {
        bytes.advance(bytes.remaining());
        Ok(Some(()))
    }
}
