//! The visibility broadphase.
