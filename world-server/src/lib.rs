//! The Demesne server: clock, gRPC, logins and replication
