//! World folders.
