//! Tests across the crates of Demesne and of its real binaries
