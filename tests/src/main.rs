//! Tests across crates and of the real binaries. They are one binary, because linking is slow.

mod admin_commands;
mod bad_input;
mod layering;
mod lifecycle;
#[path = "../../domains/tests/world/oracle.rs"]
mod oracle;
mod playing;
mod replicas;
mod serving;
mod support;
