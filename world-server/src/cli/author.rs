//! The commands for authors of worlds.
