//! Tests across crates and of the real binaries. They are one binary, because linking is slow.

mod admin_commands;
mod bad_input;
mod bad_requests;
mod capture_the_flag;
mod client;
mod durability;
#[cfg(target_os = "linux")]
mod false_sizes;
mod importing;
mod layering;
mod lifecycle;
mod live;
mod netcode;
#[path = "../../domains/tests/world/oracle.rs"]
mod oracle;
mod physical_play;
mod placement;
mod playing;
mod queries;
mod replaying;
mod replicas;
mod safety;
mod serving;
mod shooter;
mod simulation;
mod support;
mod terrain;
mod things;
mod voxel;
mod zones;
