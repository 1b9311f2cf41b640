//! The Demesne wire protocol: protobuf messages and gRPC services
