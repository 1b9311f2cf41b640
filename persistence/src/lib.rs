//! The journal, saves and accounts of a Demesne world
