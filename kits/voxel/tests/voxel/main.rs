//! The voxel kit, through its public items, in a world with no sockets.

mod bags;
mod declarations;
mod land;
mod lives;
mod mining;
mod mobs;
mod streaming;
mod support;
mod updates;
