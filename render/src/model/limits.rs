//! The most that a model file may hold. Each is checked before the memory is taken, and a file
//! that passes one is [too large](crate::ModelError::TooLarge). An image may be
//! [`Texture::MAX_SIDE`](crate::Texture::MAX_SIDE) pixels a side.

/// Bytes in one file.
pub const FILE_BYTES: usize = 64 << 20;
/// Bytes of all that is fetched and decoded for one model: files, vertices, keys and pixels.
pub const DECODED_BYTES: usize = 384 << 20;
/// Objects, arrays and commas in a glTF file's JSON.
pub const JSON_ITEMS: usize = 500_000;
/// Vertices, indices or keys in one glTF accessor.
pub const ELEMENTS: usize = 3_000_000;
/// Nodes in the tree.
pub const NODES: usize = 4096;
/// Meshes on those nodes.
pub const PIECES: usize = 4096;
/// Triangles in those meshes, counting a mesh each time that it is used.
pub const TRIANGLES: usize = 2_000_000;
/// Joints in one skin.
pub const JOINTS: usize = 256;
/// Chunks in a MagicaVoxel file.
pub const CHUNKS: usize = 32_768;
